"""Measure the scores of all pairs of test items, and how much each item moves the result."""

import warnings
from functools import cache

import numpy as np
from torch import Tensor

from pairlab.metrics.influence import area_and_influence
from pairlab.metrics.intervals import error_parts
from pairlab.metrics.retrieval import cmc, mean_average_precision
from pairlab.metrics.roc import (
    FewNegatives,
    auc,
    pauc,
    roc_curve,
    threshold_at_fpr,
    verification_rate,
)
from pairlab.scoring.all_pairs import by_kind
from pairlab.tasks.base import Outcome

FPRS = np.logspace(-4, 0, 17).tolist()
RANKS = [1, 2, 3, 5, 7, 10, 15, 20]
LOW_FPR = 1e-3


def measure(scores: Tensor, matches: Tensor, max_fpr: float) -> Outcome:
    """The metrics and the curves ``roc`` and ``cmc`` of ``scores`` ``(queries, gallery)``."""
    pos, neg = by_kind(scores, matches)
    found = cmc(scores, matches, RANKS)
    forward = mean_average_precision(scores, matches)
    backward = mean_average_precision(scores.T, matches.T)
    with warnings.catch_warnings(record=True, action="always", category=FewNegatives) as caught:
        metrics = {
            "auc": auc(pos, neg),
            "pauc": pauc(pos, neg, (0.0, max_fpr)),
            "rank1": found[0],
            "vr_at_1e-3": verification_rate(pos, neg, LOW_FPR),
            "vr_at_1e-2": verification_rate(pos, neg, 1e-2),
            "map": (forward + backward) / 2,
            "map_xy": forward,
            "map_yx": backward,
            "queries": int(matches.any(1).sum()),
            "negatives": len(neg),
        }
    for warning in caught:
        _warn_once(str(warning.message))
    fprs = [fpr for fpr in FPRS if fpr * len(neg) >= 1]
    curves = {
        "roc": {"fpr": fprs, "rate": roc_curve(pos, neg, fprs)},
        "cmc": {"rank": RANKS, "rate": found},
    }
    return Outcome(metrics, curves)  # type: ignore[arg-type]


def sampling_errors(
    scores: np.ndarray, matches: np.ndarray, units: tuple[np.ndarray, np.ndarray], max_fpr: float
) -> dict[str, list[float]]:
    """The ``error_parts`` of four metrics. That of ``rank1`` covers the queries, not the gallery.

    ``units`` numbers what was sampled, such as a person, for each row and each column. A unit
    keeps its number under every seed, so seeds that test it again do not count it again.
    """
    rows, columns = units
    cells = {
        "auc": area_and_influence(scores, matches, ~matches, 1.0)[1],
        "pauc": area_and_influence(scores, matches, ~matches, max_fpr)[1],
        "vr_at_1e-3": _rate_influence(scores, matches, LOW_FPR),
    }
    shares = {
        name: np.bincount(np.r_[rows, columns], np.r_[cell.sum(1), cell.sum(0)])
        for name, cell in cells.items()
    }
    asked = matches.any(1)
    nearest = [np.where(kind, scores, np.inf).min(1)[asked] for kind in (matches, ~matches)]
    hits = nearest[0] < nearest[1]
    shares["rank1"] = np.bincount(rows[asked], (hits - hits.mean()) / len(hits))
    return {name: error_parts(share) for name, share in shares.items()}


def _rate_influence(scores: np.ndarray, matches: np.ndarray, fpr: float) -> np.ndarray:
    """Each pair's part in the verification rate's error. A non-match moves the threshold."""
    pos, neg = scores[matches], scores[~matches]
    with warnings.catch_warnings(action="ignore", category=FewNegatives):
        accepted = scores <= np.float64(threshold_at_fpr(neg, fpr))  # type: ignore[arg-type]
    below, above = roc_curve(pos, neg, [fpr / 2, 3 * fpr / 2])  # type: ignore[arg-type]
    slope = (above - below) / fpr
    of_pos = (accepted - accepted[matches].mean()) / len(pos)
    of_neg = -slope * (accepted - accepted[~matches].mean()) / len(neg)
    return np.where(matches, of_pos, of_neg)


@cache
def _warn_once(message: str) -> None:
    """Every run of a sweep would repeat it."""
    warnings.warn(message, FewNegatives, stacklevel=2)
