"""Evidence from a source's own training edges, for graphs in which it has some."""

import numpy as np
from scipy import sparse

from pairlab.data.graph import Graph

STEPS = 4
LEAST = 1e-4  # A smaller chance is not passed on, so a row stays short however large the hubs are.


def path_signals(graph: Graph, sources: np.ndarray) -> dict[str, sparse.csr_array]:
    """A sources × items matrix for each signal. A source of −1 is new, and has no paths."""
    start = graph.pick(sources)
    forward, backward = start @ graph.parents, start @ graph.children
    return {
        "walk": (random_walk(graph, start) / (10 * LEAST)).log1p(),
        "two_steps": (forward @ graph.parents).log1p(),
        "points_back": backward,
    }


def random_walk(graph: Graph, start: sparse.csr_array) -> sparse.csr_array:
    """The expected visits to each item in a few random steps along edges, in either direction."""
    links = (graph.parents + graph.children).sign()
    degrees = np.diff(links.indptr).clip(min=1)
    here, visits = start, sparse.csr_array(start.shape, dtype=np.float32)
    for _ in range(STEPS):
        passed = here.copy()
        passed.data /= degrees[passed.indices]
        passed.data[passed.data < LEAST] = 0
        passed.eliminate_zeros()
        here = passed @ links
        visits = visits + here
    return visits
