"""Child → parent edges as a sparse matrix. They may hold cycles."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph


def matrix_of(pairs: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """1 in the cell of each of ``pairs`` ``(n, 2)``, however often it is repeated."""
    rows, columns = pairs.astype(np.int32).T
    return sparse.csr_array((np.ones(len(pairs), np.float32), (rows, columns)), shape).sign()


class Graph:
    """``parents[i, j]`` is 1 for each edge i → j, and ``children`` is its transpose."""

    def __init__(self, edges: np.ndarray, size: int) -> None:
        self.edges, self.size = edges, size
        self.parents = matrix_of(edges, (size, size))
        self.children = self.parents.T.tocsr()
        self.child_counts = np.diff(self.children.indptr)
        self.parent_counts = np.diff(self.parents.indptr)

    @cached_property
    def on_cycle(self) -> np.ndarray:
        """Whether each edge is part of a cycle."""
        component = csgraph.connected_components(self.parents, connection="strong")[1]
        return component[self.edges[:, 0]] == component[self.edges[:, 1]]

    @cached_property
    def acyclic(self) -> "Graph":
        """The graph without the edges of its cycles."""
        return Graph(self.edges[~self.on_cycle], self.size) if self.on_cycle.any() else self

    @cached_property
    def depth(self) -> np.ndarray:
        """Each term's fewest steps from a root, once cycles are dropped."""
        roots = np.flatnonzero(self.acyclic.parent_counts == 0)
        return csgraph.dijkstra(self.acyclic.children, indices=roots, min_only=True).astype(int)

    def pick(self, terms: np.ndarray) -> sparse.csr_array:
        """A row for each of ``terms``, with 1 in its own column. −1 gives an empty row."""
        rows = np.flatnonzero(terms >= 0)
        return matrix_of(np.c_[rows, terms[rows]], (len(terms), self.size))

    def below(self, terms: np.ndarray) -> sparse.csr_array:
        """As :meth:`pick`, with 1 for each descendant too."""
        children = self.children.astype(float)  # The search would convert it every time.
        cells = []
        for row in np.flatnonzero((terms >= 0) & (self.child_counts[terms] > 0)):
            found = csgraph.breadth_first_order(children, terms[row], return_predecessors=False)
            cells.append(np.c_[np.full(len(found) - 1, row, np.int32), found[1:]])
        own = self.pick(terms)
        return own + matrix_of(np.concatenate(cells), own.shape) if cells else own

    def above(self, term: int) -> np.ndarray:
        """``term`` and its ancestors."""
        return csgraph.breadth_first_order(self.parents, term, return_predecessors=False)
