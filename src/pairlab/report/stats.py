"""The uncertainty of what ``runs.csv`` holds."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pairlab.metrics.intervals import Interval, difference, over_seeds_and_items


def paired(
    a: pd.DataFrame, b: pd.DataFrame, metric: str, on: Sequence[str] = ("seed",)
) -> Interval:
    """The interval of a − b, with runs matched by the columns ``on``.

    It covers the seeds and, where the runs have ``<metric>_parts``, the sampling of test items.
    """
    both = a.merge(b, on=list(on), validate="one_to_one")
    ours, theirs = both[f"{metric}_x"], both[f"{metric}_y"]
    parts = both.filter([f"{metric}_parts_x", f"{metric}_parts_y"])
    if parts.empty or parts.isna().any(axis=None):
        return difference(ours, theirs)
    first, second = (np.loadtxt(list(parts[side]), ndmin=2) for side in parts)
    return over_seeds_and_items(ours - theirs, first - second)


def sampling_error(share: float, count: float) -> float:
    """Half the 95% interval of a share measured on ``count`` test cases."""
    return 1.96 * math.sqrt(share * (1 - share) / count)
