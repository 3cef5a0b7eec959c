"""From scored pairs to groups of records. One wrong link must not join two groups."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

LINKS = 3


def components(pairs: np.ndarray, size: int) -> np.ndarray:
    """For each record, the first of those that ``pairs`` connect it with."""
    edges = sparse.coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), (size, size))
    labels = connected_components(edges, directed=False)[1]
    return np.unique(labels, return_index=True)[1][labels]


def join(
    pairs: np.ndarray, scores: np.ndarray, threshold: float, groups: np.ndarray, links: int = LINKS
) -> np.ndarray:
    """Join ``groups``, the closest first, while the mean score between two is above ``threshold``.

    A group is named by one of its records. The mean is over the listed pairs, but over at least
    one, and ``links`` more for each further record of the smaller group: a pair that is not listed
    counts as 0. A score of −∞ keeps two records apart for good.

    >>> pairs = np.array([[0, 1], [2, 3], [1, 2]])
    >>> join(pairs, np.array([1.0, 1.0, 0.9]), 0.5, np.arange(4)).tolist()
    [0, 0, 2, 2]
    """
    size, ends = len(groups), groups[pairs]
    part = components(ends[scores > threshold], size)  # No group grows beyond its part.
    kept = part[ends[:, 0]] == part[ends[:, 1]]
    ends, sums, counts = ends[kept], scores[kept], np.ones(kept.sum())
    members, leader = np.bincount(groups, minlength=size), np.arange(size)
    while True:
        ends, sums, counts = _summed(ends, sums, counts, size)
        means = sums / np.maximum(counts, 1 + links * (members[ends].min(1) - 1))
        close = np.flatnonzero(means > threshold)
        if not close.size:
            break
        # Ties in the order of the rows would let only one pair of a chain join in each round.
        close = np.random.default_rng(0).permutation(close)
        first, second = _mutually_best(ends[close[np.argsort(-means[close], kind="stable")]]).T
        leader[second] = first
        members[first] += members[second]
        kept = np.isin(part[ends[:, 0]], part[first])
        ends, sums, counts = leader[ends[kept]], sums[kept], counts[kept]
    while (leader != leader[leader]).any():
        leader = leader[leader]
    return leader[groups]


def _summed(
    ends: np.ndarray, sums: np.ndarray, counts: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One row for each two groups."""
    (first, second), apart = ends.T, ends[:, 0] != ends[:, 1]
    keys = np.minimum(first, second).astype(np.int64) * size + np.maximum(first, second)
    keys, rows = np.unique(keys[apart], return_inverse=True)
    ends = np.stack(np.divmod(keys, size), 1)
    return (
        ends,
        np.bincount(rows, sums[apart], len(keys)),
        np.bincount(rows, counts[apart], len(keys)),
    )


def _mutually_best(ends: np.ndarray) -> np.ndarray:
    """Of pairs in order, those that are the first of both their groups."""
    is_first = np.zeros(ends.size, bool)
    is_first[np.unique(ends.ravel(), return_index=True)[1]] = True
    return ends[is_first.reshape(-1, 2).all(1)]


def pair_counts(groups: np.ndarray, truth: np.ndarray) -> tuple[int, int, int]:
    """The pairs of records that share a group: rightly, in ``groups``, and in ``truth``."""

    def pairs(labels: np.ndarray) -> int:
        sizes = np.unique(labels, return_counts=True)[1]
        return int((sizes * (sizes - 1) // 2).sum())

    return pairs(groups.astype(np.int64) * (truth.max() + 1) + truth), pairs(groups), pairs(truth)
