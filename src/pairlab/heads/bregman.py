"""Bregman divergences of a learned convex potential (Huang et al., arXiv 2607.01762)."""

from torch import Tensor, nn

from pairlab.heads.base import FactorisedHead, as_source, as_target
from pairlab.heads.convex import ConvexPotential
from pairlab.heads.offset import difference, far_centre
from pairlab.heads.projection import role_projections


class Bregman(FactorisedHead):
    """D(x, y) = φ(u) − φ(v) − ∇φ(v)ᵀ(u − v), here with u = x and v = y.

    φ is a :class:`ConvexPotential`. Scores are not clamped: in float32, cancellation can leave a
    nearly equal pair slightly below zero.
    """

    nonnegative = True
    one_pass = True

    def __init__(self, dim: int, hidden: int = 128, quadratic: float = 0.1) -> None:
        super().__init__()
        self.potential = ConvexPotential(dim, hidden, quadratic)
        self.source: nn.Module = nn.Identity()
        self.target: nn.Module = self.source

    def encode_source(self, x: Tensor) -> Tensor:
        u = self.source(x)
        return as_source(u, self.potential(u))

    def encode_target(self, y: Tensor) -> Tensor:
        v = self.target(y)
        value, gradient = self.potential.value_and_gradient(v)
        return as_target(-gradient, (gradient * v).sum(-1) - value)

    def encode(self, x: Tensor) -> tuple[Tensor, Tensor]:
        if self.source is not self.target:
            return super().encode(x)
        u = self.source(x)
        value, gradient = self.potential.value_and_gradient(u)
        return as_source(u, value), as_target(-gradient, (gradient * u).sum(-1) - value)

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return self.potential.divergence(self.target(y), difference(self.source, self.target, x, y))

    def matrix(self, x: Tensor, y: Tensor) -> Tensor:
        c = far_centre(self.source, self.target, x, y)
        if c is None:
            return super().matrix(x, y)
        # D(u, v) = D(u, c) + D(c, v) + ⟨u − c, ∇φ(c) − ∇φ(v)⟩, in which every term is small.
        u, v, phi = self.source(x), self.target(y), self.potential
        slopes = phi.value_and_gradient(c)[1] - phi.value_and_gradient(v)[1]
        sources = as_source(u - c, phi.divergence(c, u - c))
        return self.combine_all(sources, as_target(slopes, phi.divergence(v, c - v)))


class SharedBregman(Bregman):
    """:class:`Bregman` with one projection for both roles: u = Px, v = Py."""

    def __init__(
        self, dim: int, width: int = 128, hidden: int = 128, quadratic: float = 0.1
    ) -> None:
        super().__init__(width, hidden, quadratic)
        self.source = self.target = nn.Linear(dim, width, bias=False)


class RoleBregman(Bregman):
    """:class:`Bregman` with a projection for each role: u = P_s x, v = P_t y.

    The paper's projections are linear. With ``expand`` > 0 each gains a hidden layer of that
    size; D stays non-negative, since that rests on φ alone. With ``equal_start``, P_s and P_t
    begin as the same map.

    >>> import torch
    >>> RoleBregman(384).matrix(torch.randn(2, 384), torch.randn(5, 384)).shape
    torch.Size([2, 5])
    """

    one_pass = False

    def __init__(
        self,
        dim: int,
        width: int = 128,
        hidden: int = 128,
        quadratic: float = 0.1,
        expand: int = 0,
        equal_start: bool = False,
    ) -> None:
        super().__init__(width, hidden, quadratic)
        self.source, self.target = role_projections(dim, width, expand, equal_start)
