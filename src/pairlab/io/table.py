"""A table from a file or a DataFrame: its header, and its rows with their line numbers."""

import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote, suggestion
from pairlab.io.formats import Grid, Rows, Spoiled, read_grid
from pairlab.io.limits import LIMITS, within
from pairlab.io.packed import read_bytes

SPLITS = {"train": 0, "training": 0, "test": 2, "testing": 2}
SPLITS |= dict.fromkeys(["val", "valid", "validation", "dev"], 1)


def key(name: str) -> str:
    """What makes two names one item: how an accent or a space is stored does not matter."""
    return name if name.isascii() else unicodedata.normalize("NFC", name).replace("\xa0", " ")


def as_text(cell: Any) -> str:
    """A cell as text, without the space around it. A missing value is empty."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or (isinstance(cell, float | np.floating) and cell != cell):
        return ""
    if type(cell).__name__ in ("NAType", "NaTType"):  # pandas is too slow to import here.
        return ""
    return cell.decode(errors="replace").strip() if isinstance(cell, bytes) else str(cell)


class Table:
    """Iterating gives each row that is not blank, once, padded to the header's width.

    The header is the first row that ``is_header`` accepts, or else the first full one. In the
    second case ``guessed`` is set, and :meth:`no_header` gives that row back as data.
    """

    def __init__(
        self,
        source: Any,
        wanted: Collection[str] = (),
        is_header: Callable[[list[str]], bool] = lambda names: False,
    ) -> None:
        self.name, grid = _grid(source, wanted)
        self.unit, self.delimiter, self.guessed = grid.unit, grid.delimiter, False
        self._rows: Rows = (row for row in grid.rows if any(map(as_text, row[1])))
        if grid.names is None:
            self._find_header(is_header)
        elif not grid.names:
            raise PairlabError(f"{self.name} is empty")
        else:
            self.header = [name.strip() for name in grid.names]

    def _find_header(self, is_header: Callable[[list[str]], bool]) -> None:
        top = list(islice(self._rows, 50))
        if not top:
            raise PairlabError(f"{self.name} is empty")
        texts = [list(map(as_text, cells)) for _, cells in top]
        at = next((i for i, row in enumerate(texts) if is_header([c.lower() for c in row])), None)
        if at is None:
            self.guessed, filled = True, [sum(map(bool, row)) for row in texts]
            usual = max(Counter(filled).items(), key=lambda pair: pair[::-1])[0]
            least = min(usual, max(2, usual - 1))  # An index column has no name.
            full = (i for i, n in enumerate(filled) if n >= least and texts[i][0][:2] != "# ")
            at = next(full, 0)
        if at:
            first = quote(next(filter(None, texts[0])))
            log.warning(f"{self.name}: skipped {count(at, self.unit)} above the table: {first}")
        self.first, self.header = top[at], texts[at]
        self._rows = chain(top[at + 1 :], self._rows)

    def no_header(self) -> None:
        """Take the header for the first row of data."""
        self._rows = chain([self.first], self._rows)
        self.header = [f"column {i}" if name else "" for i, name in enumerate(self.header, 1)]

    def peek(self, most: int) -> list[Sequence[Any]]:
        """The next rows' cells, which stay to be read."""
        rows = list(islice(self._rows, most))
        self._rows = chain(rows, self._rows)
        return [[*cells, *[None] * (len(self.header) - len(cells))] for _, cells in rows]

    def __iter__(self) -> Rows:
        width, found = len(self.header), False
        # Cells past the last name are the pieces of a cell that held the delimiter.
        named = max((i for i, name in enumerate(self.header, 1) if name), default=0)
        for line, cells in self._rows:
            if len(cells) > named and any(map(as_text, cells[named:])):
                hint = f". Put quotes around a cell that holds {self.delimiter!r}"
                raise PairlabError(
                    f"{self.at(line)}: has more cells than the table's {count(named, 'column')}"
                    + hint * bool(self.delimiter)
                )
            found = True
            yield line, cells if len(cells) >= width else [*cells, *[None] * (width - len(cells))]
        if not found:
            raise PairlabError(f"{self.name} has no rows below its header")

    def at(self, line: int) -> str:
        """``pairs.csv, line 7``."""
        return f"{self.name}, {self.unit} {line}"

    def column(self, name: str) -> int | None:
        """The position of the column with this name, in any letter case."""
        found = [i for i, c in enumerate(self.header) if c.lower() == name.strip().lower()]
        if len(found) > 1:
            raise PairlabError(f"{self.name} has {len(found)} columns named {quote(name)}")
        return found[0] if found else None

    def require(self, name: str) -> int:
        """:meth:`column`, for one that must be there."""
        if (found := self.column(name)) is None:
            raise PairlabError(
                f"{self.name} has no column {quote(name)}. Its columns are "
                f"{listing(self.header)}.{suggestion(name, self.header)}"
            )
        return found

    def text(self, line: int, cells: Sequence[Any], column: int) -> str:
        """A cell that must hold one name."""
        cell = cells[column]
        text = "" if isinstance(cell, tuple | list | dict | np.ndarray) else as_text(cell)
        if text and len(text) <= LIMITS["characters in a name"] and _is_unicode(text):
            return text
        within("characters in a name", len(text), self.at(line))
        why = "is empty" if not as_text(cell) else "is not a single name"
        if isinstance(cell, Spoiled):
            why = cell.why
        elif why == "is empty" and self.name == "the DataFrame":
            why += ". To keep names such as NA, read with dtype=str, keep_default_na=False"
        elif why == "is empty" and self.name.lower().endswith(".xlsx"):
            why += ", or holds a formula that was never calculated"
        raise PairlabError(f"{self.at(line)}: {quote(self.header[column] or 'id')} {why}")

    def choice(self, line: int, cells: Sequence[Any], column: int, known: dict[str, int]) -> int:
        """The code of a cell that must hold one of a few words."""
        text = self.text(line, cells, column)
        if text.lower() not in known:
            with suppress(ValueError, KeyError):  # 1.0, 1,00 or 1E+00.
                return known[repr(float(text.replace(",", "."))).removesuffix(".0")]
            allowed = "train, val or test" if known is SPLITS else "0 or 1"
            name = quote(self.header[column])
            raise PairlabError(f"{self.at(line)}: {name} is {quote(text)}; it must be {allowed}")
        return known[text.lower()]


def _is_unicode(text: str) -> bool:
    """JSON can spell half of a character, which no file can then hold."""
    return text.isascii() or text.encode(errors="replace").decode() == text


def suffix_of(path: Path) -> str:
    """The file's kind, in lower case and without ``.gz``."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _grid(source: Any, wanted: Collection[str]) -> tuple[str, Grid]:
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        name = "standard input" if str(path) == "-" else str(path)
        return name, read_grid(read_bytes(path), name, suffix_of(path), wanted)
    if hasattr(source, "itertuples"):
        within("rows in a table", len(source), "the DataFrame")
        frame = source.reset_index() if source.index.name not in (None, *source.columns) else source
        cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
        return "the DataFrame", Grid(enumerate(cells), "row", list(map(str, frame.columns)))
    if not isinstance(source, Iterable) or isinstance(source, dict):
        raise PairlabError(f"Expected a path, a DataFrame or pairs, not {type(source).__name__}")
    rows = list(source)
    for number, row in enumerate(rows):
        if not isinstance(row, tuple | list | np.ndarray) or len(row) != 2:
            raise PairlabError(f"the list, row {number}: {quote(row)} is not a pair")
    return "the list", Grid(enumerate(rows), "row", ["source", "target"])
