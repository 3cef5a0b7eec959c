"""A table of ordered pairs."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote
from pairlab.io.names import Names
from pairlab.io.table import SPLITS, Table, as_text, key

LABELS = {"0": 0, "1": 1, "false": 0, "true": 1, "no": 0, "yes": 1}
USUAL_HEADERS = [
    {"child", "parent"},
    {"from", "to"},
    {"hyponym", "hypernym"},
    {"premise", "hypothesis"},
    {"product", "category"},
    {"query", "document"},
    {"specific", "general"},
    {"src", "dst"},
]


@dataclass(frozen=True, eq=False)
class Pairs:
    """The rows of a table, in order. ``splits`` holds 0, 1 or 2 for train, val or test."""

    sources: Names
    targets: Names
    name: str
    labels: np.ndarray | None = None
    splits: np.ndarray | None = None

    @property
    def at(self) -> Callable[[int], str]:
        """Names the place of a row."""
        return self.sources.at


def read_pairs(
    data: Any,
    source: str | None = None,
    target: str | None = None,
    label: str | None = None,
    header: bool | None = None,
    known: Container[str] | None = None,
) -> Pairs:
    """Read the columns ``source`` and ``target``, or the only two.

    With ``header=None``, a first row of two unfamiliar names is data if either is an item.
    ``known`` holds the items of a model that is scoring, which reads no labels or splits.
    """
    wanted = [(source or "source").strip().lower(), (target or "target").strip().lower()]

    def is_header(row: list[str]) -> bool:
        usual = not (source or target) and set(filter(None, row)) in USUAL_HEADERS
        return header is not False and (usual or set(wanted) <= set(row))

    table = Table(data, wanted, is_header)
    if table.guessed and not (source or target or label):
        _settle_header(table, header, known or ())
    label_column = table.require(label) if label else table.column("label")
    split_column = table.column("split")
    ends = _ends(table, source, target, (label_column, split_column))
    extras = [(label_column, LABELS), (split_column, SPLITS)] if known is None else []
    names: tuple[list[str], list[str]] = [], []
    codes: tuple[list[int], list[int]] = [], []
    lines, heading = [], [table.header[end] for end in ends]
    for line, cells in table:
        first, second = table.text(line, cells, ends[0]), table.text(line, cells, ends[1])
        if first == heading[0] and second == heading[1] and table.delimiter:
            log.warning(f"{table.at(line)}: skipped a repeat of the header")
            continue
        names[0].append(first)
        names[1].append(second)
        lines.append(line)
        for (column, words), found in zip(extras, codes, strict=False):
            if column is not None:
                found.append(table.choice(line, cells, column, words))
    if not lines:
        raise PairlabError(f"{table.name} has no rows below its header")
    sources, targets = (Names(side, lambda row: table.at(lines[row])) for side in names)
    if known is None:
        _mention_ignored(table, {*ends, label_column, split_column})
    if table.delimiter:
        _mention_line_breaks(sources, targets)
    labels, splits = (np.array(found) if found else None for found in codes)
    return Pairs(sources, targets, table.name, labels, splits)


def _settle_header(table: Table, header: bool | None, known: Container[str]) -> None:
    first = list(filter(None, table.header))
    if header is None:
        if len(first) != 2 or {"source", "target", "label", "split"} & {c.lower() for c in first}:
            return
        below = {key(as_text(cell)) for row in table.peek(100_000) for cell in row}
        header = bool(below) and not any(key(c) in below or key(c) in known for c in first)
        place = f"{table.at(table.first[0])}: read {listing(first)} as"
        if header:
            log.warning(f"{place} the header. If that is a pair, pass --no-header")
        else:
            log.warning(f"{place} a pair. If that is the header, pass --source and --target")
    if not header:
        table.no_header()


def _ends(
    table: Table, source: str | None, target: str | None, taken: tuple[int | None, ...]
) -> list[int]:
    """The source's and the target's column."""
    given = {"source": source, "target": target}
    ends = [table.require(name) if name else table.column(role) for role, name in given.items()]
    free = [i for i, name in enumerate(table.header) if name and i not in (*ends, *taken)]
    if None in ends and len(free) != ends.count(None):
        columns = list(filter(None, table.header))
        advice = "Name them so in a header, or choose them with --source and --target"
        if len(columns) == 1:
            advice = "Separate them with commas, semicolons or tabs"
        raise PairlabError(
            f"{table.name} needs a 'source' and a 'target' column, and has "
            f"{listing(columns) or 'none'}. {advice}"
        )
    found = [free.pop(0) if end is None else end for end in ends]
    if found[0] == found[1]:
        raise PairlabError(f"The source and the target are both {quote(table.header[found[0]])}")
    if None in ends:
        first, second = (quote(table.header[end]) for end in found)
        log.info(f"{table.name}: the source is {first}, and the target is {second}")
    return found


def _mention_ignored(table: Table, used: set[int | None]) -> None:
    if ignored := [name for i, name in enumerate(table.header) if name and i not in used]:
        log.warning(f"{table.name}: ignored {count(len(ignored), 'column')}: {listing(ignored)}")


def _mention_line_breaks(*sides: Names) -> None:
    """Two stray quotes make one cell of all the lines between them."""
    if rows := [row for side in sides for row, name in enumerate(side.names) if "\n" in name]:
        log.warning(f"{sides[0].at(min(rows))}: a quoted name runs over several lines")
