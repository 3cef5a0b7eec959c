"""Columns of numbers, with a decimal point or a decimal comma."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log, quote
from pairlab.io.formats import Spoiled
from pairlab.io.limits import within
from pairlab.io.table import Table, as_text

GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 has two readings.
LISTS = (list, tuple, np.ndarray)


def is_number(cell: Any) -> bool:
    """Whether a cell holds a number in any spelling, or a list."""
    try:
        return isinstance(cell, LISTS) or _number(cell) is not None
    except (ValueError, TypeError, OverflowError):
        return False


def without_remarks(table: Table, columns: Sequence[int]) -> list[int]:
    """``columns``, less those whose first rows hold words and no number."""
    top, kept = table.peek(100), []
    for column in columns:
        cells = [row[column] for row in top if as_text(row[column])]
        words = (isinstance(c, str) and c.strip()[0].isalpha() and not is_number(c) for c in cells)
        if cells and all(words):
            log.warning(
                f"{table.name}: ignored the column {quote(table.header[column])}: no numbers"
            )
        else:
            kept.append(column)
    return kept


def _number(cell: Any) -> float:
    return float(cell.replace(",", ".").replace("−", "-") if isinstance(cell, str) else cell)


class Numbers:
    """Collects some columns of a table's rows as float32. A cell may hold a whole list."""

    def __init__(self, table: Table, columns: Sequence[int]) -> None:
        self.table, self.columns = table, columns
        self.names = [table.header[column] for column in columns]
        self.blocks: list[np.ndarray] = []
        self.pending: list[tuple[int, list[Any]]] = []
        self.has_lists: bool | None = None
        self.marks: dict[str, tuple[int, str]] = {}  # Where each decimal mark was first seen.
        self.settled = False  # Whether some number proves that its mark is a decimal one.
        self.width = self.rows = 0

    def add(self, line: int, cells: Sequence[Any]) -> None:
        """Take one row."""
        row = [cells[column] for column in self.columns]
        if self.has_lists is None:
            self.has_lists = any(isinstance(cell, LISTS) for cell in row)
        if self.has_lists:
            row = [v for cell in row for v in (cell if isinstance(cell, LISTS) else [cell])]
        if not self.width:
            self.width = len(row)
            within("numbers in a vector", self.width, self.table.at(line))
        if len(row) != self.width or not row:
            raise PairlabError(
                f"{self.table.at(line)}: the vector has {len(row)} numbers; "
                f"the first one has {self.width}"
            )
        self.pending.append((line, row))
        if len(self.pending) * self.width >= 1 << 18:
            self._convert()

    def finish(self) -> np.ndarray:
        """All rows, ``(n, width)``."""
        self._convert()
        doubtful = "," if self.table.delimiter != ";" else ",."
        for mark, (line, cell) in self.marks.items():
            if mark in doubtful and not self.settled:
                raise PairlabError(
                    f"{self.table.at(line)}: in {quote(cell)}, {mark!r} may mark decimals or "
                    "thousands. Save the file with commas between cells and a decimal point"
                )
        return np.concatenate(self.blocks)

    def _convert(self) -> None:
        if not self.pending:
            return
        for line, row in self.pending:
            self._note_marks(line, row)
        try:
            rows = [row for _, row in self.pending]
            block = np.array(
                [list(map(_number, r)) for r in rows] if "," in self.marks else rows, float
            )
            if block.ndim != 2:
                raise ValueError
        except (ValueError, TypeError, OverflowError):
            block = np.array([self._one_by_one(line, row) for line, row in self.pending])
        if not (good := np.abs(block) <= np.finfo(np.float32).max).all():
            self._one_by_one(*self.pending[int(good.all(1).argmin())])
        self.rows += len(block)
        within("numbers in all vectors", self.rows * self.width, self.table.name)
        self.blocks.append(block.astype(np.float32))
        self.pending = []

    def _note_marks(self, line: int, row: list[Any]) -> None:
        texts = [cell for cell in row if isinstance(cell, str)]
        joined = "".join(texts)
        for mark in ".,":
            if mark in joined and not (mark in self.marks and self.settled):
                marked = [cell.strip() for cell in texts if mark in cell and is_number(cell)]
                if marked:
                    self.marks.setdefault(mark, (line, marked[0]))
                    self.settled |= not all(map(GROUPED.fullmatch, marked))
        if len(self.marks) > 1:
            (first, a), (second, b) = self.marks.values()
            raise PairlabError(
                f"{self.table.at(second)}: {quote(b)} has another decimal mark than {quote(a)} on "
                f"{self.table.unit} {first}. Use one mark, and none for thousands"
            )

    def _one_by_one(self, line: int, row: list[Any]) -> list[float]:
        for position, cell in enumerate(row):
            name = f"number {position + 1}" if self.has_lists else quote(self.names[position])
            if isinstance(cell, Spoiled):
                why = cell.why
            elif cell is None or (isinstance(cell, str) and not as_text(cell)):
                why = "is empty"
            elif isinstance(cell, LISTS) or not is_number(cell):
                why = f"is {quote(cell)}, which is not a plain number"
            elif not abs(_number(cell)) <= float(np.finfo(np.float32).max):
                why = f"is {quote(cell)}, which is not a finite 32-bit number"
            else:
                continue
            raise PairlabError(f"{self.table.at(line)}: {name} {why}")
        return list(map(_number, row))
