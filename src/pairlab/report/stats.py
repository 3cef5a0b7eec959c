"""Means with their uncertainty."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
from scipy.special import stdtrit


class Interval(NamedTuple):
    """A mean and its 95% interval. ``f"{interval:.2f}"`` prints all three."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        mean, low, high = (format(value, spec or ".3f") for value in self)
        return f"{mean} [{low}, {high}]"


def interval(values: pd.Series) -> Interval:
    """Student's 95% interval of a mean over seeds."""
    mean, count = float(values.mean()), int(values.count())
    half = stdtrit(count - 1, 0.975) * values.std() / math.sqrt(count) if count > 1 else math.nan
    return Interval(mean, mean - half, mean + half)


def paired(
    a: pd.DataFrame, b: pd.DataFrame, metric: str, on: Sequence[str] = ("seed",)
) -> Interval:
    """The interval of a − b, with runs matched by the columns ``on``."""
    both = a.merge(b, on=list(on), validate="one_to_one")
    return interval(both[f"{metric}_x"] - both[f"{metric}_y"])


def sampling_error(share: float, count: float) -> float:
    """Half the 95% interval of a share measured on ``count`` test cases."""
    return 1.96 * math.sqrt(share * (1 - share) / count)
