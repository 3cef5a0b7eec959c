"""The rows around a table's data: a title, the header if there is one, a total, footnotes."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing
from pairlab.io.cells import as_text, key
from pairlab.io.headings import is_heading, usual_ends
from pairlab.io.numbers import amounts, is_number

Top = list[tuple[int, list[str]]]
"""The first rows that are not blank, as text, with their line numbers."""

CODE = re.compile(r"[A-Z]|[^\W\d]+[-:]?\d\S*")
TEMPLATE = re.compile(r"ID|LABEL|TYPE|CLASS_TYPE|>*(?:[SED]?[CP]|A[TLI]?|S?I|TI|DOMAIN|RANGE) .+")
TEMPLATE_ROLES = {"ID": "id", "LABEL": "name", "A rdfs:label": "name", "SC %": "parent"}
TEMPLATE_ROLES |= {"C %": "parent", "A IAO:0000115": "definition"}
FOOTNOTE = re.compile(
    r"(?:sources?|notes?|quelle|fuente|last updated?) ?:|©|\*+ ?\w|\(\d+ rows?\b", re.IGNORECASE
)
TOTAL = re.compile(
    r"(?:grand |sub-?)?(?:totals?|sum|summe|gesamt(?:summe|ergebnis)?|totaa?le?|total général|"
    r"итого|合计|合計)(?: \(.*\))? ?:?",
    re.IGNORECASE,
)


def find_header(top: Top, wanted: Collection[str], place: Callable[[int], str]) -> int:
    """The position of the row with the most headings, if only a title stands above it.

    Otherwise it is the first row that is as wide as the table. ``wanted`` names count as headings.
    """
    scores = [_headings(row, wanted) if _filled(row) > 1 else 0 for _, row in top]
    at, first = scores.index(max(scores)), first_full(top)
    line, header = top[at]
    named = sum(cell.lower() in wanted for cell in header)
    is_narrow = at < first and (scores[first] or 2 * _filled(header) <= _filled(top[first][1]))
    if (is_narrow and named < 2) or (scores[at] < 2 and (not named or at < first)):
        return first
    above = [(n, row) for n, row in top[:at] if _is_full(row, _filled(header))]
    if not above:
        return at

    # A row of data may look like a header, and taking it for one would lose the rows above it.
    touches = above[-1][0] == line - 1
    # A heading that is merged over two rows stands in both.
    recurs = _recur([[c for c in row if c not in header or at > 1] for _, row in above], top)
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
    while at and _continues(top[at - 1], top[at], usual):
        at -= 1
    row, below = top[at][1], [row for _, row in top[at + 1 :]]
    # Headings that each span several columns leave gaps, and the columns' own names follow.
    has_gaps = "" in "\0".join(row).strip("\0").split("\0")
    if has_gaps and len(below) > 1 and _filled(below[0]) > _filled(row):
        return at + (not any(map(is_number, below[0])) and not _recur(below[:1], top))
    return at


def _continues(above: tuple[int, list[str]], below: tuple[int, list[str]], width: int) -> bool:
    """Whether a short row belongs to the table under it, and is no title."""
    (line, short), (next_line, row) = above, below
    if next_line != line + 1 or len(short) != len(row):
        return False
    if width == 2 and row[0] and not short[0]:  # One column and an index have a single name.
        return True
    repeats = [a for a, b in zip(short, row, strict=True) if a and a == b]  # An upper level.
    return bool(repeats) and not any(map(is_heading, row))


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


def has_a_code(first: list[str], below: list[Sequence[Any]]) -> bool:
    """Whether a cell such as ``A`` or ``K01`` is built like the codes in its column."""

    def shape(cell: Any) -> str:
        return re.sub(r"\d", "9", re.sub(r"^[A-Z]$", "A", as_text(cell).partition(".")[0]))

    codes = [(i, shape(cell)) for i, cell in enumerate(first) if CODE.fullmatch(cell)]
    return any(shape(row[i]) == own for i, own in codes for row in below[:5000])


def is_rule(cells: Sequence[Any], delimiter: str) -> bool:
    """Whether a row is only a drawn line, like the one under a Markdown table's header."""
    shortest, texts = 1 if delimiter == "|" else 3, list(filter(None, map(as_text, cells)))
    return bool(texts) and all(
        not text.strip("-=:+ ") and text.count("-") + text.count("=") >= shortest for text in texts
    )


def template_headings(header: list[str], row: list[str]) -> list[str] | None:
    """If ``row`` holds the strings of a ROBOT template, the header that they amount to."""
    if "ID" not in row or not all(map(TEMPLATE.fullmatch, filter(None, row))) or _filled(row) < 2:
        return None
    roles = (TEMPLATE_ROLES.get(cell.partition(" SPLIT=")[0]) for cell in row)
    return [role or heading for heading, role in zip_longest(header, roles)][: len(header)]


def is_footnote(texts: list[str], after_gap: bool) -> bool:
    """Whether a row at the foot of a table only gives a source or a remark."""
    if not texts[0] or any(texts[1:]):
        return False
    is_remark = len(texts[0].split()) > 4 or re.search(r" \d+[-./]\d+[-./]\d+", texts[0])
    return bool(FOOTNOTE.match(texts[0]) or (after_gap and is_remark))


def is_total(texts: list[str], above: Mapping[int, list[Any]], is_last: bool) -> bool:
    """Whether a row is ``Total`` and numbers: with gaps, or a sum of the cells ``above``.

    The last row needs no such word if its first cell is empty.
    """
    filled = [(i, text) for i, text in enumerate(texts) if text]
    is_named = bool(filled and TOTAL.fullmatch(filled[0][1]))
    numbers = filled[1:] if is_named else filled
    if not (is_named or (is_last and not texts[0])):
        return False
    if np.isnan(amounts([text for _, text in numbers])).any():
        return False
    if is_named and "" in texts:
        return bool(numbers) or len(texts) > 2
    columns = [amounts([*map(as_text, above[i]), text]) for i, text in numbers if i in above]
    sums = [c[-1] != 0 and np.isclose(np.nansum(c[:-1]), c[-1], rtol=1e-3) for c in columns]
    return any(sums) and (is_named or (all(sums) and len(columns[0]) > 2))


def is_subtotal(texts: list[str]) -> bool:
    """Whether a row anywhere is ``Subtotal`` or Excel's ``Acme Total``, with gaps and numbers."""
    first, *rest = [text for text in texts if text] or [""]
    is_named = first.lower() == "subtotal" or (not texts[0] and first.endswith(" Total"))
    return bool(is_named and rest and "" in texts and not np.isnan(amounts(rest)).any())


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
