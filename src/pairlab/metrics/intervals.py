"""Means with their uncertainty."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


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
