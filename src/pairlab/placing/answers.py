"""The true parents of some queries, and how well ranked candidates find them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pairlab.data.graph import Graph
from pairlab.signals.directed import at


@dataclass(frozen=True, eq=False)
class Answers:
    """``parents`` is a queries × terms matrix, in which any marked term counts as right."""

    parents: sparse.csr_array
    graph: Graph

    def right(self, candidates: np.ndarray) -> np.ndarray:
        """Whether each of the ``(n, k)`` candidates is a true parent."""
        return at(self.parents, candidates) > 0

    def ranks(self, ranked: np.ndarray, first_equal: np.ndarray | None = None) -> np.ndarray:
        """The place, from 1, of each query's first true parent; infinite if none is listed.

        ``first_equal`` gives each term the first one that ties with it. They share their places.
        """
        right = self.right(ranked)
        place = right.argmax(1)
        if first_equal is not None:
            groups = first_equal[ranked]
            own = groups[np.arange(len(ranked)), place]
            place = (groups == own[:, None]).argmax(1) + (np.bincount(first_equal)[own] - 1) / 2
        return np.where(right.any(1), 1 + place, np.inf)

    def metrics(
        self, ranked: np.ndarray, first_equal: np.ndarray | None = None
    ) -> dict[str, float]:
        """``hits_at_1``, ``hits_at_10``, ``mrr`` and ``wu_palmer``."""
        ranks = self.ranks(ranked, first_equal)
        return {
            "hits_at_1": float(np.mean(ranks == 1)),
            "hits_at_10": float(np.mean(ranks <= 10)),
            "mrr": float(np.mean(1 / ranks)),
            "wu_palmer": float(self.wu_palmer(ranked[:, 0]).mean()),
        }

    def wu_palmer(self, picks: np.ndarray) -> np.ndarray:
        """2·depth(lowest common ancestor) / (depth(pick) + depth(parent)), with a root at depth 1.

        The nearest true parent counts. Terms below different roots score 0.
        """
        depth, found = 1 + self.graph.depth, np.zeros(len(picks))
        for query, parent in zip(*self.parents.nonzero(), strict=True):
            if (pick := picks[query]) >= 0:
                common = np.intersect1d(self.graph.above(pick), self.graph.above(parent))
                # Depths are by the shortest way, so an ancestor's can exceed a term's own.
                shared = min(depth[common].max(initial=0), depth[pick], depth[parent])
                found[query] = max(found[query], 2 * shared / (depth[pick] + depth[parent]))
        return found
