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
    one_pass = True

    def __init__(self, dim: int, width: int = 128, expand: int = 0) -> None:
        super().__init__()
        self.project = projection(dim, width, expand, bias=True)

    def encode_source(self, x: Tensor) -> Tensor:
        u = self.project(x)
        return torch.cat([_time(u), u], dim=-1)

    def encode_target(self, y: Tensor) -> Tensor:
        v = self.project(y)
        return torch.cat([_time(v), -v], dim=-1)

    def encode(self, x: Tensor) -> tuple[Tensor, Tensor]:
        sources = self.encode_source(x)
        return sources, torch.cat([sources[..., :1], -sources[..., 1:]], dim=-1)

    def link(self, inner: Tensor) -> Tensor:
        # arcosh has an infinite slope at 1.
        return inner.clamp_min(1 + torch.finfo(inner.dtype).eps).acosh()

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        # The same distance from the points of the ball, where close points keep their digits.
        u, v = self.project(x), self.project(y)
        u_scale, v_scale = 1 + _time(u), 1 + _time(v)
        chord = torch.linalg.vector_norm(u / u_scale - v / v_scale, dim=-1)
        return 2 * (chord * (u_scale * v_scale).sqrt()[..., 0] / 2).asinh()


def _time(u: Tensor) -> Tensor:
    return (1 + u.square().sum(-1, keepdim=True)).sqrt()
