"""Each source's best targets under a Scorer, for any number of both."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from pairlab.common.progress import progress
from pairlab.scoring import topk
from pairlab.scoring.scorer import Scorer

SOURCES = 64 * topk.QUERIES  # Encoded at once. The targets are encoded again for each such part.


def best_targets(scorer: Scorer, sources: np.ndarray, targets: np.ndarray, k: int) -> np.ndarray:
    """The positions ``(n, k)`` in ``targets`` of each source's best k, or of all if fewer.

    Targets with equal inputs tie, and stand in their given order.
    """
    k, first = min(k, len(targets)), scorer.target.encoder.first_equal(targets)
    distinct = np.flatnonzero(first == np.arange(len(targets)))
    best = distinct[search(scorer, sources, targets[distinct], k)[1]]
    return best if len(distinct) == len(targets) else _with_copies(best, first, k)


@torch.no_grad()
def search(
    scorer: Scorer, sources: np.ndarray, targets: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each source's k lowest :meth:`Scorer.order`, and their positions in ``targets``."""

    def blocks() -> Iterator[Tensor]:
        for start in range(0, len(targets), topk.CANDIDATES):
            ids = targets[start : start + topk.CANDIDATES]
            yield scorer.all_targets(ids)
            bar.update(len(ids))

    order = torch.inner if scorer.factorised else scorer.order
    parts, starts = [], range(0, len(sources), SOURCES)
    with progress("Ranking", len(targets) * len(starts), unit="candidate") as bar:
        for start in starts:
            queries = scorer.all_sources(sources[start : start + SOURCES])
            parts.append(topk.top_k(order, queries, blocks(), k))
    scores, positions = (torch.cat(column).cpu().numpy() for column in zip(*parts, strict=True))
    return scores, positions


def _with_copies(best: np.ndarray, first: np.ndarray, k: int) -> np.ndarray:
    """Each row's first k positions, once every target is followed by its copies."""
    members = np.argsort(first, kind="stable")
    starts, copies = np.searchsorted(first[members], best), np.bincount(first)[best]
    taken = np.diff(copies.cumsum(1).clip(max=k), axis=1, prepend=0).ravel()
    offsets = np.arange(taken.sum()) - np.repeat(taken.cumsum() - taken, taken)
    return members[np.repeat(starts.ravel(), taken) + offsets].reshape(len(best), k)
