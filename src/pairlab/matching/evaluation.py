"""How a judge of two tables does on pairs that it has not seen."""

import numpy as np

from pairlab.io import Matches
from pairlab.matching.candidates import Candidates
from pairlab.matching.differences import Differences
from pairlab.matching.judge import PairJudge
from pairlab.matching.samples import Sample, Sampler
from pairlab.matching.signals import Signal
from pairlab.scoring.acceptance import Acceptance


class Exam:
    """Two samples of ``test``. ``others`` ``(n, 2)`` are the other known matches.

    ``listed`` is its pairs as labelled, or ``None`` if all are matches. ``full_size`` is its
    matched records against the whole tables, with as many orphans as ``judge`` finds the
    tables to have. There, a true match that nobody listed counts as an error.
    """

    def __init__(
        self,
        candidates: Candidates,
        differences: Differences,
        judge: PairJudge,
        test: Matches,
        others: np.ndarray,
    ) -> None:
        self._signals = candidates.signals
        sampler = Sampler(candidates, differences, np.r_[test.positives, others])
        self.listed = None if test.labels.all() else sampler.listed(test)
        everything = sampler.full_size(test.positives, others)
        confidence = judge.confidence(everything.values)
        self.full_size = everything[everything.in_proportion(confidence)]
        ratio = everything.orphan_ratio(confidence)
        self.orphan_share = ratio / (1 + ratio)

    def picks(self, sample: Sample, by: PairJudge | Signal) -> Acceptance:
        """What a judge, or one signal alone, makes of a sample."""
        if isinstance(by, PairJudge):
            return sample.picks(by.confidence(sample.values))
        return sample.picks(sample.values[self._signals.index(by)])
