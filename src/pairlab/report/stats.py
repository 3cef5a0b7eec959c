"""The uncertainty of what ``runs.csv`` holds."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pairlab.metrics.intervals import Interval, difference, interval, over_seeds_and_items


def mean_of(runs: pd.DataFrame, metric: str) -> Interval:
    """The interval of a mean. Like :func:`paired`, it covers the test items where it can."""
    parts = runs.get(f"{metric}_parts")
    if parts is None or parts.isna().any():
        return interval(runs[metric])
    return over_seeds_and_items(runs[metric], np.loadtxt(list(parts), ndmin=2))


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


def ratio(a: pd.DataFrame, b: pd.DataFrame, metric: str) -> Interval:
    """The geometric mean over seeds of a / b, for a positive ``metric``, with its interval."""
    both = a.merge(b, on="seed", validate="one_to_one")
    logs = difference(np.log(both[f"{metric}_x"]), np.log(both[f"{metric}_y"]))
    return Interval(*map(math.exp, logs))


def sampling_error(share: float, count: float) -> float:
    """Half the 95% interval of a share measured on ``count`` test cases."""
    return 1.96 * math.sqrt(share * (1 - share) / count)
