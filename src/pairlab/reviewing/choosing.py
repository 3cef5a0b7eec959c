"""Which pairs to ask a person about."""

import math

import numpy as np

RANDOM_SHARE = 0.2  # Of a review, drawn at random from the accepted pairs to measure precision.
POOL = 3  # For each pair that is wanted, so many of the most doubtful are considered.
DOUBTFUL, AT_RANDOM = "doubtful", "at random"


def at_random(accepted: np.ndarray, count: int, seed: int) -> np.ndarray:
    """The random share of a review of ``count`` pairs, from the rows ``accepted``."""
    return np.random.default_rng(seed).permutation(accepted)[: math.floor(RANDOM_SHARE * count)]


def most_doubtful(rows: np.ndarray, confidence: np.ndarray, count: int) -> np.ndarray:
    """The ``rows`` among which :func:`unlike` should choose ``count``."""
    return rows[np.argsort(-doubt(confidence[rows]), kind="stable")[: POOL * count]]


def doubt(confidence: np.ndarray) -> np.ndarray:
    """1 for a pair that is as likely wrong as right, and 0 for a certain one."""
    return 4 * confidence * (1 - confidence)


def unlike(confidence: np.ndarray, features: np.ndarray, count: int) -> np.ndarray:
    """``count`` rows that are doubtful, and unlike each other in their ``(n, k)`` features.

    The answer about one pair also teaches about the pairs like it. So once a row is chosen, the
    doubt of every row falls, the more the nearer it is.

    >>> unlike(np.array([0.5, 0.5, 0.7]), np.array([[0.0], [0.0], [9.0]]), 2)
    array([0, 2])
    """
    worth, chosen = doubt(confidence) + 1e-9, []
    spread = max(float(features.var(0).sum()), 1e-12) if len(features) else 1.0
    for _ in range(min(count, len(worth))):
        chosen.append(best := int(worth.argmax()))
        distance = np.square(features - features[best]).sum(1) / spread
        worth *= 1 - 0.9 * np.exp(-2 * distance)
        worth[chosen] = -1
    return np.array(chosen, int)
