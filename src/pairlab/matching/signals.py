"""How alike two records are, field by field. No signal here sees an id, a row number or a label."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from pairlab.data.two_tables import Field
from pairlab.io import FieldKind, Records
from pairlab.matching import neighbours
from pairlab.matching.comparisons import (
    PLACES,
    TEXTS,
    UNSPELLED,
    Column,
    Comparison,
    choose,
    metres,
)
from pairlab.matching.numbers import Numbers
from pairlab.matching.words import LEAST_HOLDERS, UNITS, Frequencies, hashes, holds

MOST_TEXTS = 8  # Fields of long text that are compared one by one. All count in the whole record.
MOST_AXES = 8  # More numbers than these are a vector, for the head.
NEIGHBOURS = 10
NEIGHBOURS_BY_WORDS = 4  # In a large table, a rare word finds what its common characters miss.
USUAL = 0.95  # The share of records that fill a field, if its absence is to be strange.
PAIRS = 1 << 15  # Compared at once.
WHOLE = ""  # In place of a field's name: all of a record's words together.


class Signal(NamedTuple):
    """The name of one column of evidence.

    ``competitor`` marks a gap to the best other candidate of the pair's ``source`` or ``target``.
    """

    family: str
    unit: str = ""
    field: str = WHOLE
    measure: str = "cosine"
    competitor: str | None = None


TF_IDF = Signal("spelling", "characters")
ENCODER = Signal("encoder")
HEAD = Signal("head", measure="score")
CONFLICT = Signal("codes", measure="conflict")
"""1 if each record's title has a number or a code that the other record lacks."""
NEARNESS = Signal("numbers", measure="nearness")


class FieldSignals:
    """The signals of two tables, or of one if ``targets`` is ``sources``.

    A unit's weight is its rarity there. Tables that are smaller than the training tables take
    those ``frequencies`` too. Each list of records has the sources first, and then any targets.
    """

    def __init__(
        self,
        sources: Records,
        targets: Records,
        fields: Sequence[Field],
        comparisons: Sequence[Comparison] | None = None,
        frequencies: Frequencies = Frequencies(),  # noqa: B008
        rests_on_numbers: bool | None = None,
    ) -> None:
        if rests_on_numbers is not None:  # As it was for the training tables.
            self.rests_on_numbers = rests_on_numbers
        self.sizes = len(sources), len(targets)
        self.tables = [sources] if targets is sources else [sources, targets]
        self.first_target = 0 if targets is sources else len(sources)
        self.comparisons = list(comparisons or choose(sources, targets, fields))
        self.columns = {
            field.source: Column(
                comparison, [t.cells[n] for t, n in zip(self.tables, field, strict=False)]
            )
            for field, comparison in zip(fields, self.comparisons, strict=True)
        }
        self.vocabulary: dict[str, int] = {}
        self._vectors: dict[tuple[str, str], sparse.csr_array] = {}
        self._holders: dict[str, tuple[list[str], np.ndarray]] = {}
        self._title: str | None = None
        self._background = frequencies
        self._distinct = np.unique(
            np.concatenate([t.digests for t in self.tables]), return_index=True
        )[1]

        spelled = {n: c for n, c in self.columns.items() if c.comparison not in UNSPELLED}
        unpaired = [_unpaired(table, fields, side) for side, table in enumerate(self.tables)]
        has_own = any(field.kind == FieldKind.TEXT for field in fields)
        self.has_text = has_own or all(unpaired)
        if self.has_text:
            self._weigh(spelled, unpaired)

    def _weigh(self, spelled: dict[str, Column], unpaired: list[list[str]]) -> None:
        columns = list(spelled.values())
        if any(unpaired):
            columns.append(Column(Comparison.TEXT, list(map(_joined, self.tables, unpaired))))
        words = [holds(map(str.split, c.texts), self.vocabulary)[c.rows] for c in columns]
        for matrix in words:
            matrix.resize(matrix.shape[0], max(len(self.vocabulary), 1))
        self.words = sum(words[1:], words[0]).sign()
        """Which words of ``vocabulary`` each record holds."""
        views = {WHOLE: (self.words, list(UNITS))}
        texts = [n for n, c in spelled.items() if c.comparison in TEXTS][:MOST_TEXTS]
        for name, matrix in zip(spelled, words, strict=False) if len(words) > 1 else ():
            views[name] = matrix, list(UNITS) if name in texts else ["words"]

        for name in texts:
            if spelled[name].comparison == Comparison.TITLE:
                self._title = name if name in views else WHOLE

        units: dict[str, dict[str, int]] = {name: {} for name in UNITS}
        units["code characters"] = units["characters"]
        for name, unit in UNITS.items():
            cut = holds(map(unit.cut, self.vocabulary), units[name])
            own = {field: matrix @ cut for field, (matrix, used) in views.items() if name in used}
            rarity = self._rarity(name, list(units[name]), own[WHOLE])
            for field, vectors in own.items():
                vectors.data = rarity[vectors.indices]
                vectors.sort_indices()
                self._vectors[field, name] = vectors

    def _rarity(self, kind: str, units: list[str], held: sparse.csr_array) -> np.ndarray:
        """A record that stands twice counts once."""
        counted = np.zeros(held.shape[0], np.float32)
        counted[self._distinct] = 1
        held.data[:] = 1
        holders, records = counted @ held, len(self._distinct)
        common = np.flatnonzero(holders >= LEAST_HOLDERS)
        self._holders[kind] = [units[column] for column in common], holders[common]
        if units and records < self._background.records:
            holders = np.maximum(holders, self._background.of(units, kind))
            records = self._background.records
        return (1 + np.log((1 + records) / (1 + holders))).astype(np.float32)

    def frequencies(self) -> Frequencies:
        """The counts of these tables' common units."""
        if not self.has_text:
            return Frequencies()
        keys = [hashes(units, kind) for kind, (units, _) in self._holders.items()]
        holders = np.concatenate([found for _, found in self._holders.values()])
        return Frequencies(len(self._distinct), np.concatenate(keys), holders.astype(np.int64))

    @cached_property
    def word_hashes(self) -> np.ndarray:
        """The hash of each word of ``vocabulary``."""
        return hashes(self.vocabulary)

    @cached_property
    def _masses(self) -> dict[tuple[str, str], np.ndarray]:
        return {key: neighbours.masses(vectors) for key, vectors in self._vectors.items()}

    @cached_property
    def points(self) -> np.ndarray | None:
        """Where each record is on the earth, if its fields say so."""
        found: dict[Comparison, Any] = {
            c.comparison: c.numbers for c in self.columns.values() if c.comparison in PLACES
        }
        if Comparison.POINT in found:
            return metres(found[Comparison.POINT])
        return metres(np.hstack([found[part] for part in PLACES[:2]])) if len(found) == 2 else None

    @cached_property
    def numbers(self) -> Numbers | None:
        """The records' numbers, dates and coordinates together."""
        numbers = [c.numbers for c in self.columns.values() if c.numbers is not None]
        if not 0 < len(numbers) <= MOST_AXES:
            return None
        return Numbers(np.hstack(numbers), self._distinct)

    @cached_property
    def rests_on_numbers(self) -> bool:
        """Whether words alone would leave many records alike, as they do for payments."""
        if self.numbers is None or self.points is not None or not self.has_text:
            return self.numbers is not None
        texts = [c.rows for c in self.columns.values() if c.numbers is None]
        keys, first = _keys(texts, len(self.numbers.ranks)), self.first_equal(0)
        return len(np.unique(keys[: self.sizes[0]])) < len(np.unique(first)) / 2

    @cached_property
    def neighbours(self) -> np.ndarray:
        """``(p, 2)`` pairs: each record with the other table's closest."""
        rows = np.arange(self.sizes[0]), self.first_target + np.arange(self.sizes[1])
        forward, backward = (
            self._nearest(
                rows[side], rows[1 - side][_copy_numbers(self.first_equal(1 - side)) < NEIGHBOURS]
            )
            for side in (0, 1)
        )
        return np.r_[forward, backward[:, ::-1]] - [0, self.first_target]

    def neighbours_within(self, rows: np.ndarray) -> np.ndarray:
        """Each of some rows of one table with itself, and with its closest among them."""
        return self._nearest(rows, rows, 1)

    def _nearest(self, queries: np.ndarray, others: np.ndarray, more: int = 0) -> np.ndarray:
        searches: list[tuple[Any, Any, int]] = []
        if self.has_text:
            for unit, k in (("characters", NEIGHBOURS), ("words", NEIGHBOURS_BY_WORDS)):
                searches.append((neighbours.by_spelling, self._vectors[WHOLE, unit], k))
        if self.points is not None:
            searches.append((neighbours.by_distance, self.points, NEIGHBOURS))
        elif self.numbers and self.rests_on_numbers:
            searches.append(
                (neighbours.by_distance, np.nan_to_num(self.numbers.ranks, nan=0.5), NEIGHBOURS)
            )
        found = [search(vectors, queries, others, k + more) for search, vectors, k in searches]
        return np.concatenate([np.empty((0, 2), np.int64), *found])

    def first_equal(self, side: int) -> np.ndarray:
        """For each source (0) or target (1), the first row of its table with the same cells."""
        table = self.tables[side]
        keys = _keys(
            [pd.factorize(np.array(c, object))[0] for c in table.cells.values()], len(table)
        )
        return np.unique(keys, return_index=True)[1][keys]

    def usual_fields(self) -> list[list[str]]:
        """For each table, the fields that nearly all of its records fill."""
        rows = slice(self.sizes[0]), slice(self.first_target, None)
        return [
            [n for n, c in self.columns.items() if c.filled[own].mean() >= USUAL] for own in rows
        ]

    def ceilings(self, usual: Sequence[Sequence[str]]) -> np.ndarray:
        """The most confidence that each record's words allow, if it lacks ``usual`` fields.

        No judge has learned from such records. The more records would hold all its words by
        chance, the less a pair can say. A record that says nothing matches nothing.
        """
        size = sum(map(len, self.tables))
        if not self.has_text or any(table.fields(FieldKind.IMAGE) for table in self.tables):
            return np.ones(size)
        words = self.words
        is_strange = np.diff(words.indptr) == 0
        for own, names in zip(
            (slice(self.sizes[0]), slice(self.first_target, None)), usual, strict=True
        ):
            for name in names:
                is_strange[own] |= ~self.columns[name].filled[own]
        holders = np.bincount(words[self._distinct].indices, minlength=words.shape[1])
        records = max(len(self._distinct), self._background.records)
        if len(self._distinct) < records:
            holders = np.maximum(holders, self._background.of(self.vocabulary, "words"))
        chance = words @ np.log((holders - 2).clip(min=1) / records)
        ceilings = np.where(is_strange, expit(-chance - np.log(records)), 1)
        if self.numbers and self.rests_on_numbers:
            ceilings[~np.isnan(self.numbers.ranks).any(1)] = 1
        return ceilings * ~self._repeats_itself()

    def _repeats_itself(self) -> np.ndarray:
        """The odd records that have one text in every field, which is then a placeholder."""
        columns = [c for c in self.columns.values() if c.numbers is None]
        if len(columns) < 2:
            return np.zeros(self.words.shape[0], bool)
        texts = [hashes(column.texts)[column.rows] for column in columns]
        repeats = (texts[0] == np.array(texts[1:])).all(0) & columns[0].filled
        return repeats & (repeats[self._distinct].mean() < 0.3)

    @cached_property
    def signals(self) -> list[Signal]:
        """The names of the signals, in order."""
        return [signal for signal, _ in self(np.zeros((1, 2), np.int64))]

    def values(self, pairs: np.ndarray) -> np.ndarray:
        """Float32 ``(signals, pairs)``."""
        return np.array([values for _, values in self(pairs)], np.float32)

    def __call__(self, pairs: np.ndarray) -> Iterator[tuple[Signal, np.ndarray]]:
        """Each signal's values for ``(p, 2)`` pairs; NaN where a side has nothing to compare."""
        i, j = pairs[:, 0], self.first_target + pairs[:, 1]
        yield from self._of_cells(i, j)
        wholes = {u: (v[i], v[j]) for (field, u), v in self._vectors.items() if field == WHOLE}
        of_title = {}
        for field, unit in self._vectors:
            found = self._overlap(field, unit, i, j, wholes)
            for measure, values in found.items():
                yield Signal(UNITS[unit].family, unit, field, measure), values
            if field == self._title:
                of_title[unit] = np.maximum(found["source cover"], found["target cover"])
        if of_title:  # Short codes, such as 2l, are compared by their digits alone.
            long_codes = ~np.isnan(of_title["code characters"])
            yield CONFLICT, (of_title["digits"] < 1) | (long_codes & (of_title["codes"] < 1))

    def _of_cells(self, i: np.ndarray, j: np.ndarray) -> Iterator[tuple[Signal, np.ndarray]]:
        for field, column in self.columns.items():
            for family, measure, values in column.compare(i, j):
                yield Signal(family, "", field, measure), values
        if self.points is not None:
            apart = np.linalg.norm(self.points[i] - self.points[j], axis=1)
            yield Signal("numbers", measure="metres"), np.log1p(apart)
        if self.numbers:
            yield NEARNESS, self.numbers.nearness(i, j)

    def _overlap(
        self,
        field: str,
        unit: str,
        i: np.ndarray,
        j: np.ndarray,
        wholes: dict[str, tuple[sparse.csr_array, sparse.csr_array]],
    ) -> dict[str, np.ndarray]:
        """A ``cover`` is how much of one side's field stands anywhere in the other record."""
        vectors, masses = self._vectors[field, unit], self._masses[field, unit]
        x, y = wholes[unit] if field == WHOLE else (vectors[i], vectors[j])
        shared = in_target = in_source = _dots(x, y)
        if field != WHOLE or unit == "code characters":
            source, target = wholes["characters" if unit == "code characters" else unit]
            in_target, in_source = _dots(x, target), _dots(source, y)
        with np.errstate(divide="ignore", invalid="ignore"):
            found = {
                "cosine": shared / np.sqrt(masses[i] * masses[j]),
                "source cover": in_target / masses[i],
                "target cover": in_source / masses[j],
            }
        if UNITS[unit].counted:
            found["shared"] = shared
            if (field, "characters") in self._vectors:
                found["source only"] = masses[i] - in_target
                found["target only"] = masses[j] - in_source
        # A sum's last digits depend on its order, and so on the order of the rows.
        return {measure: values.round(4) for measure, values in found.items()}


def closeness_of(signals: Sequence[Signal], values: np.ndarray, by_numbers: bool) -> np.ndarray:
    """How alike the whole records are, from 0 to 1, by the signals that need no training."""

    rows = [
        signals.index(s) for s in (TF_IDF, Signal("spelling", "words"), ENCODER) if s in signals
    ]
    nearness = values[signals.index(NEARNESS)] if by_numbers else None
    if not rows:
        return values[signals.index(HEAD)] if nearness is None else nearness
    closeness = np.nan_to_num(values[rows]).mean(0)
    return closeness if nearness is None else closeness * (0.3 + 0.7 * nearness)


def _unpaired(records: Records, fields: Sequence[Field], side: int) -> list[str]:
    paired = {field[side] for field in fields}
    return [name for name in records.fields(FieldKind.TEXT) if name not in paired]


def _joined(records: Records, names: list[str]) -> list[str]:
    columns = [[""] * len(records), *(records.cells[name] for name in names)]
    return list(map(" ".join, zip(*columns, strict=True)))


def _keys(columns: list[np.ndarray], size: int) -> np.ndarray:
    """A number from 0 for each distinct row of these columns of whole numbers."""
    keys = np.zeros(size, np.int64)
    for column in columns:
        keys = pd.factorize(keys * (column.max() + 1) + column)[0]
    return keys


def _copy_numbers(first_equal: np.ndarray) -> np.ndarray:
    return pd.Series(first_equal).groupby(first_equal).cumcount().to_numpy()


def _dots(x: sparse.csr_array, y: sparse.csr_array) -> np.ndarray:
    return x.multiply(y).sum(axis=1, dtype=np.float64)
