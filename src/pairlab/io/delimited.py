"""Text with a delimiter between its cells: CSV and its kin."""

import csv
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log
from pairlab.io.cells import Grid, Rows
from pairlab.io.file import File
from pairlab.io.limits import LIMITS

DELIMITERS = "\t;,|"  # On a tie the first wins: commas are the likeliest to be inside cells.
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
    rows: Rows = _quoted_rows(file, delimiter, width)
    has_quotes = True
    if delimiter == "\t" and b'"' in file.data:
        try:
            deque(_quoted_rows(file, delimiter, width), maxlen=0)
        except BadQuote:  # Many TSV files quote nothing, and hold bare quotes.
            log.warning(f"{file.name} has stray quotes, so every quote is read as part of a name")
            rows, has_quotes = enumerate((line.split("\t") for line in file.lines()), 1), False
    if b"'" in file.data or b'="' in file.data:
        rows = ((line, list(map(_unguarded, cells))) for line, cells in rows)
    return Grid(rows, delimiter=delimiter, has_quotes=has_quotes)


def guarded(cell: Any) -> Any:
    """A cell for a CSV file. An apostrophe keeps a spreadsheet from taking text for a formula.

    >>> [guarded(cell) for cell in ("=1+1", "-5", "+44 20 7946 0000")]
    ["'=1+1", '-5', '+44 20 7946 0000']
    """
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    if cell[:1] == "=" and re.fullmatch(r'="[\d.-]+"', cell):
        return cell[2:-1]  # So exports keep a spreadsheet from dropping zeros.
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell


def csv_rows(lines: Iterable[str], delimiter: str, strict: bool = False) -> Rows:
    """Each row with its last line. The csv module's limit is global, so it is soon put back."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    while True:
        before = csv.field_size_limit(LIMITS["characters in a line"])
        try:
            cells = next(reader, None)
        finally:
            csv.field_size_limit(before)
        if cells is None:
            return
        yield reader.line_num, cells


def _shape(sample: list[str], wanted: Collection[str]) -> tuple[str, int]:
    """The delimiter that shows a wanted name, or else the evenest rows; and their width.

    ``csv.Sniffer`` gives up on a title above the header, and takes letters for delimiters.
    """
    fits = {}
    for delimiter in DELIMITERS:
        try:
            rows = [row for _, row in csv_rows(sample, delimiter) if "".join(row).strip()]
        except csv.Error:
            continue
        named = any(len(r) > 1 and any(c.strip().lower() in wanted for c in r) for r in rows[:30])
        for width, times in Counter(len(row) for row in rows if len(row) > 1).most_common(1):
            fits[delimiter, width] = named, times / len(rows)
    return max(fits, key=lambda shape: fits[shape], default=("\t", 1))


def _quoted_rows(file: File, delimiter: str, width: int) -> Rows:
    first = 1
    try:
        for last, cells in csv_rows(file.table_lines(), delimiter, strict=True):
            if last > first and _swallows_rows(cells, delimiter, width):
                raise _bad_quote(file, first, f"is closed only on line {last}")
            if first > 1 or not (cells and cells[0].lower().startswith("sep=")):  # Excel's hint.
                yield first, cells
            first = last + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise _bad_quote(file, first, "opens a cell that is over the limit of a line") from None
        raise _bad_quote(file, first, "is not closed at the end of its cell") from None


def _swallows_rows(cells: Sequence[str], delimiter: str, width: int) -> bool:
    """Whether the lines that a pair of quotes has joined each look like a row of the table."""
    # In prose, a space follows a comma or a semicolon.
    between = re.compile(f"{delimiter}(?! )" if delimiter in ",;" else re.escape(delimiter))
    joined = [cell for cell in cells if "\n" in cell or "\r" in cell]
    if width < 2 or (len(cells) == width and not any(map(between.search, joined))):
        return False
    lines = filter(str.strip, delimiter.join(cells).splitlines())
    widths = [1 + len(between.findall(line)) for line in lines]
    return widths.count(width) > 0.75 * len(widths)


def _bad_quote(file: File, line: int, fault: str) -> BadQuote:
    return BadQuote(
        f"{file.name}, line {line}: a quote {fault}. If it is part of a name, put that cell in "
        'quotes, and write each quote inside it twice (""). JSON Lines and xlsx need no quoting'
    )
