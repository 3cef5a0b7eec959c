"""The numbers behind the verdicts: a figure of intervals for each paper, and one CSV file."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pairlab.common.files import write_text
from pairlab.report import figures
from pairlab.report.verdicts import Effects

CSV = Path("effects/effects.csv")
ROW, FRAME = 0.19, 0.62  # Inches for one interval, and for a panel's title and axis.


def figure_path(paper: str) -> Path:
    """Where a paper's figure lies, from the folder of results."""
    return CSV.with_name(f"{paper}.png")


def write(papers: Mapping[str, list[tuple[str, Effects]]], folder: Path) -> None:
    """Write the figures and the CSV file below ``folder``, from each paper's effects by claim."""
    rows = [
        [claim, effects.measure, setting, *value, effects.paper_value(setting)]
        for panels in papers.values()
        for claim, effects in panels
        for setting, value in effects.values.items()
    ]
    columns = ["claim", "measure", "setting", "mean", "low", "high", "paper"]
    text = pd.DataFrame(rows, columns=columns).to_csv(index=False, float_format="%.5g")
    write_text(folder / CSV, text)
    for paper, panels in papers.items():
        figures.save(folder / figure_path(paper), partial(_figure, panels))


def _figure(panels: list[tuple[str, Effects]]) -> Figure | None:
    """The panels in order, down two columns of about equal height."""
    if not panels:
        return None
    heights = np.array([FRAME + ROW * len(effects.values) for _, effects in panels])
    on_left = heights.cumsum() - heights / 2 <= heights.sum() / 2
    columns = [np.flatnonzero(side) for side in (on_left, ~on_left) if side.any()]
    height = max(heights[column].sum() for column in columns)
    figure = Figure(figsize=(5.4 * len(columns), height + 0.3))
    figure.set_layout_engine("constrained", w_pad=0.1)
    parts = figure.subfigures(1, len(columns), squeeze=False)[0]
    for part, column in zip(parts, columns, strict=True):
        rows = [len(panels[index][1].values) + 0.4 for index in column]
        grid = part.subplots(len(column), squeeze=False, height_ratios=rows)
        for axes, index in zip(grid[:, 0], column, strict=True):
            _draw(axes, *panels[index])
    return figure


def _draw(axes: Axes, claim: str, effects: Effects) -> None:
    ours, theirs = figures.COLOURS[:2]
    mean, low, high = np.array(list(effects.values.values())).T
    rows = np.arange(len(mean))
    axes.hlines(rows, low, high, color=ours)
    axes.plot(mean, rows, "o", ms=4, color=ours, label="ours, with its 95% interval")
    paper = np.array([effects.paper_value(setting) for setting in effects.values], float)
    if np.isfinite(paper).any():
        axes.plot(paper, rows, "D", ms=6, mfc="none", color=theirs, label="the paper")
    if effects.reference is not None:
        axes.axvline(effects.reference, color="black", lw=0.8, label="no effect, or our target")
    axes.set_title(f"{claim}: {effects.measure}", loc="right")
    axes.set_yticks(rows, list(effects.values))
    axes.set_ylim(len(rows) - 0.3, -0.7)
    axes.locator_params(axis="x", nbins=5)
    axes.grid(False, axis="y")
