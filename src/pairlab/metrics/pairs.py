"""Metrics of aligned scores."""

import torch
from torch import Tensor

from pairlab.common.shapes import rows, same_shape, vector
from pairlab.metrics.scores import as_scores, as_tensor

# The relative difference that rounding alone can make. Half precision has no digit to spare.
ROUNDING = {torch.float32: 1e-5, torch.float16: 2.0**-10, torch.bfloat16: 2.0**-7}
FLOAT64_ROUNDING = 1e-11


def r_acc(pos: Tensor, neg: Tensor) -> float:
    """P[d(x, y) < d(x, y⁻)] for ``pos`` ``(n,)`` and ``neg`` ``(n,)`` or ``(n, k)``.

    A tie counts one half.
    """
    pos = vector(as_scores(pos), "pos")
    neg = rows(as_scores(neg), "neg", len(pos))
    return float((neg - pos[:, None]).sign().double().mean() + 1) / 2


def d_acc(forward: Tensor, reverse: Tensor) -> float:
    """P[d(x, y) < d(y, x)] for two ``(n,)`` tensors. A tie counts one half.

    A pair's two scores are tied if they differ by rounding alone, judged by their own size. So a
    symmetric head gets exactly 0.5.

    >>> d_acc(torch.tensor([1.0, 2.0]), torch.tensor([3.0, 2.0]))
    0.75
    """
    return float(direction_wins(forward, reverse).mean())


def direction_wins(forward: Tensor, reverse: Tensor) -> Tensor:
    """Each pair's part in :func:`d_acc`: 1, 0, or ½ for a tie."""
    forward, reverse = as_tensor(forward, "scores"), as_tensor(reverse, "scores")
    rounding = max(ROUNDING.get(side.dtype, FLOAT64_ROUNDING) for side in (forward, reverse))
    forward, reverse = vector(as_scores(forward), "forward"), vector(as_scores(reverse), "reverse")
    same_shape(forward=forward, reverse=reverse)
    tied = (forward - reverse).abs() <= rounding * torch.maximum(forward.abs(), reverse.abs())
    return ((reverse - forward).sign().double().masked_fill(tied, 0) + 1) / 2


def neg_rate(scores: Tensor) -> float:
    """The share of scores below −1e-9. Give it unclamped float64 scores, of any shape."""
    return float((as_scores(scores) < -1e-9).double().mean())


def spearman(scores: Tensor, ratings: Tensor) -> float:
    """The rank correlation of −scores with ratings, both ``(n,)``. NaN if either is constant."""
    scores = vector(as_scores(scores), "scores")
    ratings = vector(as_scores(ratings, "ratings"), "ratings")
    same_shape(scores=scores, ratings=ratings)
    ranks = torch.stack([_average_ranks(-scores), _average_ranks(ratings)])
    return float(torch.corrcoef(ranks)[0, 1])


def _average_ranks(values: Tensor) -> Tensor:
    _, group, count = values.cpu().unique(return_inverse=True, return_counts=True)
    return (count.cumsum(0) - (count.double() - 1) / 2)[group]
