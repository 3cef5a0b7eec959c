"""A table in any format: its header, and its cells with their line numbers."""

import os
import re
from collections import deque
from collections.abc import Callable, Collection, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote, suggestion
from pairlab.io import layout
from pairlab.io.cells import (
    SPREADSHEET_ERROR,
    Grid,
    Names,
    Rows,
    Spoiled,
    as_text,
    is_list,
    is_unicode,
    key,
)
from pairlab.io.delimited import read_delimited
from pairlab.io.file import PARQUET, ZIP, File, load
from pairlab.io.frames import read_frame, read_json, read_list, read_parquet
from pairlab.io.headings import POSITION
from pairlab.io.limits import LIMITS, within
from pairlab.io.reading import AS_FOUND, Reading
from pairlab.io.word_vectors import read_word_vectors
from pairlab.io.xlsx import read_xlsx

JSON = (".jsonl", ".ndjson", ".json")
TABLES = (".csv", ".tsv", ".xlsx", ".parquet", *JSON)


class Table:
    """A file, a DataFrame or a list of pairs, less its blank rows and any title.

    ``wanted`` column names, in lower case, help to find the sheet, the delimiter and the header.
    A first row of unfamiliar names is data if it holds numbers, or an item that stands below too
    or is ``known``. The columns are then called ``column 1`` and on. Where ``known`` is None, the
    cells are no items, and only numbers count. A ``grid`` gives the rows of a file in a format of
    the caller's own.
    """

    def __init__(
        self,
        source: Any,
        wanted: Collection[str],
        reading: Reading = AS_FOUND,
        known: Callable[[str], bool] | None = lambda name: False,
        of_vectors: bool = False,
        grid: Grid | None = None,
    ) -> None:
        self.folder = Path()  # What a relative path in a cell starts from.
        self.is_list = False  # Python pairs: no header of their own, and no spreadsheet's errors.
        self._if_empty = ""
        if isinstance(source, str | os.PathLike | File):
            file = load(source, reading.charset)
            self.name, self.folder = file.name, file.path.parent
            grid = grid or _grid(file, wanted, of_vectors)
        elif hasattr(source, "itertuples"):
            self.name, grid = "the DataFrame", read_frame(source, keep_index=of_vectors)
            self._if_empty = (
                ". To keep names such as NA, read with dtype=str, keep_default_na=False"
            )
        else:
            self.name, grid, self.is_list = "the list", read_list(source), True
        self.unit, self.sheet = grid.unit, grid.sheet
        self.delimiter, self.has_quotes = grid.delimiter, grid.has_quotes
        self.separator: str | None = None  # Between several parents, if the file states it.
        self.has_header, self.guessed = True, False
        self.header_line = 0  # Of the first row, where the format does not name the columns.
        self.lines: list[int] = []  # Of the rows that have been read.
        self._cells: dict[int, list[Any]] = {}
        self._rows = self._filled(grid)
        if grid.names is None:
            self._find_header(wanted, reading.header, known)
        elif grid.names:
            self.rename([name.strip() for name in grid.names])
        else:
            raise PairlabError(f"{self.name} is empty")

    def _filled(self, grid: Grid) -> Rows:
        for line, cells in grid.rows:
            first = next(filter(None, map(as_text, cells)), "")
            may_be_rule = grid.names is None and first[-1:] in "-=:+"
            if may_be_rule and layout.is_rule(cells, self.delimiter):
                log.warning(f"{self.at(line)}: skipped a row of dashes")
            elif first:
                yield line, cells

    def _find_header(
        self, wanted: Collection[str], given: bool | None, known: Callable[[str], bool] | None
    ) -> None:
        top = list(islice(self._rows, 50))
        if not top:
            raise PairlabError(f"{self.name} is empty")
        within("columns in a table", max(len(cells) for _, cells in top), self.name)
        texts = [(line, list(map(as_text, cells))) for line, cells in top]
        if len(top) > 2 and (header := layout.template_headings(texts[0][1], texts[1][1])):
            stated = re.search(r"C % SPLIT=(\S+)", " ".join(texts[1][1]))
            self.separator = stated[1] if stated else None
            texts[0] = texts[0][0], header
            del top[1], texts[1]
        at = layout.first_full(texts)
        if given is not False:
            at = layout.find_header(texts, wanted, self.at)
        if at:
            title = quote(next(filter(None, texts[0][1])))
            log.warning(f"{self.name}: skipped {count(at, self.unit)} above the table: {title}")
        self.header_line, self._first = texts[at]
        self.rename(self._first)
        self._rows = chain(top[at + 1 :], self._rows)

        found = layout.is_header(self._first, self.peek(50), wanted) if given is None else given
        self.guessed = given is None and not found
        below = self.peek(max(50, 200_000 // len(self.header))) if not found else []
        if found is None and not layout.has_a_code(self._first, below):
            found = known is None or not layout.names_an_item(self._first, below, known)
        if not found:
            self._rows, self.has_header = chain([top[at]], self._rows), False
            rows = [self._first, *below]
            filled = (any(as_text(row[i]) for row in rows) for i in range(len(self.header)))
            self.rename([f"column {i}" if used else "" for i, used in enumerate(filled, 1)])

    def rename(self, header: list[str]) -> None:
        """Give the columns these names."""
        within("columns in a table", len(header), self.name)
        self.header = header
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(header):
            self._positions.setdefault(key(name).lower(), []).append(position)

    def mention_header(self) -> None:
        """Note how the first row was read, where nothing settles that."""
        first, place = listing(list(filter(None, self._first))), self.at(self.header_line)
        if self.has_header:
            log.warning(f"{place}: read {first} as the header. If that is data, pass --no-header")
        else:
            log.warning(
                f"{place}: read {first} as a pair. "
                "If that is the header, name its columns with --source and --target"
            )

    def at(self, line: int) -> str:
        """``pairs.csv, line 7``."""
        return f"{self.name}, {self.unit} {line}"

    def places(self) -> Callable[[int], str]:
        """Names the place of a row, without keeping the table in memory."""
        start, lines = f"{self.name}, {self.unit}", self.lines
        return lambda row: f"{start} {lines[row]}"

    def has(self, name: str) -> bool:
        """Whether any column has this name, in any letter case."""
        return key(name.strip()).lower() in self._positions

    def column(self, name: str) -> int | None:
        """The position of the column with this name."""
        found = self._positions.get(key(name.strip()).lower(), [])
        if len(found) > 1:
            raise PairlabError(f"{self.name} has {len(found)} columns named {quote(name.strip())}")
        return found[0] if found else None

    def chosen(self, name: object) -> int:
        """The column that an option names. Any column is also ``column 1``, ``column 2`` and on."""
        name = str(name).strip()
        alike = self._positions.get(key(name).lower(), [])
        if len(exact := [i for i in alike if self.header[i] == name]) == 1:
            return exact[0]  # Letter case may tell two apart.
        if (found := self.column(name)) is not None:
            return found
        if not (numbered := POSITION.fullmatch(name)):
            names = list(filter(None, self.header))
            raise PairlabError(
                f"{self.name} has no column {quote(name)}. Its columns are "
                f"{listing(names)}.{suggestion(name, names)}"
            )
        if not 1 <= int(numbered[1]) <= len(self.header):
            raise PairlabError(f"{self.name} has {count(len(self.header), 'column')}, so no {name}")
        return int(numbered[1]) - 1

    def peek(self, most: int) -> list[Sequence[Any]]:
        """The first rows' cells."""
        if self.lines:
            return list(islice(zip(*self._cells.values(), strict=True), most))
        rows = list(islice(self._rows, most))
        self._rows = chain(rows, self._rows)
        return [self._padded(cells) for _, cells in rows]

    def _padded(self, cells: Sequence[Any]) -> Sequence[Any]:
        missing = len(self.header) - len(cells)
        return [*cells, *[None] * missing] if missing > 0 else cells

    def __iter__(self) -> Rows:
        """Each row once, as wide as the header. Nothing is kept."""
        named = [i for i, name in enumerate(self.header) if name] or [0]
        may_repeat = self.header_line and self.has_header and len(named) > 1
        may_end, last, found = len(named) > 1 and not self.is_list, self.header_line, False
        foot: list[tuple[int, Sequence[Any]]] = []  # Held back until a row of data follows.
        for (line, cells), (following, _) in pairwise(chain(self._rows, [(-1, ())])):
            if len(cells) != len(self.header) or not (self.has_header or self.header[-1]):
                cells = self._fitted(cells, line, named[-1] + 1)
            first = as_text(cells[named[0]])
            is_repeat = may_repeat and first == self.header[named[0]]
            is_full = first and as_text(cells[named[-1]]) and not layout.TOTAL.fullmatch(first)
            texts = [] if is_full or not may_end else [as_text(cells[i]) for i in named]
            if is_repeat and all(as_text(cells[i]) == self.header[i] for i in named):
                log.warning(f"{self.at(line)}: skipped a repeat of the header")
            elif texts and layout.is_subtotal(texts):
                log.warning(f"{self.at(line)}: skipped a subtotal")
            elif found and texts and self._is_foot(texts, named, line > last + 1, following < 0):
                foot.append((line, cells))
            else:
                yield from foot
                yield line, cells
                found, foot, last = True, [], line
        if foot:
            first = quote(next(filter(None, map(as_text, foot[0][1]))))
            skipped = count(len(foot), self.unit)
            log.warning(f"{self.name}: skipped {skipped} below the table: {first}")
        if not found:
            raise PairlabError(f"{self.name} has no rows below its header")

    def _fitted(self, cells: Sequence[Any], line: int, width: int) -> Sequence[Any]:
        """Cells past the last name are the pieces of a cell that held the delimiter."""
        is_longer = len(cells) > len(self.header) or not self.has_header
        if self.delimiter and is_longer and any(map(as_text, cells[width:])):
            raise PairlabError(
                f"{self.at(line)}: has more cells than the table's {count(width, 'column')}. "
                f"Put quotes around a cell that holds {self.delimiter!r}"
            )
        return self._padded(cells)

    def _is_foot(self, texts: list[str], named: list[int], after_gap: bool, is_last: bool) -> bool:
        above = {at: self._cells[i] for at, i in enumerate(named) if i in self._cells}
        return layout.is_footnote(texts, after_gap) or layout.is_total(texts, above, is_last)

    def stream(self, columns: Sequence[int]) -> Rows:
        """Each row's cells in these columns, which are too many to keep. The others are kept."""
        self._cells = {i: [] for i in sorted(set(range(len(self.header))).difference(columns))}
        for line, cells in self:
            self.lines.append(line)
            for i, kept in self._cells.items():
                kept.append(cells[i])
            if columns:
                yield line, [cells[i] for i in columns]

    def cells(self, column: int) -> list[Any]:
        """A column's cells, as the format gives them."""
        if not self.lines:
            deque(self.stream(()), maxlen=0)
        return self._cells[column]

    def texts(self, column: int, required: bool = False) -> list[str]:
        """A column in which each cell holds one name, or else nothing."""
        cells, most = self.cells(column), LIMITS["characters in a name"]
        texts = list(map(as_text, cells))
        for row, (cell, text) in enumerate(zip(cells, texts, strict=True)):
            is_sound = type(cell) in (str, int) and text.isascii() and 0 < len(text) <= most
            if (text or required) and (not is_sound or text.startswith(("#", "Err:"))):
                self.text(cell, row, column)
        return texts

    def names(self, *columns: int) -> Names:
        """Each row's name. Several columns are joined, and all but one of them may be empty."""
        if len(columns) == 1:
            return Names(self.texts(columns[0], required=True), self.places())
        names = [" ".join(filter(None, row)) for row in zip(*map(self.texts, columns), strict=True)]
        if "" in names:
            self.text("", names.index(""), columns[0])
        return Names(names, self.places())

    def lists(self, column: int) -> list[list[str]]:
        """Each row's names: none, one, or in JSON, Parquet or a DataFrame a list of them."""
        if not any(map(is_list, self.cells(column))):
            return [[text] if text else [] for text in self.texts(column)]
        return [
            [self.text(one, row, column) for one in (c if is_list(c) else [c]) if as_text(one)]
            for row, c in enumerate(self.cells(column))
        ]

    def text(self, cell: Any, row: int, column: int) -> str:
        """A cell that must hold one name."""
        place = self.at(self.lines[row])
        if isinstance(cell, Spoiled):
            why = cell.why
        elif not (text := as_text(cell)):
            why = "is empty" + self._if_empty
        elif is_list(cell) or isinstance(cell, dict) or not is_unicode(text):
            why = "is not a single name"
        elif not self.is_list and SPREADSHEET_ERROR.fullmatch(text):
            why = f"holds the error {text}"
        else:
            within("characters in a name", len(text), place)
            return text
        raise PairlabError(f"{place}: {quote(self.header[column] or 'id')} {why}")


def _grid(file: File, wanted: Collection[str], of_vectors: bool) -> Grid:
    """The format is told by content."""
    if file.data.startswith(PARQUET):
        return read_parquet(file, keep_index=of_vectors)
    if file.data.startswith(ZIP):
        return read_xlsx(file, wanted)
    if file.suffix in (".xlsx", ".parquet") and file.data:
        raise PairlabError(f"{file.name} is not a {file.suffix[1:]} file, despite its name")
    start = "".join("".join(line[:200] for line in islice(file.lines(), 20)).split())
    if file.suffix in JSON or start.startswith(('{"', '[{"')):
        return read_json(file)
    return (of_vectors and read_word_vectors(file)) or read_delimited(file, wanted)
