"""A metric residual network (Liu et al. 2023): a quasimetric."""

import torch
from torch import Tensor

from pairlab.heads.base import Head
from pairlab.heads.projection import projection


class MRN(Head):
    """d(x, y) = ‖s(x) − s(y)‖ + maxᵢ (aᵢ(x) − aᵢ(y))₊, which obeys the triangle inequality.

    One projection gives both parts: s is its first three quarters, and a the rest.
    """

    nonnegative = True
    one_pass = True

    def __init__(self, dim: int, width: int = 128, expand: int = 0) -> None:
        super().__init__()
        self.project = projection(dim, width, expand)
        self.parts = [3 * width // 4, width - 3 * width // 4]

    def encode_source(self, x: Tensor) -> Tensor:
        return self.project(x)

    def encode_target(self, y: Tensor) -> Tensor:
        return self.project(y)

    def encode(self, x: Tensor) -> tuple[Tensor, Tensor]:
        u = self.project(x)
        return u, u

    def combine(self, sources: Tensor, targets: Tensor) -> Tensor:
        both_ways, one_way = (sources - targets).split(self.parts, dim=-1)
        return torch.linalg.vector_norm(both_ways, dim=-1) + one_way.max(-1).values.relu()
