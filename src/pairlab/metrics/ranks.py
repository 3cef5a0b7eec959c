"""Filtered ranks, and the metrics made from them."""

import torch
from torch import Tensor

from pairlab.common.errors import PairlabError
from pairlab.common.shapes import same_shape, vector
from pairlab.metrics.scores import as_scores, as_tensor

Cells = tuple[Tensor, Tensor]


def filtered_ranks(scores: Tensor, targets: Tensor, exclude: Cells | None = None) -> Tensor:
    """The rank, from 1, of column ``targets[i]`` in row i of ``scores`` ``(n, m)`` → ``(n,)``.

    Tied candidates share their average rank. ``exclude`` gives the rows and columns of other
    true answers, which are not counted; a row's own target may be among them.

    >>> filtered_ranks(torch.zeros(1, 10), torch.tensor([0]))
    tensor([5.5000], dtype=torch.float64)
    """
    scores = as_scores(scores).clone()
    targets = vector(as_tensor(targets, "targets"), "targets")
    _one_a_row(scores, targets, "targets")
    targets = _positions(targets, "targets", scores.shape[1])
    own = (torch.arange(len(scores), device=scores.device), targets)
    pos = scores[own]
    scores[own] = torch.inf
    if exclude is not None:
        scores[_cells(exclude, scores)] = torch.inf
    return 1 + count_ahead_(scores, pos)


def count_ahead_(scores: Tensor, pos: Tensor) -> Tensor:
    """How many of each row's ``scores`` ``(n, m)`` beat ``pos`` ``(n,)``, a tie counting half.

    Overwrites ``scores``: summing signs in place is far faster than summing two comparisons.
    """
    _one_a_row(scores, pos, "pos")
    return (scores.shape[1] - scores.sub_(pos[:, None]).sign_().sum(1).double()) / 2


def mrr(ranks: Tensor) -> float:
    """The mean of 1 / rank over ``ranks`` ``(n,)``."""
    return float(_ranks(ranks).reciprocal().mean())


def hits_at(ranks: Tensor, k: int) -> float:
    """The share of ``ranks`` ``(n,)`` that are at most k."""
    return float((_ranks(ranks) <= k).double().mean())


def _ranks(ranks: Tensor) -> Tensor:
    ranks = vector(as_scores(ranks, "ranks"), "ranks")
    if ranks.min() < 1:
        raise PairlabError(f"Ranks count from 1, but one is {float(ranks.min()):g}")
    return ranks


def _one_a_row(scores: Tensor, values: Tensor, name: str) -> None:
    if scores.ndim != 2 or values.shape != scores.shape[:1]:
        raise PairlabError(
            f"scores has the shape {tuple(scores.shape)} and {name} {tuple(values.shape)}; "
            "they must be (n, m) and (n,)"
        )


def _cells(exclude: Cells | Tensor, scores: Tensor) -> Cells | Tensor:
    """An index of single cells: rows and columns, or a mask of the shape of ``scores``."""
    if not isinstance(exclude, tuple | list):
        mask = as_tensor(exclude, "cells to exclude")
        if mask.dtype == torch.bool and mask.shape == scores.shape:
            return mask
    elif len(exclude) == 2:
        rows, columns = (as_tensor(part, "cells to exclude") for part in exclude)
        same_shape(rows=rows, columns=columns)
        return (
            _positions(rows, "exclude's rows", scores.shape[0]),
            _positions(columns, "exclude's columns", scores.shape[1]),
        )
    raise PairlabError("exclude must be a tuple of rows and columns, or a mask like the scores")


def _positions(values: Tensor, name: str, size: int) -> Tensor:
    """PyTorch would read −1 as the last position, and booleans as a mask."""
    is_whole = not values.is_floating_point() and values.dtype != torch.bool
    if values.numel() and not (is_whole and int(values.min()) >= 0 and int(values.max()) < size):
        raise PairlabError(f"{name} must be whole numbers from 0 to {size - 1}")
    return values.long()
