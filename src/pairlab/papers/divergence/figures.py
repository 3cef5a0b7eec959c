"""Figures of the role-aware paper."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pairlab.report.figures import bars, facets
from pairlab.report.stats import select


def gap(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure:
    """The distribution of d(x, y) − d(y, x) for true pairs, and for the same pairs reversed."""
    gaps = select(curves, curve="gap")
    figure, cells = facets(gaps, "data", (4.0, 2.8), title="{}: role_bregman")
    for axes, rows in cells:
        edge = rows["y"].abs().quantile(0.99) or 1.0
        bins = np.linspace(-edge, edge, 41)
        for name, sign in (("true pairs", 1), ("reversed pairs", -1)):
            axes.hist(sign * rows["y"].clip(-edge, edge), bins, alpha=0.6, density=True, label=name)
        axes.set(xlabel="gap d(x, y) − d(y, x)", ylabel="density")
    return figure


def curvature(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure:
    """The mean trace of the Hessian at a term, against the term's depth."""
    traces = select(curves, curve="curvature")
    figure, cells = facets(traces, "data", (4.0, 2.8), title="{}: role_bregman")
    for axes, rows in cells:
        for seed, line in rows.groupby("seed"):
            axes.plot(line["x"], line["y"], marker="o", ms=3, label=f"seed {seed}")
        axes.set(xlabel="depth below a root", ylabel="tr ∇²φ(Pₜ y)")
        axes.locator_params("x", integer=True)
    return figure


def recipe_parts(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure:
    """Each data set's own measure, Spearman where there are ratings and otherwise MRR."""
    measure = runs["spearman"].fillna(runs["mrr"]) if "spearman" in runs else runs["mrr"]
    named = runs.assign(**{"MRR or Spearman": measure}, panel="test")
    return bars(named, curves, ["MRR or Spearman", "d_acc"], by="ablation", panel="panel")
