"""What each threshold would give over the whole tables, and which one to take."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import betaincinv

from pairlab.common.errors import PairlabError
from pairlab.scoring.acceptance import SURE, Acceptance

LEAST_CONFIDENCE = 0.5  # A pair that is more likely wrong than right is never accepted.
GRID = np.r_[np.linspace(LEAST_CONFIDENCE, 0.99, 99), 0.993, 0.995, 0.997, 0.999]
# Without labelled non-matches, nothing shows two look-alikes that both lack a match. The bound
# allows for them: for half as many errors again, and for errors that no threshold removes.
MORE_ERRORS, LASTING_ERRORS = 1.5, 0.6


class Estimate(NamedTuple):
    """Accept a confidence of at least ``threshold``. ``least`` bounds the precision from below."""

    threshold: float
    precision: float
    least: float
    recall: float

    def __str__(self) -> str:
        return (
            f"a precision of about {self.precision:.3f} (probably at least {self.least:.3f}) and "
            f"a recall of about {self.recall:.3f}"
        )


@dataclass(frozen=True, eq=False)
class Estimates:
    """Each of ``rows`` is an :class:`Estimate`. The first is the default, and the rest rise.

    They are ``measured`` if labelled non-matches stand for the tables' look-alikes.
    """

    rows: np.ndarray
    measured: bool

    @classmethod
    def of_counts(
        cls, thresholds: np.ndarray, accepted: np.ndarray, wrong: np.ndarray, recall: np.ndarray
    ) -> Self:
        """From the pairs that each threshold accepts, and how many of those seem wrong."""
        errors = wrong / accepted.clip(min=1)
        least = lower_bound(accepted - MORE_ERRORS * wrong, accepted)
        least = np.minimum(least, 1 - LASTING_ERRORS * errors[0])
        precision = np.where(accepted > 0, 1 - errors, 0)
        return cls(np.c_[thresholds, precision, np.minimum(least, precision), recall], False)

    @classmethod
    def of_picks(cls, picks: Acceptance, measured: bool) -> Self:
        """From held-out pairs. The default threshold has their best F1."""
        thresholds = np.r_[np.clip(picks.at_best_f1().threshold, LEAST_CONFIDENCE, 1), GRID]
        accepted, right = (
            above(picks.confidence, thresholds),
            above(picks.confidence, thresholds, picks.right),
        )
        recall = right / max(picks.right.sum() + picks.missed, 1)
        if not measured:
            return cls.of_counts(thresholds, accepted, accepted - right, recall)
        precision = right / accepted.clip(min=1)
        return cls(np.c_[thresholds, precision, lower_bound(right, accepted), recall], True)

    def at_least(self, bounds: np.ndarray) -> Self:
        """With further lower bounds of the precision, which hold for another reason."""
        rows = self.rows.copy()
        rows[:, 1:3] = np.maximum(rows[:, 1:3], bounds[:, None])
        return type(self)(rows, self.measured)

    @property
    def default(self) -> Estimate:
        """The threshold to use when no precision is asked for."""
        return Estimate(*self.rows[0].tolist())

    def at_precision(self, precision: float) -> Estimate | None:
        """The lowest threshold whose lower bound reaches ``precision``, if there is one."""
        if (
            isinstance(precision, bool)
            or not isinstance(precision, int | float)
            or not 0 < precision < 1
        ):
            raise PairlabError(f"--precision is {precision}; it must be a share, such as 0.9")
        reached = self.rows[1:][self.rows[1:, 2] >= precision]
        return Estimate(*reached[0].tolist()) if len(reached) else None

    def why_not(self, precision: float) -> str:
        """Why no threshold reaches ``precision``, and what would help."""
        best = np.floor(100 * self.rows[1:, 2].max()) / 100
        cause, remedy = "The held-out pairs", "fit on more labelled pairs"
        if not self.measured:
            cause = "The estimates, which allow for look-alikes that nobody has labelled,"
            remedy = "fit on pairs that include such look-alikes with the label 0"
        return (
            f"{cause} do not support a precision of {precision:g}, only one of {best:g}. "
            f"Ask for a lower --precision, or {remedy}"
        )


def above(
    confidence: np.ndarray, thresholds: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """How many confidences reach each threshold, or the sum of their ``weights``.

    >>> above(np.array([0.2, 0.5, 0.9]), np.array([0.5, 0.95])).tolist()
    [2.0, 0.0]
    """
    order = np.argsort(-confidence)
    sums = np.r_[0.0, np.cumsum(np.ones(len(order)) if weights is None else weights[order])]
    return sums[np.searchsorted(-confidence[order], -thresholds, side="right")]


def lower_bound(hits: np.ndarray, trials: np.ndarray) -> np.ndarray:
    """The Clopper–Pearson bound of a share, since three hits in three do not show 0.95."""
    hits = hits.clip(min=0)
    return np.where(hits > 0, betaincinv(hits.clip(min=1e-9), trials - hits + 1, 1 - SURE), 0)
