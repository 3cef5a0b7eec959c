"""Filtered ranks, and the metrics made from them."""

import torch
from torch import Tensor

from pairlab.metrics.scores import as_scores

Cells = tuple[Tensor, Tensor]


def filtered_ranks(scores: Tensor, targets: Tensor, exclude: Cells | None = None) -> Tensor:
    """The rank, from 1, of column ``targets[i]`` in row i of ``scores`` ``(n, m)`` → ``(n,)``.

    Tied candidates share their average rank. ``exclude`` gives the rows and columns of other
    true answers, which are not counted; a row's own target may be among them.

    >>> filtered_ranks(torch.zeros(1, 10), torch.tensor([0]))
    tensor([5.5000], dtype=torch.float64)
    """
    scores = as_scores(scores).clone()
    own = (torch.arange(len(scores), device=scores.device), targets)
    pos = scores[own]
    scores[own] = torch.inf
    if exclude is not None:
        scores[exclude] = torch.inf
    return 1 + count_ahead_(scores, pos)


def count_ahead_(scores: Tensor, pos: Tensor) -> Tensor:
    """How many of each row's ``scores`` ``(n, m)`` beat ``pos`` ``(n,)``, a tie counting half.

    Overwrites ``scores``: summing signs in place is far faster than summing two comparisons.
    """
    return (scores.shape[1] - scores.sub_(pos[:, None]).sign_().sum(1).double()) / 2


def mrr(ranks: Tensor) -> float:
    """The mean of 1 / rank over ``ranks`` ``(n,)``."""
    return float(as_scores(ranks, "ranks").reciprocal().mean())


def hits_at(ranks: Tensor, k: int) -> float:
    """The share of ``ranks`` ``(n,)`` that are at most k."""
    return float((as_scores(ranks, "ranks") <= k).double().mean())
