"""Which confidence is high enough to act on, by what happened to held-out picks."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import betaincinv

from pairlab.common.arguments import check_precision

SURE = 0.8  # How sure the held-out picks must make us that a precision is met.


class Cut(NamedTuple):
    """Accept a confidence of at least ``threshold``. The rest describes the held-out picks."""

    threshold: float
    precision: float
    recall: float
    share: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


NOTHING = Cut(math.inf, 0.0, 0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Acceptance:
    """Held-out picks: each one's ``confidence``, and whether it was ``right``.

    ``missed`` counts the right answers that no shortlist held, which lower the recall.
    """

    confidence: np.ndarray
    right: np.ndarray
    missed: int = 0

    @classmethod
    def of_top_picks(cls, confidence: np.ndarray, labels: np.ndarray) -> Self:
        """From each query's best candidate in two ``(n, k)`` arrays."""
        best = np.arange(len(labels)), confidence.argmax(1)
        return cls(confidence[best], labels[best] == 1)

    def __add__(self, other: "Acceptance") -> "Acceptance":
        confidence, right = np.r_[self.confidence, other.confidence], np.r_[self.right, other.right]
        return Acceptance(confidence, right, self.missed + other.missed)

    def at_precision(self, precision: float, least: float = 0.0) -> Cut:
        """The lowest threshold at which the picks support ``precision``, or :data:`NOTHING`.

        Three right picks of three do not support 0.95, so the test is on a Clopper–Pearson
        lower bound. Where most picks are easy, even a wild guess would fit in the allowance for
        mistakes: so no confidence counts that is below both ``least`` and ``precision``.
        """
        check_precision(precision)
        thresholds, accepted, right = self._counts()
        bound = np.where(
            right > 0, betaincinv(right.clip(min=1), accepted - right + 1, 1 - SURE), 0
        )
        supported = thresholds[(bound >= precision) & (thresholds >= min(least, precision))]
        return self.at(float(supported[-1])) if len(supported) else NOTHING

    def at_best_f1(self) -> Cut:
        """The cut with the best F1, halfway to the next confidence below it."""
        thresholds, accepted, right = self._counts()
        if not right.any():
            return NOTHING
        best = int(np.argmax(right / (accepted + right[-1] + self.missed)))
        return self.at(float(thresholds[best : best + 2].mean()))

    def at(self, threshold: float) -> Cut:
        """What accepting from ``threshold`` upwards does to these picks."""
        accepted = self.confidence >= threshold
        taken, right = int(accepted.sum()), int(self.right[accepted].sum())
        wanted = int(self.right.sum()) + self.missed
        return Cut(
            threshold, right / max(taken, 1), right / max(wanted, 1), taken / max(len(accepted), 1)
        )

    def _counts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each distinct confidence, falling, with the picks and the right picks down to it."""
        negated, level = np.unique(-self.confidence.astype(float), return_inverse=True)
        return -negated, np.bincount(level).cumsum(), np.bincount(level, self.right).cumsum()
