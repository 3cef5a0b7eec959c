"""A table with an item in each row: a text, an id, or numbers, and usually a label."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log
from pairlab.io.names import Names
from pairlab.io.numbers import Numbers, is_number, without_remarks
from pairlab.io.table import SPLITS, Table, as_text, key, suffix_of
from pairlab.io.vectors import ID_NAMES, Vectors, is_data, read_vectors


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


def read_labelled(source: Any, label: str | None = None, by_id: bool = False) -> Labelled:
    """Read ``label``, ``split``, ``id``, and either ``text`` or all other columns as numbers.

    With ``by_id`` the vectors are elsewhere, and the rows need only name their items.
    """
    if isinstance(source, str | os.PathLike) and suffix_of(Path(source)) == ".npz":
        return _unlabelled(read_vectors(source))
    wanted = {(label or "label").strip().lower(), "text", *ID_NAMES}
    table = Table(source, wanted, lambda row: sum(map(bool, row)) > 1 and bool(wanted & set(row)))
    if table.guessed and not label and is_data(table.header):
        raise PairlabError(f"{table.name} needs a header that names its 'label' or its 'id' column")
    label_column = table.require(label) if label else table.column("label")
    split_column = table.column("split")
    id_column, text_column, features = _roles(table, (label_column, split_column), by_id)
    texts: dict[int, list[str]] = {
        column: [] for column in (id_column, text_column, label_column) if column is not None
    }
    lines, splits, numbers = [], [], Numbers(table, features)
    for line, cells in table:
        lines.append(line)
        for column, found in texts.items():
            found.append(table.text(line, cells, column))
        if split_column is not None:
            splits.append(table.choice(line, cells, split_column, SPLITS))
        if features:
            numbers.add(line, cells)
    ids, names, labels = (
        None if column is None else texts[column]
        for column in (id_column, text_column, label_column)
    )
    unique = labels if labels and len(set(labels)) == len(labels) else None
    names = names or ids or unique or [str(number + 1) for number in range(len(lines))]
    items, vectors = Names(names, lambda row: table.at(lines[row])), None
    if features:
        columns = None if numbers.has_lists else numbers.names
        vectors = Vectors(names, numbers.finish(), table.name, columns).checked(items.at)
        shown = f"{count(numbers.width, 'feature')}: {listing(numbers.names, 4)}"
        log.info(f"Read {count(len(lines), 'row')} from {table.name}, with {shown}")
    ids, labels = (found and list(map(key, found)) for found in (ids, labels))
    return Labelled(table.name, items, ids, labels, np.array(splits) if splits else None, vectors)


def _unlabelled(vectors: Vectors) -> Labelled:
    items = Names(vectors.ids, lambda row: f"{vectors.name}, row {row}")
    return Labelled(vectors.name, items, list(map(key, vectors.ids)), vectors=vectors)


def _roles(
    table: Table, taken: tuple[int | None, ...], by_id: bool
) -> tuple[int | None, int | None, list[int]]:
    """The id's column, the text's, and the features'."""
    top = table.peek(100)

    def is_text(column: int) -> bool:
        return 2 * sum(is_number(row[column]) or not as_text(row[column]) for row in top) < len(top)

    filled = [c for c, name in enumerate(table.header) if name or any(as_text(r[c]) for r in top)]
    free = [column for column in filled if column not in taken]
    text = None if by_id else table.column("text")
    others = [column for column in free if column != text]
    id_column = next((c for c in others if table.header[c].lower() == "id"), None)
    if id_column is None and others:
        name = table.header[others[0]].lower()
        named = not name or name in ID_NAMES or bool(re.search(r"[ _-]id$", name))
        distinct = len({as_text(row[others[0]]) for row in top}) == len(top)
        wordy = text is None and distinct and is_text(others[0])
        id_column = others[0] if by_id or (len(free) > 1 and (named or wordy)) else None
    rest = [column for column in others if column != id_column]
    if text is None and not by_id and len(rest) == 1 and is_text(rest[0]):
        text = rest.pop()
    if (text is not None or by_id) and rest:
        ignored = [table.header[column] for column in rest]
        log.warning(f"{table.name}: ignored {count(len(rest), 'column')}: {listing(ignored)}")
        rest = []
    rest = without_remarks(table, rest)
    if (id_column is None) if by_id else (text is None and not rest):
        wanted = "an 'id' column" if by_id else "a 'text' column, columns of numbers, or --vectors"
        raise PairlabError(f"{table.name} needs {wanted}. It has {listing(table.header)}")
    return id_column, text, rest
