"""Order embeddings (Vendrov et al. 2016)."""

import torch
from torch import Tensor, nn

from pairlab.heads.base import Head


class Order(Head):
    """d(x, y) = ‖relu(Py − Px)‖²: zero when the source is at least the target in every axis."""

    nonnegative = True
    one_pass = True

    def __init__(self, dim: int, width: int = 128) -> None:
        super().__init__()
        self.project = nn.Linear(dim, width, bias=False)

    def encode_source(self, x: Tensor) -> Tensor:
        return self.project(x)

    def encode_target(self, y: Tensor) -> Tensor:
        return self.project(y)

    def encode(self, x: Tensor) -> tuple[Tensor, Tensor]:
        u = self.project(x)
        return u, u

    def combine(self, sources: Tensor, targets: Tensor) -> Tensor:
        return torch.linalg.vector_norm((targets - sources).relu_(), dim=-1).square()
