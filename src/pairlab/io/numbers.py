"""Columns of numbers, with a decimal point or a decimal comma."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, quote
from pairlab.io.cells import Spoiled, as_list, as_number, as_text
from pairlab.io.limits import within
from pairlab.io.table import Table

GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 has two readings.
LARGEST = float(np.finfo(np.float32).max)
BLOCK = 1 << 18  # Numbers that are converted at once.


class Numbers:
    """Collects some columns of a table's rows as float32. A cell may hold a whole list."""

    def __init__(self, table: Table, columns: Sequence[int]) -> None:
        self.table, self.columns = table, columns
        self.names = [table.header[column] for column in columns]
        self.has_lists = any(as_list(row[c]) is not None for row in table.peek(1) for c in columns)
        self.width = self.rows = 0
        self._blocks: list[np.ndarray] = []
        self._pending: list[tuple[int, list[Any]]] = []
        self._marks: dict[str, tuple[int, str]] = {}  # Each decimal mark's first line and number.
        self._settled = self.has_lists  # Whether it is proved that the mark is not for thousands.

    def add(self, line: int, cells: Sequence[Any]) -> None:
        """Take one row."""
        row = [cells[column] for column in self.columns]
        if self.has_lists:
            lists = zip(row, map(as_list, row), strict=True)
            row = [v for cell, values in lists for v in ([cell] if values is None else values)]
        if not self.width:
            self.width = len(row)
            within("numbers in a vector", self.width, self.table.at(line))
        if len(row) != self.width or not row:
            raise PairlabError(
                f"{self.table.at(line)}: the vector has {count(len(row), 'number')}; "
                f"the first one has {self.width}"
            )
        self._note_marks(line, row)
        self._pending.append((line, row))
        if len(self._pending) * self.width >= BLOCK:
            self._convert()

    def finish(self) -> np.ndarray:
        """All rows, ``(n, width)``."""
        if self._pending:
            self._convert()
        # Where semicolons part the cells, a point often marks thousands.
        doubtful = ",." if self.table.delimiter == ";" else ","
        for mark, (line, cell) in self._marks.items():
            if mark in doubtful and not self._settled:
                raise PairlabError(
                    f"{self.table.at(line)}: in {quote(cell)}, {mark!r} may mark decimals or "
                    "thousands. Save the file with commas between cells and a decimal point"
                )
        return np.concatenate(self._blocks)

    def _note_marks(self, line: int, row: list[Any]) -> None:
        texts = [cell for cell in row if isinstance(cell, str)]
        joined = "".join(texts)
        for mark in ".,":
            if mark not in joined or (mark in self._marks and self._settled):
                continue
            marked = [c.strip() for c in texts if mark in c and as_number(c) is not None]
            if marked:
                self._marks.setdefault(mark, (line, marked[0]))
                self._settled |= not all(map(GROUPED.fullmatch, marked))
        if len(self._marks) > 1:
            (first, a), (second, b) = self._marks.values()
            raise PairlabError(
                f"{self.table.at(second)}: {quote(b)} has another decimal mark than {quote(a)} on "
                f"{self.table.unit} {first}. Use one mark, and none for thousands"
            )

    def _convert(self) -> None:
        """NumPy takes plain numbers at once. Decimal commas, and faults, go one by one."""
        try:
            block = np.array([row for _, row in self._pending], float)
            plain = block.ndim == 2 and bool((np.abs(block) <= LARGEST).all())
        except (ValueError, TypeError, OverflowError):
            plain = False
        if not plain:
            block = np.array([self._one_by_one(line, row) for line, row in self._pending])
        self.rows += len(block)
        within("numbers in all vectors", self.rows * self.width, self.table.name)
        self._blocks.append(block.astype(np.float32))
        self._pending = []

    def _one_by_one(self, line: int, row: list[Any]) -> list[float]:
        numbers = []
        for position, cell in enumerate(row):
            number = as_number(cell)
            if number is not None and abs(number) <= LARGEST:
                numbers.append(number)
                continue
            if isinstance(cell, Spoiled):
                why = cell.why
            elif not as_text(cell):
                why = "is empty"
            elif number is None:
                why = f"is {quote(cell)}, which is not a plain number"
            else:
                why = f"is {quote(cell)}, which is not a finite 32-bit number"
            if self.has_lists:
                raise PairlabError(f"{self.table.at(line)}: number {position + 1} {why}")
            raise PairlabError(
                f"{self.table.at(line)}: {quote(self.names[position])} {why}. "
                "Correct it, or choose other columns with --features"
            )
        return numbers
