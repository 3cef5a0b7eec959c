"""Metrics of related against unrelated pairs. Both take scores of any shape."""

import math
import warnings
from collections.abc import Sequence

import numpy as np
from torch import Tensor

from pairlab.common.errors import PairlabError
from pairlab.common.validation import as_fpr_range
from pairlab.metrics.scores import as_scores

ENOUGH = 30


class FewNegatives(UserWarning):
    """A false positive rate rests on too few unrelated pairs to be trusted."""


def auc(pos: Tensor, neg: Tensor) -> float:
    """P[related score < unrelated score] over all of ``pos`` × ``neg``. A tie counts one half."""
    below, up_to = _counts(_sorted(pos, "related"), unrelated := _sorted(neg, "unrelated"))
    return 1 - int(below.sum() + up_to.sum()) / (2 * below.size * unrelated.size)


def pauc(pos: Tensor, neg: Tensor, fpr_range: Sequence[float] = (0.0, 0.1)) -> float:
    """The area under the ROC curve over ``fpr_range`` [α, β], divided by β − α.

    That is the mean true positive rate in the range: 1 for a perfect scorer, and (α + β) / 2 for
    a constant one. scikit-learn's ``max_fpr`` rescales the same area so that chance is 0.5.

    >>> pauc(np.zeros(10), np.zeros(200), (0, 0.2))
    0.1
    """
    low, high = as_fpr_range(fpr_range)
    related, unrelated = _flat(pos, "related"), _flat(neg, "unrelated")
    if high < 1:
        _warn_if_few(high, unrelated.size)
    start, stop = low * unrelated.size, high * unrelated.size
    # Scores past the last negative in the range add nothing, so they need no sorting.
    rank = math.ceil(stop) - 1
    edge = np.partition(unrelated, rank)[[rank]]
    below, up_to = _counts(*(np.sort(s.compress(s <= edge)) for s in (related, unrelated)))

    def area(end: float) -> float:
        # As negatives are accepted, a positive's share climbs from 0 at `below` to 1 at `up_to`.
        done, begun = np.searchsorted(up_to, int(end), "right"), np.searchsorted(below, end)
        whole = done * end - int(below[:done].sum() + up_to[:done].sum()) / 2
        first, last = below[done:begun], up_to[done:begun]
        return float(whole + ((end - first) ** 2 / (2 * (last - first))).sum())

    return min(1.0, max(0.0, (area(stop) - area(start)) / ((stop - start) * related.size)))


def threshold_at_fpr(neg: Tensor, fpr: float) -> float:
    """The largest t for which accepting ``score <= t`` accepts at most ``fpr`` of ``neg``."""
    unrelated = _sorted(neg, "unrelated")
    threshold = _threshold(unrelated, fpr)
    _warn_if_few(fpr, unrelated.size)
    return float(threshold)


def verification_rate(pos: Tensor, neg: Tensor, fpr: float = 1e-3) -> float:
    """The share of ``pos`` that :func:`threshold_at_fpr` accepts."""
    (rate,) = roc_curve(pos, neg, [fpr])
    _warn_if_few(fpr, as_scores(neg).numel())
    return rate


def roc_curve(pos: Tensor, neg: Tensor, fprs: Sequence[float]) -> list[float]:
    """The verification rate at each of ``fprs``, with no warning for the smallest."""
    related, unrelated = _sorted(pos, "related"), _sorted(neg, "unrelated").astype(float)
    thresholds = [_threshold(unrelated, fpr) for fpr in fprs]
    return (np.searchsorted(related, thresholds, "right") / related.size).tolist()


def _flat(scores: Tensor, kind: str) -> np.ndarray:
    return as_scores(scores, f"{kind} scores").cpu().numpy().ravel()


def _sorted(scores: Tensor, kind: str) -> np.ndarray:
    # NumPy's vectorised sort is several times faster than torch's on a CPU.
    return np.sort(_flat(scores, kind))


def _counts(related: np.ndarray, unrelated: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each related score, how many unrelated ones are < it and ≤ it. Both are sorted."""
    below = np.searchsorted(unrelated, related)
    tied = np.flatnonzero(unrelated.take(below, mode="clip") == related)
    up_to = below.copy()
    up_to[tied] = np.searchsorted(unrelated, related[tied], "right")
    return below, up_to


def _threshold(unrelated: np.ndarray, fpr: float) -> float:
    if not 0 <= fpr <= 1:
        raise PairlabError(f"The FPR is {fpr}; it must lie within [0, 1]")
    allowed = _allowed(fpr, unrelated.size)
    return np.nextafter(unrelated[allowed], -np.inf) if allowed < unrelated.size else math.inf


def _allowed(fpr: float, count: int) -> int:
    return int(fpr * count * (1 + 1e-12))  # 0.29 × 100 rounds to just under 29.


def _warn_if_few(fpr: float, count: int) -> None:
    if (allowed := _allowed(fpr, count)) < ENOUGH:
        message = (
            f"An FPR of {fpr:g} rests on {allowed} of {count:,} negatives; "
            f"with fewer than {ENOUGH} the result is noisy"
        )
        warnings.warn(message, FewNegatives, stacklevel=3)
