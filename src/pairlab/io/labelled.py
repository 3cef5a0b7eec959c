"""A table with an item in each row: a text, an id, or numbers, and usually a label."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote
from pairlab.io.cells import Names, are_images, key, mention_twins, refuse_images
from pairlab.io.columns import (
    Column,
    Roles,
    all_chosen,
    argument,
    columns_of,
    id_column,
    mention_ignored,
    named,
    only_text,
    positions,
    shared_out,
)
from pairlab.io.features import read_features
from pairlab.io.headings import is_exactly, is_like, names_in
from pairlab.io.labels import label_and_split, read_splits
from pairlab.io.reading import AS_FOUND, Columns, Reading
from pairlab.io.table import Table
from pairlab.io.vectors import WIDE, Vectors, id_of_vectors, is_numpy, read_vectors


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


def _table(source: Any, reading: Reading, by_id: bool) -> Table:
    chosen = names_in([reading.label], reading.text, None if by_id else reading.features)
    table = Table(source, {"label", "text", "id", "item", "name", *chosen}, reading)
    if table.guessed and table.has_header:
        table.mention_header()
    elif table.guessed and len(table.header) > 1:
        raise PairlabError(
            f"{table.name} needs a header that names its 'label' or its 'id' column. If it has "
            "none, pass --no-header, and the place of any labels, as in --label 'column 1'"
        )
    return table


def _read(table: Table, reading: Reading, by_id: bool) -> Labelled:
    roles = _roles(table, reading, by_id)
    features = read_features(table, roles["features"]) if "features" in roles else None
    texts, ids, labels = (
        table.names(*roles[role]).names if role in roles else [] for role in ("text", "id", "label")
    )
    rows = len(table.lines)
    unnamed = labels if len(set(labels)) == rows else [str(row + 1) for row in range(rows)]
    items, vectors = Names(texts or ids or unnamed, table.places()), None
    if texts:
        refuse_images(items)
    if features:
        vectors = Vectors(items.names, features[0], table.name, features[1]).checked(items.at)
        shown = listing([table.header[i] for i in roles["features"]], 4)
        width = count(vectors.matrix.shape[1], "feature")
        log.info(f"Read {count(rows, 'row')} from {table.name}, with {width}: {shown}")
    mention_twins(labels, "labels", table.name)
    id_keys, label_keys = (list(map(key, names)) or None for names in (ids, labels))
    splits = read_splits(table, roles)
    return Labelled(table.name, items, id_keys, label_keys, splits, vectors, named(table, roles))


def _unlabelled(vectors: Vectors) -> Labelled:
    items = Names(vectors.ids, lambda row: f"{vectors.name}, row {row}")
    return Labelled(vectors.name, items, list(map(key, vectors.ids)), vectors=vectors)


def _roles(table: Table, reading: Reading, by_id: bool) -> Roles:
    """``text`` or ``features``, unless the rows are read ``by_id``; and id, label and split."""
    text = all_chosen(table, reading.text)
    features = [] if by_id else all_chosen(table, reading.features)  # Else they are the vectors'.
    if text and features:
        raise PairlabError("An item is a text or numbers: pass --text or --features, not both")
    item = {*text, *features}
    extras = label_and_split(table, reading, taken=item)
    if item.intersection(extras.get("label", ())):
        raise PairlabError(f"The column {quote(reading.label)} cannot be both label and item")
    free = columns_of(table, but=positions(extras))
    if not free:
        raise PairlabError(f"{table.name} has only the columns {listing(table.header)}: no items")
    if by_id:
        roles = {"id": text[:1] or [id_of_vectors(table, free).index]}
    else:
        if not item:
            text, features = _text_or_features(table, free)
        roles = {"id": _id(table, free, text, features), "text": text, "features": features}
    roles = {role: found for role, found in roles.items() if found} | extras
    mention_ignored(table, roles)
    return roles


def _id(table: Table, free: list[Column], text: list[int], features: list[int]) -> list[int]:
    """Where the item comes first, only a heading makes a later column the id."""
    item = {*text, *features}
    first = next((column for column in free if not column.is_index), free[0])
    rest = [column for column in free if column.index not in item]
    if first.index in item:
        rest = [
            c
            for c in rest
            if c.is_index or c.name.lower() == "id" or (c.distinct and is_exactly(c.name, "item"))
        ]
    is_named = first.index not in item and is_exactly(first.name, "item")
    found = id_column(table, rest, may_be_words=not text or is_named)
    return [found.index] if found else []


def _text_or_features(table: Table, free: list[Column]) -> tuple[list[int], list[int]]:
    if any(column.name.lower() == "text" for column in free):
        return [table.chosen("text")], []
    if len(free) == 1 and free[0].is_text and free[0].name.lower() != "id":
        return [free[0].index], []
    content = [c for c in free if not (c.is_id_or_index or c.is_row_numbers)]
    if content and is_exactly(content[0].name, "item") and not content[0].is_text:
        del content[0]  # Items that are named by numbers.
    texts = [column for column in content if column.is_text]
    numbers = [column for column in content if not (column.is_text or column.has_no_numbers)]
    if not texts and not numbers:
        raise PairlabError(
            f"{table.name} needs a column of text (--text), columns of numbers (--features), "
            f"or --vectors. It has {listing(table.header)}"
        )
    if not numbers:
        return [only_text(table, texts).index], []
    _refuse_text_beside_numbers(table, texts, numbers)
    # What is neither words nor the id is read as numbers, so that "$5" is named, not dropped.
    ids = _id(table, free, [], [column.index for column in numbers])
    features = [c for c in content if not (c.has_no_numbers or are_images(c.texts))]
    return [], [column.index for column in features if column.index not in ids]


def _refuse_text_beside_numbers(table: Table, texts: list[Column], numbers: list[Column]) -> None:
    """A few numbers beside a text may be the features, or only a year and a postcode."""
    if len(numbers) >= WIDE or any(column.is_list for column in numbers):
        return
    items = [column for column in texts if _could_be_the_item(column, len(numbers))]
    if not items:
        return
    first = items[0]
    are_measurements = len(numbers) >= 4 or sum(column.fractional for column in numbers) >= 2
    is_sentences = is_like(first.name, "text") or first.mostly(lambda text: len(text.split()) > 4)
    if are_measurements and len(items) == 1 and not is_sentences:
        if not are_images(first.texts):
            log.warning(
                f"{table.name}: learning from the numbers. "
                f"To learn from {quote(first.name)} instead, pass --text {argument([first.name])}"
            )
        return
    words, features = ([column.name for column in kind] for kind in (items, numbers))
    if are_images(first.texts):
        kind, advice = "image paths", "To match the images, use `pairlab fit A B --matches FILE`"
    else:
        kind, advice = "text", f"To learn from the text, pass --text {argument(words[:4])}"
    raise PairlabError(
        f"{table.name} has {kind} in {listing(words)} and numbers in {listing(features)}. "
        f"{advice}; to learn from the numbers, pass --features {argument(features)}"
    )


def _could_be_the_item(column: Column, numbers: int) -> bool:
    """Whether a column of text is more than a code, a category or a remark beside ``numbers``."""
    if are_images(column.texts):
        return True
    if column.is_remark:
        return numbers == 1 and column.is_prose and column.distinct
    if column.is_codes:
        return False
    is_varied = len(set(column.texts)) > 2
    is_named = is_like(column.name, "text") or is_exactly(column.name, "item")
    return column.is_prose or is_named or (numbers == 1 and is_varied)
