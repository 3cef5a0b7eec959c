"""A file of pairs of records: known matches, labelled pairs, or pairs to be judged."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log, quote, suggestion
from pairlab.io.cells import Names
from pairlab.io.columns import COUNTED, Roles, columns_of, positions
from pairlab.io.headings import is_like, mentions, words
from pairlab.io.labels import read_splits
from pairlab.io.pairs import pair_labels, pair_roles, pair_table
from pairlab.io.reading import AS_FOUND, Columns, Reading
from pairlab.io.records import Records
from pairlab.io.table import Table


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
    table, roles, pairs = _read(data, sources, targets, reading)
    # Any column of a matches file may judge the pairs, unless it only shows the records' fields.
    fields = _stems(*sources.cells, *targets.cells)
    rest = columns_of(table, but=positions(roles)) if len(pairs) >= COUNTED else []
    suspects = [c.index for c in rest if not (c.is_row_numbers or _stems(c.name) & fields)]
    labels, parts = pair_labels(table, roles, reading, True, suspects), read_splits(table, roles)
    if labels is None:
        labels = np.ones(len(pairs), int)

    _, first, same = np.unique(pairs @ [len(targets), 1], return_index=True, return_inverse=True)
    for row in np.flatnonzero(labels != labels[first[same]])[:1]:
        raise PairlabError(
            f"{table.at(table.lines[row])}: the pair {quote(sources.ids[pairs[row, 0]])}, "
            f"{quote(targets.ids[pairs[row, 1]])} has the other label on "
            f"{table.unit} {table.lines[first[same[row]]]}"
        )
    if repeats := len(pairs) - len(first):
        log.warning(f"{table.name}: left out {count(repeats, 'repeat')} of a pair")
    if parts is not None:  # A pair that is trained on must not be tested.
        np.minimum.at(parts, first[same], parts.copy())
    return Matches(table.name, pairs, labels, parts)[np.sort(first)]


def read_record_pairs(
    data: Any, sources: Records, targets: Records, reading: Reading = AS_FOUND
) -> np.ndarray:
    """``(n, 2)`` rows of the two tables: one for each row of the file, in order."""
    return _read(data, sources, targets, reading)[2]


def find_records(ids: Names, records: Records, others: Records) -> np.ndarray:
    """The row of each id in ``records``. ``others`` is the other table, for the message."""
    rows = np.array([records.row(name) for name in ids.names], np.int64)
    if (unknown := np.flatnonzero(rows < 0)).size:
        name = ids.names[unknown[0]]
        where = f"is in neither {records.name} nor {others.name}"
        if others.row(name) >= 0:
            where = f"is not in {records.name}, though {others.name} has it"
        more = f" In all, {len(unknown):,} of its ids are unknown." if len(unknown) > 1 else ""
        hint = "" if name.isdigit() else suggestion(name, records.ids[:20_000])
        raise PairlabError(f"{ids.at(int(unknown[0]))}: the id {quote(name)} {where}.{hint}{more}")
    return rows


def _read(
    data: Any, sources: Records, targets: Records, reading: Reading
) -> tuple[Table, Roles, np.ndarray]:
    table = pair_table(
        data, reading, known=lambda id_: max(sources.row(id_), targets.row(id_)) >= 0
    )
    is_chosen = reading.source or reading.target
    if not (table.has_header or is_chosen):
        if table.guessed and list(table.peek(1)[0][:2]) == ["0", "1"]:  # pandas' default names.
            table.mention_header()
        usual = zip(table.header, ("source", "target", "label", "split"), strict=False)
        table.rename([name and role for name, role in usual] + table.header[4:])
    roles = pair_roles(table, reading, _id_headings(table, sources, targets))
    first, second = table.names(*roles["source"]), table.names(*roles["target"])

    def fit(source_ids: Names, target_ids: Names) -> bool:
        sides = (sources, source_ids), (targets, target_ids)
        return all(records.row(name) >= 0 for records, ids in sides for name in ids.names)

    if not is_chosen and not fit(first, second) and fit(second, first):
        log.warning(f"{table.name}: its first id column names the records of {targets.name}")
        first, second = second, first
    for ids, records in ((first, sources), (second, targets)):
        _refuse_ids_of_a_field(ids, records)
    rows = find_records(first, sources, targets), find_records(second, targets, sources)
    return table, roles, np.stack(rows, axis=1)


def _id_headings(table: Table, sources: Records, targets: Records) -> Columns | None:
    """The columns that are named after the two tables or their ids, or else like ids."""
    if table.has("source") or table.has("target"):
        return None
    header = [name for name in table.header if name.lower() not in ("", "label", "split")]
    ids = [name for name in header if "id" in words(name) or re.search(r"(?i)id\d?$", name)]
    if len(ids) > 2:  # Beside two others, a bare ``id`` numbers the pairs.
        ids = [name for name in ids if words(name) != ("id",)]
    own = [(records.id_column or "").lower() for records in (sources, targets)]
    found = [name for name in header if name.lower() in own]
    if len(found) != 2 or own[0] == own[1]:
        found = ids if len(ids) == 2 or len(header) != 2 else header
    if len(found) != 2:
        return None
    first, second = (
        _stems(records.id_column or "", Path(records.name).name.partition(".")[0])
        for records in (sources, targets)
    )

    def side(name: str) -> tuple[int, int, int]:
        """Lower for the source's column. The surest sign comes first."""
        stems, spaced = _stems(name), re.sub(r"(?=\d)", " ", name)
        return (
            (name.lower() == own[1]) - (name.lower() == own[0]),
            bool(stems & (second - first)) - bool(stems & (first - second)),
            mentions(spaced, "right") - mentions(spaced, "left"),
        )

    found.sort(key=side)
    return {"source": found[:1], "target": found[1:]}


def _stems(*names: str) -> set[str]:
    """``guests.csv`` goes with ``guest_id``."""
    return {word.removesuffix("s") for name in names for word in words(name)} - {"id"}


def _refuse_ids_of_a_field(ids: Names, records: Records) -> None:
    """A column of ids with a repeat or a gap is a field, and its ids are not the row numbers."""
    for i, (name, cells) in enumerate(records.cells.items()):
        may_be_ids = records.id_column is None and (i == 0 or is_like(name, "id"))
        if may_be_ids and set(ids.names) <= set(cells):
            raise PairlabError(
                f"{ids.at(0)}: {quote(ids.names[0])} refers to the column {quote(name)} of "
                f"{records.name}, which has repeated or empty cells. Give each record its own id"
            )
