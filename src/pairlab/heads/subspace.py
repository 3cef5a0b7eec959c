"""Common subspaces with a closed form: partial least squares and ridge CCA."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from pairlab.common.errors import PairlabError
from pairlab.heads.base import FactorisedHead


class PLS(FactorisedHead):
    """d(x, y) = −cos(Aᵀx, Bᵀy), for centred x ``(n, dim)`` and y ``(m, target_dim)``.

    A and B hold the first ``width`` singular vectors of the cross-covariance (PLS-SVD), each
    times its singular value to the ``power``. Call :meth:`fit`; there is nothing to train.
    """

    def __init__(
        self, dim: int, target_dim: int | None = None, width: int = 32, power: float = 0.0
    ) -> None:
        super().__init__()
        if width < 1:
            raise PairlabError(f"width is {width}; it must be at least 1")
        target_dim = target_dim or dim
        self.width, self.power = min(width, dim, target_dim), power
        self.source = nn.Parameter(torch.zeros(dim, self.width), requires_grad=False)
        self.target = nn.Parameter(torch.zeros(target_dim, self.width), requires_grad=False)

    @torch.no_grad()
    def fit(self, x: Tensor, y: Tensor, cross: Tensor | None = None) -> "PLS":
        """Fit to aligned rows, or to any rows and the mean ``cross`` of xyᵀ over related pairs."""
        x, y = x.double(), y.double()
        cross = x.T @ y / len(x) if cross is None else cross.double()
        left, right = self._whitener(x), self._whitener(y)
        u, values, vt = torch.linalg.svd(left @ cross @ right, full_matrices=False)
        values = values[: self.width] / values[0].clamp_min(1e-300)
        weights = values**self.power * (values > 1e-5)  # Beyond the rank, directions are arbitrary.
        self.source.copy_(left @ u[:, : self.width] * weights)
        self.target.copy_(right @ vt[: self.width].T * weights)
        return self

    def _whitener(self, rows: Tensor) -> Tensor:
        return torch.eye(rows.shape[1], dtype=rows.dtype, device=rows.device)

    def encode_source(self, x: Tensor) -> Tensor:
        if not self.source.any():
            raise PairlabError(f"{type(self).__name__} is not fitted: it needs task=crossmodal")
        return normalize(x @ self.source, dim=-1)

    def encode_target(self, y: Tensor) -> Tensor:
        return -normalize(y @ self.target, dim=-1)


class CCA(PLS):
    """:class:`PLS` after whitening each side by (C + ridge · mean(diag C) · I)^−½.

    C is that side's covariance, so the singular values are the canonical correlations.
    """

    def __init__(
        self,
        dim: int,
        target_dim: int | None = None,
        width: int = 32,
        power: float = 1.0,
        ridge: float = 0.1,
    ) -> None:
        super().__init__(dim, target_dim, width, power)
        if not ridge > 0:
            raise PairlabError(f"ridge is {ridge}; it must be above 0")
        self.ridge = ridge

    def _whitener(self, rows: Tensor) -> Tensor:
        values, vectors = torch.linalg.eigh(rows.T @ rows / len(rows))
        return vectors * (values.clamp_min(0) + self.ridge * values.mean()).rsqrt() @ vectors.T
