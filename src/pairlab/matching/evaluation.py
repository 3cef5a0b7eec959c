"""How a matcher does on pairs that it has not seen, as a table and in plain words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import binomtest

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log
from pairlab.io import AS_FOUND, Matches, Reading, read_matches
from pairlab.matching.comparisons import described
from pairlab.matching.matcher import Matcher
from pairlab.matching.samples import Sample, Sampler, covers_look_alikes
from pairlab.matching.signals import ENCODER, HEAD, TF_IDF, Signal
from pairlab.metrics.intervals import Interval
from pairlab.scoring.acceptance import Acceptance, Cut
from pairlab.scoring.quality import Quality, verdict

NAMES = {
    None: "judge (`match`)",
    TF_IDF: "TF-IDF",
    ENCODER: "encoder's cosine",
    HEAD: "head",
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
        self.matcher, self.candidates = matcher, matcher.own_candidates
        self.judge, known = matcher.judge_of(self.candidates), matcher.data.known
        others = known.positives[~self.candidates.among(known.positives, test.pairs)]
        sampler = Sampler(self.candidates, np.r_[test.positives, others])
        self.listed = None if test.labels.all() else sampler.listed(test)
        self.full_size, ratio = self._in_proportion(sampler.full_size(test.positives, others))
        self.orphan_share = ratio / (1 + ratio)

        # With no known pair to choose it on, a baseline gets its best threshold on the test.
        seen = self.full_size
        if covers_look_alikes(self.candidates, known):
            seen = sampler.listed(known)
        elif len(others):
            seen = self._in_proportion(sampler.full_size(others, test.pairs))[0]
        self.thresholds: dict[Signal | None, float] = {None: self.judge.estimates.default.threshold}
        for signal in (TF_IDF, ENCODER, HEAD):
            if signal in self.candidates.signals:
                self.thresholds[signal] = self.picks(seen, signal).at_best_f1().threshold

    def _in_proportion(self, sample: Sample) -> tuple[Sample, float]:
        confidence = self.judge.of_sample(self.candidates, sample)
        return sample[sample.in_proportion(confidence)], sample.orphan_ratio(confidence)

    def picks(self, sample: Sample, method: Signal | None = None) -> Acceptance:
        """What a method makes of a sample."""
        if method is None:
            return sample.picks(self.judge.of_sample(self.candidates, sample))
        return sample.picks(sample.values[self.candidates.signals.index(method)])

    def accepted(self, sample: Sample, method: Signal | None = None) -> Cut:
        """What a method accepts of a sample, at its threshold."""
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
        findings = [method_note, self._sampling_note(), sentence, *notes]
        title = f"Matches accepted among {tested}, each method at its own threshold"
        return Quality("judge", better, title, rows, findings)

    def _verdict(self) -> tuple[bool, str]:
        baselines = [signal for signal in self.thresholds if signal not in (None, HEAD)]
        if not baselines:
            better = self.accepted(self.full_size).f1 > USEFUL_F1
            return better, "The tables share no text and no encoder, so there is no baseline."
        best = max(baselines, key=lambda signal: self.accepted(self.full_size, signal).f1)
        gain = self._gain_over(best)
        return gain.low > 0, verdict("The judge", f"the {NAMES[best]} baseline", "f1", gain)

    def _sampling_note(self) -> str:
        picks = self.picks(self.full_size)
        right = picks.right[picks.confidence >= self.thresholds[None]]
        if not right.size:
            return "The judge accepts none of them."
        low, high = binomtest(int(right.sum()), len(right)).proportion_ci()
        return (
            f"The judge's precision there rests on {count(len(right), 'accepted pair')}, so its "
            f"95% interval is {low:.3f} to {high:.3f}."
        )

    def _gain_over(self, baseline: Signal | None) -> Interval:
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


def estimated_quality(matcher: Matcher) -> Quality:
    """What a matcher expects of its own whole tables. Nothing in it is a test."""
    candidates, estimates = matcher.own_candidates, matcher.judge().estimates
    confidence, found = matcher.confidence(candidates, candidates.pairs), estimates.default
    accepted = count(int((confidence >= found.threshold).sum()), "pair")
    findings = [f"Over the whole tables it accepts {accepted}, with {found}."]
    if not found.precision:
        findings = [
            "No pair stands out from its competitors: the tables seem to have nothing in common."
        ]
    elif strict := estimates.at_precision(PRECISION):
        findings.append(f"`--precision {PRECISION}` leaves a recall of about {strict.recall:.3f}.")
    else:
        findings.append(f"{estimates.why_not(PRECISION)}.")
    unmatched = []
    for side, layout in enumerate(matcher.layouts):
        matched = np.bincount(candidates.pairs[:, side], confidence).clip(max=1).sum()
        unmatched.append(
            f"{round(layout.size - matched):,} of the {layout.size:,} records of {layout.name}"
        )
    findings.append(f"An estimated {unmatched[0]}, and {unmatched[1]}, have no match.")
    if matcher.fields:
        findings.append(f"Fields compared: {described(matcher.fields, matcher.comparisons)}.")
    findings += filter(None, [matcher.extras.reason])
    row = {"pairs": "all, estimated", "method": NAMES[None]}
    rows = [row | {"precision": found.precision, "recall": found.recall}]
    title = "No match was known, so every figure here is an estimate, and none is a test"
    return Quality("judge", False, title, rows, findings)


def evaluate_file(matcher: Matcher, file: Any, reading: Reading = AS_FOUND) -> Quality:
    """The report of :func:`evaluate` on a user's file."""
    test = read_matches(file, matcher.data.sources, matcher.data.targets, reading)
    evaluation, notes = evaluate(matcher, test), []
    learned = np.r_[matcher.data.known.pairs, matcher.data.answers.pairs]
    if seen := int(matcher.own_candidates.among(test.pairs, learned).sum()):
        notes.append(
            f"The model was fitted on {seen:,} of these {count(len(test), 'pair')}, "
            "so the figures are too good."
        )
        log.warning(notes[-1])
    return evaluation.quality(f"the pairs of {test.name}", notes)
