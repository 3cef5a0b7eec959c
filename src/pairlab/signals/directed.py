"""Evidence that a known item is a query's target, or in a hierarchy its parent.

Every signal is a sparse queries × items matrix, or is computed for listed candidates only, so
nothing here holds all pairs.
"""

import copy
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import torch
from scipy import sparse

from pairlab.common.progress import progress
from pairlab.data.graph import Graph
from pairlab.signals.entries import Entries
from pairlab.signals.mentions import Mentions
from pairlab.signals.views import SpellingView, VectorView, View, names_of, text_of

NEIGHBOURS = 64  # The nearest items that have a say, in each view.
QUERIES = 2048  # Handled at once.


class DirectedSignals:
    """The ``known`` items and their training ``edges``, indexed for queries."""

    def __init__(self, known: Entries, edges: np.ndarray, hierarchy: bool = True) -> None:
        self.known, self.graph, self.hierarchy = known, Graph(edges, len(known)), hierarchy
        self.views: dict[str, View] = {part: VectorView(known, part) for part in known.parts()}
        self.mentions = None
        if known.words is not None:
            self.views["characters"] = SpellingView(known, names_of, "characters")
            self.views["words"] = SpellingView(known, names_of, "words")
            if any(words.description for words in known.words):
                self.views["text_words"] = SpellingView(known, text_of, "words")
            self.mentions = Mentions(known.words)

    def with_edges(self, edges: np.ndarray) -> "DirectedSignals":
        """The same items with other edges, without indexing them again."""
        other = copy.copy(self)
        other.graph = Graph(edges, len(self.known))
        vars(other).pop("child_sums", None)
        return other

    def subtrees(self, terms: np.ndarray) -> sparse.csr_array:
        """What must be hidden for each of ``terms`` to look new: itself, and what lies below it."""
        graph, own = self.graph, self.graph.pick(terms)
        children = own @ graph.children
        one_way = children - children.multiply(own @ graph.parents)
        return (one_way + (graph.acyclic.below(terms) if self.hierarchy else own)).sign()

    @cached_property
    def child_sums(self) -> dict[str, torch.Tensor]:
        """The sum of each item's children's vectors, in each view that has vectors."""
        return {
            name: torch.from_numpy(self.graph.children @ view.vectors.numpy())
            for name, view in self.views.items()
            if isinstance(view, VectorView)
        }


class Neighbours:
    """The items nearest to some queries in one view, and what they say of their relatives."""

    def __init__(self, view: View, queries: Entries, hidden: sparse.csr_array) -> None:
        self.view, self.queries, self.size = view, view.encode(queries), hidden.shape[1]
        cosines, self.items = view.nearest(self.queries, NEIGHBOURS, hidden)
        self.cosines = cosines.round(5)  # Equal items must tie, however a product rounds.
        self.best = self.cosines[:, :1]
        self.floor = self.cosines.min(1, keepdims=True)

    def weights(self, temperature: float) -> sparse.csr_array:
        """Each neighbour's say. It falls to 0 at the last one, so the cut-off makes no jump."""
        return self._matrix(np.expm1((self.cosines - self.floor) / temperature))

    def closeness(self) -> sparse.csr_array:
        """How far each neighbour's cosine is above the last one's."""
        return self._matrix(self.cosines - self.floor)

    def _matrix(self, values: np.ndarray) -> sparse.csr_array:
        rows, slots = np.nonzero((self.items >= 0) & (values > 0))
        cells = rows.astype(np.int32), self.items[rows, slots].astype(np.int32)
        return sparse.csr_array((values[rows, slots], cells), (len(values), self.size))


class Evidence:
    """What is known of some ``queries``.

    ``own`` gives each query's row among the known items, or −1. The items in ``hidden``, a
    queries × items matrix, are neither neighbours nor mentioned.
    """

    def __init__(
        self, signals: DirectedSignals, queries: Entries, own: np.ndarray, hidden: sparse.csr_array
    ) -> None:
        self.signals, self.queries, self.own, self.hidden = signals, queries, own, hidden
        self.neighbours = {
            name: Neighbours(view, queries, hidden) for name, view in signals.views.items()
        }
        self.mentions: dict[str, sparse.csr_array] = {}
        if signals.mentions is not None and queries.words is not None:
            for kind, found in signals.mentions(queries.words).items():
                self.mentions[kind] = found - found.multiply(hidden)

    def vote(self, view: str, temperature: float = 0.1) -> sparse.csr_array:
        """A soft maximum of the query's closeness to each item's children."""
        weights = self.neighbours[view].weights(temperature)
        return soft_maximum(weights @ self.signals.graph.parents, temperature)


def soft_maximum(summed_weights: sparse.csr_array, temperature: float) -> sparse.csr_array:
    """A sum of :meth:`Neighbours.weights`, back on the scale of a cosine."""
    return summed_weights.log1p() * temperature


def at(matrix: sparse.csr_array, lists: np.ndarray) -> np.ndarray:
    """Row i of ``matrix`` in the columns ``lists[i]``, with 0 for −1."""
    rows = np.repeat(np.arange(len(lists)), lists.shape[1])
    return np.where(lists >= 0, matrix[rows, lists.ravel().clip(min=0)].reshape(lists.shape), 0)


def blocks(count: int, doing: str = "Reading the signals") -> Iterator[np.ndarray]:
    """The numbers below ``count``, a block of queries at a time."""
    for start in progress(doing, None, iterable=range(0, count, QUERIES), unit="block"):
        yield np.arange(start, min(start + QUERIES, count))
