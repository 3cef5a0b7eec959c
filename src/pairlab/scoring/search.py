"""Each source's best targets under a Scorer, for any number of both."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from pairlab.common.progress import progress
from pairlab.scoring import topk
from pairlab.scoring.scorer import Scorer

SOURCES = 64 * topk.QUERIES  # Encoded at once. The targets are encoded again for each such part.


@torch.no_grad()
def best_targets(scorer: Scorer, sources: np.ndarray, targets: np.ndarray, k: int) -> np.ndarray:
    """The positions ``(n, k)`` in ``targets`` of each source's best k, or of all if fewer.

    Targets with equal inputs tie, and stand in their given order.
    """
    k, first = min(k, len(targets)), scorer.target.encoder.first_equal(targets)
    distinct = np.flatnonzero(first == np.arange(len(targets)))

    def blocks() -> Iterator[Tensor]:
        for start in range(0, len(distinct), topk.CANDIDATES):
            ids = targets[distinct[start : start + topk.CANDIDATES]]
            yield scorer.all_targets(ids)
            bar.update(len(ids))

    def order(queries: Tensor, block: Tensor) -> Tensor:
        out = buffer[: len(queries) * len(block)].view(len(queries), len(block))
        return scorer.order(queries, block, out)

    parts, starts = [], range(0, len(sources), SOURCES)
    with progress("Ranking", len(distinct) * len(starts), unit="candidate") as bar:
        for start in starts:
            queries = scorer.all_sources(sources[start : start + SOURCES])
            # A new block of scores for each product would leave gigabytes of holes in the heap.
            buffer = queries.new_empty(topk.QUERIES * topk.CANDIDATES)
            parts.append(topk.top_k(order, queries, blocks(), min(k, len(distinct)))[1])
    best = distinct[torch.cat(parts).cpu().numpy()]
    return best if len(distinct) == len(targets) else _with_copies(best, first, k)


def _with_copies(best: np.ndarray, first: np.ndarray, k: int) -> np.ndarray:
    """Each row's first k positions, once every target is followed by its copies."""
    members = np.argsort(first, kind="stable")
    starts, copies = np.searchsorted(first[members], best), np.bincount(first)[best]
    taken = np.diff(copies.cumsum(1).clip(max=k), axis=1, prepend=0).ravel()
    offsets = np.arange(taken.sum()) - np.repeat(taken.cumsum() - taken, taken)
    return members[np.repeat(starts.ravel(), taken) + offsets].reshape(len(best), k)
