"""A table of ordered pairs."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing, log
from pairlab.io.cells import as_text, is_number, key
from pairlab.io.images import refuse_images
from pairlab.io.labels import LABELS, read_labels
from pairlab.io.names import Names, mention_twins
from pairlab.io.reading import AS_FOUND, Columns, Reading
from pairlab.io.roles import fitted_ends, named, names_in, pair_roles, usual_ends
from pairlab.io.table import SPLITS, Table

__all__ = ["LABELS", "Pairs", "pair_table", "pairs_of", "read_pairs"]

ROLE_NAMES = {"source", "target", "label", "split"}


@dataclass(frozen=True, eq=False)
class Pairs:
    """The rows of a table, in order. ``splits`` holds 0, 1 or 2 for train, val or test."""

    sources: Names
    targets: Names
    name: str
    labels: np.ndarray | None = None
    splits: np.ndarray | None = None
    columns: Columns = field(default_factory=dict)
    turned: bool = False
    """Whether a usual name other than ``source`` put the source in the later column."""

    @property
    def at(self) -> Callable[[int], str]:
        """Names the place of a row."""
        return self.sources.at


def read_pairs(
    data: Any,
    reading: Reading = AS_FOUND,
    *,
    by_id: bool = False,
    known: Container[str] | None = None,
    fitted: Columns | None = None,
) -> Pairs:
    """Pairs from a path, a DataFrame or a list. With ``by_id`` they name ids, and else texts.

    A model that is scoring passes the items that it has as ``known``, and the ``columns`` of its
    training pairs as ``fitted``. Labels and splits are then not read.
    """
    table = pair_table(data, reading, fitted)
    return pairs_of(table, reading, by_id=by_id, known=known, fitted=fitted)


def pair_table(data: Any, reading: Reading = AS_FOUND, fitted: Columns | None = None) -> Table:
    """The table with its header found. Whether a guessed header is a pair is still open."""
    chosen = names_in([reading.source, reading.target])
    spellings = [{name.lower() for name in ends} for ends in fitted_ends(fitted)]

    def is_header(row: list[str]) -> bool:
        if reading.header is False or sum(map(bool, row)) < 2:
            return False
        if chosen:
            return chosen <= set(row)
        return bool(usual_ends(row)) or any(names <= set(row) for names in spellings)

    wanted = chosen.union({"source", "target"}, *spellings)
    return Table(data, wanted, is_header, reading.charset)


def pairs_of(
    table: Table,
    reading: Reading = AS_FOUND,
    *,
    by_id: bool = False,
    known: Container[str] | None = None,
    fitted: Columns | None = None,
) -> Pairs:
    """The second half of :func:`read_pairs`."""
    if table.guessed and table.has_header and not _has_header(table, reading, known or ()):
        table.no_header()
    roles = pair_roles(table, reading, fitted, training=known is None)
    (source,), (target,) = roles["source"], roles["target"]
    label, split = (roles.get(role, [None])[0] for role in ("label", "split"))
    if known is None and label is None and reading.positive is not None:
        raise PairlabError(
            f"--positive needs labels. Name their column in {table.name} with --label"
        )

    lines, firsts, seconds, label_cells, splits = [], [], [], [], []
    for line, cells in table:
        lines.append(line)
        firsts.append(table.text(line, cells, source))
        seconds.append(table.text(line, cells, target))
        if label is not None:
            label_cells.append((line, cells[label]))
        if split is not None:
            splits.append(table.choice(line, cells, split, SPLITS))
    labels = None if label is None else read_labels(table, label, label_cells, reading)
    if labels is None:
        roles.pop("label", None)

    sides = [Names(names, lambda row: table.at(lines[row])) for names in (firsts, seconds)]
    if not by_id:
        for side in sides:
            refuse_images(side)
    if known is None:
        heading = {table.header[source], table.header[target]}
        by_usual_name = table.delimiter and not (table.guessed or reading.source or reading.target)
        if by_usual_name and not heading.isdisjoint(chain(firsts, seconds)):
            table.mention_header()  # "item,category" may be a pair, if "item" is an item.
        mention_twins(chain(firsts, seconds), "items", table.name)
    if table.delimiter:
        _mention_line_breaks(sides)
    split_codes = np.array(splits) if splits else None
    turned = source > target and table.header[source].lower() != "source"
    return Pairs(sides[0], sides[1], table.name, labels, split_codes, named(table, roles), turned)


def _has_header(table: Table, reading: Reading, known: Container[str]) -> bool:
    """A first row of unfamiliar names is a pair if one of them is an item elsewhere."""
    if reading.header is not None:
        return reading.header
    first = list(filter(None, table.header))
    by_name = names_in([reading.source, reading.target, reading.label]) - {"none"}
    if by_name or len(first) < 2 or ROLE_NAMES & {name.lower() for name in first}:
        return True
    below = table.peek(100_000)
    if not table.header[0] and below and all(as_text(row[0]) for row in below):
        return True  # Only a header leaves the cell above an index empty.
    items = {key(as_text(cell)) for row in below for cell in row}
    is_pair = not items or any(key(name) in items or key(name) in known for name in first)
    if len(first) > 2 and any(map(is_number, first)) and not all(map(str.isdigit, first)):
        is_pair = True  # Its number or its label.
    if is_pair:
        log.warning(
            f"{table.at(table.first[0])}: read {listing(first)} as a pair. "
            "If that is the header, name its columns with --source and --target"
        )
    else:
        table.mention_header()
    return not is_pair


def _mention_line_breaks(sides: list[Names]) -> None:
    """Two stray quotes make one cell of all the lines between them."""
    if rows := [row for side in sides for row, name in enumerate(side.names) if "\n" in name]:
        log.warning(f"{sides[0].at(min(rows))}: a quoted name runs over several lines")
