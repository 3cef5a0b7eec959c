"""Figures of the role-aware paper."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pairlab.report.figures import bars, legend_below, panels


def gap(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure | None:
    """The distribution of d(x, y) − d(y, x) for true pairs, and for the same pairs reversed."""
    if (curves := curves[curves["curve"] == "gap"]).empty:
        return None
    groups = curves.groupby("data", sort=False)
    figure, grid = panels(1, len(groups), (4.0, 2.8))
    for axes, (data, rows) in zip(grid[0], groups, strict=True):
        edge = rows["y"].abs().quantile(0.99) or 1.0
        bins = np.linspace(-edge, edge, 41)
        for name, sign in (("true pairs", 1), ("reversed pairs", -1)):
            axes.hist(sign * rows["y"].clip(-edge, edge), bins, alpha=0.6, density=True, label=name)
        axes.set(title=f"{data}: role_bregman", xlabel="gap d(x, y) − d(y, x)", ylabel="density")
    legend_below(figure)
    return figure


def curvature(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure | None:
    """The mean trace of the Hessian at a term, against the term's depth."""
    if (curves := curves[curves["curve"] == "curvature"]).empty:
        return None
    groups = curves.groupby("data", sort=False)
    figure, grid = panels(1, len(groups), (4.0, 2.8))
    for axes, (data, rows) in zip(grid[0], groups, strict=True):
        for seed, line in rows.groupby("seed"):
            axes.plot(line["x"], line["y"], marker="o", ms=3, label=f"seed {seed}")
        axes.set(title=f"{data}: role_bregman", xlabel="depth below a root", ylabel="tr ∇²φ(Pₜ y)")
        axes.locator_params("x", integer=True)
    legend_below(figure)
    return figure


def ablation(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure | None:
    """Each head at both input scales."""
    named = runs.assign(head=runs["head"].where(runs["alpha"] > 0, runs["head"] + ", α = 0"))
    return bars(named, curves, ["d_acc", "r_acc", "mrr"], hue="scale")


def recipe_parts(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure | None:
    """Each data set's own measure, Spearman where there are ratings and otherwise MRR."""
    measure = runs["spearman"].fillna(runs["mrr"]) if "spearman" in runs else runs["mrr"]
    named = runs.assign(**{"MRR or Spearman": measure}, panel="test")
    return bars(named, curves, ["MRR or Spearman", "d_acc"], by="ablation", panel="panel")
