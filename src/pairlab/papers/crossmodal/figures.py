"""Figures and tables of the cross-modal experiments."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from pairlab.report.figures import COLOURS, panels
from pairlab.report.tables import Table, label, summary

METHODS = ["auc", "pauc", "balanced_hinge", "hinge", "cluster_cca", "cca", "untrained", "pls"]
# No data set has both pca and cluster_cca, so they can share a colour.
COLOUR_INDEX = {name: index for index, name in enumerate(METHODS)} | {"pca": 4}


def roc_and_cmc(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure | None:
    """Each data set's ROC curves on a log FPR axis, above its CMC curves; means over seeds."""
    if "rate" not in curves:
        return None
    groups = curves.groupby("data", sort=False)
    figure, grid = panels(2, len(groups), (3.2 if len(groups) > 1 else 5.4, 2.8))
    for (top, bottom), (data, group) in zip(grid.T, groups, strict=True):
        for method, own in group.groupby("method", sort=False):
            for axes, x in ((top, "fpr"), (bottom, "rank")):
                axes.plot(own.groupby(x)["rate"].mean(), **_look(method))
        top.set(title=data, xscale="log", xlabel="false positive rate", ylabel="verification rate")
        bottom.set(xlabel="rank", ylabel="queries with a match", xticks=[1, 5, 10, 15, 20])
    return figure


def objective(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure | None:
    """The objective against steps and CPU time: the mean over seeds, and their range."""
    if "objective" not in curves:
        return None
    keys = [key for key in ("method", "study", "seed") if key in curves]
    traces = curves[curves["curve"] == "objective"].merge(runs[[*keys, "batch", "step_size"]])
    groups = traces.groupby("batch")
    figure, grid = panels(2, len(groups), sharey=True)
    for (top, bottom), (batch, group) in zip(grid.T, groups, strict=True):
        for colour, (size, own) in zip(COLOURS, group.groupby("step_size"), strict=False):
            steps = own.groupby("step")
            stats = steps["objective"].agg(["mean", "min", "max"])
            for axes, x in ((top, stats.index), (bottom, steps["cpu_seconds"].mean())):
                axes.plot(x, stats["mean"], color=colour, label=f"step size {label(size)}")
                axes.fill_between(x, stats["min"], stats["max"], color=colour, alpha=0.2, lw=0)
        top.set(title=f"batch size {batch:g}", xlabel="step")
        bottom.set(xlabel="CPU seconds")
    for axes in grid[:, 0]:
        axes.set(ylabel="objective")
    return figure


def imbalance(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure | None:
    """Test quality, as mean ± sd, against the training pairs' ratio of negatives to positives."""
    runs = runs[runs["study"].str.startswith("ratio_")]
    if runs.empty:
        return None
    runs = runs.assign(ratio=runs["study"].str.removeprefix("ratio_").astype(float))
    figure, grid = panels(1, 2)
    for axes, metric in zip(grid[0], ("auc", "pauc"), strict=True):
        for method, own in runs.groupby("method", sort=False):
            stats = own.groupby("ratio")[metric].agg(["mean", "std"])
            axes.errorbar(stats.index, stats["mean"], stats["std"], marker="o", **_look(method))
        axes.set(xscale="log", xlabel="negatives to a positive", ylabel=metric)
    return figure


def solver_table(runs: pd.DataFrame) -> Table | None:
    """Where the solver ended, for each batch size and step size."""
    if "objective" not in runs:
        return None
    traced = with_progress(runs).sort_values(["batch", "step_size"])
    metrics = ["objective", "progress", "min_eigenvalue", "cpu_seconds"]
    note = (
        "`progress` is the share of the way from the first objective down to the lowest that any "
        "setting reached with the same seed. `min_eigenvalue` is M's lowest after any round."
    )
    return Table("The solver", summary(traced, ["batch", "step_size"], metrics), [note])


def with_progress(runs: pd.DataFrame) -> pd.DataFrame:
    """The traced runs, with ``progress``: (first − last) / (first − the seed's lowest)."""
    runs = runs[runs["objective"].notna()]
    first, lowest = runs["first_objective"], runs.groupby("seed")["objective"].transform("min")
    return runs.assign(progress=(first - runs["objective"]) / (first - lowest))


def _look(method: Any) -> dict[str, Any]:
    """A method keeps its colour in every figure. Those that need no training are dashed."""
    index = COLOUR_INDEX.get(method, 6)
    dashes = "-" if index < 4 else "--"
    return {"color": COLOURS[index], "ls": dashes, "lw": 1.2, "ms": 3, "label": method}
