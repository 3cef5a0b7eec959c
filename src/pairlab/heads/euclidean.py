"""Squared distances, with and without a learned projection."""

from torch import Tensor, nn

from pairlab.heads.base import FactorisedHead, as_source, as_target


class Euclidean(FactorisedHead):
    """d(x, y) = ‖x − y‖². Nothing to train. Squared, so the gradient is finite at x = y."""

    symmetric = True
    nonnegative = True

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.project: nn.Module = nn.Identity()

    def encode_source(self, x: Tensor) -> Tensor:
        u = self.project(x)
        return as_source(u, u.square().sum(-1))

    def encode_target(self, y: Tensor) -> Tensor:
        v = self.project(y)
        return as_target(-2 * v, v.square().sum(-1))


class Mahalanobis(Euclidean):
    """d(x, y) = ‖Px − Py‖², with P of shape ``(width, dim)``."""

    def __init__(self, dim: int, width: int = 128) -> None:
        super().__init__(dim)
        self.project = nn.Linear(dim, width, bias=False)
