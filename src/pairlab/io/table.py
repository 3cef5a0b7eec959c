"""A table from a file or a DataFrame: its header, and its rows with their line numbers."""

import os
from collections.abc import Callable, Collection, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote, suggestion
from pairlab.io.cells import LISTS, SPREADSHEET_ERROR, Rows, Spoiled, as_number, as_text, key
from pairlab.io.formats import file_grid, frame_grid, pairs_grid
from pairlab.io.header import find_header, is_rule
from pairlab.io.limits import LIMITS, within
from pairlab.io.packed import suffix_of
from pairlab.io.text import File, load

__all__ = ["SPLITS", "Table", "as_text", "key", "suffix_of"]

SEVERAL = (*LISTS, dict)
SPLITS = {"train": 0, "training": 0, "test": 2, "testing": 2}
SPLITS |= dict.fromkeys(["val", "valid", "validation", "dev"], 1)


class Table:
    """Iterating gives each row that is not blank, once, padded to the header's width.

    The header is the first row that ``is_header`` accepts, given in lower case, or else the first
    full one. In the second case ``guessed`` is set, and :meth:`no_header` gives that row back as
    data. ``wanted`` column names, in lower case, help to find the delimiter and the sheet.
    """

    def __init__(
        self,
        source: Any,
        wanted: Collection[str] = (),
        is_header: Callable[[list[str]], bool] = lambda names: False,
        charset: str | None = None,
        of_vectors: bool = False,
    ) -> None:
        self.folder = Path()  # What a relative path in a cell starts from.
        self.is_list = False  # Python pairs: no header of their own, and no spreadsheet's errors.
        self._if_empty = ""
        if isinstance(source, str | os.PathLike | File):
            file = load(source, charset)
            self.name, self.folder = file.name, file.path.parent
            grid = file_grid(file, wanted, of_vectors)
            if grid.names is None and not grid.delimiter:
                self._if_empty = ", or holds a formula that was never calculated"
        elif hasattr(source, "itertuples"):
            self.name, grid = "the DataFrame", frame_grid(source, of_vectors)
            self._if_empty = (
                ". To keep names such as NA, read with dtype=str, keep_default_na=False"
            )
        else:
            self.name, grid = "the list", pairs_grid(source)
            self.is_list = True
        self.unit, self.delimiter = grid.unit, grid.delimiter
        self.guessed, self.has_header = False, True
        self._header_is_row = grid.names is None
        self._rows = self._filled(grid.rows)
        if grid.names is None:
            self._find_header(wanted, is_header)
        elif grid.names:
            self._name_columns([name.strip() for name in grid.names])
        else:
            raise PairlabError(f"{self.name} is empty")

    def _filled(self, rows: Rows) -> Rows:
        for line, cells in rows:
            first = next(filter(None, map(as_text, cells)), "")
            if self._header_is_row and first[-1:] in "-=:+" and is_rule(cells, self.delimiter):
                log.warning(f"{self.at(line)}: skipped a row of dashes")
            elif first:
                yield line, cells

    def _find_header(self, wanted: Collection[str], is_header: Callable[[list[str]], bool]) -> None:
        top = list(islice(self._rows, 50))
        if not top:
            raise PairlabError(f"{self.name} is empty")
        within("columns in a table", max(len(cells) for _, cells in top), self.name)
        texts = [(line, list(map(as_text, cells))) for line, cells in top]
        at, self.guessed = find_header(texts, wanted, is_header, self.at)
        if at:
            first = quote(next(filter(None, texts[0][1])))
            log.warning(f"{self.name}: skipped {count(at, self.unit)} above the table: {first}")
        self.first = top[at]
        self._name_columns(texts[at][1])
        self._rows = chain(top[at + 1 :], self._rows)

    def _name_columns(self, header: list[str]) -> None:
        within("columns in a table", len(header), self.name)
        self.header = header
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(header):
            self._positions.setdefault(key(name).lower(), []).append(position)

    def no_header(self) -> None:
        """Take the header for the first row of data, and call the columns ``column 1`` and on."""
        if not (self._header_is_row and self.has_header):
            return
        self._rows, self.has_header = chain([self.first], self._rows), False
        top = self.peek(50)
        filled = (any(as_text(row[i]) for row in top) for i in range(len(self.header)))
        self._name_columns([f"column {i}" if used else "" for i, used in enumerate(filled, 1)])

    def mention_header(self) -> None:
        """Note that the first row was taken for the header, with nothing to show that it is."""
        first = listing(list(filter(None, self.header)))
        place = self.at(self.first[0])
        log.warning(f"{place}: read {first} as the header. If that is data, pass --no-header")

    def peek(self, most: int) -> list[Sequence[Any]]:
        """The next rows' cells, which stay to be read."""
        rows = list(islice(self._rows, most))
        self._rows = chain(rows, self._rows)
        return [self._padded(cells) for _, cells in rows]

    def _padded(self, cells: Sequence[Any]) -> Sequence[Any]:
        missing = len(self.header) - len(cells)
        return [*cells, *[None] * missing] if missing > 0 else cells

    def __iter__(self) -> Rows:
        named = [i for i, name in enumerate(self.header) if name]
        width, found = max(named, default=-1) + 1, False
        may_repeat = self._header_is_row and self.has_header and len(named) > 1
        for line, cells in self._rows:
            # Cells past the last name are the pieces of a cell that held the delimiter.
            if len(cells) > width and any(map(as_text, cells[width:])):
                fault = f"{self.at(line)}: has more cells than the table's {count(width, 'column')}"
                if self.delimiter:
                    fault += f". Put quotes around a cell that holds {self.delimiter!r}"
                raise PairlabError(fault)
            cells = self._padded(cells)
            if may_repeat and self._is_header_again(cells, named):
                log.warning(f"{self.at(line)}: skipped a repeat of the header")
                continue
            found = True
            yield line, cells
        if not found:
            raise PairlabError(f"{self.name} has no rows below its header")

    def _is_header_again(self, cells: Sequence[Any], named: list[int]) -> bool:
        """As where two files were joined."""
        if as_text(cells[named[0]]) != self.header[named[0]]:
            return False
        return all(as_text(cells[i]) == self.header[i] for i in named)

    def at(self, line: int) -> str:
        """``pairs.csv, line 7``."""
        return f"{self.name}, {self.unit} {line}"

    def column(self, name: str) -> int | None:
        """The position of the column with this name, in any letter case."""
        name = key(name.strip())
        found = self._positions.get(name.lower(), [])
        if len(found) > 1:
            raise PairlabError(f"{self.name} has {len(found)} columns named {quote(name)}")
        return found[0] if found else None

    def has(self, name: str) -> bool:
        """Whether any column has this name."""
        return key(name.strip()).lower() in self._positions

    def require(self, name: str) -> int:
        """:meth:`column`, for one that must be there. Letter case may tell two apart."""
        alike = self._positions.get(key(name.strip()).lower(), [])
        if len(exact := [i for i in alike if self.header[i] == name.strip()]) == 1:
            return exact[0]
        if (found := self.column(name)) is None:
            names = list(filter(None, self.header))
            raise PairlabError(
                f"{self.name} has no column {quote(name)}. Its columns are "
                f"{listing(names)}.{suggestion(name, names)}"
            )
        return found

    def text(self, line: int, cells: Sequence[Any], column: int) -> str:
        """A row's cell that must hold one name."""
        return self.name_in(line, cells[column], column)

    def joined(self, line: int, cells: Sequence[Any], columns: Sequence[int]) -> str:
        """A row's cells as one text. All but one of them may be empty."""
        filled = [column for column in columns if as_text(cells[column])] or columns[:1]
        return " ".join(self.text(line, cells, column) for column in filled)

    def name_in(self, line: int, cell: Any, column: int) -> str:
        """:meth:`text`, given the cell alone."""
        if isinstance(cell, Spoiled):
            why = cell.why
        elif not (text := as_text(cell)):
            why = "is empty" + self._if_empty
        elif isinstance(cell, SEVERAL) or not _is_unicode(text):
            why = "is not a single name"
        elif not self.is_list and SPREADSHEET_ERROR.fullmatch(text):
            why = f"holds the error {text}"
        else:
            if len(text) > LIMITS["characters in a name"]:
                within("characters in a name", len(text), self.at(line))
            return text
        raise PairlabError(f"{self.at(line)}: {quote(self.header[column] or 'id')} {why}")

    def choice(self, line: int, cells: Sequence[Any], column: int, known: dict[str, int]) -> int:
        """The code of a cell that must hold one of a few words."""
        text = self.text(line, cells, column)
        if (code := known.get(text if text in known else word_of(text))) is None:
            allowed = "train, val or test" if known is SPLITS else "0 or 1"
            name = quote(self.header[column])
            raise PairlabError(f"{self.at(line)}: {name} is {quote(text)}; it must be {allowed}")
        return code


def word_of(text: str) -> str:
    """One spelling of a label: ``Yes`` is ``yes``, and ``+1``, ``1,00`` or ``1E+00`` is ``1``."""
    number = as_number(text)
    return key(text).lower() if number is None else repr(number + 0.0).removesuffix(".0")


def _is_unicode(text: str) -> bool:
    """JSON can spell half of a character, which no file can then hold."""
    return text.isascii() or text.encode(errors="replace").decode() == text
