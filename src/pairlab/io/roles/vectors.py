"""The id and the features of a table of vectors."""

import shlex
from collections.abc import Iterable, Sequence

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing
from pairlab.io.formats import FRAME_INDEX
from pairlab.io.reading import Reading
from pairlab.io.roles.choices import (
    POSITION,
    WIDE,
    Roles,
    all_chosen,
    argument,
    label_and_split,
    mention_ignored,
    positions,
)
from pairlab.io.roles.columns import Column, columns_of
from pairlab.io.table import Table


def vector_roles(table: Table, reading: Reading, wanted: Sequence[str] | None) -> Roles:
    """``id`` and ``features``. ``wanted`` are a model's features, which are found by name."""
    features = all_chosen(table, reading.features)
    if not features or {table.header[i] for i in features} == set(wanted or ()):
        features = _fitted_features(table, wanted) or features
    extras = label_and_split(table, Reading(), taken=set(features))
    taken = {*features, *positions(extras)}
    free = [column for column in columns_of(table) if column.index not in taken]
    if not free:
        raise PairlabError(f"{table.name} has no ids. Put them in a first column, 'id'")
    ids = id_of_vectors(table, free)
    if not features:
        rest = [c for c in free if c is not ids and c.name != FRAME_INDEX]
        numbers = [c for c in rest if not (c.has_no_numbers or c.named_id or c.named_index)]
        numbers = [column for column in numbers if not column.is_row_numbers] or numbers
        features = [column.index for column in numbers]
        used = set(features)
        mention_ignored(table, [column for column in rest if column.index not in used])
    if not features:
        raise PairlabError(f"{table.name} needs an id column, followed by columns of numbers")
    return {"id": [ids.index], "features": features}


def _fitted_features(table: Table, wanted: Sequence[str] | None) -> list[int]:
    """A model's features in a table, or nothing if either side only numbers its columns."""
    if not wanted or not table.has_header:
        return []
    if any(table.has(name) for name in wanted):
        return [table.require(name) for name in wanted]
    others = [c for c in columns_of(table)[1:] if not (c.is_text or c.named_index or c.named_id)]
    names = [column.name for column in others if column.name.lower() not in ("label", "split")]
    if _are_numbered(wanted) or _are_numbered(names) or any(c.is_list for c in others):
        return []
    every = argument(names) if len(names) <= WIDE else shlex.quote(f"{names[0]}:{names[-1]}")
    raise PairlabError(
        f"{table.name} has the columns {listing(names)}, but the model was fitted on "
        f"{listing(wanted)}. If they are the same features, in order, pass --features {every}"
    )


def _are_numbered(names: Iterable[str]) -> bool:
    return all(name.isdigit() or POSITION.fullmatch(name) for name in names)


def id_of_vectors(table: Table, free: list[Column]) -> Column:
    """The column called ``id``, else the first, unless that holds row numbers or a feature."""
    called_id = table.column("id")
    if found := [column for column in free if column.index == called_id]:
        return found[0]
    index = [column for column in free if column.named_index]
    rest = [column for column in free if not column.named_index]
    if worded := [column for column in index if column.is_text]:
        return worded[0]
    if not rest:
        return index[0]
    first = rest[0]
    if first.named_id or first.named_item:
        return first
    if index and index[0].name != FRAME_INDEX and index[0].index < first.index:
        return first if index[0].counts and first.is_text and first.distinct else index[0]
    typed_float = any(isinstance(cell, float) for cell in first.cells) and bool(index)
    if first.fractional or first.is_list or typed_float or (index and first.name.isdigit()):
        words = [column for column in rest if column.is_text and column.distinct]
        return (words or index or [first])[0]
    return first
