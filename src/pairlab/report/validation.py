"""The figure of validation curves that every trained table gets, from its ``validation.csv``."""

import itertools
import math
import textwrap
from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from pairlab.report.figures import COLOURS, panels
from pairlab.report.tables import METHOD_COLUMNS, label

COLUMNS = 4
NOT_OF_A_REPEAT = ("repeat", "experiment", "monitor", "seed", "step", "metric", "value")


def curves(rounds: pd.DataFrame, keys: Sequence[str]) -> Figure | None:
    """A line for each row of the table, whose ``keys`` are given, and a panel for each setting.

    Each seed is a faint line. The strong one is their mean, for as long as all of them train.
    """
    if rounds.empty:
        return None
    if "repeat" in keys:  # Its name is too long for a legend, and each part of it has a column.
        keys = [key for key in map(str, rounds) if key not in NOT_OF_A_REPEAT]
    keys = [key for key in keys if key in rounds and key != "data"]
    line_keys = [key for key in keys if key in (*METHOD_COLUMNS, "changed")] or keys[-1:]
    varied = [k for k in keys if k not in line_keys and rounds[k].nunique(dropna=False) > 1]
    rounds = rounds.assign(
        line=_names(rounds, line_keys or ["head"]), panel=_names(rounds, ["data", *varied])
    )
    styles = itertools.cycle(itertools.product(("-", "--", ":"), COLOURS))
    looks = dict(zip(rounds["line"].unique(), styles, strict=False))
    groups = rounds.groupby(["panel", "metric"], sort=False)
    rows = math.ceil(len(groups) / COLUMNS)
    size = (3.2, 2.4) if len(groups) > 2 else (4.6, 3.4)
    figure, grid = panels(rows, math.ceil(len(groups) / rows), size)
    for axes, ((title, metric), panel) in zip(grid.flat, groups, strict=False):
        for name, line in panel.groupby("line", sort=False):
            dashes, colour = looks[name]
            seeds = line.pivot_table("value", "step", "seed")
            axes.plot(seeds, color=colour, ls=dashes, lw=0.6, alpha=0.3)
            mean = seeds.mean(axis=1, skipna=False).dropna()
            axes.plot(mean, color=colour, ls=dashes, marker=".", ms=3, label=name)
        axes.set(title=textwrap.fill(str(title), 38), xlabel="step", ylabel=f"validation {metric}")
    for axes in grid.flat[len(groups) :]:
        axes.remove()
    return figure


def _names(rounds: pd.DataFrame, keys: list[str]) -> list[str]:
    """A number needs its key to be understood, and a name does not."""

    def name(key: str, value: object) -> str:
        return label(value) if isinstance(value, str) or not label(value) else f"{key}={value:g}"

    rows = rounds[keys].itertuples(index=False)
    return [", ".join(filter(None, map(name, keys, row))) for row in rows]
