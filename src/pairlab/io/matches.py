"""A file of pairs of records: known matches, labelled pairs, or pairs to be judged."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote, suggestion
from pairlab.io.labels import LABELS, read_labels
from pairlab.io.names import Names
from pairlab.io.reading import AS_FOUND, Reading
from pairlab.io.records import Records
from pairlab.io.table import SPLITS, Table, as_text, key

ID_LIKE = re.compile(r"(?:^|[\W_])id|id$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Matches:
    """``pairs`` ``(n, 2)`` holds rows of the two tables, and ``labels`` 1 for a match, else 0.

    ``parts`` holds 0, 1 or 2 for train, val or test.
    """

    name: str
    pairs: np.ndarray
    labels: np.ndarray
    parts: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, rows: np.ndarray) -> Self:
        parts = None if self.parts is None else self.parts[rows]
        return type(self)(self.name, self.pairs[rows], self.labels[rows], parts)

    @property
    def positives(self) -> np.ndarray:
        """The pairs that match."""
        return self.pairs[self.labels == 1]


def read_matches(
    data: Any, sources: Records, targets: Records, reading: Reading = AS_FOUND
) -> Matches:
    """Each distinct pair once. Without a ``label`` column, every pair is a match."""
    table = _open(data, sources, targets, reading)
    label, split = _label_and_split(table, reading)
    ends = _id_columns(table, reading, (label, split))
    rows, pairs = _read(table, ends, sources, targets, reading)
    labels = parts = None
    if label is not None:
        labels = read_labels(table, label, [(line, cells[label]) for line, cells in rows], reading)
    elif not reading.label:
        _refuse_unread_labels(table, rows, ends)
    if labels is None:
        labels = np.ones(len(rows), int)
    if split is not None:
        parts = np.array([table.choice(line, cells, split, SPLITS) for line, cells in rows])

    _, first, same = np.unique(pairs @ [len(targets), 1], return_index=True, return_inverse=True)
    for row in np.flatnonzero(labels != labels[first[same]])[:1]:
        raise PairlabError(
            f"{table.at(rows[row][0])}: the pair {quote(sources.ids[pairs[row, 0]])}, "
            f"{quote(targets.ids[pairs[row, 1]])} has the other label on "
            f"{table.unit} {rows[first[same[row]]][0]}"
        )
    if repeats := len(rows) - len(first):
        log.warning(f"{table.name}: left out {count(repeats, 'repeat')} of a pair")
    if parts is not None:  # A pair that is trained on must not be tested.
        np.minimum.at(parts, first[same], parts.copy())
    return Matches(table.name, pairs, labels, parts)[np.sort(first)]


def read_record_pairs(
    data: Any, sources: Records, targets: Records, reading: Reading = AS_FOUND
) -> np.ndarray:
    """``(n, 2)`` rows of the two tables: one for each row of the file, in order."""
    table = _open(data, sources, targets, reading)
    ends = _id_columns(table, reading, _label_and_split(table, reading))
    return _read(table, ends, sources, targets, reading)[1]


def find_records(ids: Names, records: Records, others: Records) -> np.ndarray:
    """The row of each id in ``records``. ``others`` is the other table, for the message."""
    rows = np.array([_row(name, records) for name in ids.names], np.int64)
    if (unknown := np.flatnonzero(rows < 0)).size:
        name = ids.names[unknown[0]]
        where = f"is in neither {records.name} nor {others.name}"
        if _row(name, others) >= 0:
            where = f"is not in {records.name}, though {others.name} has it"
        more = f" In all, {len(unknown):,} of its ids are unknown." if len(unknown) > 1 else ""
        hint = "" if name.isdigit() else suggestion(name, records.ids[:20_000])
        raise PairlabError(f"{ids.at(int(unknown[0]))}: the id {quote(name)} {where}.{hint}{more}")
    return rows


def _row(name: str, records: Records) -> int:
    """The id 7 may have been saved as 7.0, and an image with its folder before it."""
    row = records.index.get(key(name), records.index.get(name.removesuffix(".0"), -1))
    if row < 0 and records.id_column is None:
        return records.index.get(key(re.split(r"[/\\]", name)[-1]), -1)
    return row


def _open(data: Any, sources: Records, targets: Records, reading: Reading) -> Table:
    """The first row is a pair if it holds an id of either table."""
    wanted = [(reading.source or "source").lower(), (reading.target or "target").lower()]

    def is_header(row: list[str]) -> bool:
        return reading.header is not False and set(wanted) <= set(row)

    table = Table(data, wanted, is_header, charset=reading.charset)
    if not table.guessed or reading.header:
        return table
    first = table.header[:2]
    has_id = any(_row(cell, side) >= 0 for cell in first for side in (sources, targets))
    if reading.header is False or has_id or all(cell.isdigit() for cell in first):
        table.no_header()
        if reading.header is None and first == ["0", "1"]:  # As pandas names unnamed columns.
            log.warning(f"{table.name}: read the first row, 0 and 1, as a pair and not as a header")
    return table


def _label_and_split(table: Table, reading: Reading) -> tuple[int | None, int | None]:
    """Without a header, they follow the two ids."""
    label, split = table.column("label"), table.column("split")
    if not table.has_header and not (reading.source or reading.target):
        label, split = table.column("column 3"), table.column("column 4")
    if reading.label:
        label = None if reading.label.lower() == "none" else table.require(reading.label)
    return label, split


def _read(
    table: Table, ends: list[int], sources: Records, targets: Records, reading: Reading
) -> tuple[list[Any], np.ndarray]:
    rows = list(table)
    first, second = (
        Names(
            [table.text(line, cells, end) for line, cells in rows],
            lambda row: table.at(rows[row][0]),
        )
        for end in ends
    )
    if not (reading.source or reading.target) and _are_swapped(first, second, sources, targets):
        log.warning(f"{table.name}: its first id column names the records of {targets.name}")
        first, second = second, first
    return rows, np.c_[
        find_records(first, sources, targets), find_records(second, targets, sources)
    ]


def _id_columns(table: Table, reading: Reading, taken: tuple[int | None, ...]) -> list[int]:
    given = {"source": reading.source, "target": reading.target}
    ends = [table.require(name) if name else table.column(role) for role, name in given.items()]
    free = [i for i, name in enumerate(table.header) if name and i not in (*ends, *taken)]
    if not table.has_header:
        free = free[: ends.count(None)]
    if len(free) > ends.count(None):
        free = [i for i in free if ID_LIKE.search(table.header[i])]
    if len(free) > ends.count(None):  # A bare `id` numbers the pairs.
        free = [i for i in free if table.header[i].lower().strip("_") != "id"]
    if None in ends and len(free) != ends.count(None):
        raise PairlabError(
            f"{table.name} needs two id columns, and has {listing(table.header)}. Name them "
            "'source' and 'target', or choose them with --source and --target"
        )
    return [free.pop(0) if end is None else end for end in ends]


def _refuse_unread_labels(table: Table, rows: list[Any], ends: list[int]) -> None:
    """To take rejected pairs for matches would be the worst misreading."""
    for at, name in enumerate(table.header):
        values = {LABELS.get(as_text(cells[at]).lower().removesuffix(".0")) for _, cells in rows}
        if name and at not in ends and values == {0, 1}:
            raise PairlabError(
                f"{table.name}: the column {quote(name)} looks like labels. Pass --label with its "
                "name, or --label none if every row is a match"
            )


def _are_swapped(first: Names, second: Names, sources: Records, targets: Records) -> bool:
    def holds(records: Records, ids: Names) -> bool:
        return all(_row(name, records) >= 0 for name in ids.names)

    if holds(sources, first) and holds(targets, second):
        return False
    return holds(targets, first) and holds(sources, second)
