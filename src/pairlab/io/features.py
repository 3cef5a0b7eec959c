"""Columns of plain numbers as a matrix. A cell may hold a whole list."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, quote
from pairlab.io.cells import Rows, Spoiled, as_text
from pairlab.io.limits import within
from pairlab.io.numbers import as_list, as_number, decimal_mark
from pairlab.io.table import Table

LARGEST = float(np.finfo(np.float32).max)
BLOCK = 1 << 18  # Numbers that are converted at once.


def read_features(table: Table, columns: Sequence[int]) -> tuple[np.ndarray, list[str] | None]:
    """``(n, width)`` in float32, and the features' names if they have any."""
    has_lists = any(as_list(row[i]) is not None for row in table.peek(1) for i in columns)
    names = None if has_lists else [table.header[i] for i in columns]
    rows = _one_mark(table, _vectors(table, columns, has_lists), settled=has_lists)
    blocks, size, step = [], 0, 1
    while block := list(islice(rows, step)):
        try:  # NumPy takes plain numbers at once. Decimal commas, and faults, go one by one.
            numbers = np.array([row for _, row in block], float)
            plain = numbers.ndim == 2 and bool((np.abs(numbers) <= LARGEST).all())
        except (ValueError, TypeError, OverflowError):
            plain = False
        if not plain:
            numbers = np.array([_one_by_one(row, table.at(line), names) for line, row in block])
        size, step = size + numbers.size, BLOCK // numbers.shape[1]
        within("numbers in all vectors", size, table.name)
        blocks.append(numbers.astype(np.float32))
    return np.concatenate(blocks), names if table.has_header else None


def _vectors(table: Table, columns: Sequence[int], has_lists: bool) -> Rows:
    width = 0
    for line, row in table.stream(columns):
        if has_lists:
            lists = zip(row, map(as_list, row), strict=True)
            row = [v for cell, values in lists for v in ([cell] if values is None else values)]
        if not width:
            width = len(row)
            within("numbers in a vector", width, table.at(line))
        if len(row) != width or not row:
            raise PairlabError(
                f"{table.at(line)}: the vector has {count(len(row), 'number')}; "
                f"the first one has {width}"
            )
        yield line, row


def _one_mark(table: Table, rows: Rows, settled: bool) -> Rows:
    """Pass the rows on, if they use one mark, and some number shows that it is for decimals."""
    marks: dict[str, tuple[int, str]] = {}  # Each mark's first line and number.
    for line, row in rows:
        texts = [cell for cell in row if isinstance(cell, str)]
        joined = "".join(texts)
        for mark in ".,":
            if mark not in joined or (settled and mark in marks):
                continue
            if marked := [c.strip() for c in texts if mark in c and as_number(c) is not None]:
                marks.setdefault(mark, (line, marked[0]))
                settled = settled or any(map(decimal_mark, marked))
        if len(marks) > 1:
            (first, a), (second, b) = marks.values()
            raise PairlabError(
                f"{table.at(second)}: {quote(b)} has another decimal mark than {quote(a)} on "
                f"{table.unit} {first}. Use one mark, and none for thousands"
            )
        yield line, row
    for mark, (line, cell) in marks.items():
        # Where semicolons part the cells, a point often marks thousands.
        if not settled and (mark == "," or table.delimiter == ";"):
            raise PairlabError(
                f"{table.at(line)}: in {quote(cell)}, {mark!r} may mark decimals or "
                "thousands. Save the file with commas between cells and a decimal point"
            )


def _one_by_one(row: Sequence[Any], place: str, names: list[str] | None) -> list[float]:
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
        else:
            kind = "plain" if number is None else "finite 32-bit"
            why = f"is {quote(cell)}, which is not a {kind} number"
        if names is None:
            raise PairlabError(f"{place}: number {position + 1} {why}")
        raise PairlabError(
            f"{place}: {quote(names[position])} {why}. "
            "Correct it, or choose other columns with --features"
        )
    return numbers
