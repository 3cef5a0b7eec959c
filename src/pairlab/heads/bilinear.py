"""A low-rank bilinear form."""

from torch import Tensor

from pairlab.heads.base import FactorisedHead
from pairlab.heads.projection import role_projections


class Bilinear(FactorisedHead):
    """d(x, y) = −⟨P_s x, P_t y⟩, with both projections of shape ``(width, dim)``."""

    def __init__(
        self, dim: int, width: int = 128, expand: int = 0, equal_start: bool = False
    ) -> None:
        super().__init__()
        self.source, self.target = role_projections(dim, width, expand, equal_start)

    def encode_source(self, x: Tensor) -> Tensor:
        return self.source(x)

    def encode_target(self, y: Tensor) -> Tensor:
        return -self.target(y)
