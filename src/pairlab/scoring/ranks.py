"""Rank true targets among many candidates in bounded memory. Each item is encoded once."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from pairlab.metrics.ranks import count_ahead_
from pairlab.metrics.scores import as_scores
from pairlab.scoring.scorer import HEAD_ALONE, Mix, Scorer, tie_columns_

BLOCK = 1 << 24  # Scores held at once.

Cells = tuple[np.ndarray, np.ndarray]
"""Rows of ``pairs``, and ids of targets."""


@torch.no_grad()
def rank_pairs(scorer: Scorer, pairs: np.ndarray, exclude: Cells) -> Tensor:
    """The rank ``(n,)`` of each pair's target among all the scorer's targets.

    This is :func:`pairlab.metrics.filtered_ranks` without the whole matrix. ``exclude`` lists the
    other true answers, which are not counted. Targets with equal inputs tie.
    """
    blocks = score_blocks(scorer, pairs[:, 0])
    return torch.cat([rank_block_(scores, rows, pairs, exclude) for rows, scores in blocks])


@torch.no_grad()
def rank_mixes(scorer: Scorer, pairs: np.ndarray, exclude: Cells, mixes: Sequence[Mix]) -> Tensor:
    """:func:`rank_pairs` for each mix → ``(mixes, n)``. The head and the cosine score only once."""
    if len(mixes) == 1:
        return rank_pairs(scorer.mixed(mixes[0]), pairs, exclude)[None]
    heads = score_blocks(scorer.mixed(HEAD_ALONE), pairs[:, 0])
    cosines = score_blocks(scorer.cosine_alone(), pairs[:, 0])
    ranks = []
    for (rows, head), (_, cosine) in zip(heads, cosines, strict=True):
        scores, part, found = torch.empty_like(head), torch.empty_like(head), []
        for mix in mixes:
            # Two plain steps, since a fused one rounds differently at the end of a row.
            torch.mul(head, mix.head, out=scores).add_(torch.mul(cosine, mix.cosine, out=part))
            found.append(rank_block_(scores, rows, pairs, exclude))
        ranks.append(torch.stack(found))
    return torch.cat(ranks, 1)


def score_blocks(scorer: Scorer, sources: np.ndarray) -> Iterator[tuple[slice, Tensor]]:
    """Some of ``sources`` at a time, and their :meth:`Scorer.order` against every target.

    The next block may overwrite the last one.
    """
    everything = np.arange(scorer.target.encoder.size)
    queries, candidates = scorer.all_sources(sources), scorer.all_targets(everything)
    return encoded_blocks(
        scorer, queries, candidates, scorer.target.encoder.first_equal(everything)
    )


@torch.no_grad()
def encoded_blocks(
    scorer: Scorer, queries: Tensor, candidates: Tensor, first_equal: np.ndarray
) -> Iterator[tuple[slice, Tensor]]:
    """:func:`score_blocks` from encodings ``(n, w)`` and ``(m, w)``."""
    step = max(1, min(len(queries), BLOCK // len(candidates)))
    buffer = queries.new_empty(step, len(candidates))
    for start in range(0, len(queries), step):
        block = queries[start : start + step]
        scores = scorer.order(block, candidates, out=buffer[: len(block)])
        tie_columns_(scores, first_equal)
        yield slice(start, start + len(block)), scores


def rank_block_(scores: Tensor, rows: slice, pairs: np.ndarray, exclude: Cells) -> Tensor:
    """The filtered ranks of ``pairs[rows]``, from their ``scores``, which are overwritten."""
    own = np.arange(len(scores)), pairs[rows, 1].astype(np.int64)
    pos = as_scores(scores[own])
    scores[own] = torch.inf
    here = (exclude[0] >= rows.start) & (exclude[0] < rows.stop)
    scores[exclude[0][here] - rows.start, exclude[1][here]] = torch.inf
    return 1 + count_ahead_(scores, pos)


@torch.no_grad()
def score_lists(scorer: Scorer, sources: Tensor, candidates: Tensor, lists: Tensor) -> Tensor:
    """Score source i against the candidates ``lists[i]``: ``(n, w)``, ``(m, w)``, ``(n, k)``."""
    n, k = lists.shape
    step = max(1, (1 << 19) // (k * candidates.shape[1]))
    scores = sources.new_empty(n, k)
    for start in range(0, n, step):
        rows = slice(start, start + step)
        picked = candidates.index_select(0, lists[rows].flatten()).unflatten(0, (-1, k))
        scores[rows] = scorer.combine(sources[rows, None], picked)
    return scores
