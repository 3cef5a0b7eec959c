"""Which of a table's first rows is its header, with a title or remarks above it."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing
from pairlab.io.cells import as_text, is_number

Top = list[tuple[int, list[str]]]
"""The first rows that are not blank, as text, with their line numbers."""


def find_header(
    top: Top,
    wanted: Collection[str],
    is_header: Callable[[list[str]], bool],
    place: Callable[[int], str],
) -> tuple[int, bool]:
    """The header's position in ``top``, and whether that is only a guess."""
    lowered = ([cell.lower() for cell in row] for _, row in top)
    at = next((i for i, row in enumerate(lowered) if is_header(row)), None)
    if at is None:
        return _first_full(top), True

    # A row of data may look like a header, and taking it for one would lose the rows above it.
    line, header = top[at]
    above = [(n, row) for n, row in top[:at] if _is_full(row, _filled(header))]
    if not above:
        return at, False
    plainly_named = sum(cell.lower() in wanted for cell in header) > 1
    touches = above[-1][0] == line - 1
    recurs = _recur([row for _, row in above], top)
    if plainly_named:
        is_title = not touches or (len(above) <= 4 and not recurs)
    else:
        recurs = recurs or _recur([header], [(n, r) for n, r in top if n == line or r != header])
        is_title = len(above) <= (1 if touches else 4) and not recurs
    if is_title:
        return at, False
    if recurs and not plainly_named:
        return _first_full(top), True
    raise PairlabError(
        f"{place(line)}: {listing(list(filter(None, header)))} looks like a header, but the rows "
        "above it look like data. If it is the header, delete them. If it is data, name the "
        "columns to read (--source and --target, or --label and --text), or pass --no-header"
    )


def is_data(first: Sequence[str]) -> bool:
    """A first row of numbers is data, unless it only counts the columns, as pandas does."""
    cells = [cell for cell in first[1:] if cell]
    counting = any(cells == [str(start + i) for i in range(len(cells))] for start in (0, 1))
    if counting and (len(cells) > 2 or not first[0]):
        return False
    return 2 * sum(map(is_number, cells)) > len(cells)


def is_rule(cells: Sequence[Any], delimiter: str) -> bool:
    """Whether a row is only a drawn line, like the one under a Markdown table's header."""
    shortest, found = 1 if delimiter == "|" else 3, False
    for text in filter(None, map(as_text, cells)):
        if text.strip("-=:+ ") or text.count("-") + text.count("=") < shortest:
            return False
        found = True
    return found


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _is_full(row: list[str], width: int) -> bool:
    """As wide as the table, less an index column that has no name; and no remark."""
    return _filled(row) >= min(width, max(2, width - 1)) and not row[0].startswith("# ")


def _first_full(top: Top) -> int:
    widths = Counter(_filled(row) for _, row in top)
    usual = max(widths, key=lambda width: (widths[width], width))
    at = next((i for i, (_, row) in enumerate(top) if _is_full(row, usual)), 0)
    if at and usual == 2:  # One column and an index: the header has a single name.
        (line, above), (next_line, row) = top[at - 1], top[at]
        if next_line == line + 1 and len(above) == len(row) and row[0] and not above[0]:
            return at - 1
    return at


def _recur(rows: list[list[str]], top: Top) -> bool:
    """Whether a word in ``rows`` stands in another row too, as an item does and a title not."""
    times = Counter(cell for _, row in top for cell in set(row))
    return any(cell and times[cell] > 1 and not is_number(cell) for row in rows for cell in row)
