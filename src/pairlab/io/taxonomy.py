"""Any directed input as a :class:`Taxonomy`."""

from typing import Any

import numpy as np

from pairlab.io.names import as_file, read_names
from pairlab.io.pairs import read_pairs
from pairlab.io.table import key
from pairlab.io.terms import Kind, Taxonomy, Terms


def read_taxonomy(data: Any) -> Taxonomy:
    """A table of pairs. Terms are sorted, so that the order of the rows changes nothing."""
    pairs = read_pairs(data)
    cells = [n for row in zip(pairs.sources.names, pairs.targets.names, strict=True) for n in row]
    first: dict[str, int] = {}
    for place, cell in enumerate(cells):
        first.setdefault(key(cell), place)
    rows = {name: row for row, name in enumerate(sorted(first))}
    places = [first[name] for name in rows]
    terms = Terms.named([cells[place] for place in places], lambda row: pairs.at(places[row] // 2))
    edges = np.array([rows[key(cell)] for cell in cells], np.int64).reshape(-1, 2)
    return Taxonomy(pairs.name, Kind.PAIRS, terms, edges, pairs.at, pairs.labels, pairs.splits)


def read_terms(data: Any) -> Terms:
    """A list of names."""
    return Terms.named(*read_names(as_file(data), "source"))
