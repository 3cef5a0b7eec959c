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
from pairlab.data.modalities import TEST, TRAIN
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


class Lesson:
    """What a judge learns from: ``taught`` trains it, and ``checked`` sets its thresholds.

    Pairs in the test part are neither, and are never drawn as negatives.
    """

    def __init__(
        self, candidates: Candidates, known: Matches, parts: np.ndarray, seed: int
    ) -> None:
        self.candidates, self.seed = candidates, seed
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
            self.checked = sampler.full_size(seen.positives, known.pairs[parts == TEST])
            self.taught = sampler.with_orphans(pairs, labels)
        else:
            self.checked, self.taught = sampler.listed(seen), sampler.listed(train)

    def _with_negatives(self, train: Matches, listed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        candidates = self.candidates
        pairs, _, positives = drawn_pairs(candidates, train.positives, train.positives, listed)
        is_near = np.minimum(candidates.places(0), candidates.places(1)) < NEAR
        is_drawn = np.random.default_rng(self.seed).random(len(pairs)) < FAR_SHARE
        is_drawn |= candidates.among(pairs, candidates.pairs[is_near])
        wrong = pairs[is_drawn & ~candidates.among(pairs, positives)]
        own = train[candidates.among(train.pairs, positives) | (train.labels == 0)]
        return np.r_[own.pairs, wrong], np.pad(own.labels, (0, len(wrong)))

    def alone(self, judge: "PairJudge") -> dict[Signal, Acceptance]:
        """How TF-IDF, the encoder and the head each do on the pairs that checked ``judge``."""
        checked = self.checked[self.checked.in_proportion(judge.confidence(self.checked.values))]
        return {
            signal: checked.picks(checked.values[self.signals.index(signal)])
            for signal in (TF_IDF, ENCODER, HEAD)
            if signal in self.signals
        }


@dataclass(frozen=True, eq=False)
class PairJudge:
    """The mean log-odds of ``members``, through the calibration ``line``.

    Each member left out one fold of the sources, so ``acceptance`` holds held-out confidences.
    """

    members: list[Trees]
    line: tuple[float, float]
    acceptance: Acceptance

    @classmethod
    def fit(
        cls, lesson: Lesson, uses: Callable[[Signal], bool] = lambda _: True, rounds: int = ROUNDS
    ) -> Self:
        """A judge that reads only the signals that ``uses`` accepts."""
        taught, checked, folds = lesson.taught, lesson.checked, lesson.candidates.folds
        values = taught.values.copy()
        values[[not uses(signal) for signal in lesson.signals]] = np.nan
        members, odds = [], np.zeros(len(checked.labels))
        for fold in range(FOLDS):
            rows = folds[taught.pairs[:, 0]] != fold
            if len(set(taught.labels[rows])) < 2:
                rows[:] = True
            members.append(Trees.fit(values[:, rows], taught.labels[rows], rounds, lesson.seed))
            own = np.flatnonzero(folds[checked.pairs[:, 0]] == fold)
            odds[own] = members[-1](checked.values.take(own, axis=1))
        return cls(members, *_calibrated(odds, checked))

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


def _calibrated(odds: np.ndarray, checked: Sample) -> tuple[tuple[float, float], Acceptance]:
    rows = checked.in_proportion(expit(odds))
    odds, right = odds[rows], checked.labels[rows] == 1
    line = 1.0, 0.0
    if right.any() and not right.all():
        slope, intercept, _ = calibrate(-odds[right], -odds[~right], "candidates", False)
        line = -slope, intercept
    return line, Acceptance(expit(line[0] * odds + line[1]), right, checked.missed)
