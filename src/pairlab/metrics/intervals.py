"""Means with their uncertainty."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

PARTS = 20


class Interval(NamedTuple):
    """A mean and its interval. ``f"{interval:.2f}"`` prints all three."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        mean, low, high = (format(value, spec or ".3f") for value in self)
        return f"{mean} [{low}, {high}]"


def interval(values: ArrayLike, level: float = 0.95) -> Interval:
    """Student's interval of a mean. NaN values are left out, and one value has NaN for ends."""
    given = np.asarray(values, float)
    known = given[~np.isnan(given)]
    if len(known) < 2:
        return Interval(float(known[0]) if len(known) else math.nan, math.nan, math.nan)
    mean, error = float(known.mean()), known.std(ddof=1) / math.sqrt(len(known))
    half = float(stdtrit(len(known) - 1, (1 + level) / 2) * error)
    return Interval(mean, mean - half, mean + half)


def difference(ours: ArrayLike, theirs: ArrayLike, level: float = 0.95) -> Interval:
    """The paired interval of ``ours`` − ``theirs``, which hold a value for each seed or query."""
    return interval(np.asarray(ours, float) - np.asarray(theirs, float), level)


def error_parts(influence: ArrayLike) -> list[float]:
    """A metric's sampling error in ``PARTS`` numbers, from each test item's share of it.

    Item i goes to part i mod ``PARTS``. Runs on one test set so have parts that can be subtracted,
    which pairs them by item without keeping a number for each.
    """
    shares = np.asarray(influence, float)
    return np.bincount(np.arange(len(shares)) % PARTS, shares, PARTS).tolist()


def jackknife_parts(metric: Callable[[np.ndarray], float], items: np.ndarray) -> list[float]:
    """:func:`error_parts` of a ``metric`` that is no mean, by leaving out each part in turn.

    ``items`` gives each row's item, and ``metric`` takes a mask of the rows to keep.
    """
    without = np.array([metric(items % PARTS != part) for part in range(PARTS)])
    return ((without.mean() - without) * (PARTS - 1) / PARTS).tolist()


def over_seeds_and_items(values: ArrayLike, parts: ArrayLike, level: float = 0.95) -> Interval:
    """The interval of a mean over seeds ``(n,)``, widened by their :func:`error_parts` ``(n, k)``.

    The two variances add, with Welch's degrees of freedom.
    """
    values, shared = np.asarray(values, float), np.asarray(parts, float).mean(0)
    if len(values) < 2 or not shared.any():
        return interval(values, level)
    variances = np.array([values.var(ddof=1) / len(values), shared.var(ddof=1) * len(shared)])
    freedom = variances.sum() ** 2 / (variances**2 / [len(values) - 1, len(shared) - 1]).sum()
    mean, half = float(values.mean()), stdtrit(freedom, (1 + level) / 2) * variances.sum() ** 0.5
    return Interval(mean, mean - float(half), mean + float(half))
