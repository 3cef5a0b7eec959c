"""The judge for hundreds of known matches: boosted trees, which read the competitors too."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from pairlab.common.errors import PairlabError
from pairlab.common.progress import progress
from pairlab.data.splits import TEST, TRAIN
from pairlab.data.two_tables import NO_ANSWERS, Answers
from pairlab.io import Matches
from pairlab.matching.candidates import FOLDS, Candidates
from pairlab.matching.differences import DIFFERENCES, Differences
from pairlab.matching.estimates import Estimates
from pairlab.matching.samples import Sample, Sampler, covers_look_alikes, drawn_pairs
from pairlab.matching.signals import PAIRS, Signal
from pairlab.matching.trees import Trees
from pairlab.scoring.acceptance import Acceptance
from pairlab.scoring.calibration import calibrate

ROUNDS = 120
ANSWER = 3  # How often a pair that a person has answered is trained on.
NEAR = 3  # Drawn negatives this close to either of their records are all trained on,
FAR_SHARE = 0.1  # and this share of the others.


class TrainingSet:
    """What a judge learns from: ``train`` trains it, and ``held_out`` sets its thresholds.

    Pairs in the test part are neither, and are never drawn as negatives. ``answers`` only train.
    ``rounds`` is the number of trees.
    """

    def __init__(
        self,
        candidates: Candidates,
        known: Matches,
        parts: np.ndarray,
        seed: int,
        rounds: int = ROUNDS,
        answers: Answers = NO_ANSWERS,
    ) -> None:
        self.candidates, self.seed, self.rounds = candidates, seed, rounds
        self.signals = [*candidates.signals, DIFFERENCES]
        train, seen = known[parts == TRAIN], known[parts != TEST]
        self.draws_negatives = not covers_look_alikes(candidates, train)
        pairs, labels = train.pairs, train.labels
        if self.draws_negatives:
            pairs, labels = self._with_negatives(train, np.r_[known.pairs, answers.pairs])
        pairs = np.r_[pairs, np.repeat(answers.pairs, ANSWER, axis=0)]
        labels = np.r_[labels, np.repeat(answers.labels, ANSWER)]
        if len(set(labels)) < 2:
            raise PairlabError(
                f"{known.name} leaves no pair that is known not to match. List the matches only, "
                "or label the other pairs 0"
            )
        self.differences = Differences.fit(candidates, pairs, labels)
        sampler = Sampler(candidates, np.r_[seen.positives, answers.pairs[answers.labels == 1]])
        if self.draws_negatives:
            self.held_out = sampler.full_size(
                seen.positives, np.r_[known.pairs[parts == TEST], answers.pairs]
            )
            self.train = sampler.with_orphans(pairs, labels)
        else:
            self.held_out, self.train = (
                sampler.listed(seen),
                sampler.listed(Matches(known.name, pairs, labels)),
            )

    def _with_negatives(self, train: Matches, listed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        candidates = self.candidates
        pairs, _, positives = drawn_pairs(candidates, train.positives, train.positives, listed)
        is_near = np.minimum(candidates.places(0), candidates.places(1)) < NEAR
        is_drawn = np.random.default_rng(self.seed).random(len(pairs)) < FAR_SHARE
        is_drawn |= candidates.among(pairs, candidates.pairs[is_near])
        wrong = pairs[is_drawn & ~candidates.among(pairs, positives)]
        own = train[candidates.among(train.pairs, positives) | (train.labels == 0)]
        return np.r_[own.pairs, wrong], np.pad(own.labels, (0, len(wrong)))


@dataclass(frozen=True, eq=False)
class TreeJudge:
    """The mean log-odds of ``members``, through the calibration ``line``.

    Each member left out one fold of the sources, so the ``estimates`` are of held-out pairs.
    """

    members: list[Trees]
    line: tuple[float, float]
    differences: Differences
    estimates: Estimates

    @classmethod
    def fit(cls, examples: TrainingSet, uses: Callable[[Signal], bool] = lambda _: True) -> Self:
        """A judge that reads only the signals that ``uses`` accepts."""
        train, held_out, candidates = examples.train, examples.held_out, examples.candidates
        values, tested = (
            np.vstack([sample.values, examples.differences(candidates, sample.pairs)])
            for sample in (train, held_out)
        )
        values[[not uses(signal) for signal in examples.signals]] = np.nan
        members, odds = [], np.zeros(len(held_out.labels))
        for fold in range(FOLDS):
            rows = candidates.folds[train.pairs[:, 0]] != fold
            if len(set(train.labels[rows])) < 2:
                rows[:] = True
            members.append(
                Trees.fit(values[:, rows], train.labels[rows], examples.rounds, examples.seed)
            )
            own = np.flatnonzero(candidates.folds[held_out.pairs[:, 0]] == fold)
            odds[own] = members[-1](tested.take(own, axis=1))

        rows = held_out.in_proportion(expit(odds))
        right, line = held_out.labels[rows] == 1, (1.0, 0.0)
        if right.any() and not right.all():
            slope, intercept, _ = calibrate(-odds[rows][right], -odds[rows][~right], "", False)
            line = -slope, intercept
        confidence = expit(line[0] * odds + line[1])
        picks = Acceptance(confidence[rows], right, held_out.missed)
        estimates = Estimates.of_picks(picks, measured=not examples.draws_negatives)
        if examples.draws_negatives:
            estimates = estimates.at_least(held_out.listed_share(confidence, estimates.rows[:, 0]))
        return cls(members, line, examples.differences, estimates)

    def of_pairs(self, candidates: Candidates, pairs: np.ndarray, answers: Answers) -> np.ndarray:
        """The chance that each of ``(n, 2)`` pairs is a match."""
        found = np.empty(len(pairs))
        with progress("Judging", len(pairs), unit="pair") as bar:
            for start in range(0, len(pairs), PAIRS):
                part = pairs[start : start + PAIRS]
                found[start : start + PAIRS] = self._of(candidates, part, candidates.evidence(part))
                bar.update(len(part))
        return found

    def of_sample(self, candidates: Candidates, sample: Sample) -> np.ndarray:
        """:meth:`of_pairs`, with the evidence that the sample has."""
        return self._of(candidates, sample.pairs, sample.values)

    def _of(self, candidates: Candidates, pairs: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        values = np.vstack([evidence, self.differences(candidates, pairs)])
        odds = np.mean([member(np.ascontiguousarray(values)) for member in self.members], axis=0)
        return expit(self.line[0] * odds + self.line[1])
