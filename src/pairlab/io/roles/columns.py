"""What a column's name and first cells say about it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.io.cells import Spoiled, as_list, as_number, as_text, is_number
from pairlab.io.images import are_images
from pairlab.io.table import Table

ITEM_NAMES = ("item", "name")
ID_WORDS = {"id", "uid", "uuid", "guid"}
TEXT_WORDS = {"text", "sentence", "review", "title", "description", "content", "body", "document"}
TEXT_WORDS |= {"tweet", "utterance", "question", "query", "abstract", "message", "caption"}
REMARK_NAMES = {"note", "notes", "remark", "remarks", "comment", "comments"}
# What pandas, R, Spark, Polars and people call the column of row numbers.
INDEX_NAME = re.compile(
    r"|unnamed: \d+(\.\d+)*|__index_level_\d+__|level_\d|\.\.\.\d+|_c0|#|index|idx"
    r"|row([ _.]?(n[or]|num|number|index|names?))?|s\.? ?no\.?|n[or]\."
)
FEATURE_NAME = re.compile(r"[a-hu-z]|[^\W\d]{0,9}\d+")  # x or dim_0, which may count by design.
COUNTED = 8  # With fewer rows, a feature may count up by chance.


def words_of(name: str) -> list[str]:
    """``parent_id``, ``Parent ID`` and ``parentId`` are all ``parent`` and ``id``."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]).lower())


@dataclass(frozen=True, eq=False)
class Column:
    """A column's position, its name, and its first cells."""

    index: int
    name: str
    cells: Sequence[Any]

    @cached_property
    def texts(self) -> list[str]:
        """The start of each cell that is not empty."""
        return [text[:1000] for text in map(as_text, self.cells) if text]

    def _mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(text)) for text in self.texts) > len(self.texts)

    @property
    def named_id(self) -> bool:
        """``id``, ``user_id``, ``productId``."""
        return bool(ID_WORDS.intersection(words_of(self.name)[-1:]))

    @property
    def named_item(self) -> bool:
        """``name`` or ``item``, which may hold ids or texts."""
        return self.name.lower() in ITEM_NAMES

    @property
    def named_text(self) -> bool:
        """``sentence``, ``review_text``, ``Product Title``."""
        return bool(TEXT_WORDS.intersection(words_of(self.name)[-1:]))

    @property
    def named_remark(self) -> bool:
        """``notes`` and the like."""
        return self.name.lower() in REMARK_NAMES

    @property
    def named_index(self) -> bool:
        """Unnamed, or named as saved row numbers are, and not a measurement called ``index``."""
        return bool(INDEX_NAME.fullmatch(self.name.lower())) and not self.fractional

    @cached_property
    def is_text(self) -> bool:
        """Most rows hold something that is not a number."""
        others = sum(bool(as_text(cell)) for cell in self.cells if not is_number(cell))
        return 2 * others > len(self.cells)

    @cached_property
    def has_no_numbers(self) -> bool:
        """Only words and blanks: not a column of numbers with a fault in it, such as ``$5``."""
        if self.is_text and self.is_prose:
            return True
        filled = (cell for cell in self.cells if as_text(cell))
        return all(
            isinstance(c, str) and c.strip()[0].isalpha() and not is_number(c) for c in filled
        )

    @cached_property
    def is_prose(self) -> bool:
        """Most cells hold several words, or a long run of a script that has no spaces."""
        if any(isinstance(cell, Spoiled) for cell in self.cells):
            return False
        return self._mostly(re.compile(r"[^\W\d]\S{0,40}\s+\S|[^\x00-\u0dff]{6}").search)

    @property
    def is_sentences(self) -> bool:
        """Named as a text, or too long for names."""
        return self.named_text or self._mostly(lambda text: len(text.split()) > 4)

    @property
    def is_codes(self) -> bool:
        """Like ``k17`` or ``2024-01-31``."""
        return not self.is_prose and self._mostly(re.compile(r"\d").search)

    @property
    def is_images(self) -> bool:
        """Paths of images."""
        return are_images(self.texts)

    @property
    def is_list(self) -> bool:
        """Each cell holds a whole vector."""
        return any(as_list(cell) is not None for cell in self.cells[:1])

    @property
    def distinct(self) -> bool:
        """No cell is empty, and no two are equal."""
        return len(set(self.texts)) == len(self.cells)

    @property
    def fractional(self) -> bool:
        """Numbers, some of which are not whole."""
        numbers = map(as_number, self.cells)
        return not self.is_text and any(n is not None and not n.is_integer() for n in numbers)

    @property
    def counts(self) -> bool:
        """Whole numbers, each one more than the last."""
        numbers = map(as_number, self.cells)
        steps = (a is not None and a.is_integer() and b == a + 1 for a, b in pairwise(numbers))
        return bool(self.cells) and is_number(self.cells[0]) and all(steps)

    @property
    def is_row_numbers(self) -> bool:
        """By its name, or because it counts from 0 or 1, or from anywhere in the first column."""
        if self.named_index:
            return not self.is_text
        if len(self.cells) < COUNTED or FEATURE_NAME.fullmatch(self.name) or not self.counts:
            return False
        return self.index == 0 or as_number(self.cells[0]) in (0, 1)


def columns_of(table: Table) -> list[Column]:
    """The columns that have a name, or something in their first rows."""
    rows = table.peek(100 if len(table.header) < 1000 else 20)
    if not rows:
        raise PairlabError(f"{table.name} has no rows below its header")
    distinct = {tuple(map(as_text, row)): row for row in rows}
    top = [row for texts, row in distinct.items() if list(texts) != table.header] or rows
    found = (Column(i, name, [row[i] for row in top]) for i, name in enumerate(table.header))
    last = max((i for i, name in enumerate(table.header) if name), default=0)
    return [column for column in found if column.name or (column.index < last and column.texts)]


def is_row_numbers(table: Table, column: int) -> bool:
    """Whether a column only numbers the rows."""
    return any(found.index == column and found.is_row_numbers for found in columns_of(table))
