"""A table with an item in each row: a text, an id, or numbers, and usually a label."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log
from pairlab.io.cells import key
from pairlab.io.header import is_data
from pairlab.io.images import refuse_images
from pairlab.io.names import Names, mention_twins
from pairlab.io.numbers import Numbers
from pairlab.io.reading import AS_FOUND, Columns, Reading
from pairlab.io.roles import labelled_roles, named, names_in, shared_out
from pairlab.io.table import SPLITS, Table
from pairlab.io.vectors import ID_NAMES, Vectors, is_numpy, read_vectors

USUAL_NAMES = {"label", "text", *ID_NAMES}


@dataclass(frozen=True, eq=False)
class Labelled:
    """A table's rows. ``items`` names each by its text, its id, or else its number from 1."""

    name: str
    items: Names
    ids: list[str] | None = None
    labels: list[str] | None = None
    splits: np.ndarray | None = None
    vectors: Vectors | None = None
    """Set if the table holds the numbers itself."""
    columns: Columns = field(default_factory=dict)


def read_labelled(source: Any, reading: Reading = AS_FOUND, by_id: bool = False) -> Labelled:
    """Each row's item, and its ``label``, ``split`` and ``id`` where the table has them.

    With ``by_id`` the vectors are elsewhere, and the rows need only name their items.
    """
    return read_all_labelled([source], reading, by_id)[0]


def read_all_labelled(sources: Sequence[Any], reading: Reading, by_id: bool) -> list[Labelled]:
    """Several such tables. Each takes those of the chosen texts and features that it has."""
    tables = {i: _table(s, reading, by_id) for i, s in enumerate(sources) if not is_numpy(s)}
    texts = shared_out(reading.text, list(tables.values()))
    features = shared_out(reading.features, list(tables.values()))
    found = {
        i: _read(table, replace(reading, text=text, features=numbers), by_id)
        for (i, table), text, numbers in zip(tables.items(), texts, features, strict=True)
    }
    return [found.get(i) or _unlabelled(read_vectors(source)) for i, source in enumerate(sources)]


def _read(table: Table, reading: Reading, by_id: bool) -> Labelled:
    roles = labelled_roles(table, reading, by_id)
    found: dict[str, list[str]] = {role: [] for role in ("id", "text", "label") if role in roles}
    numbers = Numbers(table, roles["features"]) if "features" in roles else None
    lines, splits = [], []
    for line, cells in table:
        lines.append(line)
        for role, texts in found.items():
            texts.append(table.joined(line, cells, roles[role]))
        if "split" in roles:
            splits.append(table.choice(line, cells, roles["split"][0], SPLITS))
        if numbers:
            numbers.add(line, cells)

    items = Names(_names(found, len(lines)), lambda row: table.at(lines[row]))
    if "text" in found:
        refuse_images(items)
    vectors = None
    if numbers:
        columns = numbers.names if table.has_header and not numbers.has_lists else None
        vectors = Vectors(items.names, numbers.finish(), table.name, columns).checked(items.at)
        shown = f"{count(numbers.width, 'feature')}: {listing(numbers.names, 4)}"
        log.info(f"Read {count(len(lines), 'row')} from {table.name}, with {shown}")
    ids, labels = (list(map(key, found[r])) if r in found else None for r in ("id", "label"))
    mention_twins(labels or (), "labels", table.name)
    split_codes = np.array(splits) if splits else None
    return Labelled(table.name, items, ids, labels, split_codes, vectors, named(table, roles))


def _table(source: Any, reading: Reading, by_id: bool) -> Table:
    features = None if by_id else reading.features
    chosen = names_in([reading.label], reading.text, features) - {"none"}
    names = chosen if chosen and reading.label else chosen | USUAL_NAMES

    def is_header(row: list[str]) -> bool:
        if reading.header is False or sum(map(bool, row)) < 2:
            return False
        return not names.isdisjoint(row)

    table = Table(source, chosen | USUAL_NAMES, is_header, reading.charset)
    if reading.header is False:
        table.no_header()
    elif table.guessed and not (chosen and reading.label) and reading.header is None:
        if is_data(table.header):
            raise PairlabError(
                f"{table.name} needs a header that names its 'label' or its 'id' column. If it has "
                "none, pass --no-header, and the place of any labels, as in --label 'column 1'"
            )
        if names.isdisjoint(name.lower() for name in table.header):
            table.mention_header()
    return table


def _names(found: dict[str, list[str]], rows: int) -> list[str]:
    """Each row's text, else its id, else its label if no two are equal, else its number."""
    if names := found.get("text") or found.get("id"):
        return names
    labels = found.get("label", [])
    return labels if len(set(labels)) == rows else [str(row + 1) for row in range(rows)]


def _unlabelled(vectors: Vectors) -> Labelled:
    items = Names(vectors.ids, lambda row: f"{vectors.name}, row {row}")
    return Labelled(vectors.name, items, list(map(key, vectors.ids)), vectors=vectors)
