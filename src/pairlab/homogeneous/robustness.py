"""How far an input must move, in L2, to change a classifier's answer."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from pairlab.homogeneous.degree import evaluating
from pairlab.metrics.margins import class_margins, signed_margins, signs

OVERSHOOT = 1.02
COMPETITORS = 3  # Among several classes, how many of the wrong ones are tried.


def l2_robustness(model: nn.Module, x: Tensor, labels: Any, steps: int = 15) -> Tensor:
    """For each row of ``x`` ``(n, ...)``, the smallest ‖δ‖ found with y Φ(x + δ) ≤ 0.

    It is 0 for a wrong answer, and infinite if the attack finds nothing. Each step linearises Φ
    and moves to that boundary: from a point that is still right by the shortest way, and from
    one that has crossed toward the boundary's nearest point to x. Bisection finishes. The result
    is exact for a linear model and otherwise an upper bound. x + δ is not kept within a box.

    A model with three or more logits takes labels from 0. The attack then aims in turn at the
    three wrong classes with the largest logits, and keeps the nearest.
    """
    with evaluating(model), torch.no_grad():
        outputs = model(x)
        if outputs.ndim != 2 or outputs.shape[1] <= 2:
            y = signs(labels)
            return _attack(lambda moved: signed_margins(model(moved), y), x, steps)
        wrong = class_margins(outputs, labels)[0] <= 0
        true = torch.as_tensor(labels, device=x.device).long()[:, None]
        count = min(COMPETITORS, outputs.shape[1] - 1)
        competitors = outputs.scatter(1, true, -torch.inf).topk(count).indices

        def lead(competitor: Tensor, moved: Tensor) -> Tensor:
            logits = model(moved)
            return (logits.gather(1, true) - logits.gather(1, competitor))[:, 0]

        found = [_attack(partial(lead, other), x, steps) for other in competitors.split(1, 1)]
        return torch.stack(found).amin(0).masked_fill(wrong, 0)


def _attack(margin: Callable[[Tensor], Tensor], x: Tensor, steps: int) -> Tensor:
    """The shortest move found that brings each row's ``margin`` down to 0."""
    flat = x.detach().flatten(1)

    def margins(delta: Tensor) -> Tensor:
        return margin((flat + delta).view_as(x)).to(flat.dtype)

    delta, best = torch.zeros_like(flat), torch.zeros_like(flat)
    distance = flat.new_full((len(flat),), torch.inf)
    for _ in range(steps + 1):
        with torch.enable_grad():
            q = margins(delta.requires_grad_())
            (slope,) = torch.autograd.grad(q.sum(), delta)
        length = delta.norm(dim=1)
        better = (q <= 0) & (length < distance)
        best, distance = delta.where(better[:, None], best), length.where(better, distance)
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
