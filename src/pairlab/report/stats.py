"""The uncertainty of what ``runs.csv`` holds."""

import math
from collections.abc import Sequence

import pandas as pd

from pairlab.metrics.intervals import Interval, difference


def paired(
    a: pd.DataFrame, b: pd.DataFrame, metric: str, on: Sequence[str] = ("seed",)
) -> Interval:
    """The interval of a − b, with runs matched by the columns ``on``."""
    both = a.merge(b, on=list(on), validate="one_to_one")
    return difference(both[f"{metric}_x"], both[f"{metric}_y"])


def sampling_error(share: float, count: float) -> float:
    """Half the 95% interval of a share measured on ``count`` test cases."""
    return 1.96 * math.sqrt(share * (1 - share) / count)
