"""From a score to a probability, and to a threshold."""

from typing import NamedTuple

import numpy as np

from pairlab.model.messages import count, log


class Calibration(NamedTuple):
    """P(related) = sigmoid(``slope`` · score + ``intercept``), among the pairs in ``against``."""

    slope: float
    intercept: float
    against: str

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, -(self.slope * scores + self.intercept)))


class Threshold(NamedTuple):
    """Accept a pair whose score is below ``score``. The rates are those on test pairs."""

    score: float
    max_fpr: float
    fpr: float
    tpr: float

    def __str__(self) -> str:
        return (
            f"For a false positive rate of at most {self.max_fpr:g}, accept scores below "
            f"{self.score:.8g} (set on validation pairs). On test pairs that accepts "
            f"{self.tpr:.1%} of the related and {self.fpr:.2%} of the unrelated."
        )


def calibrate(pos: np.ndarray, neg: np.ndarray, against: str, balanced: bool) -> Calibration:
    """Platt's scaling of related ``(n,)`` and unrelated ``(m,)`` scores.

    ``balanced`` gives both kinds the same weight. A lower score never gets a lower probability.
    """
    from scipy.optimize import minimize

    n, m = len(pos), len(pos) if balanced else len(neg)
    scores = np.r_[pos, neg].astype(float)
    weights = np.r_[np.ones(n), np.full(len(neg), m / len(neg))] / (n + m)
    # Platt's targets keep the slope finite when a few pairs happen to separate.
    targets = np.r_[np.full(n, (n + 1) / (n + 2)), np.full(len(neg), 1 / (m + 2))]
    mean, spread = scores.mean(), scores.std() or 1.0
    z = (scores - mean) / spread

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        logits = line[0] * z + line[1]
        error = weights * (np.exp(-np.logaddexp(0, -logits)) - targets)
        return weights @ (np.logaddexp(0, logits) - targets * logits), np.r_[error @ z, error.sum()]

    slope, intercept = minimize(
        loss, [0, 0], jac=True, bounds=[(None, 0), (None, None)], tol=1e-12
    ).x
    return Calibration(float(slope / spread), float(intercept - slope * mean / spread), against)


def threshold(val_neg: np.ndarray, pos: np.ndarray, neg: np.ndarray, max_fpr: float) -> Threshold:
    """The highest cut that at most ``max_fpr`` of ``val_neg`` fall below, tried on test scores."""
    allowed = min(int(max_fpr * len(val_neg)), len(val_neg) - 1)
    if allowed < 30:
        log.warning(
            f"The threshold rests on {allowed} of {count(len(val_neg), 'unrelated pair')}, so it "
            "is rough. Use more data or a higher --max-fpr"
        )
    cut = float(np.partition(val_neg, allowed)[allowed])
    return Threshold(cut, max_fpr, float((neg < cut).mean()), float((pos < cut).mean()))
