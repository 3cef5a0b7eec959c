"""Each record's nearest in the other table, by spelling or by numbers, without all pairs."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from sparse_dot_topn import sp_matmul_topn

from pairlab.common.progress import progress

VISITS = 3000  # A record looks up its rarest units, until it has met this many others.
ROWS = 4096  # Looked up at once.


def by_spelling(
    vectors: sparse.csr_array, queries: np.ndarray, others: np.ndarray, k: int
) -> np.ndarray:
    """Pairs ``(p, 2)``: each query with the k others that are closest in its rarest units."""
    index = vectors[others]
    index.data /= np.repeat(np.sqrt(masses(index), dtype=np.float32), np.diff(index.indptr))
    index = sparse.csr_matrix(index.T)
    holders, found = np.diff(index.indptr), []
    with progress("Shortlisting", len(queries), unit="record") as bar:
        for start in range(0, len(queries), ROWS):
            rare = _rarest(vectors[queries[start : start + ROWS]], holders)
            best = sp_matmul_topn(sparse.csr_matrix(rare), index, k).tocoo()
            found.append(np.c_[queries[start + best.row], others[best.col]])
            bar.update(rare.shape[0])
    return np.concatenate(found)


def masses(vectors: sparse.csr_array) -> np.ndarray:
    """Each row's squared length, without a copy of the whole matrix."""
    parts = (vectors[start : start + 16 * ROWS] for start in range(0, vectors.shape[0], 16 * ROWS))
    return np.concatenate([part.power(2).sum(axis=1, dtype=np.float64) for part in parts])


def _rarest(queries: sparse.csr_array, holders: np.ndarray) -> sparse.csr_array:
    """``queries`` with the units that ``VISITS`` pays for, and at least one.

    Equally rare units go together, so that the order of the rows hardly matters.
    """
    rows = np.repeat(np.arange(queries.shape[0]), np.diff(queries.indptr))
    cost = holders[queries.indices].astype(np.int64)
    keys = (rows << 32) + cost
    order = np.argsort(keys)
    spent = np.r_[0, np.cumsum(cost[order])]
    so_far = spent[1:] - spent[queries.indptr[rows]]
    first_equal = np.searchsorted(keys[order], keys[order])
    is_dear = (so_far[first_equal] > VISITS) | (so_far > 3 * VISITS)
    queries.data[order[is_dear & (so_far > cost[order])]] = 0
    queries.eliminate_zeros()
    return queries


def as_pairs(lists: np.ndarray) -> np.ndarray:
    """Each row number with each entry of that row, but for the −1 of an empty place."""
    rows, slots = np.nonzero(lists >= 0)
    return np.c_[rows, lists[rows, slots]]


def by_distance(points: np.ndarray, queries: np.ndarray, others: np.ndarray, k: int) -> np.ndarray:
    """Pairs ``(p, 2)``: each point with its k nearest others. A point with a NaN has none."""
    i, j = (rows[~np.isnan(points[rows]).any(1)] for rows in (queries, others))
    if not (k := min(k, len(j))) or not len(i):
        return np.empty((0, 2), np.int64)
    nearest = KDTree(points[j]).query(points[i], list(range(1, k + 1)))[1]
    return np.c_[np.repeat(i, k), j[nearest.ravel()]]
