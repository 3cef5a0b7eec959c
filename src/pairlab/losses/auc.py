"""The hinge over every related pair against every unrelated pair, without forming them."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from pairlab.common.validation import as_fpr_range
from pairlab.losses.precision import widened


def auc_hinge(
    pos: Tensor, neg: Tensor, margin: float = 1.0, fpr_range: Sequence[float] = (0.0, 1.0)
) -> Tensor:
    """Σᵢⱼ wⱼ (margin + posᵢ − negⱼ)₊ / (P Σⱼ wⱼ), exactly, in O((P + K) log P).

    ``pos`` and ``neg`` hold P and K scores in any shape. For ``fpr_range`` [α, β], the negative
    of rank j, nearest first, weighs the overlap of [j − 1, j] with [Kα, Kβ]; tied negatives share
    their weights. With a margin of 1 the loss bounds 1 − ``pauc`` from above.

    A negative of +inf is left out. With no usable pair the loss is 0.

    >>> auc_hinge(torch.tensor([0.1, 0.7]), torch.tensor([0.5, 0.8, 0.9]))
    tensor(0.6667)
    """
    low, high = as_fpr_range(fpr_range)
    pos, neg = usable(pos, neg)
    if not len(pos) or not len(neg):
        return (pos.sum() + neg.sum()) * 0
    reach = margin + pos
    # The loss is linear in the scores once it is known which hinges are active.
    with torch.no_grad():
        weights = _nearest(neg, high) - _nearest(neg, low)
        ordered, order = reach.sort()
        cleared = torch.searchsorted(ordered, neg, right=True)  # Positives whose hinge is 0.
        totals = weights.new_zeros(len(pos) + 1).index_add_(0, cleared, weights).cumsum(0)
        pull = torch.empty_like(totals[1:]).index_copy_(0, order, totals[:-1])
        push = weights.mul_(len(pos) - cleared)
    # In float64, because the two sums nearly cancel.
    loss = (pull @ reach.double() - push @ neg.double()) / (len(pos) * totals[-1])
    return loss.to(pos.dtype)


def usable(pos: Tensor, neg: Tensor) -> tuple[Tensor, Tensor]:
    """Both as flat tensors of one type, float32 or better, less the negatives of +inf."""
    pos, neg = widened(pos), widened(neg)
    dtype = torch.promote_types(pos.dtype, neg.dtype)
    pos, neg = pos.to(dtype).flatten(), neg.to(dtype).flatten().contiguous()
    if len(neg) and not neg.detach().max() < torch.inf:
        neg = neg[neg != torch.inf]
    return pos, neg


def _nearest(neg: Tensor, share: float) -> Tensor:
    """How much of each negative lies among the nearest ``share`` of them."""
    if share in (0, 1):
        return torch.full_like(neg, share, dtype=torch.float64)
    count = share * len(neg)
    edge = neg.kthvalue(math.ceil(count)).values
    inside, tied = (neg < edge).double(), (neg == edge).double()
    return inside + tied * ((count - inside.sum()) / tied.sum())
