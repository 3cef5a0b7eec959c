"""An input-convex network (Amos et al. 2017) with closed-form derivatives."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from pairlab.common.errors import PairlabError


def _softplus(t: Tensor) -> Tensor:
    # At torch's default threshold of 20 it jumps by 2e-9, which breaks convexity in float64.
    return functional.softplus(t, threshold=40)


def _bend(t: Tensor, step: Tensor) -> Tensor:
    """σ(t + step) − σ(t) − σ′(t) · step, for softplus σ."""
    # σ(t) and σ(−t) differ by a line, so they bend alike. Below 0 the three terms are small.
    t, step = torch.where(t > 0, -t, t), torch.where(t > 0, -step, step)
    return _softplus(t + step) - _softplus(t) - t.sigmoid() * step


class ConvexPotential(nn.Module):
    """φ(u) = aᵀσ(Aσ(W₁u + b₁) + W₂u + b₂) + λ‖u‖², where σ is softplus and λ is ``quadratic``.

    A and a are the softplus of free weights, so φ is convex whatever training does. The
    derivatives are written out, because autograd is off in inference mode.
    """

    def __init__(self, dim: int, hidden: int = 128, quadratic: float = 0.1) -> None:
        super().__init__()
        if quadratic < 0:
            raise PairlabError(f"quadratic is {quadratic}; below 0 the potential is not convex")
        self.quadratic = quadratic
        self.first = nn.Linear(dim, hidden)
        self.skip = nn.Linear(dim, hidden)
        # Rows of A sum to about 1, so the second layer starts unsaturated.
        self.raw_mix = nn.Parameter(0.1 * torch.randn(hidden, hidden) - math.log(hidden))
        self.raw_out = nn.Parameter(torch.zeros(hidden))

    def forward(self, u: Tensor) -> Tensor:
        """``(n, dim)`` → φ, ``(n,)``."""
        return self._value(u, self._layers(u)[1])

    def value_and_gradient(self, u: Tensor) -> tuple[Tensor, Tensor]:
        """``(n, dim)`` → φ, ``(n,)``, and ∇φ, ``(n, dim)``."""
        first, second, mix = self._layers(u)
        at_second = second.sigmoid() * _softplus(self.raw_out)
        at_first = first.sigmoid() * (at_second @ mix)
        gradient = torch.add(at_first @ self.first.weight, u, alpha=2 * self.quadratic)
        return self._value(u, second), gradient + at_second @ self.skip.weight

    def divergence(self, v: Tensor, step: Tensor) -> Tensor:
        """φ(v + step) − φ(v) − ∇φ(v)ᵀstep, ``(n,)``, without subtracting large values of φ.

        The linear maps cancel exactly, which leaves how much each unit bends.
        """
        first, second, mix = self._layers(v)
        first_step = step @ self.first.weight.T
        first_bend = _bend(first, first_step) @ mix.T
        linear_step = (first.sigmoid() * first_step) @ mix.T + step @ self.skip.weight.T
        bends = second.sigmoid() * first_bend + _bend(second, linear_step + first_bend)
        return bends @ _softplus(self.raw_out) + self.quadratic * step.square().sum(-1)

    def hessian_root(self, u: Tensor) -> Tensor:
        """``(n, dim)`` → R, ``(n, 2·hidden, dim)``, such that ∇²φ = RᵀR + 2λI."""
        first, second, mix = self._layers(u)
        s1, s2, out = first.sigmoid(), second.sigmoid(), _softplus(self.raw_out)
        jacobian = (mix * s1[:, None]) @ self.first.weight + self.skip.weight
        bend1, bend2 = ((s2 * out) @ mix) * s1 * (1 - s1), out * s2 * (1 - s2)
        roots = bend1.sqrt()[..., None] * self.first.weight, bend2.sqrt()[..., None] * jacobian
        return torch.cat(roots, dim=1)

    def _layers(self, u: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        first, mix = self.first(u), _softplus(self.raw_mix)
        return first, _softplus(first) @ mix.T + self.skip(u), mix

    def _value(self, u: Tensor, second: Tensor) -> Tensor:
        return _softplus(second) @ _softplus(self.raw_out) + self.quadratic * u.square().sum(-1)
