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
from pairlab.matching.signals import TF_IDF, FieldSignals, Signal, as_pairs
from pairlab.scoring import topk
from pairlab.scoring.scorer import Scorer

FOLDS = 4
PAIRS = 1 << 15  # Compared at once.
DENSE_NEIGHBOURS = {True: 5, False: 10}  # By whether spelling finds neighbours too.
CONTESTED = (
    "cosine",
    "source cover",
    "target cover",
    "score",
)  # The measures that get competitors.
HEAD = Signal("head", measure="score")
ENCODER = Signal("encoder")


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
        vectors: tuple[np.ndarray, np.ndarray],
        shared_space: bool,
        folds: np.ndarray,
        heads: Sequence[TrainedHead],
    ) -> None:
        self.fields, self.folds, self.heads, self.sizes = fields, folds, heads, fields.sizes
        self._spaces: dict[Signal, list[Space]] = {}
        if heads:
            self._spaces[HEAD] = list(_head_spaces(heads, vectors, folds))
        if shared_space:
            x, y = (normalize(torch.from_numpy(side)) for side in vectors)
            self._spaces[ENCODER] = [Space(np.arange(len(x)), x, y)]
        searched = list(self._spaces.values())[: 1 if fields.has_text else None]
        dense = [_nearest(spaces, DENSE_NEIGHBOURS[fields.has_text]) for spaces in searched]
        self._keys = np.unique(self.keys(np.concatenate([fields.neighbours, *dense])))
        self.pairs = np.stack(np.divmod(self._keys, self.sizes[1]), 1)

        own = [signal for signal, _ in self._signals(self.pairs[:1])]
        self._values = self._compute(self.pairs, len(own))
        self._contested = [i for i, signal in enumerate(own) if signal.measure in CONTESTED]
        self.signals = own + [
            own[i]._replace(competitor=side)
            for side in ("source", "target")
            for i in self._contested
        ]
        self._competitors = self._competitors_of(0), self._competitors_of(1)

    def keys(self, pairs: np.ndarray) -> np.ndarray:
        """One number for each pair."""
        return pairs[:, 0].astype(np.int64) * self.sizes[1] + pairs[:, 1]

    def among(self, pairs: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Which of ``pairs`` are in ``others``."""
        return np.isin(self.keys(pairs), self.keys(others))

    @cached_property
    def closeness(self) -> np.ndarray:
        """A first order of the shortlist, before the judge: the whole records' mean cosine."""
        cosines = TF_IDF, Signal("spelling", "words"), ENCODER
        found = [signal for signal in cosines if signal in self.signals] or [HEAD]
        return np.nan_to_num(self._values[[self.signals.index(s) for s in found]]).mean(0)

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
        keys = self.keys(pairs)
        at = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        values, is_listed = self._values.take(at, axis=1), self._keys[at] == keys
        values[:, ~is_listed] = self._compute(pairs[~is_listed], len(values))
        sides = zip(
            (source_competitors or self._competitors[0], self._competitors[1]), pairs.T, strict=True
        )
        gaps = [
            competitors.gaps(values[self._contested], owners, is_listed)
            for competitors, owners in sides
        ]
        return np.concatenate([values, *gaps])

    def _competitors_of(self, side: int, kept: np.ndarray | slice = slice(None)) -> Competitors:
        signals = [self._values[i][kept] for i in self._contested]
        return Competitors(signals, self.pairs[kept, side], self.sizes[side])

    def _compute(self, pairs: np.ndarray, signals: int) -> np.ndarray:
        values = np.empty((signals, len(pairs)), np.float32)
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
