"""Squared distances, with and without a learned projection."""

from torch import Tensor, nn

from pairlab.heads.base import FactorisedHead, as_source, as_target
from pairlab.heads.offset import difference, far_centre, squared_distances
from pairlab.heads.projection import projection, role_projections


class Euclidean(FactorisedHead):
    """d(x, y) = ‖x − y‖². Nothing to train. Squared, so the gradient is finite at x = y."""

    symmetric = True
    nonnegative = True
    one_pass = True

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.source: nn.Module = nn.Identity()
        self.target: nn.Module = self.source

    def encode_source(self, x: Tensor) -> Tensor:
        u = self.source(x)
        return as_source(u, u.square().sum(-1))

    def encode_target(self, y: Tensor) -> Tensor:
        v = self.target(y)
        return as_target(-2 * v, v.square().sum(-1))

    def encode(self, x: Tensor) -> tuple[Tensor, Tensor]:
        if self.source is not self.target:
            return super().encode(x)
        u = self.source(x)
        norm = u.square().sum(-1)
        return as_source(u, norm), as_target(-2 * u, norm)

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return difference(self.source, self.target, x, y).square().sum(-1)

    def matrix(self, x: Tensor, y: Tensor) -> Tensor:
        centre = far_centre(self.source, self.target, x, y)
        if centre is None:
            return super().matrix(x, y)
        return squared_distances(self.source(x) - centre, self.target(y) - centre)


class Mahalanobis(Euclidean):
    """d(x, y) = ‖Px − Py‖², with P of shape ``(width, dim)``."""

    def __init__(self, dim: int, width: int = 128, expand: int = 0) -> None:
        super().__init__(dim)
        self.source = self.target = projection(dim, width, expand)


class RoleEuclidean(Euclidean):
    """d(x, y) = ‖P_s x − P_t y‖²: :class:`RoleBregman` without its convex network."""

    symmetric = False
    one_pass = False

    def __init__(
        self, dim: int, width: int = 128, expand: int = 0, equal_start: bool = False
    ) -> None:
        super().__init__(dim)
        self.source, self.target = role_projections(dim, width, expand, equal_start)
