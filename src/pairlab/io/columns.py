"""Which column plays which role, for every command.

An option decides first, then the header that a model was fitted with, then a usual heading, and
only then place or content. Where those leave two readings, the error names the option to pass.
"""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log
from pairlab.io.cells import Spoiled, are_images, as_text
from pairlab.io.headings import INDEX, is_exactly, is_like
from pairlab.io.numbers import as_list, as_number, is_number
from pairlab.io.reading import Columns
from pairlab.io.table import Table

Roles = dict[str, list[int]]
"""The positions of each role's columns. A role that no column plays is absent."""

PROSE = re.compile(r"[^\W\d]\S{0,40}\s+\S|[^\x00-\u0dff]{6}")
KEY = re.compile(r"\S*\d\S*|[A-Z]{1,2}|[IVX]+|\d[\d .]+")
FEATURE_NAME = re.compile(r"[a-hu-z]|[^\W\d]{0,9}\d+")  # x or dim_0, which may count by design.
COUNTED = 8  # With fewer rows, a feature may count up by chance.


@dataclass(frozen=True, eq=False)
class Column:
    """A column's position, its heading, and what its first cells say about it."""

    index: int
    name: str
    cells: Sequence[Any]

    @cached_property
    def texts(self) -> list[str]:
        """The start of each cell that is not empty."""
        return [text[:1000] for text in map(as_text, self.cells) if text]

    def mostly(self, test: Callable[[str], object]) -> bool:
        texts = self.texts[:: 1 + len(self.texts) // 1000]
        return 2 * sum(bool(test(text)) for text in texts) > len(texts)

    @cached_property
    def is_text(self) -> bool:
        """Most rows hold something that is not a number."""
        cells = self.cells[:: 1 + len(self.cells) // 1000]
        return 2 * sum(bool(as_text(cell)) for cell in cells if not is_number(cell)) > len(cells)

    @cached_property
    def is_prose(self) -> bool:
        """Most cells hold several words, or a long run of a script that has no spaces."""
        return not any(isinstance(c, Spoiled) for c in self.cells) and self.mostly(PROSE.search)

    @property
    def is_codes(self) -> bool:
        """Like ``k17`` or ``2024-01-31``."""
        return not self.is_prose and self.mostly(re.compile(r"\d").search)

    @cached_property
    def is_keys(self) -> bool:
        """Codes of a classification, among which some are letters: ``A``, ``01.1``, ``XIV``."""
        is_lettered = is_like(self.name, "code") and self.mostly(str.isupper)
        return self.mostly(KEY.fullmatch) or (is_lettered and not self.is_prose)

    @property
    def is_remark(self) -> bool:
        """``notes`` and the like."""
        return is_exactly(self.name, "remark")

    @property
    def is_names(self) -> bool:
        """Words in nearly every row, and different ones in many."""
        is_filled = len(self.texts) >= 0.9 * len(self.cells) and not self.is_remark
        return self.is_text and not self.is_keys and is_filled and self.variety > 1 / 3

    @cached_property
    def has_no_numbers(self) -> bool:
        """Only words and blanks: not a column of numbers with a fault in it, such as ``$5``."""
        filled = (cell for cell in self.cells if as_text(cell))
        words = (isinstance(c, str) and c.strip()[0].isalpha() and not is_number(c) for c in filled)
        return (self.is_text and self.is_prose) or all(words)

    @property
    def is_list(self) -> bool:
        """Each cell holds a whole vector."""
        return as_list(self.cells[0]) is not None

    @property
    def is_full(self) -> bool:
        """No cell is empty."""
        return len(self.texts) == len(self.cells)

    @cached_property
    def variety(self) -> float:
        """The share of different values among the filled cells."""
        return len(set(self.texts)) / max(1, len(self.texts))

    @property
    def distinct(self) -> bool:
        """No cell is empty, and no two are equal."""
        return self.is_full and self.variety == 1

    @property
    def fractional(self) -> bool:
        """Numbers, some of which are not whole."""
        numbers = map(as_number, self.cells)
        return not self.is_text and any(n is not None and not n.is_integer() for n in numbers)

    @property
    def is_index(self) -> bool:
        """Unnamed, or named as saved row numbers are, and not a measurement called ``index``."""
        return bool(INDEX.fullmatch(self.name)) and not self.fractional

    @property
    def is_id_or_index(self) -> bool:
        """Such a column is no feature, unless ``--features`` names it."""
        return is_like(self.name, "id") or self.is_index

    @property
    def counts(self) -> bool:
        """Whole numbers, each one more than the last."""
        numbers = map(as_number, self.cells)
        steps = (a is not None and a.is_integer() and b == a + 1 for a, b in pairwise(numbers))
        return is_number(self.cells[0]) and all(steps)

    @property
    def is_row_numbers(self) -> bool:
        """By its name, or because it counts from 0 or 1, or from anywhere in the first column."""
        if self.is_index:
            return not self.is_text
        if len(self.cells) < COUNTED or FEATURE_NAME.fullmatch(self.name) or not self.counts:
            return False
        return self.index == 0 or as_number(self.cells[0]) in (0, 1)


def beside(first: Column, second: Column) -> Iterator[tuple[str, str]]:
    """The two columns' texts in each row."""
    return zip(map(as_text, first.cells), map(as_text, second.cells), strict=True)


def determines(first: Column, second: Column) -> bool:
    """Whether each value of one column has only one value beside it in the other."""
    named = [a for a, b in set(beside(first, second)) if b]
    return len(set(named)) == len(named)


def columns_of(table: Table, but: Iterable[int | None] = (), whole: bool = False) -> list[Column]:
    """The columns that have a name, or something in their first rows; or all, ``whole``."""
    if whole:
        return [Column(i, name, table.cells(i)) for i, name in enumerate(table.header)]
    rows = table.peek(100 if len(table.header) < 1000 else 20)
    if not rows:
        raise PairlabError(f"{table.name} has no rows below its header")
    distinct = {tuple(map(as_text, row)): row for row in rows}
    top = [row for texts, row in distinct.items() if list(texts) != table.header] or rows
    taken, last = set(but), max((i for i, name in enumerate(table.header) if name), default=0)
    found = (Column(i, name, [row[i] for row in top]) for i, name in enumerate(table.header))
    return [c for c in found if c.index not in taken and (c.name or (c.index < last and c.texts))]


def all_chosen(table: Table, option: str | Sequence[str] | None) -> list[int]:
    """The columns that an option lists, as in ``a,b`` or ``first:last``."""
    found: list[int] = []
    for part in _parts(option, [table]):
        ends = sorted(map(table.chosen, _run(table, part)))
        found += range(ends[0], ends[-1] + 1)
    return list(dict.fromkeys(found))


def shared_out(option: str | Sequence[str] | None, tables: Sequence[Table]) -> list[list[str]]:
    """Each table's share of the columns that one option lists for all of them."""
    shares: list[list[str]] = [[] for _ in tables]
    for part in _parts(option, tables):
        owners = [i for i, table in enumerate(tables) if all(map(table.has, _run(table, part)))]
        for i in owners or range(len(tables)):  # A name that none has is refused by the first.
            shares[i].append(part)
    return shares


def _parts(option: str | Sequence[str] | None, tables: Sequence[Table]) -> list[str]:
    if not isinstance(option, str):
        return [str(name) for name in option or ()]
    is_one_name = option.strip() and any(table.has(option) for table in tables)
    return [option] if is_one_name else [part for part in option.split(",") if part.strip()]


def _run(table: Table, part: str) -> list[str]:
    return part.split(":") if part.count(":") == 1 and not table.has(part) else [part]


def id_column(table: Table, free: list[Column], may_be_words: bool = True) -> Column | None:
    """The column that names each row. Beside a text, a first column of words is no id."""
    if any(column.name.lower() == "id" for column in free):
        return next((column for column in free if column.index == table.chosen("id")), None)
    index = [column for column in free if column.is_index]
    rest = [column for column in free if not column.is_index]

    def leads(column: Column) -> bool:
        if is_like(column.name, "id") or (may_be_words and is_exactly(column.name, "item")):
            return True
        return column.is_text and column.distinct and (may_be_words or column.is_codes)

    later = [column for column in rest if column.distinct]
    found = [column for column in index if column.is_text] + list(filter(leads, rest[:1]))
    found += [column for column in later if is_like(column.name, "id")]
    found += [column for column in index if not rest or column.index < rest[0].index]
    if may_be_words:
        found += [c for c in later if c.is_text and is_exactly(c.name, "item")]
    return next(iter(found), None)


def only_text(table: Table, texts: list[Column]) -> Column:
    """The one column that is likely to be the text."""
    likely = [c for c in texts if are_images(c.texts) or not (c.is_codes or c.is_remark)] or texts
    likely = [column for column in likely if is_like(column.name, "text")] or likely
    if len(likely) > 1:
        names = [column.name for column in likely]
        raise PairlabError(
            f"{table.name} has text in the columns {listing(names)}. Choose one, as in "
            f"--text {argument(names[:1])}, or join several, as in --text {argument(names[:2])}"
        )
    return likely[0]


def positions(roles: Roles) -> list[int]:
    """Every column that has a role."""
    return [position for found in roles.values() for position in found]


def named(table: Table, roles: Roles) -> Columns:
    """The roles by the columns' names, for a report and for a model to remember."""
    uses = Counter(table.header)
    names = [n if n and uses[n] == 1 else f"column {i}" for i, n in enumerate(table.header, 1)]
    return {role: [names[i] for i in found] for role, found in roles.items()}


def argument(names: Sequence[str]) -> str:
    """Column names as they would be typed after an option."""
    return shlex.quote(",".join(name[:100] for name in names))


def mention_ignored(table: Table, roles: Roles) -> None:
    """Note the columns that have no role, other than saved row numbers."""
    rest = columns_of(table, but=positions(roles))
    if names := [c.name or f"column {c.index + 1}" for c in rest if not c.is_index]:
        log.warning(f"{table.name}: ignored {count(len(names), 'column')}: {listing(names)}")
