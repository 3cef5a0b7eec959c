"""The shortlist of two tables, and the evidence for any pair of their records."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from pairlab.common.progress import progress
from pairlab.encoders.items import CachedVectors
from pairlab.matching.competition import Competitors
from pairlab.matching.neighbours import as_pairs
from pairlab.matching.signals import ENCODER, HEAD, PAIRS, FieldSignals, Signal, closeness_of
from pairlab.matching.words import looked_up
from pairlab.scoring import topk
from pairlab.scoring.scorer import Scorer

FOLDS = 4
DENSE_NEIGHBOURS = {True: 5, False: 10}  # By whether spelling finds neighbours too.
CONTESTED = ("cosine", "source cover", "target cover", "score", "nearness")


def folds_of(digests: Sequence[int], seed: int) -> np.ndarray:
    """Each source's fold. It follows from the record's content, so a new record has one too."""
    mixed = (np.array(digests, np.uint64) + np.uint64(seed)) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed >> np.uint64(40)).astype(np.int64) % FOLDS


class TrainedHead(NamedTuple):
    """A scorer, with the mean and the spread of its scores of pairs drawn at random."""

    scorer: Scorer
    mean: float
    spread: float
    vectors: tuple[np.ndarray, np.ndarray] | None = None
    """Both tables under its own encoder, if that was tuned along with it."""


class Space(NamedTuple):
    """Vectors of some sources and of all targets. A higher inner product is a likelier match."""

    rows: np.ndarray
    sources: Tensor
    targets: Tensor


class Candidates:
    """``pairs`` is the sorted shortlist: each record with its nearest in the other table.

    ``heads[k]`` saw no match of the sources in fold k, and scores those sources, in training and
    in use. So no signal can tell whether a record has a known match.
    """

    def __init__(
        self,
        fields: FieldSignals,
        folds: np.ndarray,
        vectors: tuple[np.ndarray, np.ndarray] | None = None,
        shared_space: bool = False,
        heads: Sequence[TrainedHead] = (),
        search: bool = True,
    ) -> None:
        """Without ``search``, the ``vectors`` only give signals, and add no candidates."""
        self.fields, self.folds, self.sizes = fields, folds, fields.sizes
        self._spaces: dict[Signal, list[Space]] = {}
        if vectors and heads:
            self._spaces[HEAD] = list(_head_spaces(heads, vectors, folds))
        if vectors and shared_space:
            x, y = (normalize(torch.from_numpy(side)) for side in vectors)
            self._spaces[ENCODER] = [Space(np.arange(len(x)), x, y)]
        searched = list(self._spaces.values())[: 1 if fields.has_text else None] if search else []
        dense = [_nearest(spaces, DENSE_NEIGHBOURS[fields.has_text]) for spaces in searched]
        keys = np.unique(self.keys(np.concatenate([fields.neighbours, *dense])))
        self._keys = keys if keys.size else np.zeros(1, np.int64)
        self.pairs = np.stack(np.divmod(self._keys, self.sizes[1]), 1)

        self.own_signals = own = [*fields.signals, *self._spaces]
        self.values = self.compute(self.pairs)
        """The shortlist's ``own_signals``, which read no competitor."""
        self._contested = [i for i, signal in enumerate(own) if signal.measure in CONTESTED]
        self.signals = own + [
            own[i]._replace(competitor=side)
            for side in ("source", "target")
            for i in self._contested
        ]

    def keys(self, pairs: np.ndarray) -> np.ndarray:
        """One number for each pair."""
        return pairs[:, 0].astype(np.int64) * self.sizes[1] + pairs[:, 1]

    def among(self, pairs: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Which of ``pairs`` are in ``others``."""
        return np.isin(self.keys(pairs), self.keys(others))

    def find(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's row in the shortlist, and whether it is there at all."""
        keys = self.keys(pairs)
        at = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return at, self._keys[at] == keys

    def labels(self, pairs: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The shortlist's labels: those of ``pairs``, and else −1."""
        return labels_of(self.pairs, pairs, labels)

    @cached_property
    def closeness(self) -> np.ndarray:
        """A first order of the shortlist, before the judge."""
        return closeness_of(self.own_signals, self.values, self.fields.rests_on_numbers)

    @cached_property
    def _competitors(self) -> tuple[Competitors, Competitors]:
        return self._competitors_of(0), self._competitors_of(1)

    def places(self, side: int) -> np.ndarray:
        """Each pair's place, from 0, among the candidates of its source (0) or its target (1)."""
        return places(self.pairs[:, side], self.closeness)

    def source_competitors_without(self, pairs: np.ndarray) -> Competitors:
        """The sources' competitors, had the shortlist lacked these pairs."""
        return self._competitors_of(0, np.flatnonzero(~self.among(self.pairs, pairs)))

    def evidence(
        self, pairs: np.ndarray, source_competitors: Competitors | None = None
    ) -> np.ndarray:
        """Float32 ``(signals, pairs)``. A pair's values do not depend on the other ``pairs``."""
        at, is_listed = self.find(pairs)
        values = self.values.take(at, axis=1)
        values[:, ~is_listed] = self.compute(pairs[~is_listed])
        sides = zip(
            (source_competitors or self._competitors[0], self._competitors[1]), pairs.T, strict=True
        )
        gaps = [
            competitors.gaps(values[self._contested], owners, is_listed)
            for competitors, owners in sides
        ]
        return np.concatenate([values, *gaps])

    def _competitors_of(self, side: int, kept: np.ndarray | slice = slice(None)) -> Competitors:
        signals = [self.values[i][kept] for i in self._contested]
        return Competitors(signals, self.pairs[kept, side], self.sizes[side])

    def compute(self, pairs: np.ndarray) -> np.ndarray:
        """The ``own_signals`` of any pairs: float32 ``(signals, pairs)``."""
        values = np.empty((len(self.own_signals), len(pairs)), np.float32)
        with progress("Comparing", len(pairs), unit="pair") as bar:
            for start in range(0, len(pairs), PAIRS):
                part = pairs[start : start + PAIRS]
                for row, (_, found) in zip(values, self._signals(part), strict=True):
                    row[start : start + PAIRS] = found
                bar.update(len(part))
        return values

    def _signals(self, pairs: np.ndarray) -> Iterator[tuple[Signal, np.ndarray]]:
        yield from self.fields(pairs)
        for signal, spaces in self._spaces.items():
            values = np.empty(len(pairs))
            for rows, sources, targets in spaces:
                own = np.isin(pairs[:, 0], rows)
                i, j = np.searchsorted(rows, pairs[own, 0]), pairs[own, 1]
                values[own] = (sources[i] * targets[j]).sum(1).numpy()
            yield signal, values.round(4)


def labels_of(pairs: np.ndarray, labelled: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each of ``pairs``, its label if it is among the ``labelled``, and else −1."""
    keys, wanted = ((p[:, 0].astype(np.int64) << 32) + p[:, 1] for p in (labelled, pairs))
    return looked_up(keys, labels.astype(np.int8) + 1, wanted) - 1


def places(owners: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each value's place, from 0 for the highest, among those of its owner.

    >>> places(np.array([7, 3, 7]), np.array([0.1, 0.2, 0.9]))
    array([1, 0, 0])
    """
    order, found = np.lexsort((-values, owners)), np.empty(len(owners), np.int64)
    found[order] = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
    return found


def _head_spaces(
    heads: Sequence[TrainedHead], vectors: tuple[np.ndarray, np.ndarray], folds: np.ndarray
) -> Iterator[Space]:
    """The inner product is (mean − score) / spread, which puts the heads on one scale."""
    for fold, (scorer, mean, spread, tuned) in enumerate(heads):
        if (rows := np.flatnonzero(folds == fold)).size:
            scorer = scorer.over(*map(CachedVectors, tuned or vectors))
            x, y = scorer.all_sources(rows), scorer.all_targets(np.arange(len(vectors[1])))
            yield Space(rows, pad(-x, (0, 1), value=mean) / spread, pad(y, (0, 1), value=1.0))


def _nearest(spaces: Sequence[Space], k: int) -> np.ndarray:
    """Pairs: each source with its k best targets, and each target with its k best sources."""

    def search(queries: Tensor, others: Tensor) -> tuple[Tensor, Tensor]:
        return topk.top_k(torch.inner, -queries, others.split(topk.CANDIDATES), k)

    forward, scores, backward = [], [], []
    with progress("Shortlisting", len(spaces), unit="fold") as bar:
        for rows, sources, targets in spaces:
            pairs = as_pairs(search(sources, targets)[1].numpy())
            forward.append(np.c_[rows[pairs[:, 0]], pairs[:, 1]])
            found, at = search(targets, sources)
            scores.append(found.numpy())
            backward.append(rows[at.numpy()])
            bar.update()
    best = np.hstack(scores).argsort(1, kind="stable")[:, :k]
    merged = np.take_along_axis(np.hstack(backward), best, 1)
    return np.concatenate([*forward, as_pairs(merged)[:, ::-1]])
