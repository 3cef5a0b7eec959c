"""Metrics of aligned scores."""

import torch
from torch import Tensor

from pairlab.metrics.scores import as_scores


def r_acc(pos: Tensor, neg: Tensor) -> float:
    """P[d(x, y) < d(x, y⁻)] for ``pos`` ``(n,)`` and ``neg`` ``(n,)`` or ``(n, k)``.

    A tie counts one half.
    """
    pos, neg = as_scores(pos), as_scores(neg)
    return float((neg.reshape(len(pos), -1) - pos[:, None]).sign().double().mean() + 1) / 2


def d_acc(forward: Tensor, reverse: Tensor) -> float:
    """P[d(x, y) < d(y, x)] for two ``(n,)`` tensors. A tie counts one half.

    Scores that differ by rounding alone are tied, so a symmetric head gets exactly 0.5.

    >>> d_acc(torch.tensor([1.0, 2.0]), torch.tensor([3.0, 2.0]))
    0.75
    """
    forward, reverse = as_scores(forward), as_scores(reverse)
    rounding = 1e-5 if forward.dtype == torch.float32 else 1e-11
    tied = (forward - reverse).abs() <= rounding * forward.abs().mean()
    return r_acc(forward, torch.where(tied, forward, reverse))


def neg_rate(scores: Tensor) -> float:
    """The share of scores below −1e-9. Give it unclamped float64 scores, of any shape."""
    return float((as_scores(scores) < -1e-9).double().mean())


def spearman(scores: Tensor, ratings: Tensor) -> float:
    """The rank correlation of −scores with ratings, both ``(n,)``. NaN if either is constant."""
    ranks = torch.stack([_average_ranks(-as_scores(scores)), _average_ranks(as_scores(ratings))])
    return float(torch.corrcoef(ranks)[0, 1])


def _average_ranks(values: Tensor) -> Tensor:
    _, group, count = values.cpu().unique(return_inverse=True, return_counts=True)
    return (count.cumsum(0) - (count.double() - 1) / 2)[group]
