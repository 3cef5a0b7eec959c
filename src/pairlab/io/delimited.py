"""Text with a delimiter between its cells: CSV and its kin."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log
from pairlab.io.cells import Grid, Rows
from pairlab.io.file import File
from pairlab.io.limits import LIMITS, within

DELIMITERS = "\t;,|"  # On a tie the first wins: commas are the likeliest to be inside cells.
HINT = re.compile(r'"?sep=', re.IGNORECASE)  # Excel's first line, which names the delimiter.
SAMPLE = 200  # The lines that decide the delimiter.
# What a spreadsheet would run, after any apostrophes. A number or a phone number is not.
FORMULA = re.compile(r"'*\s*(?:[=@].|[-+](?![\d\s.,()/%-]*$|[\d.,]+[eE][-+]?\d+$|inf$))", re.DOTALL)


class BadQuote(PairlabError):
    """A quote that does not enclose a cell."""


def read_delimited(file: File, wanted: Collection[str]) -> Grid:
    """The rows of a CSV file. ``wanted`` column names help to find its delimiter."""
    sample = list(islice(file.table_lines(), SAMPLE))
    if sample and sample[0].startswith("```"):
        raise PairlabError(f"{file.name}, line 1: remove the code fence around the table")
    delimiter, width = _shape(sample, wanted)
    if delimiter == "\t" and b'"' in file.data:
        try:
            for _ in _quoted_rows(file, delimiter, width):
                pass
        except BadQuote:  # Many TSV files quote nothing, and hold bare quotes.
            log.warning(f"{file.name} has stray quotes, so every quote is read as part of a name")
            rows = (line.rstrip("\r\n").split("\t") for line in file.table_lines())
            return Grid(enumerate(rows, 1), delimiter=delimiter, has_quotes=False)
    found = _quoted_rows(file, delimiter, width)
    if b"'" in file.data:
        found = ((line, list(map(_unguarded, cells))) for line, cells in found)
    return Grid(found, delimiter=delimiter)


def guarded(cell: Any) -> Any:
    """A cell for a CSV file. An apostrophe keeps a spreadsheet from taking text for a formula.

    >>> [guarded(cell) for cell in ("=1+1", "-5", "+44 20 7946 0000")]
    ["'=1+1", '-5', '+44 20 7946 0000']
    """
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell


@contextmanager
def long_cells() -> Iterator[None]:
    """The csv module's limit is global, so it is raised only while we parse."""
    before = csv.field_size_limit(LIMITS["characters in a line"])
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _shape(sample: list[str], wanted: Collection[str]) -> tuple[str, int]:
    """The delimiter that shows a wanted name, or else the evenest rows; and their width.

    ``csv.Sniffer`` gives up on a title above the header, and takes letters for delimiters.
    """
    fits = {}
    for delimiter in DELIMITERS:
        try:
            with long_cells():
                rows = [r for r in csv.reader(sample, delimiter=delimiter) if "".join(r).strip()]
        except csv.Error:
            continue
        named = any(len(r) > 1 and any(c.strip().lower() in wanted for c in r) for r in rows[:30])
        for width, times in Counter(len(row) for row in rows if len(row) > 1).most_common(1):
            fits[delimiter, width] = named, times / len(rows)
    return max(fits, key=lambda shape: fits[shape], default=("\t", 1))


def _quoted_rows(file: File, delimiter: str, width: int) -> Rows:
    taken: list[str] = []  # The lines of the row that is being parsed.

    def lines() -> Iterator[str]:
        for line in file.table_lines():
            taken.append(line)
            yield line

    def rows() -> Rows:
        number = 1
        try:
            for cells in csv.reader(
                lines(), delimiter=delimiter, skipinitialspace=True, strict=True
            ):
                if len(taken) > 1 and _swallows_rows(cells, taken, delimiter, width):
                    last = number + len(taken) - 1
                    raise _bad_quote(file, number, f"is closed only on line {last}")
                if not (number == 1 and HINT.match(taken[0])):
                    yield number, cells
                number += len(taken)
                taken.clear()
        except csv.Error:
            within("characters in a line", sum(map(len, taken)), f"{file.name}, line {number}")
            raise _bad_quote(file, number, "is not closed at the end of its cell") from None

    found = rows()
    while True:
        with long_cells():
            batch = list(islice(found, 100))
        if not batch:
            return
        yield from batch


def _swallows_rows(cells: list[str], lines: list[str], delimiter: str, width: int) -> bool:
    """Whether the lines that a pair of quotes has joined each look like a row of the table."""
    # In prose, a space follows a comma or a semicolon.
    between = re.compile(f"{delimiter}(?! )" if delimiter in ",;" else re.escape(delimiter))
    joined = [cell for cell in cells if "\n" in cell or "\r" in cell]
    if width < 2 or (len(cells) == width and not any(map(between.search, joined))):
        return False
    widths = [1 + len(between.findall(line)) for line in lines if line.strip()]
    return widths.count(width) > 0.75 * len(widths)


def _bad_quote(file: File, line: int, fault: str) -> BadQuote:
    return BadQuote(
        f"{file.name}, line {line}: a quote {fault}. If it is part of a name, put that cell in "
        'quotes, and write each quote inside it twice (""). JSON Lines and xlsx need no quoting'
    )
