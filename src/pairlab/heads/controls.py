"""Controls that never see the pair. A head that does not beat them has learned no relation."""

import torch
from torch import Tensor, nn

from pairlab.heads.base import FactorisedHead


class TargetOnly(FactorisedHead):
    """d(x, y) = g(y), where g has one hidden layer of ``width`` ReLUs."""

    def __init__(self, dim: int, width: int = 128) -> None:
        super().__init__()
        self.g = nn.Sequential(nn.Linear(dim, width), nn.ReLU(), nn.Linear(width, 1, bias=False))

    def encode_source(self, x: Tensor) -> Tensor:
        return torch.ones_like(x[..., :1])

    def encode_target(self, y: Tensor) -> Tensor:
        return self.g(y)


class Generality(TargetOnly):
    """d(x, y) = g(x) − g(y): one number an item, for how general it is."""

    one_pass = True

    def encode(self, x: Tensor) -> tuple[Tensor, Tensor]:
        g = self.g(x)
        one = torch.ones_like(g)
        return torch.cat([g, one], dim=-1), torch.cat([one, -g], dim=-1)

    def encode_source(self, x: Tensor) -> Tensor:
        return self.encode(x)[0]

    def encode_target(self, y: Tensor) -> Tensor:
        return self.encode(y)[1]
