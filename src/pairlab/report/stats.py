"""Choosing runs, and the uncertainty of their means and differences."""

import math

import numpy as np
import pandas as pd

from pairlab.metrics.intervals import Interval, difference, interval, over_seeds_and_items


def select(frame: pd.DataFrame, **where: object) -> pd.DataFrame:
    """The rows with these values. No row matches in a column that ``frame`` lacks."""
    for column, value in where.items():
        frame = frame[frame[column] == value] if column in frame else frame[:0]
    return frame


def mean_of(runs: pd.DataFrame, metric: str) -> Interval:
    """The interval of a mean. Like :func:`paired`, it covers the test items where it can."""
    parts = runs.get(f"{metric}_parts")
    if parts is None or parts.isna().any():
        return interval(runs[metric])
    return over_seeds_and_items(runs[metric], np.loadtxt(list(parts), ndmin=2))


def paired(a: pd.DataFrame, b: pd.DataFrame, metric: str) -> Interval:
    """The interval of a − b, with runs matched by their seed.

    It covers the seeds and, where the runs have ``<metric>_parts``, the sampling of test items.
    """
    both = a.merge(b, on="seed", validate="one_to_one")
    ours, theirs = both[f"{metric}_x"], both[f"{metric}_y"]
    parts = both.filter([f"{metric}_parts_x", f"{metric}_parts_y"])
    if parts.empty or parts.isna().any(axis=None):
        return difference(ours, theirs)
    first, second = (np.loadtxt(list(parts[side]), ndmin=2) for side in parts)
    return over_seeds_and_items(ours - theirs, first - second)


def at_seeds(run: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """The one run of a method that draws no random numbers, once for each seed of ``others``."""
    return run.head(1).drop(columns="seed").merge(others[["seed"]], how="cross")


def ratio(a: pd.DataFrame, b: pd.DataFrame, metric: str) -> Interval:
    """The geometric mean over seeds of a / b, for a positive ``metric``, with its interval."""
    both = a.merge(b, on="seed", validate="one_to_one")
    logs = difference(np.log(both[f"{metric}_x"]), np.log(both[f"{metric}_y"]))
    return Interval(*map(math.exp, logs))


def sampling_error(share: float, count: float) -> float:
    """Half the 95% interval of a share measured on ``count`` test cases."""
    return 1.96 * math.sqrt(share * (1 - share) / count)
