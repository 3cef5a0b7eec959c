"""Gather a file's terms and edges into a :class:`Taxonomy`, and say what was left out."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log, quote
from pairlab.io.ids import prefixes_of
from pairlab.io.limits import within
from pairlab.io.table import key
from pairlab.io.terms import Taxonomy, TaxonomyKind, Terms


class Edge(NamedTuple):
    """Two terms by key, and the edge's place in the file."""

    child: str
    parent: str
    place: Any


class Draft:
    """Terms and edges in any order. ``at`` puts a place, such as a line number, into words.

    ``aliases`` maps another spelling to a term's key, and ``obsolete`` a retired id to its
    replacements. After :meth:`finish`, ``outside`` holds the edges to terms that were never added.
    """

    def __init__(self, name: str, at: Callable[[Any], str]) -> None:
        self.name, self.at = name, at
        self.aliases: dict[str, str] = {}
        self.obsolete: dict[str, tuple[str, ...]] = {}
        self.outside: list[Edge] = []
        self._terms: dict[str, tuple[str, str, str, tuple[str, ...], Any]] = {}
        self._edges: list[Edge] = []

    def add_term(
        self, id_: str, name: str, place: Any, description: str = "", synonyms: Iterable[str] = ()
    ) -> None:
        """A term that is added again must have the same name, and keeps its first description."""
        within("characters in a name", max(len(id_), len(name)), self.at(place))
        others = tuple(text for text in dict.fromkeys(synonyms) if text and text != name)
        first = self._terms.setdefault(key(id_), (id_, name, description, others, place))
        if key(first[1]) != key(name):
            raise PairlabError(
                f"{self.at(place)}: the id {quote(id_)} is {quote(name)} here, and "
                f"{quote(first[1])} at {self.at(first[-1])}"
            )

    def add_edge(self, child: str, parent: str, place: Any) -> None:
        self._edges.append(Edge(child, parent, place))

    def finish(self, kind: TaxonomyKind, has_ids: bool = True) -> Taxonomy:
        """Edges that cannot be used are dropped, and counted in a note."""
        if not self._terms:
            raise PairlabError(f"{self.name} has no term that is not obsolete")
        ids, names, descriptions, synonyms, places = map(
            list, zip(*self._terms.values(), strict=True)
        )
        rows = {id_: row for row, id_ in enumerate(self._terms)}
        aliases = {a: rows[key(id_)] for a, id_ in self.aliases.items() if key(a) not in rows}
        rows |= {key(alias): row for alias, row in aliases.items()}
        edges = self._usable_edges(rows)
        edge_places, at = list(edges.values()), self.at
        return Taxonomy(
            self.name,
            kind,
            Terms(ids, names, descriptions, synonyms, lambda row: at(places[row]), has_ids),
            np.array(list(edges), np.int64).reshape(-1, 2),
            lambda edge: at(edge_places[edge]),
            aliases=aliases,
            obsolete={id_: new for id_, new in self.obsolete.items() if key(id_) not in rows},
            prefixes=prefixes_of([*ids, *self.obsolete])
            if kind in (TaxonomyKind.OBO, TaxonomyKind.RDF)
            else [],
        )

    def _usable_edges(self, rows: dict[str, int]) -> dict[tuple[int, int], Any]:
        usable: dict[tuple[int, int], Any] = {}
        self.outside, retired, loops = [], [], []
        for edge in self._edges:
            child, parent = rows.get(key(edge.child)), rows.get(key(edge.parent))
            if edge.child in self.obsolete or (parent is None and edge.parent in self.obsolete):
                retired.append(edge)
            elif child is None or parent is None:
                self.outside.append(edge)
            elif child == parent:
                loops.append(edge)
            else:
                usable.setdefault((child, parent), edge.place)
        self._mention(self.outside, "to a term outside the file")
        self._mention(retired, "to or from an obsolete term")
        self._mention(loops, "from a term to itself")
        return usable

    def _mention(self, edges: list[Edge], why: str) -> None:
        if edges:
            child, parent, place = edges[0]
            log.warning(
                f"Dropped {count(len(edges), 'edge')} {why} "
                f"(first: {quote(child)} → {quote(parent)}, {self.at(place)})"
            )
