"""The hinge that classifies each pair on its own."""

import torch
from torch import Tensor

from pairlab.losses.auc import usable


def threshold_hinge(
    pos: Tensor, neg: Tensor, margin: float = 1.0, balanced: bool = False
) -> Tensor:
    """min over b of [Σᵢ (margin/2 + posᵢ − b)₊ + w Σⱼ (margin/2 + b − negⱼ)₊] / P.

    ``pos`` and ``neg`` hold P and K scores in any shape. Every pair weighs the same (w = 1), or
    both classes do (``balanced``, w = P/K). Dividing by P rather than P + K keeps the loss on the
    scale of ``auc_hinge``, so one regulariser suits both.

    A negative of +inf is left out. With no usable pair the loss is 0.

    >>> threshold_hinge(torch.tensor([0.0]), torch.tensor([0.25, 3.0]))
    tensor(0.7500)
    """
    pos, neg = usable(pos, neg)
    if not len(pos) or not len(neg):
        return (pos.sum() + neg.sum()) * 0
    pos, neg = pos + margin / 2, neg - margin / 2
    kinks = torch.cat([pos, neg])
    # The slope in b starts at −P and rises at each kink by its weight. The best b is where it
    # reaches 0; that b moves with the scores, so it keeps its gradient.
    if balanced:
        order = kinks.detach().argsort()
        risen = torch.where(order < len(pos), len(neg), len(pos)).cumsum(0)
        threshold = kinks[order[(risen < len(pos) * len(neg)).sum()]]
    else:
        threshold = kinks.kthvalue(len(pos)).values
    false_accepts = (threshold - neg).relu().sum() / (len(neg) if balanced else len(pos))
    return (pos - threshold).relu().mean() + false_accepts
