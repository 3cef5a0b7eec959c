"""The judge of two tables: from a pair's evidence to the chance that it is a match.

It is boosted trees: on Amazon-Google's validation pairs they beat the network that places terms.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from pairlab.common.errors import PairlabError
from pairlab.common.progress import progress
from pairlab.data.splits import TEST, TRAIN
from pairlab.io import Matches
from pairlab.matching.candidates import ENCODER, FOLDS, HEAD, PAIRS, Candidates
from pairlab.matching.differences import DIFFERENCES, Differences
from pairlab.matching.samples import Sample, Sampler, covers_look_alikes, drawn_pairs
from pairlab.matching.signals import TF_IDF, Signal
from pairlab.matching.trees import Trees
from pairlab.scoring.acceptance import Acceptance
from pairlab.scoring.calibration import calibrate

ROUNDS = 120
NEAR = 3  # Drawn negatives this close to either of their records are all trained on,
FAR_SHARE = 0.1  # and this share of the others.


class TrainingSet:
    """What a judge learns from: ``train`` trains it, and ``held_out`` sets its thresholds.

    Pairs in the test part are neither, and are never drawn as negatives. ``rounds`` is the number
    of trees.
    """

    def __init__(
        self,
        candidates: Candidates,
        known: Matches,
        parts: np.ndarray,
        seed: int,
        rounds: int = ROUNDS,
    ) -> None:
        self.candidates, self.seed, self.rounds = candidates, seed, rounds
        self.signals = [*candidates.signals, DIFFERENCES]
        train, seen = known[parts == TRAIN], known[parts != TEST]
        self.draws_negatives = not covers_look_alikes(candidates, train)
        pairs, labels = train.pairs, train.labels
        if self.draws_negatives:
            pairs, labels = self._with_negatives(train, known.pairs)
        if len(set(labels)) < 2:
            raise PairlabError(
                f"{known.name} leaves no pair that is known not to match. List the matches only, "
                "or label the other pairs 0"
            )
        self.differences = Differences.fit(candidates, pairs, labels)
        sampler = Sampler(candidates, self.differences, seen.positives)
        if self.draws_negatives:
            self.held_out = sampler.full_size(seen.positives, known.pairs[parts == TEST])
            self.train = sampler.with_orphans(pairs, labels)
        else:
            self.held_out, self.train = sampler.listed(seen), sampler.listed(train)

    def _with_negatives(self, train: Matches, listed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        candidates = self.candidates
        pairs, _, positives = drawn_pairs(candidates, train.positives, train.positives, listed)
        is_near = np.minimum(candidates.places(0), candidates.places(1)) < NEAR
        is_drawn = np.random.default_rng(self.seed).random(len(pairs)) < FAR_SHARE
        is_drawn |= candidates.among(pairs, candidates.pairs[is_near])
        wrong = pairs[is_drawn & ~candidates.among(pairs, positives)]
        own = train[candidates.among(train.pairs, positives) | (train.labels == 0)]
        return np.r_[own.pairs, wrong], np.pad(own.labels, (0, len(wrong)))

    def baseline_thresholds(self, judge: "Judge") -> dict[Signal, float]:
        """Where TF-IDF, the encoder and the head, each used alone, have their best held-out F1."""
        sample = self.held_out[self.held_out.in_proportion(judge.confidence(self.held_out.values))]
        return {
            signal: sample.picks(sample.values[self.signals.index(signal)]).at_best_f1().threshold
            for signal in (TF_IDF, ENCODER, HEAD)
            if signal in self.signals
        }


@dataclass(frozen=True, eq=False)
class Judge:
    """The mean log-odds of ``members``, through the calibration ``line``.

    Each member left out one fold of the sources, so ``acceptance`` holds held-out confidences.
    """

    members: list[Trees]
    line: tuple[float, float]
    acceptance: Acceptance

    @classmethod
    def fit(cls, examples: TrainingSet, uses: Callable[[Signal], bool] = lambda _: True) -> Self:
        """A judge that reads only the signals that ``uses`` accepts."""
        train, held_out, folds = examples.train, examples.held_out, examples.candidates.folds
        values = train.values.copy()
        values[[not uses(signal) for signal in examples.signals]] = np.nan
        members, odds = [], np.zeros(len(held_out.labels))
        for fold in range(FOLDS):
            rows = folds[train.pairs[:, 0]] != fold
            if len(set(train.labels[rows])) < 2:
                rows[:] = True
            members.append(
                Trees.fit(values[:, rows], train.labels[rows], examples.rounds, examples.seed)
            )
            own = np.flatnonzero(folds[held_out.pairs[:, 0]] == fold)
            odds[own] = members[-1](held_out.values.take(own, axis=1))
        return cls(members, *_calibrated(odds, held_out))

    def confidence(self, values: np.ndarray) -> np.ndarray:
        """From ``(signals, pairs)`` to each pair's chance of being a match."""
        values = np.ascontiguousarray(values)
        odds = np.mean([member(values) for member in self.members], axis=0)
        return expit(self.line[0] * odds + self.line[1])

    def of_pairs(
        self, candidates: Candidates, differences: Differences, pairs: np.ndarray
    ) -> np.ndarray:
        """:meth:`confidence` for any number of pairs ``(n, 2)`` of records."""
        found = np.empty(len(pairs))
        with progress("Judging", len(pairs), unit="pair") as bar:
            for start in range(0, len(pairs), PAIRS):
                part = pairs[start : start + PAIRS]
                values = np.vstack([candidates.evidence(part), differences(candidates, part)])
                found[start : start + PAIRS] = self.confidence(values)
                bar.update(len(part))
        return found


def _calibrated(odds: np.ndarray, held_out: Sample) -> tuple[tuple[float, float], Acceptance]:
    rows = held_out.in_proportion(expit(odds))
    odds, right = odds[rows], held_out.labels[rows] == 1
    line = 1.0, 0.0
    if right.any() and not right.all():
        slope, intercept, _ = calibrate(-odds[right], -odds[~right], "candidates", False)
        line = -slope, intercept
    return line, Acceptance(expit(line[0] * odds + line[1]), right, held_out.missed)
