"""The look of every figure, and the kinds that several experiments share.

A figure is a function of ``runs`` and ``curves`` that returns a ``Figure``. When a narrowed grid
leaves it nothing to draw, it returns ``None`` or a figure with no panels, and no file is written.
Whatever it labels goes into one legend below the panels.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pairlab.common.files import atomic
from pairlab.report.tables import label

Size = tuple[float, float]

# Okabe and Ito's palette, which survives colour blindness.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555", "#999933"]
STYLE: Any = {
    "axes.prop_cycle": matplotlib.cycler(color=COLOURS),  # type: ignore[attr-defined]
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "grid.alpha": 0.25,
    "font.size": 9,
    "legend.frameon": False,
}


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """``frame`` with its dollar signs escaped, or Matplotlib would read a name as a formula."""
    texts = frame.select_dtypes(exclude="number")
    escaped = texts.map(lambda cell: cell.replace("$", r"\$") if isinstance(cell, str) else cell)
    return frame.assign(**escaped)


def panels(rows: int, columns: int, size: Size = (3.2, 2.6), **shared: Any) -> Any:
    """A figure and its 2-D array of axes, each of ``size`` inches."""
    figure = Figure(figsize=(size[0] * columns + 0.6, size[1] * rows + 0.3), layout="constrained")
    if not rows * columns:
        return figure, np.empty((rows, columns), object)
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)


def facets(
    frame: pd.DataFrame, by: str, size: Size = (3.2, 2.6), sharey: bool = False, **settings: Any
) -> tuple[Figure, list[tuple[Any, pd.DataFrame]]]:
    """A row of panels, one for each value of ``by``: the figure, and each panel with its rows.

    ``settings`` go to ``Axes.set``. A ``{}`` in the title stands for the panel's value.
    """
    groups = list(frame.groupby(by, sort=False)) if len(frame) else []
    figure, (row,) = panels(1, len(groups), size, sharey=sharey)
    title = settings.pop("title", "{}")
    for axes, (value, _) in zip(row, groups, strict=True):
        axes.set(title=title.format(label(value)), **settings)
        if sharey:
            axes.label_outer()
    return figure, [(axes, group) for axes, (_, group) in zip(row, groups, strict=True)]


def save(path: Path, draw: Callable[[], Figure | None]) -> None:
    """Write a PNG whose bytes depend on the drawing alone, or remove it if nothing is drawn."""
    with matplotlib.rc_context(STYLE):
        figure = draw()
        if figure is None or not figure.axes:
            path.unlink(missing_ok=True)
            return
        for axes in figure.axes:
            axes.tick_params("x", which="minor", labelbottom=False)  # They would overlap.
        _add_legend(figure)
        with atomic(path) as scratch:
            figure.savefig(scratch, format="png", dpi=110, metadata={"Software": None})


def _add_legend(figure: Figure) -> None:
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, names = axes.get_legend_handles_labels()
        entries.update(zip(names, handles, strict=True))
    if entries and not figure.legends:
        inches = 0.6 + 0.065 * max(map(len, entries))
        columns = max(1, int(figure.get_figwidth() / inches))
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def bars(
    runs: pd.DataFrame,
    curves: pd.DataFrame,
    metrics: Sequence[str],
    by: str = "head",
    panel: str = "data",
    hue: str | None = None,
    highlight: str | None = None,
) -> Figure:
    """Mean ± sd as bars: a row of panels for each ``panel``, and a column for each metric."""
    metrics = [metric for metric in metrics if metric in runs]
    marked = runs[by] == highlight
    if by == "head" and "method" in runs and runs.groupby(by)["method"].nunique().max() > 1:
        by = "method"  # One bar would average the methods that share a head.
    highlighted = set(runs.loc[marked, by])
    groups = runs.groupby(panel, sort=False)
    levels = list(runs[hue].unique()) if hue else [None]
    heights = 0.7 + 0.2 * groups[by].nunique() * len(levels) ** 0.7
    size = (2.7, heights.mean())
    figure, grid = panels(len(groups), len(metrics), size, sharey="row", height_ratios=heights)
    for row, (title, group) in zip(grid, groups, strict=True):
        names = list(group[by].unique())
        for axes, metric in zip(row, metrics, strict=True):
            for index, level in enumerate(levels):
                part = group[group[hue] == level] if hue else group
                stats = part.groupby(by)[metric].agg(["mean", "std"]).reindex(names)
                height = 0.8 / len(levels)
                axes.barh(
                    [i - 0.4 + height * (index + 0.5) for i in range(len(names))],
                    stats["mean"],
                    height,
                    xerr=stats["std"],
                    color=[COLOURS[index if hue else name in highlighted] for name in names],
                    error_kw={"lw": 0.8},
                    label=f"{hue}: {label(level)}" if hue else None,
                )
            axes.set(title=f"{label(title)}: {metric}", ylim=(len(names) - 0.5, -0.5))
            axes.set_yticks(range(len(names)), map(label, names))
            axes.grid(False, axis="y")
    return figure


def lines(
    runs: pd.DataFrame, curves: pd.DataFrame, x: str, metrics: Sequence[str], hue: str = "data"
) -> Figure:
    """Mean ± sd against a setting, whose values are evenly spaced, with a line for each ``hue``."""
    values = sorted(runs[x].unique())
    figure, grid = panels(1, len(metrics))
    for axes, metric in zip(grid[0], metrics, strict=True):
        for name, group in runs.groupby(hue, sort=False):
            stats = group.groupby(x)[metric].agg(["mean", "std"]).reindex(values)
            axes.errorbar(
                range(len(values)), stats["mean"], stats["std"], marker="o", ms=3, label=label(name)
            )
        axes.set(xlabel=x, ylabel=metric)
        axes.set_xticks(range(len(values)), map(label, values))
    return figure


def errors(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure:
    """Each check's worst error, on a log axis that includes zero."""
    worst = runs.groupby("check", sort=False)["error_max"].max()
    figure, grid = panels(1, 1, (5.0, 0.8 + 0.22 * len(worst)))
    grid[0, 0].plot(worst, worst.index, "o", clip_on=False)
    grid[0, 0].set_xscale("symlog", linthresh=1e-16)
    grid[0, 0].set_xticks([0, 1e-15, 1e-12, 1e-9, 1e-6, 1e-3, 1])
    grid[0, 0].set(xlabel="worst error", xlim=(0, max(1, worst.max())), ylim=(len(worst), -1))
    return figure
