"""One Mahalanobis matrix over two modalities (after Huo, Gao, Shi and Yin, 2018)."""

import torch
from torch import Tensor, nn

from pairlab.common.errors import PairlabError
from pairlab.heads.base import FactorisedHead, as_source, as_target


class JointMetric(FactorisedHead):
    """d(x, y) = zᵀMz with z = [x; −y], for x ``(n, dim)`` and y ``(m, target_dim)``.

    M starts as the identity. It is the parameter itself, so that a convex loss stays convex:
    ``LogDetProximal`` keeps it positive definite, and so d ≥ 0, but other optimisers do not.
    ``epsilon`` serves :meth:`start_euclidean`.
    """

    def __init__(self, dim: int, target_dim: int | None = None, epsilon: float = 0.1) -> None:
        super().__init__()
        if not epsilon > 0:
            raise PairlabError(f"epsilon is {epsilon}; it must be above 0")
        self.dim, self.epsilon = dim, epsilon
        self.metric = nn.Parameter(torch.eye(dim + (target_dim or dim)))

    @torch.no_grad()
    def start_euclidean(self) -> None:
        """For modalities in one space: M = [[I, I], [I, I]] + εI, so that d ≈ ‖x − y‖²."""
        if len(self.metric) != 2 * self.dim:
            raise PairlabError("The Euclidean metric needs modalities of the same dimension")
        euclidean = torch.eye(self.dim).repeat(2, 2)
        self.metric.copy_(euclidean + self.epsilon * torch.eye(2 * self.dim))

    def encode_source(self, x: Tensor) -> Tensor:
        own = self.metric[: self.dim, : self.dim]
        return as_source(x, (x @ own * x).sum(-1))

    def encode_target(self, y: Tensor) -> Tensor:
        m, d = self.metric, self.dim
        # Both off-diagonal blocks, so that the gradient is symmetric.
        return as_target(-y @ (m[d:, :d] + m[:d, d:].T), (y @ m[d:, d:] * y).sum(-1))
