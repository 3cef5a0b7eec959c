"""Which of a table's first rows is its header, and whether it has one at all."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing
from pairlab.io.cells import as_text, key
from pairlab.io.headings import is_heading, usual_ends
from pairlab.io.numbers import is_number

Top = list[tuple[int, list[str]]]
"""The first rows that are not blank, as text, with their line numbers."""


def find_header(top: Top, wanted: Collection[str], place: Callable[[int], str]) -> int:
    """The position of the row with the most headings, if only a title stands above it.

    Otherwise it is the first row that is as wide as the table. ``wanted`` names count as headings.
    """
    scores = [_headings(row, wanted) if _filled(row) > 1 else 0 for _, row in top]
    at, first = scores.index(max(scores)), first_full(top)
    line, header = top[at]
    named = sum(cell.lower() in wanted for cell in header)
    if scores[at] < 2 and (not named or at < first):
        return first
    above = [(n, row) for n, row in top[:at] if _is_full(row, _filled(header))]
    if not above:
        return at

    # A row of data may look like a header, and taking it for one would lose the rows above it.
    touches = above[-1][0] == line - 1
    recurs = _recur([row for _, row in above], top)
    is_plain = named > 1 or scores[at] > 2
    if is_plain:
        is_title = not touches or (len(above) <= 4 and not recurs)
    else:
        recurs = recurs or _recur([header], [(n, r) for n, r in top if n == line or r != header])
        is_title = len(above) <= (1 if touches else 4) and not recurs
    if is_title and (scores[at] > 1 or not touches or header[0].lower() in wanted):
        return at
    if named < 2 and (recurs or not usual_ends(header)):
        return first
    raise PairlabError(
        f"{place(line)}: {listing(list(filter(None, header)))} looks like a header, but the rows "
        "above it look like data. If it is the header, delete them. If it is data, name the "
        "columns to read (--source and --target, or --label and --text), or pass --no-header"
    )


def first_full(top: Top) -> int:
    """The position of the first row that is as wide as the table."""
    widths = Counter(_filled(row) for _, row in top)
    usual = max(widths, key=lambda width: (widths[width], width))
    at = next((i for i, (_, row) in enumerate(top) if _is_full(row, usual)), 0)
    if at and usual == 2:  # One column and an index: the header has a single name.
        (line, above), (next_line, row) = top[at - 1], top[at]
        if next_line == line + 1 and len(above) == len(row) and row[0] and not above[0]:
            return at - 1
    return at


def is_header(first: list[str], below: list[Sequence[Any]], wanted: Collection[str]) -> bool | None:
    """Whether the row's own cells show that it is a header, or data. None if they do not."""
    numbers = [
        cell
        for i, cell in enumerate(first)
        if is_number(cell) and (not below or any(is_number(row[i]) for row in below))
    ]
    if not all(map(str.isdigit, numbers)) and 2 * len(numbers) >= _filled(first):
        return False  # The word "name" has a vector too.
    if any(cell.lower() in wanted for cell in first) or _headings(first, ()) > 1:
        return True
    if not first[0] and below and all(as_text(row[0]) for row in below):
        return True  # Only a header leaves the cell above an index empty.
    if _count_columns(numbers):
        return True
    return False if numbers or not below or _filled(first) == 1 else None


def names_an_item(
    first: list[str], below: list[Sequence[Any]], known: Callable[[str], bool]
) -> bool:
    """Whether a cell of the row stands below too, or is ``known``, as a heading would not."""
    rows = (list(map(as_text, row)) for row in below)
    items = {key(cell) for row in rows if len(first) < 3 or row != first for cell in row}
    return any(key(cell) in items or known(cell) for cell in first if cell)


def is_rule(cells: Sequence[Any], delimiter: str) -> bool:
    """Whether a row is only a drawn line, like the one under a Markdown table's header."""
    shortest, texts = 1 if delimiter == "|" else 3, list(filter(None, map(as_text, cells)))
    return bool(texts) and all(
        not text.strip("-=:+ ") and text.count("-") + text.count("=") >= shortest for text in texts
    )


def _count_columns(numbers: list[str]) -> bool:
    """As pandas numbers the columns, or as a run of years does."""
    if len(numbers) < 2 or not (numbers[0].isdecimal() and len(numbers[0]) < 5):
        return False
    start = int(numbers[0])
    is_run = numbers == [str(start + i) for i in range(len(numbers))]
    return is_run and len(numbers) > 2 and (start < 2 or 1800 < start < 2200)


def _headings(row: list[str], wanted: Collection[str]) -> int:
    return sum(cell.lower() in wanted or is_heading(cell) for cell in set(row[:200]))


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _is_full(row: list[str], width: int) -> bool:
    """As wide as the table, less an index column that has no name; and no remark."""
    return _filled(row) >= min(width, max(2, width - 1)) and not row[0].startswith("# ")


def _recur(rows: list[list[str]], top: Top) -> bool:
    """Whether a word in ``rows`` stands in another row too, as an item does and a title not."""
    times = Counter(cell for _, row in top for cell in set(row))
    return any(cell and times[cell] > 1 and not is_number(cell) for row in rows for cell in row)
