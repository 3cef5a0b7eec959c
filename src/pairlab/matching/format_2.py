"""Matchers of model format 2. They hold their tables, and their trees read the signals of then."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from torch import Tensor

from pairlab.data.two_tables import Field, TwoTables, encoded_kind, encoder_inputs, number_vectors
from pairlab.io import FieldKind, Matches, Records, amounts
from pairlab.matching.candidates import Candidates, folds_of
from pairlab.matching.differences import Differences
from pairlab.matching.encoding import Extras
from pairlab.matching.estimates import Estimates
from pairlab.matching.judge import TreeJudge
from pairlab.matching.layout import Layout, Remembered
from pairlab.matching.matcher import COMPETITIONS, Judge, Matcher
from pairlab.matching.neighbours import as_pairs
from pairlab.matching.saving import fields_of, heads_of, trees_of
from pairlab.matching.signals import WHOLE, FieldSignals, Signal
from pairlab.matching.trees import NODE
from pairlab.matching.words import UNITS, Frequencies, hashes, holds
from pairlab.scoring.acceptance import Acceptance
from pairlab.scoring.known_items import Items
from pairlab.scoring.scorer import Scorer
from pairlab.signals.spelling import nearest

CUTS: dict[str, Any] = {name: unit.cut for name, unit in UNITS.items()} | {
    "words": lambda word: [word, *re.findall(r"\d+|\D+", word)],
    "digits": re.compile(r"\d+").findall,
}


class Format2Signals(FieldSignals):
    """Every text field is compared as text, and a unit's rarity counts the ``background`` too."""

    rests_on_numbers = False

    def __init__(
        self, sources: Records, targets: Records, fields: list[Field], background: list[Records]
    ) -> None:
        self.sizes, self.first_target = (len(sources), len(targets)), len(sources)
        self.tables, self.vocabulary, self._vectors, self._title = [sources, targets], {}, {}, None
        self._numbers = {
            a: np.arcsinh(np.r_[amounts(sources.cells[a]), amounts(targets.cells[b])])
            for a, b, kind in fields
            if kind == FieldKind.NUMBER
        }
        texts = [field for field in fields if field.kind == FieldKind.TEXT]
        paired, tables = {name for field in texts for name in field[:2]}, self.tables + background
        columns = [
            [t.cells[n] for n, kind in t.kinds.items() if kind == FieldKind.TEXT or n in paired]
            for t in tables
        ]
        self.has_text = all(columns[:2])
        if not self.has_text:
            return
        whole = (" ".join(cells) for own in columns for cells in zip(*own, strict=True))
        everything = holds(map(_tokens, whole), self.vocabulary)
        self.words = everything[: sum(self.sizes)]
        views = {WHOLE: self.words}
        for a, b, _ in texts[:8] if max(map(len, columns[:2])) > 1 else ():
            views[a] = holds(map(_tokens, sources.cells[a] + targets.cells[b]), self.vocabulary)
        digests = np.concatenate([table.digests for table in tables])
        distinct = everything[np.unique(digests, return_index=True)[1]]
        units: dict[str, dict[str, int]] = {name: {} for name in CUTS}
        units["code characters"] = units["characters"]
        for name, cut_word in CUTS.items():
            cut = holds(map(cut_word, self.vocabulary), units[name])
            holders = np.bincount((distinct @ cut).indices, minlength=cut.shape[1])
            rarity = 1 + np.log((1 + distinct.shape[0]) / (1 + holders), dtype=np.float32)
            for field, words in views.items():
                self._vectors[field, name] = vectors = words @ cut
                vectors.data = rarity[vectors.indices]
                vectors.sort_indices()

    @cached_property
    def neighbours(self) -> np.ndarray:
        if not self.has_text:
            return np.empty((0, 2), np.int64)
        lengths = np.sqrt(self._masses[WHOLE, "characters"]).clip(min=1)
        vectors = sparse.diags_array(np.float32(1 / lengths)) @ self._vectors[WHOLE, "characters"]
        x, y = vectors[: self.sizes[0]], vectors[self.sizes[0] :]
        forward, backward = (nearest(a, b, 10, 10_000)[1] for a, b in ((x, y), (y, x)))
        return np.r_[as_pairs(forward), as_pairs(backward)[:, ::-1]]

    def ceilings(self, usual: Sequence[Sequence[str]]) -> np.ndarray:
        return np.ones(sum(self.sizes))

    def _of_cells(self, i: np.ndarray, j: np.ndarray) -> Iterator[tuple[Signal, np.ndarray]]:
        for field, values in self._numbers.items():
            yield Signal("numbers", "", field, "ratio"), values[i] - values[j]
            yield Signal("numbers", "", field, "distance"), np.abs(values[i] - values[j])


def _tokens(text: str) -> list[str]:
    text = re.sub(r"(?<=\d)\.0+\b", "", unicodedata.normalize("NFKD", text).casefold())
    return re.sub(r"[^\w\s]|_", "", text).split()


@dataclass(eq=False, kw_only=True)
class Format2Matcher(Matcher):
    """It is saved again as it was read, since its tables may be nowhere else."""

    kind: ClassVar[str] = "matching, format 2"

    tables: list[Records]
    sides: list[Items]
    saved: tuple[dict[str, Any], dict[str, Tensor]]

    def state(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """Fields that JSON can hold, and tensors."""
        return self.saved

    @classmethod
    def from_state(
        cls, fields: dict[str, Any], tensors: dict[str, Tensor], _: Scorer, sides: list[Items]
    ) -> Self:
        """The reverse of :meth:`state`. ``sides`` are the model's."""
        arrays = {name: tensor.numpy() for name, tensor in tensors.items()}
        tables = [
            Records(**table | {"kinds": {name: FieldKind(k) for name, k in table["kinds"].items()}})
            for table in fields["tables"]
        ]
        differences = Differences(hashes(fields["words"]), arrays["differences"])
        judges: list[Judge] = []
        for n, saved in enumerate(fields["judges"]):
            trees = trees_of({name: arrays[f"trees.{n}.{name}"] for name in NODE.names or ()})
            picks = Acceptance(arrays[f"confidence.{n}"], arrays[f"right.{n}"], saved["missed"])
            estimates = Estimates.of_picks(picks, measured=True)
            judges.append(TreeJudge(trees, tuple(saved["line"]), differences, estimates))
        matcher = cls(
            layouts=[Layout.of(table, None, []) for table in tables],
            fields=fields_of(fields["fields"]),
            comparisons=[],
            frequencies=Frequencies(),
            rests_on_numbers=False,
            extras=Extras(True, True, True),
            encoders=list(sides),
            shared_space=fields["shared_space"],
            seed=fields["seed"],
            heads=heads_of(fields["heads"], tensors),
            judges=dict(zip(COMPETITIONS, judges, strict=True)),
            known=Remembered.of(arrays["pairs"], arrays["labels"], tables[0], tables[1]),
            answers=Remembered(),
            tables=tables,
            sides=sides,
            saved=(fields, tensors),
        )
        known = Matches(fields["known"], arrays["pairs"], arrays["labels"])
        matcher.data = TwoTables(
            sources=tables[0], targets=tables[1], fields=matcher.fields, known=known
        )
        return matcher

    def candidates(self, sources: Records, targets: Records) -> Candidates:
        background = [own for own in self.tables if own not in (sources, targets)]
        signals = Format2Signals(sources, targets, self.fields, background)
        vectors = self._vectors(sources, 0), self._vectors(targets, 1)
        folds = folds_of(sources.digests, self.seed)
        return Candidates(signals, folds, vectors, self.shared_space, self.heads)

    def _vectors(self, records: Records, side: int) -> np.ndarray:
        """A record that the model has seen keeps its vector, and needs no encoder."""
        items, kind = self.sides[side], encoded_kind(records)
        if records is self.tables[side]:
            return items.known.matrix
        if kind == FieldKind.NUMBER:
            return number_vectors(records, self.layouts[side].medians)
        seen = encoder_inputs(self.tables[side]) if kind == FieldKind.TEXT else []
        inputs, row_of = encoder_inputs(records), {text: row for row, text in enumerate(seen)}
        rows = np.array([row_of.get(text, -1) for text in inputs])
        vectors = items.known.matrix[rows]
        if (new := np.flatnonzero(rows < 0)).size:
            vectors[new] = items.encode([inputs[row] for row in new])
        return vectors
