"""How well two tables are matched, as a table and in plain words."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pairlab.common.messages import count
from pairlab.matching.candidates import ENCODER, HEAD
from pairlab.matching.evaluation import Exam
from pairlab.matching.judge import PairJudge
from pairlab.matching.signals import TF_IDF, Signal
from pairlab.scoring.acceptance import NOTHING, Acceptance
from pairlab.scoring.quality import Quality

NAMES = {TF_IDF: "TF-IDF", ENCODER: "encoder's cosine", HEAD: "head (`rank`)"}
PRECISION = 0.95  # The one that the report tries.
RESAMPLES = 500
USEFUL_F1 = 0.5  # What counts as better where there is no rival.


def quality_of(
    exam: Exam,
    judge: PairJudge,
    thresholds: Mapping[Signal, float],
    tested: str,
    notes: Sequence[str],
) -> Quality:
    """``thresholds`` holds the signals that are shown alone. ``tested`` names the exam's pairs."""
    cut = judge.acceptance.at_best_f1().threshold
    methods: dict[str, tuple[Any, float]] = {"judge (`match`)": (judge, cut)}
    methods |= {NAMES[signal]: (signal, value) for signal, value in thresholds.items()}
    samples, rows = {"full size": exam.full_size}, []
    if exam.listed:
        samples["as labelled"] = exam.listed
    for name, sample in samples.items():
        for method, (by, threshold) in methods.items():
            found = exam.picks(sample, by).at(threshold)
            figures = {"precision": found.precision, "recall": found.recall, "f1": found.f1}
            rows.append({"pairs": name, "method": method, **figures})

    ours = exam.picks(exam.full_size, judge)
    matches = int(ours.right.sum()) + ours.missed
    findings = [
        f"At full size, the records of {count(matches, 'match', 'matches')} are compared with the "
        f"whole other table. The shortlist holds {1 - ours.missed / matches:.1%} of them. "
        f"About {exam.orphan_share:.0%} of all sources seem to have no match, and what would be "
        "accepted for them counts as wrong. So does any true match that is not listed."
    ]
    if untrained := [signal for signal in thresholds if signal != HEAD]:
        picks = {s: exam.picks(exam.full_size, s) for s in untrained}
        rival = max(picks, key=lambda signal: picks[signal].at(thresholds[signal]).f1)
        low, high = _gain(exam, (ours, cut), (picks[rival], thresholds[rival]))
        better = low > 0
        verdict = "is better than" if better else "is not shown to be better than"
        findings.append(
            f"The judge {verdict} the {NAMES[rival]} baseline: its gain in F1 at full size lies "
            f"between {low:+.3f} and {high:+.3f} (95%)."
        )
    else:
        better = ours.at(cut).f1 > USEFUL_F1
        findings.append("The tables share no text and no encoder, so nothing untrained is a rival.")
    findings.append(_at_precision(judge, ours))
    title = f"Matches accepted among {tested}, each method at its best F1 on validation pairs"
    return Quality("judge", better, title, rows, [*findings, *notes])


def _at_precision(judge: PairJudge, picks: Acceptance) -> str:
    strict = judge.acceptance.at_precision(PRECISION)
    if strict == NOTHING:
        return f"The validation pairs do not support `--precision {PRECISION}`."
    found = picks.at(strict.threshold)
    return (
        f"With `--precision {PRECISION}`, the precision at full size is {found.precision:.3f} "
        f"and the recall {found.recall:.3f}."
    )


def _gain(exam: Exam, *methods: tuple[Acceptance, float]) -> tuple[float, float]:
    """A paired bootstrap, over sources, of the first method's F1 less the second's."""
    sources, owners = np.unique(exam.full_size.pairs[:, 0], return_inverse=True)
    weights = np.random.default_rng(0).poisson(size=(RESAMPLES, len(sources)))
    f1s = []
    for picks, threshold in methods:
        accepted = picks.confidence >= threshold
        found, taken, wanted = (
            weights @ np.bincount(owners, rows)
            for rows in (accepted & picks.right, accepted, picks.right)
        )
        f1s.append(2 * found / (taken + wanted + picks.missed).clip(min=1))
    low, high = np.quantile(f1s[0] - f1s[1], [0.025, 0.975])
    return float(low), float(high)
