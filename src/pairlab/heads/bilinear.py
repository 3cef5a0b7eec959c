"""A low-rank bilinear form."""

from torch import Tensor, nn

from pairlab.heads.base import FactorisedHead


class Bilinear(FactorisedHead):
    """d(x, y) = −⟨P_s x, P_t y⟩, with both projections of shape ``(width, dim)``."""

    def __init__(self, dim: int, width: int = 128) -> None:
        super().__init__()
        self.source: nn.Module = nn.Linear(dim, width, bias=False)
        self.target: nn.Module = nn.Linear(dim, width, bias=False)

    def encode_source(self, x: Tensor) -> Tensor:
        return self.source(x)

    def encode_target(self, y: Tensor) -> Tensor:
        return -self.target(y)
