"""How a matcher does on pairs that it has not seen, as a table and in plain words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log
from pairlab.io import AS_FOUND, Matches, Reading, read_matches
from pairlab.matching.candidates import ENCODER, HEAD
from pairlab.matching.matcher import Matcher
from pairlab.matching.samples import Sample, Sampler
from pairlab.matching.signals import TF_IDF, Signal
from pairlab.metrics.intervals import Interval
from pairlab.scoring.acceptance import NOTHING, Acceptance, Cut
from pairlab.scoring.quality import Quality, verdict

NAMES = {
    None: "judge (`match`)",
    TF_IDF: "TF-IDF",
    ENCODER: "encoder's cosine",
    HEAD: "head (`rank`)",
}
PRECISION = 0.95  # The one that the report tries.
RESAMPLES = 500
USEFUL_F1 = 0.5  # What counts as better where there is no baseline.


class Evaluation:
    """Two samples of the test pairs. A *method* is one signal alone, or ``None`` for the judge.

    ``listed`` is the pairs as labelled, or ``None`` if all are matches. ``full_size`` is their
    matched records against the whole tables, with as many orphans as the judge finds the
    tables to have. There, a true match that nobody listed counts as an error.
    """

    def __init__(self, matcher: Matcher, test: Matches) -> None:
        self.matcher, self.judge, candidates = matcher, matcher.judge(), matcher.own_candidates
        others = matcher.data.known.positives
        others = others[~candidates.among(others, test.pairs)]
        sampler = Sampler(candidates, matcher.differences, np.r_[test.positives, others])
        self.listed = None if test.labels.all() else sampler.listed(test)
        everything = sampler.full_size(test.positives, others)
        confidence = self.judge.confidence(everything.values)
        self.full_size = everything[everything.in_proportion(confidence)]
        ratio = everything.orphan_ratio(confidence)
        self.orphan_share = ratio / (1 + ratio)
        best = self.judge.acceptance.at_best_f1().threshold
        self.thresholds: dict[Signal | None, float] = {None: best, **matcher.thresholds}  # type: ignore[dict-item]

    def picks(self, sample: Sample, method: Signal | None = None) -> Acceptance:
        """What a method makes of a sample."""
        if method is None:
            return sample.picks(self.judge.confidence(sample.values))
        return sample.picks(sample.values[self.matcher.own_candidates.signals.index(method)])

    def accepted(self, sample: Sample, method: Signal | None = None) -> Cut:
        """What a method accepts of a sample, at the threshold of its best held-out F1."""
        return self.picks(sample, method).at(self.thresholds[method])

    def quality(self, tested: str, notes: Sequence[str]) -> Quality:
        """The report. ``tested`` names the test pairs."""
        rows = []
        for name, sample in (("full size", self.full_size), ("as labelled", self.listed)):
            for method in self.thresholds if sample else ():
                found = self.accepted(sample, method)  # type: ignore[arg-type]
                figures = {"precision": found.precision, "recall": found.recall, "f1": found.f1}
                rows.append({"pairs": name, "method": NAMES[method], **figures})
        ours = self.picks(self.full_size)
        matches = int(ours.right.sum()) + ours.missed
        method_note = (
            f"At full size, the records of {count(matches, 'match', 'matches')} are compared with "
            f"the whole other table. The shortlist holds {1 - ours.missed / matches:.1%} of them. "
            f"About {self.orphan_share:.0%} of all sources seem to have no match, and what would "
            "be accepted for them counts as wrong. So does any true match that is not listed."
        )
        better, sentence = self._verdict()
        findings = [method_note, sentence, self._at_precision(ours), *notes]
        title = f"Matches accepted among {tested}, each method at its best F1 on validation pairs"
        return Quality("judge", better, title, rows, findings)

    def _verdict(self) -> tuple[bool, str]:
        baselines = [signal for signal in self.matcher.thresholds if signal != HEAD]
        if not baselines:
            better = self.accepted(self.full_size).f1 > USEFUL_F1
            return better, "The tables share no text and no encoder, so there is no baseline."
        best = max(baselines, key=lambda signal: self.accepted(self.full_size, signal).f1)
        gain = self._gain_over(best)
        return gain.low > 0, verdict("The judge", f"the {NAMES[best]} baseline", "f1", gain)

    def _at_precision(self, picks: Acceptance) -> str:
        strict = self.judge.acceptance.at_precision(PRECISION)
        if strict == NOTHING:
            return f"The validation pairs do not support `--precision {PRECISION}`."
        found = picks.at(strict.threshold)
        return (
            f"With `--precision {PRECISION}`, the precision at full size is {found.precision:.3f} "
            f"and the recall {found.recall:.3f}."
        )

    def _gain_over(self, baseline: Signal) -> Interval:
        """A paired bootstrap, over sources, of the judge's F1 at full size less the baseline's."""
        sources, owners = np.unique(self.full_size.pairs[:, 0], return_inverse=True)
        weights = np.random.default_rng(0).poisson(size=(RESAMPLES, len(sources)))
        f1s = []
        for method in (None, baseline):
            picks = self.picks(self.full_size, method)
            accepted = picks.confidence >= self.thresholds[method]
            found, taken, wanted = (
                weights @ np.bincount(owners, rows)
                for rows in (accepted & picks.right, accepted, picks.right)
            )
            f1s.append(2 * found / (taken + wanted + picks.missed).clip(min=1))
        low, high = np.quantile(f1s[0] - f1s[1], [0.025, 0.975]).tolist()
        return Interval((low + high) / 2, low, high)


def evaluate(matcher: Matcher, test: Matches) -> Evaluation:
    """Measure ``matcher`` on matches or labelled pairs of its own tables."""
    if not test.labels.any():
        raise PairlabError(f"{test.name} lists no match, so there is no recall to measure")
    return Evaluation(matcher, test)


def evaluate_file(matcher: Matcher, file: Any, reading: Reading = AS_FOUND) -> Quality:
    """The report of :func:`evaluate` on a user's file."""
    test = read_matches(file, matcher.data.sources, matcher.data.targets, reading)
    evaluation, notes = evaluate(matcher, test), []
    if seen := int(matcher.own_candidates.among(test.pairs, matcher.data.known.pairs).sum()):
        notes.append(
            f"The model was fitted on {seen:,} of these {count(len(test), 'pair')}, "
            "so the figures are too good."
        )
        log.warning(notes[-1])
    return evaluation.quality(f"the pairs of {test.name}", notes)
