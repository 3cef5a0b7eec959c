"""Hyperbolic distance."""

import torch
from torch import Tensor

from pairlab.heads.base import FactorisedHead
from pairlab.heads.projection import projection


class Poincare(FactorisedHead):
    """The distance in the Poincaré ball, computed on the hyperboloid, where it factorises.

    With u = Px and u₀ = √(1 + ‖u‖²), d(x, y) = arcosh(u₀v₀ − ⟨u, v⟩). The point of the ball is
    u / (1 + u₀), so no weights can push it over the boundary.
    """

    symmetric = True
    nonnegative = True

    def __init__(self, dim: int, width: int = 128, expand: int = 0) -> None:
        super().__init__()
        self.project = projection(dim, width, expand, bias=True)

    def encode_source(self, x: Tensor) -> Tensor:
        u = self.project(x)
        return torch.cat([_time(u), u], dim=-1)

    def encode_target(self, y: Tensor) -> Tensor:
        v = self.project(y)
        return torch.cat([_time(v), -v], dim=-1)

    def link(self, inner: Tensor) -> Tensor:
        # arcosh has an infinite slope at 1.
        return inner.clamp_min(1 + torch.finfo(inner.dtype).eps).acosh()


def _time(u: Tensor) -> Tensor:
    return (1 + u.square().sum(-1, keepdim=True)).sqrt()
