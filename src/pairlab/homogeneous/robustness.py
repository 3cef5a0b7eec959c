"""How far an input must move, in L2, to change a classifier's answer."""

from typing import Any

import torch
from torch import Tensor, nn

from pairlab.homogeneous.degree import evaluating
from pairlab.metrics.margins import signed_margins, signs

OVERSHOOT = 1.02


def l2_robustness(model: nn.Module, x: Tensor, labels: Any, steps: int = 15) -> Tensor:
    """For each row of ``x`` ``(n, ...)``, the smallest ‖δ‖ found with y Φ(x + δ) ≤ 0.

    It is 0 for a wrong answer, and infinite if the attack finds nothing. Each step linearises Φ
    and moves to that boundary: from a point that is still right by the shortest way, and from
    one that has crossed toward the boundary's nearest point to x. Bisection finishes. The result
    is exact for a linear model and otherwise an upper bound. x + δ is not kept within a box.
    """
    y, flat = signs(labels), x.detach().flatten(1)

    def margins(delta: Tensor) -> Tensor:
        return signed_margins(model((flat + delta).view_as(x)), y).to(flat.dtype)

    delta, best = torch.zeros_like(flat), torch.zeros_like(flat)
    distance = flat.new_full((len(flat),), torch.inf)
    with evaluating(model), torch.no_grad():
        for _ in range(steps + 1):
            with torch.enable_grad():
                q = margins(delta.requires_grad_())
                (slope,) = torch.autograd.grad(q.sum(), delta)
            better = (q <= 0) & (delta.norm(dim=1) < distance)
            best[better], distance[better] = delta[better], delta[better].norm(dim=1)
            start = torch.where(q[:, None] <= 0, delta / 2, delta)
            height = q + (slope * (start - delta)).sum(1)
            reach = (height / slope.square().sum(1)).nan_to_num(0, 0, 0)
            delta = OVERSHOOT * (start - reach[:, None] * slope)
        low, high = torch.zeros_like(distance), torch.ones_like(distance)
        for _ in range(20):
            middle = (low + high) / 2
            crossed = margins(middle[:, None] * best) <= 0
            low, high = low.where(crossed, middle), middle.where(crossed, high)
    return high * distance
