"""What a matcher keeps of its tables: their columns and their place, but none of their records."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import quote
from pairlab.data.two_tables import Answers, encoded_kind, medians
from pairlab.io import FieldKind, Records, read_records
from pairlab.matching.words import looked_up

LEAST_ROWS = 5  # Fewer records may all lack a field by chance.


@dataclass(frozen=True)
class Layout:
    """One training table. ``usual`` names the paired fields that nearly all its records fill."""

    name: str
    path: str | None
    size: int
    id_column: str | None
    kinds: dict[str, FieldKind]
    plain_numbers: bool
    filled: dict[str, float]
    """The share of records that fill each column."""
    usual: list[str]
    medians: list[float]
    """Of its numbers, if those are its vectors."""

    @classmethod
    def of(cls, records: Records, path: str | None, usual: list[str]) -> Self:
        """The layout of ``records``, which were read from ``path``."""
        numbers = medians(records) if encoded_kind(records) == FieldKind.NUMBER else []
        how = records.id_column, records.kinds, records.plain_numbers
        return cls(records.name, path, len(records), *how, _filled(records), usual, numbers)

    def read(self, table: Any, id_column: str | None = None, charset: str | None = None) -> Records:
        """A table with the same columns. One of them that has been emptied is refused."""
        kinds = {name: FieldKind(kind) for name, kind in self.kinds.items()}
        cells: dict[str, list[str]] = {name: [] for name in kinds}
        like = Records(self.name, [], cells, kinds, [], self.id_column, self.plain_numbers)
        records = read_records(table, id_column, charset, like=like)
        for name, share in _filled(records).items() if len(records) >= LEAST_ROWS else ():
            # By chance, as many records would hardly ever lack it.
            if share <= self.filled[name] / 10 and (1 - self.filled[name]) ** len(records) < 1e-6:
                raise PairlabError(
                    f"{records.name}: the column {quote(name)} is empty in {1 - share:.0%} of the "
                    f"records, and the model relies on it: {self.filled[name]:.0%} of {self.name} "
                    "had it. Fill it, or fit a model on tables without it"
                )
        return records

    def find(self, charset: str | None = None) -> Records:
        """The table, from where it was."""
        if self.path is None or not Path(self.path).exists():
            lost = f"{self.path} is no longer there" if self.path else f"{self.name} was not a file"
            raise PairlabError(
                f"A model holds no records, and {lost}. Name both tables: with --tables when the "
                "model is opened, or as the two arguments of `match`"
            )
        return self.read(self.path, charset=charset)


def _filled(records: Records) -> dict[str, float]:
    return {name: 1 - cells.count("") / len(cells) for name, cells in records.cells.items()}


@dataclass(frozen=True, eq=False)
class Remembered(Answers):
    """Labelled pairs, with a hash of each record's id and content in place of its row."""

    @classmethod
    def of(
        cls,
        pairs: np.ndarray,
        labels: np.ndarray,
        sources: Records,
        targets: Records,
        random: np.ndarray | None = None,
    ) -> Self:
        """From rows of these tables."""
        keys = np.c_[_keys(sources, pairs[:, 0]), _keys(targets, pairs[:, 1])]
        return cls(keys, labels, np.zeros(len(keys), bool) if random is None else random)

    def within(self, sources: Records, targets: Records) -> Answers:
        """The pairs whose records both stand in these tables, unchanged."""
        if not len(self.pairs):
            return Answers()
        ends = []
        for records, wanted in zip((sources, targets), self.pairs.T, strict=True):
            rows = np.arange(len(records))
            ends.append(looked_up(_keys(records, rows), rows + 1, wanted) - 1)
        found = np.minimum(*ends) >= 0
        return Answers(np.stack(ends, 1)[found], self.labels[found], self.random[found])


def _keys(records: Records, rows: np.ndarray) -> np.ndarray:
    """Where rows are only numbered, the number does not count."""
    texts = (
        f"{records.id_column and records.ids[row]} {records.digests[row]}" for row in rows.tolist()
    )
    hashed = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(hashed, "<i8").astype(np.int64)
