"""Terms and the edges between them, whichever format they came in."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote
from pairlab.io.cells import key
from pairlab.io.limits import LIMITS, within
from pairlab.io.reading import Columns

PREFIX = re.compile(r"[^\s:]+://\S*[/#]|[^\s:]+:")


class Term(NamedTuple):
    """One entry of :class:`Terms`."""

    key: str
    name: str
    description: str = ""
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Terms:
    """Parallel lists, with one entry a term.

    ``keys`` is what outputs show as a source or target: the id where there are ids, and else the
    name or the whole path. ``names`` holds a term's own name only, because a path or an id may
    give its parent away. ``at`` names a term's place in the file, and ``others`` holds the
    input's columns other than the id and the name. ``columns`` says which had which role.
    """

    keys: list[str]
    names: list[str]
    descriptions: list[str]
    synonyms: list[tuple[str, ...]]
    at: Callable[[int], str]
    has_ids: bool = False
    others: dict[str, list[str]] = field(default_factory=dict)
    columns: Columns = field(default_factory=dict)

    @classmethod
    def named(cls, names: list[str], at: Callable[[int], str]) -> "Terms":
        """Terms of which only the names are known."""
        return cls(names, names, [""] * len(names), [()] * len(names), at)

    @classmethod
    def of(cls, rows: Iterable[Term], at: Callable[[int], str], has_ids: bool) -> "Terms":
        """From one entry a term."""
        keys, names, descriptions, synonyms = map(list, zip(*rows, strict=True))
        return cls(keys, names, descriptions, synonyms, at, has_ids)

    def rows(self) -> list[Term]:
        """One entry a term."""
        return list(map(Term, self.keys, self.names, self.descriptions, self.synonyms))

    def __len__(self) -> int:
        return len(self.keys)


class TaxonomyKind(StrEnum):
    """The format that a taxonomy was read from."""

    PAIRS = "pair table"
    PARENTS = "table of terms and their parents"
    CODES = "classification by codes or levels"
    LEVELS = "table with a column for each level"
    PATHS = "path list"
    OBO = "OBO ontology"
    RDF = "SKOS or OWL ontology"


@dataclass(frozen=True, eq=False)
class Taxonomy:
    """Distinct terms, and ``(n, 2)`` child → parent ``edges`` as row numbers of ``terms``.

    A pair table gives one edge a row, repeats and self-pairs included, and may give each a label
    and a split (0, 1 or 2 for train, val or test). Any kind may hold a cycle. ``at`` names an
    edge's place in the file. ``aliases`` maps a term's other spellings, such as an alternative
    id, to its row. ``obsolete`` maps a retired id to its replacements, and ``prefixes`` says
    how an ontology's ids start. ``columns`` maps a role to the columns that were read for it.
    ``lines`` holds the line or row that defines each term, where the format has such.
    """

    name: str
    kind: TaxonomyKind
    terms: Terms
    edges: np.ndarray
    at: Callable[[int], str]
    labels: np.ndarray | None = None
    splits: np.ndarray | None = None
    aliases: Mapping[str, int] = field(default_factory=dict)
    obsolete: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    prefixes: list[str] = field(default_factory=list)
    lines: Sequence[int] = ()
    columns: Columns = field(default_factory=dict)

    def related(self) -> list[tuple[str, str]]:
        """The keys of each edge that is not labelled unrelated."""
        edges = self.edges if self.labels is None else self.edges[self.labels == 1]
        return [(self.terms.keys[child], self.terms.keys[parent]) for child, parent in edges]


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
        self._terms: dict[str, tuple[Term, Any]] = {}
        self._edges: list[Edge] = []

    def add_term(self, term: Term, place: Any) -> None:
        """A term that is added again must have the same name, and keeps its first description."""
        if (size := max(len(term.key), len(term.name))) > LIMITS["characters in a name"]:
            within("characters in a name", size, self.at(place))
        if term.synonyms:
            others = (text for text in dict.fromkeys(term.synonyms) if text and text != term.name)
            term = term._replace(synonyms=tuple(others))
        first, at = self._terms.setdefault(key(term.key), (term, place))
        if first is not term and key(first.name) != key(term.name):
            raise PairlabError(
                f"{self.at(place)}: the id {quote(term.key)} is {quote(term.name)} here, and "
                f"{quote(first.name)} at {self.at(at)}"
            )

    def add_edge(self, child: str, parent: str, place: Any) -> None:
        self._edges.append(Edge(child, parent, place))

    def finish(self, kind: TaxonomyKind, has_ids: bool = True) -> Taxonomy:
        """Edges that cannot be used are dropped, and counted in a note."""
        if not self._terms:
            raise PairlabError(f"{self.name} has no term that is not obsolete")
        terms, places = zip(*self._terms.values(), strict=True)
        rows = {id_: row for row, id_ in enumerate(self._terms)}
        aliases = {a: rows[key(id_)] for a, id_ in self.aliases.items() if key(a) not in rows}
        rows |= {key(alias): row for alias, row in aliases.items()}
        edges = self._usable_edges(rows)
        edge_places, at = list(edges.values()), self.at
        is_ontology = kind in (TaxonomyKind.OBO, TaxonomyKind.RDF)
        return Taxonomy(
            self.name,
            kind,
            Terms.of(terms, lambda row: at(places[row]), has_ids),
            np.array(list(edges), np.int64).reshape(-1, 2),
            lambda edge: at(edge_places[edge]),
            aliases=aliases,
            lines=() if kind is TaxonomyKind.RDF else places,
            obsolete={id_: new for id_, new in self.obsolete.items() if key(id_) not in rows},
            prefixes=prefixes_of([*self._terms, *self.obsolete]) if is_ontology else [],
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


def prefixes_of(ids: Iterable[str]) -> list[str]:
    """How these ids start.

    >>> prefixes_of(["GO:1", "GO:2", "http://example.org/tools#saw", "hammer"])
    ['GO:', 'http://example.org/tools#']
    """
    return sorted({found[0] for id_ in ids if (found := PREFIX.match(id_))})


def stray_id(
    text: str, prefixes: Collection[str], obsolete: Mapping[str, Sequence[str]]
) -> str | None:
    """Why ``text``, which names no live term, cannot be scored. ``None`` for ordinary text.

    >>> stray_id("GO:7", ["GO:"], {"GO:7": ["GO:6"]})
    "is obsolete; it was replaced by 'GO:6'"
    >>> stray_id("GO: a board game", ["GO:"], {})
    """
    if replacements := obsolete.get(text):
        return f"is obsolete; it was replaced by {listing(replacements)}"
    if text in obsolete:
        return "is obsolete"
    spelled = re.sub(r"^([a-z]+)_(?=\d+$)", r"\1:", text.lower())  # OWL writes GO:7 as GO_7.
    if len(text.split()) == 1 and spelled.startswith(tuple(map(str.lower, prefixes))):
        return "looks like an id of this ontology, which has no such term"
    return None
