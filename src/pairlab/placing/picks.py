"""A scorer's best targets for each query. They are all that the judge sees of a head."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from pairlab.encoders.items import CachedVectors
from pairlab.scoring.scorer import Scorer
from pairlab.scoring.search import search
from pairlab.signals.directed import at

PICKS = 64
SHARPNESS = 6  # From the best pick to the last, a pick's share falls by this power of e.


class Picks(NamedTuple):
    """``items`` and their ``scores``, both ``(n, k)`` and the best first. −1 is no item."""

    items: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, scorer: Scorer, vectors: np.ndarray, targets: np.ndarray) -> Self:
        """For queries with these ``vectors``. An item is a position in ``targets``."""
        if not len(vectors):
            shape = 0, min(PICKS, len(targets))
            return cls(np.empty(shape, np.int64), np.empty(shape, np.float32))
        scorer = scorer.over(CachedVectors(vectors), scorer.target.encoder)
        scores, items = search(scorer, np.arange(len(vectors)), targets, PICKS)
        return cls(items, scores.astype(np.float32))

    def rows(self, queries: np.ndarray) -> "Picks":
        """The picks of some of the queries."""
        return Picks(self.items[queries], self.scores[queries])

    def without(self, hidden: sparse.csr_array) -> "Picks":
        """Less the items that a queries × items matrix marks."""
        items = np.where(at(hidden, self.items), -1, self.items)
        order = np.argsort(items < 0, axis=1, kind="stable")
        return Picks(*(np.take_along_axis(part, order, 1) for part in (items, self.scores)))

    def signals(self, candidates: np.ndarray) -> dict[str, np.ndarray]:
        """Free of the scores' scale, which differs between the folds' heads and the final one."""
        listed = self.items >= 0
        gaps = np.where(listed, self.scores - self.scores[:, :1], 0)
        spread = gaps.max(1, keepdims=True)
        # Scores that differ by rounding alone say nothing.
        listed &= spread > 1e-5 * np.abs(self.scores).max(1, keepdims=True)
        gaps = np.divide(gaps, spread, out=np.ones_like(gaps), where=listed)
        matches = candidates[:, :, None] == self.items[:, None]
        gap = np.where(matches.any(2), np.take_along_axis(gaps, matches.argmax(2), 1), 1)
        total = np.exp(-SHARPNESS * gaps).sum(1, keepdims=True)
        return {
            "head.gap": gap,
            "head.rank": np.log1p((gaps[:, None] < gap[:, :, None]).sum(2)),
            "head.share": np.exp(-SHARPNESS * gap) / total,
        }
