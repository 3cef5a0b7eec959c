"""How alike two records are, field by field. No signal here sees an id, a row number or a label."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pairlab.data.two_tables import Field
from pairlab.io import FieldKind, Records, amounts
from pairlab.signals.spelling import nearest

MOST_FIELDS = 8  # Text fields that are compared one by one. All count in the whole record.
NEIGHBOURS = 10
VISITS = 10_000
WHOLE = ""  # In place of a field's name: all of a record's texts together.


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


def tokens(text: str) -> list[str]:
    """Words without case, accents or punctuation, so that two spellings of a code agree.

    >>> tokens("Café KX-TS108W v6.0")
    ['cafe', 'kxts108w', 'v6']
    """
    text = re.sub(r"(?<=\d)\.0+\b", "", unicodedata.normalize("NFKD", text).casefold())
    return re.sub(r"[^\w\s]|_", "", text).split()


def _grams(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[i : i + n] for n in (3, 4) for i in range(len(padded) - n + 1)]


def _pieces(word: str) -> list[str]:
    return [word, *re.findall(r"\d+|\D+", word)]


def _code(word: str) -> list[str]:
    return [word] if re.search(r"\d", word) else []


def _code_grams(word: str) -> list[str]:
    return _grams(word) if len(word) >= 4 and _code(word) else []


class Unit(NamedTuple):
    """``cut`` gives a word's units. ``counted`` units give totals too, besides shares."""

    family: str
    cut: Callable[[str], list[str]]
    counted: bool


UNITS = {
    "characters": Unit("spelling", _grams, False),
    "words": Unit("spelling", _pieces, True),
    "codes": Unit("codes", _code, True),
    "code characters": Unit("codes", _code_grams, False),
    "digits": Unit("codes", re.compile(r"\d+").findall, True),
}


class FieldSignals:
    """The signals of two tables. A unit's weight is its rarity there and in ``background``."""

    def __init__(
        self,
        sources: Records,
        targets: Records,
        fields: Sequence[Field],
        background: Sequence[Records] = (),
    ) -> None:
        self.sizes = len(sources), len(targets)
        self._numbers = {
            a: (np.arcsinh(amounts(sources.cells[a])), np.arcsinh(amounts(targets.cells[b])))
            for a, b, kind in fields
            if kind == FieldKind.NUMBER
        }
        self.vocabulary: dict[str, int] = {}
        self._vectors: dict[tuple[str, str], sparse.csr_array] = {}
        self.has_text = all(_texts(side, fields) for side in (sources, targets))
        if not self.has_text:
            return

        tables = [sources, targets, *background]
        whole = [text for table in tables for text in _whole(table, fields)]
        everything = _holds(map(tokens, whole), self.vocabulary)
        self.words = everything[: sum(self.sizes)]
        """Which words of ``vocabulary`` each source, and then each target, holds."""
        views = {WHOLE: self.words}
        if any(len(_texts(side, fields)) > 1 for side in (sources, targets)):
            for a, b, _ in [field for field in fields if field.kind == FieldKind.TEXT][
                :MOST_FIELDS
            ]:
                views[a] = _holds(map(tokens, sources.cells[a] + targets.cells[b]), self.vocabulary)

        # A record that stands twice, as in a table and in the background, counts once.
        digests = np.concatenate([table.digests for table in tables])
        distinct = everything[np.unique(digests, return_index=True)[1]]
        columns: dict[str, dict[str, int]] = {unit: {} for unit in UNITS}
        columns["code characters"] = columns["characters"]
        for name, unit in UNITS.items():
            cut = _holds(map(unit.cut, self.vocabulary), columns[name])
            holders = np.bincount((distinct @ cut).indices, minlength=cut.shape[1])
            rarity = 1 + np.log((1 + distinct.shape[0]) / (1 + holders), dtype=np.float32)
            for field, words in views.items():
                vectors = words @ cut
                vectors.data = rarity[vectors.indices]
                vectors.sort_indices()
                self._vectors[field, name] = vectors
        self._masses = {key: _dots(v, v) for key, v in self._vectors.items()}

    @cached_property
    def neighbours(self) -> np.ndarray:
        """``(p, 2)`` pairs: each record with the other table's closest in spelling."""
        if not self.has_text:
            return np.empty((0, 2), np.int64)
        lengths = np.sqrt(self._masses[WHOLE, "characters"]).clip(min=1)
        vectors = sparse.diags_array(np.float32(1 / lengths)) @ self._vectors[WHOLE, "characters"]
        x, y = vectors[: self.sizes[0]], vectors[self.sizes[0] :]
        forward, backward = (nearest(a, b, NEIGHBOURS, VISITS)[1] for a, b in ((x, y), (y, x)))
        return np.r_[as_pairs(forward), as_pairs(backward)[:, ::-1]]

    def __call__(self, pairs: np.ndarray) -> Iterator[tuple[Signal, np.ndarray]]:
        """Each signal's values for ``(p, 2)`` pairs; NaN where a side has nothing to compare."""
        for field, (x, y) in self._numbers.items():
            ratio = x[pairs[:, 0]] - y[pairs[:, 1]]  # arcsinh is a logarithm that takes 0 too.
            yield Signal("numbers", "", field, "ratio"), ratio
            yield Signal("numbers", "", field, "distance"), np.abs(ratio)
        i, j = pairs[:, 0], self.sizes[0] + pairs[:, 1]
        for field, unit in self._vectors:
            for measure, values in self._compare(field, unit, i, j).items():
                yield Signal(UNITS[unit].family, unit, field, measure), values

    def _compare(
        self, field: str, unit: str, i: np.ndarray, j: np.ndarray
    ) -> dict[str, np.ndarray]:
        """A ``cover`` is how much of one side's field stands anywhere in the other record."""
        vectors, masses = self._vectors[field, unit], self._masses[field, unit]
        whole = self._vectors[WHOLE, "characters" if unit == "code characters" else unit]
        x, y = vectors[i], vectors[j]
        shared = in_target = in_source = _dots(x, y)
        if whole is not vectors:
            in_target, in_source = _dots(x, whole[j]), _dots(whole[i], y)
        with np.errstate(divide="ignore", invalid="ignore"):
            found = {
                "cosine": shared / np.sqrt(masses[i] * masses[j]),
                "source cover": in_target / masses[i],
                "target cover": in_source / masses[j],
            }
        if UNITS[unit].counted:
            found["shared"] = shared
            found["source only"] = masses[i] - in_target
            found["target only"] = masses[j] - in_source
        # A sum's last digits depend on its order, and so on the order of the rows.
        return {measure: values.round(4) for measure, values in found.items()}


def as_pairs(lists: np.ndarray) -> np.ndarray:
    """Each row number with each entry of that row, but for the −1 of an empty place."""
    rows, slots = np.nonzero(lists >= 0)
    return np.c_[rows, lists[rows, slots]]


def _texts(records: Records, fields: Sequence[Field]) -> list[str]:
    """The text fields, and any number field that is paired with one."""
    paired = {name for field in fields if field.kind == FieldKind.TEXT for name in field[:2]}
    return [
        name for name, kind in records.kinds.items() if kind == FieldKind.TEXT or name in paired
    ]


def _whole(records: Records, fields: Sequence[Field]) -> list[str]:
    columns = (records.cells[name] for name in _texts(records, fields))
    return list(map(" ".join, zip(*columns, strict=True)))


def _holds(rows: Iterable[list[str]], columns: dict[str, int]) -> sparse.csr_array:
    """A 1 for each unit that a row holds. New units are added to ``columns``."""
    indices: list[int] = []
    ends = [0]
    for row in rows:
        indices.extend({columns.setdefault(unit, len(columns)) for unit in row})
        ends.append(len(indices))
    parts = np.ones(len(indices), np.float32), np.array(indices, np.int32), np.array(ends, np.int32)
    return sparse.csr_array(parts, shape=(len(ends) - 1, max(len(columns), 1)))


def _dots(x: sparse.csr_array, y: sparse.csr_array) -> np.ndarray:
    return x.multiply(y).sum(axis=1, dtype=np.float64)
