"""From a score to a probability, and to a threshold."""

import warnings
from typing import NamedTuple

import numpy as np
import torch

from pairlab.common.messages import log
from pairlab.metrics.roc import threshold_at_fpr

ROUNDING = 1e-12  # Scores that spread no more than this are equal.
MOST = 100_000  # Scores of each kind: plenty for two parameters.


class Calibration(NamedTuple):
    """P(related) = sigmoid(``slope`` · score + ``intercept``), among the pairs in ``against``."""

    slope: float
    intercept: float
    against: str

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, -(self.slope * scores + self.intercept)))


class Threshold(NamedTuple):
    """Accept a pair whose score is at most ``score``. The rates are those on test pairs."""

    score: float
    max_fpr: float
    fpr: float
    tpr: float

    def __str__(self) -> str:
        return (
            f"Threshold: {self.score:.8g}. Accepting scores up to it keeps the false positive rate "
            f"within {self.max_fpr:g} on validation and test pairs; on the test it accepts "
            f"{self.tpr:.1%} of the related pairs and {self.fpr:.2%} of the others."
        )


def calibrate(pos: np.ndarray, neg: np.ndarray, against: str, balanced: bool) -> Calibration:
    """Platt's scaling of related ``(n,)`` and unrelated ``(m,)`` scores.

    ``balanced`` gives both kinds the same weight. A lower score never gets a lower probability.
    """
    from scipy.optimize import minimize

    n, m = len(pos), len(pos) if balanced else len(neg)
    pos, neg = (kind[:: -(-len(kind) // MOST)] for kind in (pos, neg))
    scores, sizes = np.r_[pos, neg].astype(float), [len(pos), len(neg)]
    weights = np.repeat([n / len(pos), m / len(neg)], sizes) / (n + m)
    # Platt's targets keep the slope finite when a few pairs happen to separate.
    targets = np.repeat([(n + 1) / (n + 2), 1 / (m + 2)], sizes)
    mean, spread = scores.mean(), scores.std()
    if spread <= ROUNDING * max(1.0, abs(mean)):
        return Calibration(0.0, float(np.log(n / m)), against)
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
    """The highest cut that meets ``max_fpr`` on validation and on test pairs, each on their own."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        cut = min(threshold_at_fpr(torch.from_numpy(part), max_fpr) for part in (val_neg, neg))
    for warning in caught[:1]:
        log.warning(f"{warning.message}. Use more data, or a higher --max-fpr")
    return Threshold(cut, max_fpr, float((neg <= cut).mean()), float((pos <= cut).mean()))
