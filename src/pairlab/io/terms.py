"""Terms and the edges between them, whichever format they came in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from pairlab.io.reading import Columns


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

    def __len__(self) -> int:
        return len(self.keys)


class TaxonomyKind(StrEnum):
    """The format that a taxonomy was read from."""

    PAIRS = "pair table"
    PARENTS = "table of terms and their parents"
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
    columns: Columns = field(default_factory=dict)
