"""Score many sources against many targets in bounded memory. Each item is encoded once."""

from collections.abc import Callable

import torch
from torch import Tensor

from pairlab.heads import FactorisedHead, Head
from pairlab.metrics.ranks import Cells, count_ahead_
from pairlab.metrics.scores import as_scores

BLOCK = 1 << 24  # Scores held at once.


@torch.no_grad()
def encode_in_chunks(encode: Callable[[slice], Tensor], count: int, chunk: int = 2048) -> Tensor:
    """Stack ``encode(rows)`` over ``count`` rows, with no second copy of the result."""
    result = torch.empty(0)
    for start in range(0, count, chunk):
        part = as_scores(encode(slice(start, start + chunk)), "encoded items")
        if not start:
            result = part.new_empty(count, part.shape[1])
        result[start : start + chunk] = part
    return result


@torch.no_grad()
def rank_among(
    head: Head, sources: Tensor, candidates: Tensor, targets: Tensor, exclude: Cells
) -> Tensor:
    """:func:`pairlab.metrics.filtered_ranks` from encodings ``(n, w)`` and ``(m, w)`` → ``(n,)``.

    ``exclude`` must hold each row's own target.
    """
    step = max(1, min(len(sources), BLOCK // len(candidates)))
    buffer = sources.new_empty(step, len(candidates))
    rows, columns = exclude
    ranks = []
    for start in range(0, len(sources), step):
        block = sources[start : start + step]
        if isinstance(head, FactorisedHead):  # The link keeps the order, so it is skipped.
            scores = torch.mm(block, candidates.T, out=buffer[: len(block)])
        else:
            scores = head.combine_all(block, candidates)
        pos = as_scores(scores.gather(1, targets[start : start + step, None])[:, 0])
        here = (rows >= start) & (rows < start + step)
        scores[rows[here] - start, columns[here]] = torch.inf
        ranks.append(1 + count_ahead_(scores, pos))
    return torch.cat(ranks)


@torch.no_grad()
def score_lists(head: Head, sources: Tensor, candidates: Tensor, lists: Tensor) -> Tensor:
    """Score source i against the candidates ``lists[i]``: ``(n, w)``, ``(m, w)``, ``(n, k)``."""
    n, k = lists.shape
    step = max(1, (1 << 19) // (k * candidates.shape[1]))
    scores = sources.new_empty(n, k)
    for start in range(0, n, step):
        rows = slice(start, start + step)
        picked = candidates.index_select(0, lists[rows].flatten()).unflatten(0, (-1, k))
        scores[rows] = head.combine(sources[rows, None], picked)
    return scores
