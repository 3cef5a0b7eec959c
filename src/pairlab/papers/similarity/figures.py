"""Tables and figures of the similarity experiments."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pairlab.metrics.intervals import Interval, interval
from pairlab.rates import rate_exponent
from pairlab.report.figures import COLOURS, facets, panels
from pairlab.report.stats import select
from pairlab.report.tables import Table, label


def slope(runs: pd.DataFrame) -> Interval:
    """The slope of log excess risk against log n: one fit a seed, and their interval."""
    fits = [
        np.polyfit(np.log(seed["train"]), np.log(seed["excess_risk"]), 1)[0]
        for _, seed in runs.groupby("seed")
        if seed["train"].nunique() > 1
    ]
    return interval(pd.Series(fits, dtype=float))


def bound_slope(runs: pd.DataFrame) -> float:
    """The slope of the paper's bound for the generator of these runs."""
    return -rate_exponent(*runs[["p", "r", "theta"]].iloc[0])


def slopes(runs: pd.DataFrame) -> Table:
    """Each head's fitted slope under the hinge loss, beside the bound's."""
    rows = [
        [head, f"{slope(group):.3f}", f"{bound_slope(group):.3f}"]
        for head, group in _hinge(runs).groupby("head", sort=False)
    ]
    title = "Slope of log excess risk against log n, with 95% intervals"
    return Table.of(title, ["head", "fitted slope", "the bound's slope"], rows)


def rate(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure | None:
    """Excess risk against n on log–log axes: every run, and the geometric mean over seeds."""
    runs = _hinge(runs)
    if runs.empty:
        return None
    figure, ((axes,),) = panels(1, 1, (4.8, 3.6))
    for colour, (head, group) in zip(COLOURS, runs.groupby("head", sort=False), strict=False):
        means = np.exp(np.log(group["excess_risk"]).groupby(group["train"]).mean())
        axes.loglog(group["train"], group["excess_risk"], ".", color=colour, alpha=0.3)
        axes.loglog(means, "o-", color=colour, ms=4, label=f"{head}: slope {slope(group):.2f}")
    power, sizes = bound_slope(runs), means.index.to_numpy()
    guide = means.iloc[0] * (sizes / sizes[0]) ** power
    axes.loglog(sizes, guide, "k--", lw=1, label=f"the bound's slope, {power:.2f} (any height)")
    axes.set(xlabel="training items n", ylabel="excess hinge risk")
    axes.set_xticks(sizes, map(str, sizes))
    axes.set_xticks([], minor=True)
    return figure


def calibration(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure | None:
    """The true η of pairs binned by their estimate, at the largest n, pooled over seeds."""
    if (curves := select(curves, curve="calibration")).empty:
        return None
    size = curves["train"].max()
    names: Any = {
        "title": f"{{}}, n = {size:,}",
        "xlabel": "estimate of η",
        "ylabel": "mean true η",
    }
    figure, cells = facets(select(curves, train=size), "head", (3.0, 3.1), sharey=True, **names)
    for axes, group in cells:
        axes.plot([0, 1], [0, 1], "k--", lw=1, label="calibrated")
        for loss, part in group.groupby("loss", sort=False):
            bins = (part["estimate"] * 10).astype(int)
            sums = part[["estimate", "eta"]].mul(part["share"], axis=0).groupby(bins).sum()
            means = sums.div(part["share"].groupby(bins).sum(), axis=0)
            axes.plot(means["estimate"], means["eta"], "o-", ms=3, label=loss)
    return figure


def heat_maps(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure:
    """λ against m: agreement with the true metric above, and accuracy on sampled labels below."""
    heads = dict(list(runs.groupby("head", sort=False)))
    constant = runs.assign(bayes_agreement=0.5, accuracy=runs["constant_accuracy"])
    figure, grid = panels(2, len(heads) + 1, (2.8, 2.3), sharex=True, sharey=True)
    for row, metric in zip(grid, ("bayes_agreement", "accuracy"), strict=True):
        for axes, (name, group) in zip(row, [*heads.items(), ("constant", constant)], strict=True):
            cells = 100 * group.pivot_table(metric, "classes", "uncertain")
            cells = cells.reindex_like(runs.pivot_table(metric, "classes", "uncertain"))
            image = axes.imshow(cells, vmin=50, vmax=100, aspect="auto", origin="lower")
            for (y, x), value in np.ndenumerate(cells):
                colour = "black" if value > 80 else "white"
                text = "" if np.isnan(value) else f"{value:.1f}"
                axes.text(x, y, text, ha="center", va="center", color=colour, size=8)
            axes.set_xticks(range(cells.shape[1]), map(label, cells.columns))
            axes.set_yticks(range(len(cells)), map(label, cells.index))
            axes.set_title(f"{name}\n{metric}")
            axes.grid(False)
        row[0].set(ylabel="classes m")
    for axes in grid[-1]:
        axes.set(xlabel="uncertain mass λ")
    figure.colorbar(image, ax=grid, label="%, mean over seeds", aspect=40)
    return figure


def spread(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure:
    """Agreement with the true metric against the uncertain region's radius, for each λ."""
    names: Any = {"xlabel": "spread (a cluster's radius is 1)", "ylabel": "bayes_agreement"}
    figure, cells = facets(runs, "uncertain", sharey=True, title="λ = {}", **names)
    for axes, part in cells:
        for colour, (head, group) in zip(COLOURS, part.groupby("head", sort=False), strict=False):
            axes.semilogx(group["spread"], group["bayes_agreement"], ".", color=colour, alpha=0.3)
            means = group.groupby("spread")["bayes_agreement"].mean()
            axes.semilogx(means, "o-", color=colour, ms=4, label=head)
        axes.axhline(0.5, color="black", ls="--", lw=1, label="constant answer")
    return figure


def seeds(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure:
    """Each seed's balanced accuracy, and the mean with its 95% interval, for each data set."""
    heads = list(runs["head"].unique())
    figure, cells = facets(runs, "data", (3.0, 2.0), sharey=True, xlabel="balanced accuracy, %")
    for axes, part in cells:
        for y, head in enumerate(heads):
            values = 100 * part.loc[part["head"] == head, "balanced_acc"]
            mean, low, _ = interval(values)
            axes.plot(values, [y + 0.2] * len(values), ".", color=COLOURS[y], alpha=0.4)
            axes.errorbar(mean, y, xerr=mean - low, fmt="o", ms=4, color=COLOURS[y])
        axes.set_ylim(len(heads) - 0.4, -0.5)
        axes.set_yticks(range(len(heads)), heads)
    return figure


def _hinge(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs that the bound covers, if they have several sizes."""
    runs = runs[runs["loss"] == "pair_hinge"]
    return runs if runs["train"].nunique() > 1 else runs[:0]
