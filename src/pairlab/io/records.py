"""Records to be matched: a table with an id and some fields, or a folder of images."""

import os
import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote
from pairlab.io.cells import (
    MISSING,
    SPREADSHEET_ERROR,
    Names,
    Spoiled,
    are_images,
    as_text,
    find_id,
    is_list,
    key,
)
from pairlab.io.columns import columns_of
from pairlab.io.columns import id_column as usual_id
from pairlab.io.file import is_parquet_folder
from pairlab.io.headings import is_like
from pairlab.io.numbers import are_amounts, plain_amounts
from pairlab.io.reading import Reading
from pairlab.io.table import Table

if TYPE_CHECKING:
    import pandas as pd

IMAGE = "image"  # The one field of a folder's records.
SUFFIXES = frozenset(
    ".avif .bmp .gif .heic .jp2 .jpeg .jpg .pbm .pgm .png .ppm .tif .tiff .webp".split()  # noqa: SIM905
)


class FieldKind(StrEnum):
    """What a field holds."""

    TEXT = "text"
    NUMBER = "number"
    IMAGE = "image"


@dataclass(frozen=True, eq=False)
class Records:
    """Each field's cells as text, in the file's order. An image's cell is its absolute path.

    ``digests`` holds a hash of each record's content, which its id and its row do not change.
    """

    name: str
    ids: list[str]
    cells: dict[str, list[str]]
    kinds: dict[str, FieldKind]
    digests: list[int]
    id_column: str | None = None
    plain_numbers: bool = False
    """Whether each number has one spelling. Older models learned from numbers as written."""

    def __len__(self) -> int:
        return len(self.ids)

    def fields(self, kind: FieldKind) -> list[str]:
        """The names of the fields of one kind."""
        return [name for name in self.cells if self.kinds[name] == kind]

    @cached_property
    def aliases(self) -> dict[str, int]:
        """The row of each image by its name without the suffix, where only one has that name."""
        if not are_images(self.ids):
            return {}
        rows: dict[str, list[int]] = {}
        for row, name in enumerate(self.ids):
            rows.setdefault(key(name.rpartition(".")[0]), []).append(row)
        return {stem: found[0] for stem, found in rows.items() if len(found) == 1}

    @cached_property
    def index(self) -> dict[str, int]:
        """The row of each id and alias."""
        return self.aliases | {key(name): row for row, name in enumerate(self.ids)}

    def row(self, name: str) -> int:
        """The row of an id, or -1. An image of a folder may have that folder before it."""
        row = find_id(name, self.index)
        if row is None and self.id_column is None:
            row = find_id(re.split(r"[/\\]", name)[-1], self.index)
        return -1 if row is None else row


def read_records(
    source: Any,
    id_column: str | None = None,
    charset: str | None = None,
    like: Records | None = None,
) -> Records:
    """Read a table or a folder. With ``like``, its fields are read as those were."""
    if _is_image_folder(source):
        return _folder(Path(source), like)
    return _from_table(_table(source, charset), id_column, like)


def read_records_and_rows(
    source: Any,
    id_column: str | None = None,
    charset: str | None = None,
    like: Records | None = None,
) -> "tuple[Records, pd.DataFrame, Sequence[int]]":
    """:func:`read_records`, the table as it was, and each record's place in it.

    A DataFrame comes back whole, with the blank rows and totals that are no records.
    """
    import pandas as pd

    if _is_image_folder(source):
        records = _folder(Path(source), like)
        return records, pd.DataFrame({"id": records.ids}), range(len(records))
    table = _table(source, charset)
    records = _from_table(table, id_column, like)
    if isinstance(source, pd.DataFrame):
        return records, source, table.lines
    kept = [i for i, name in enumerate(table.header) if name or any(map(as_text, table.cells(i)))]
    cells = {i: [c.shown if isinstance(c, Spoiled) else c for c in table.cells(i)] for i in kept}
    rows = pd.DataFrame(cells, dtype=object)
    return records, rows.set_axis([table.header[i] for i in kept], axis=1), range(len(records))


def _is_image_folder(source: Any) -> bool:
    is_path = isinstance(source, str | os.PathLike)
    return is_path and Path(source).is_dir() and not is_parquet_folder(Path(source))


def _table(source: Any, charset: str | None) -> Table:
    if hasattr(source, "to_frame"):  # One column of a DataFrame.
        source = source.to_frame()
    table = Table(source, ("id", "name"), Reading(charset=charset), known=None)
    if not table.has_header:
        log.warning(f"{table.name} has no header, so its columns are 'column 1' and so on")
    return table


def _from_table(table: Table, id_column: str | None, like: Records | None) -> Records:
    at_id, is_field = _id_column(table, id_column, like)
    if at_id is None:
        ids = Names([str(row + 1) for row in range(len(table.cells(0)))], table.places())
    else:
        ids = table.names(at_id)
        _require_distinct(ids, table.header[at_id])
    if like is not None:
        columns = _same_columns(table, like)
    else:
        fields = [name for i, name in enumerate(table.header) if name and (is_field or i != at_id)]
        columns = {name: table.chosen(name) for name in fields}
        if at_id is not None and are_images(ids.names):
            columns[table.header[at_id]] = at_id
    cells = {name: _field(table, at) for name, at in columns.items()}
    kinds = _kinds(table.name, cells) if like is None else like.kinds
    numbers = {name: cells[name] for name, kind in kinds.items() if kind == FieldKind.NUMBER}
    plain = plain_amounts(numbers, table.delimiter, table.name)
    if is_plain := like is None or like.plain_numbers:
        cells |= plain
    for name, kind in kinds.items():
        if kind == FieldKind.IMAGE:
            cells[name] = _image_paths(table, name, cells[name])
    heading = None if at_id is None else table.header[at_id]
    return replace(_records(table.name, ids.names, cells, kinds, heading), plain_numbers=is_plain)


def id_columns(option: str | None) -> tuple[str | None, str | None]:
    """The id column of each table, from ``sku`` or ``sku=asin``."""
    first, has_two, second = (option or "").partition("=")
    return first or None, (second if has_two else first) or None


def _id_column(table: Table, name: str | None, like: Records | None) -> tuple[int | None, bool]:
    """None if no column tells the records apart; and whether the ids are content as well."""
    if name:
        return table.chosen(name), False
    before = like.id_column if like is not None and like.id_column not in like.cells else None
    for usual in filter(None, [before, "id"]):
        if (found := table.column(usual)) is not None:
            return found, False
    columns = columns_of(table)
    for column in filter(None, [usual_id(table, columns, may_be_words=False), columns[0]]):
        ids = [key(text) for text in map(as_text, table.cells(column.index)) if text]
        is_named = column.is_id_or_index or is_like(column.name, "code")
        # A stray row without an id is then refused, and does not renumber the table.
        needed = 0.95 * len(table.lines) if is_named else len(table.lines)
        if len(set(ids)) == len(ids) >= needed:
            log.warning(
                f"{table.name} has no column 'id', so the ids are read from "
                f"{quote(column.name or 'column 1')}. Choose another column with --id"
            )
            is_content = not column.is_codes or column.fractional or "@" in ids[0]
            return column.index, is_content and not is_named
    log.warning(f"{table.name} has no column of distinct ids, so its records are numbered from 1")
    return None, False


def _require_distinct(ids: Names, column: str) -> None:
    first: dict[str, int] = {}
    for row, name in enumerate(ids.names):
        if (before := first.setdefault(key(name), row)) != row:
            raise PairlabError(
                f"{ids.at(row)}: the id {quote(name)} is repeated; it is also at {ids.at(before)}. "
                f"Give each record its own {quote(column or 'id')}, or choose a column with --id"
            )


def _same_columns(table: Table, like: Records) -> dict[str, int]:
    """Where each field of ``like`` is. Images may have come from a folder, and have no name."""
    images = [column.index for column in columns_of(table) if are_images(column.texts)]
    columns = {}
    for name, kind in like.kinds.items():
        if (found := table.column(name)) is not None:
            columns[name] = found
        elif kind == FieldKind.IMAGE and images:
            columns[name] = images[-1]
        else:
            raise PairlabError(
                f"{table.name} has no column {quote(name)}. The model reads the columns that "
                f"{like.name} had: {listing(list(like.cells))}"
            )
    return columns


def _field(table: Table, column: int) -> list[str]:
    """A column as text. A missing value or a spreadsheet's error is empty."""
    cells = table.cells(column)
    cleaned = {cell: _cell(cell) for cell in {cell for cell in cells if isinstance(cell, str)}}
    for row, cell in enumerate(cells):
        if isinstance(cell, Spoiled) and not cell.shown:
            table.text(cell, row, column)
    return [cleaned[cell] if isinstance(cell, str) else _cell(cell) for cell in cells]


def _cell(cell: Any) -> str:
    if is_list(cell):
        return ", ".join(map(_cell, cell))
    text = as_text(cell.shown if isinstance(cell, Spoiled) else cell)
    if isinstance(cell, float):  # One empty cell makes pandas read 1999 as 1999.0.
        return text.removesuffix(".0")
    if text.lower() in MISSING or SPREADSHEET_ERROR.fullmatch(text):
        return ""
    return key(text.encode(errors="replace").decode())


def _kinds(table: str, cells: Mapping[str, list[str]]) -> dict[str, FieldKind]:
    """The kind of each column that says something about its records."""
    kinds = {}
    for name, column in cells.items():
        filled = list(filter(None, column))
        if not filled:
            log.warning(f"{table}: ignored the column {quote(name)}, which is empty")
        elif name.startswith("Unnamed: ") or _counts_rows(column):
            log.warning(f"{table}: ignored the column {quote(name)}, which numbers the rows")
        elif not are_images(filled):
            kinds[name] = FieldKind.NUMBER if are_amounts(filled) else FieldKind.TEXT
        elif FieldKind.IMAGE in kinds.values() or "://" in filled[0]:
            log.warning(f"{table}: ignored {quote(name)}: one column of local images is read")
        else:
            kinds[name] = FieldKind.IMAGE
    if not kinds:
        raise PairlabError(f"{table} has nothing to compare: it needs a field besides the id")
    return kinds


def _counts_rows(column: Sequence[str]) -> bool:
    return any(all(c == str(i) for i, c in enumerate(column, start)) for start in (0, 1))


def _image_paths(table: Table, field: str, cells: list[str]) -> list[str]:
    """A relative path starts from the table's folder."""
    paths, at = [], table.places()
    if "" in cells:
        raise PairlabError(f"{at(cells.index(''))}: {quote(field)} names no image")
    if not are_images(cells):
        raise PairlabError(f"{table.name}: {quote(field)} must hold the paths of images")
    for row, name in enumerate(cells):
        if re.match(r"\w+://|data:", name):
            raise PairlabError(
                f"{at(row)}: {quote(name)} is an address. Download the images, and give their paths"
            )
        path = table.folder / name.replace("\\", "/")  # As a table from Windows has them.
        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file fails on a very long text)
            raise PairlabError(
                f"{at(row)}: there is no image {quote(name)}. "
                f"A relative path starts from {table.folder.resolve()}"
            )
        paths.append(str(path.absolute()))
    return paths


def _folder(folder: Path, like: Records | None) -> Records:
    """Every image below the folder. Its id is its path from there."""
    if like is not None and list(like.kinds.values()) != [FieldKind.IMAGE]:
        raise PairlabError(
            f"{folder} is a folder, and the model reads a table with {listing(list(like.cells))}"
        )
    below = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if not path.is_dir())
    files = [path for path in below if not any(part.startswith(".") for part in path.parts)]
    images = [path for path in files if path.suffix.lower() in SUFFIXES]
    if not images:
        raise PairlabError(f"The folder {folder} holds no image")
    if others := [path for path in files if path.suffix.lower() not in SUFFIXES]:
        what = count(len(others), "file that is no image", "files that are no images")
        log.warning(f"{folder}: ignored {what}: {listing(others, 3)}")
    field = IMAGE if like is None else next(iter(like.cells))
    cells = {field: [str((folder / path).absolute()) for path in images]}
    return _records(str(folder), [p.as_posix() for p in images], cells, {field: FieldKind.IMAGE})


def _records(
    name: str,
    ids: list[str],
    cells: Mapping[str, list[str]],
    kinds: dict[str, FieldKind],
    id_column: str | None = None,
) -> Records:
    digests = [0] * len(ids)
    for field, kind in kinds.items():
        contents = map(_image_bytes if kind == FieldKind.IMAGE else str.encode, cells[field])
        digests = [zlib.crc32(c + b"\0", d) for c, d in zip(contents, digests, strict=True)]
    return Records(name, ids, {field: cells[field] for field in kinds}, kinds, digests, id_column)


def _image_bytes(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise PairlabError(f"Cannot read the image {path}: {error.strerror}") from error
