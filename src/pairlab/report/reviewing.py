"""The figure of the experiment ``reviewing``."""

import pandas as pd
from matplotlib.figure import Figure

from pairlab.report.figures import facets

LABELS = {"review": "chosen by review", "random": "random candidates"}


def f1_by_answers(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure:
    """The mean F1 over the seeds, and its range, against the number of answers."""
    xlabel = "answers (simulated from the true matches)"
    figure, cells = facets(curves, "data", (3.4, 2.8), xlabel=xlabel, ylabel="F1")
    for axes, group in cells:
        for method, own in group.groupby("method", sort=False):
            f1 = own.groupby("x")["y"].agg(["mean", "min", "max"])
            axes.plot(f1["mean"], "o-", label=LABELS[method])
            axes.fill_between(f1.index, f1["min"], f1["max"], alpha=0.15)
    return figure
