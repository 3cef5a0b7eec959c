"""An AUC over all pairs of some items, and how much it depends on each pair.

Pairs that share an item are not independent, so an interval must be built from items.
"""

import warnings

import numpy as np

from pairlab.metrics.roc import FewNegatives, pauc


def area_and_influence(
    scores: np.ndarray, related: np.ndarray, unrelated: np.ndarray, max_fpr: float
) -> tuple[float, np.ndarray]:
    """``pauc`` over [0, ``max_fpr``], and each cell's first-order part in its sampling error.

    All arrays are ``(n, m)``. The parts are DeLong's placements, centred, so they sum to 0.
    """
    pos, neg = scores[related], scores[unrelated]
    with warnings.catch_warnings(action="ignore", category=FewNegatives):
        area = pauc(pos, neg, (0.0, max_fpr))  # type: ignore[arg-type]
    ordered = np.sort(neg)
    edge = ordered[min(int(max_fpr * len(neg)), len(neg) - 1)] if max_fpr < 1 else np.inf
    of_pos = -np.minimum(_share_below(ordered, pos), max_fpr)
    of_neg = _share_below(np.sort(pos), np.minimum(neg, edge))
    cells = np.zeros(scores.shape)
    for kind, placement in ((related, of_pos), (unrelated, of_neg)):
        cells[kind] = (placement - placement.mean()) / (max_fpr * len(placement))
    return area, cells


def _share_below(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A tie counts one half."""
    order, shares = values.argsort(), np.empty(len(values))  # Sorted keys are found far faster.
    keys = values[order]
    shares[order] = np.searchsorted(ordered, keys) + np.searchsorted(ordered, keys, "right")
    return shares / (2 * len(ordered))
