"""The figures of the margin experiments. An undefined value leaves a gap in its line."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, LogLocator

from pairlab.papers.margin.tables import PAPERS_RATIO, predicted
from pairlab.report.figures import COLOURS, facets, panels
from pairlab.report.stats import select

METHODS = dict(zip(("flow", "constant", "loss_based"), COLOURS, strict=False))
THEORY: Any = {"color": "black", "ls": ":", "lw": 1.2, "zorder": 3}


def dynamics(runs: pd.DataFrame, curves: pd.DataFrame, data: str) -> Figure:
    """Loss, norm and both margins against log t, a row for each network, with the rates."""
    heads = select(_shown(curves), data=data).groupby("head", sort=False)
    figure, grid = panels(len(heads), 4, (2.9, 2.1))
    for row, (head, part) in zip(grid, heads, strict=True):
        loss, product, norm, margin = row
        degree = runs.loc[runs["head"] == head, "degree"].iloc[0]
        for line, style in _lines(part[part["log_time"] > 1]):
            time = line["log_time"]
            loss.plot(time, line["log_loss"], **style)
            product.plot(time, np.exp(line["log_loss"] + time), **style)
            norm.plot(time, line["norm"], **style)
            margin.plot(time, line["margin"].where(line["margin"] > 0), **style)
            margin.plot(time, line["smoothed_margin"], color=style["color"], ls="--", lw=1)
            if style["label"] == "flow":
                _draw_rates(row, line.iloc[-1], degree, part["log_time"].max())
        margin.plot([], [], color="grey", ls="--", lw=1, label="smoothed margin γ̃")
        loss.set_yscale("symlog")
        for axes in (product, norm):
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter(LogFormatter())
            axes.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(1, 0.4)))
        for axes, name in zip(row, ("log loss", "loss × t", "‖θ‖", "margins"), strict=True):
            axes.set(xscale="log", xlabel="log t", title=f"{head} (L = {degree:g}): {name}")
    return figure


def schedules(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure:
    """The normalised margin against steps, with the exact optimum where it is known."""
    figure, cells = _grid(curves)
    for axes, part in cells:
        for line, style in _lines(part):
            axes.plot(line["step"], line["margin"].where(line["margin"] > 0), **style)
        same = runs.merge(part[["data", "head", "seed"]][:1])
        if "svm_margin" in same and same["svm_margin"].notna().any():
            axes.axhline(same["svm_margin"].max(), label="hard-margin SVM", **THEORY)
        axes.set(xscale="log", xlabel="step", ylabel="normalised margin γ̄", ylim=0)
    return figure


def robustness(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure:
    """L2 distances to a wrong answer at the attacked checkpoints."""
    figure, cells = _grid(curves)
    for axes, part in cells:
        for line, style in _lines(part.dropna(subset="robustness")):
            axes.plot(line["step"], line["robustness"], "o-", ms=3, **style)
            axes.plot(line["step"], line["train_robustness"], "s--", ms=3, color=style["color"])
        axes.plot([], [], "o-", ms=3, color="grey", label="median test input")
        axes.plot([], [], "s--", ms=3, color="grey", label="weakest training input")
        axes.set(xscale="log", xlabel="step", ylabel="L2 distance", ylim=0)
    return figure


def pairs(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure | None:
    """The two-tower classifier: its margin over training pairs, and its accuracy on test pairs."""
    towers = select(runs, head="two_tower", method="loss_based")
    if (curves := select(_shown(curves), head="two_tower")).empty:
        return None
    figure, ((margin, accuracy, both),) = panels(1, 3)
    for line, style in _lines(curves):
        margin.plot(line["step"], line["margin"].where(line["margin"] > 0), **style)
        accuracy.plot(line["step"], line["test_acc"], **style)
    for run in towers.dropna(subset="fit_step").itertuples():
        ends = [run.margin_at_fit, run.margin], [run.test_acc_at_fit, run.test_acc]
        both.plot(*ends, "o-", ms=3, color=METHODS["loss_based"])
    margin.set(xscale="log", xlabel="step", title="margin over training pairs")
    accuracy.set(xscale="log", xlabel="step", title="accuracy on test pairs")
    both.set(xlabel="margin", ylabel="test accuracy", title="each seed, from the fit to the end")
    both.locator_params(axis="x", nbins=5)
    return figure


def residuals(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure | None:
    """Both KKT residuals against log t, with a line for each seed."""
    if "path_residual" not in curves:
        return None
    late = curves[curves["log_time"] > 1]
    figure, cells = facets(late, "head", (2.6, 2.6), True, ylabel="distance from a KKT point")
    for axes, part in cells:
        for _, line in part.groupby("seed"):
            for metric, colour in zip(("path_residual", "kkt_residual"), COLOURS, strict=False):
                known = line.dropna(subset=metric)
                axes.plot(known["log_time"], known[metric], ".-", color=colour, lw=1, label=metric)
        axes.set(xscale="log", yscale="log", xlabel="log t")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_minor_formatter("")
    return figure


def epochs(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure | None:
    """The loss, the margins, accuracy and both distances against epochs; a line for each seed."""
    if "layer_margin" not in curves:
        return None
    curves = curves.assign(
        log_loss=curves["log_loss"] / np.log(10),
        layer_margin=curves["layer_margin"].where(curves["layer_margin"] > 0),
    )
    titles = {
        "log_loss": "log₁₀ of the training loss",
        "layer_margin": "margin over the layers' norms",
        "test_acc": "test accuracy",
        "train_robustness": "L2 distance, weakest training input",
        "robustness": "L2 distance, median test input",
    }
    figure, grid = panels(2, 3, (3.0, 2.4), sharex=True)
    _draw_ratios(grid[1, 2], curves.dropna(subset="layer_margin"))
    for axes, (metric, title) in zip(grid.flat, titles.items(), strict=False):
        known = curves.dropna(subset=metric)
        for (method, _), line in known.groupby(["method", "seed"], sort=False):
            colour = METHODS.get(str(method).removeprefix("sgd_"), "grey")
            axes.plot(line["step"], line[metric], ".-", ms=3, lw=1, color=colour, label=method)
        axes.set(xscale="log", xlabel="epoch", title=title)
        axes.tick_params(labelbottom=True)
    grid[0, 1].ticklabel_format(axis="y", scilimits=(0, 0))
    return figure


def _draw_ratios(axes: Any, curves: pd.DataFrame) -> None:
    """The schedule's margin over the constant step's. They are measured at different epochs."""
    for _, seed in curves.groupby("seed"):
        fast, slow = (select(seed, method=name) for name in ("sgd_loss_based", "sgd_constant"))
        if len(fast):
            margin = np.interp(slow["step"], fast["step"], fast["layer_margin"], left=np.nan)
            axes.plot(slow["step"], margin / slow["layer_margin"], ".-", ms=3, lw=1, color="grey")
    axes.axhline(PAPERS_RATIO, label="the paper's ratio, after 10,000 epochs", **THEORY)
    axes.set(xlabel="epoch", title="ratio of the two margins", ylim=(0, 2 * PAPERS_RATIO))


def _draw_rates(row: Any, end: pd.Series, degree: float, longest: float) -> None:
    """The theory leaves the constants open, so its curves go through the flow's last point."""
    time, rates = np.geomspace(1, longest), predicted(degree)
    clock = time / end["log_time"]
    log_product = end["log_loss"] + end["log_time"] - rates["loss_exponent"] * np.log(clock)
    row[0].plot(time, log_product - time, label="predicted rate", **THEORY)
    row[1].plot(time, np.exp(log_product), **THEORY)
    row[2].plot(time, end["norm"] * clock ** rates["norm_exponent"], **THEORY)


def _shown(curves: pd.DataFrame) -> pd.DataFrame:
    if curves.empty:  # A grid without seed 0.
        return pd.DataFrame(columns=["data", "head", "method"])
    return curves[curves["method"].isin(METHODS)]


def _lines(curves: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, dict[str, Any]]]:
    for method, line in curves.groupby("method", sort=False):
        yield line, {"color": METHODS[str(method)], "label": method}


def _grid(curves: pd.DataFrame) -> tuple[Figure, list[tuple[Any, pd.DataFrame]]]:
    """A row for each data set and a column for each network, without the two towers."""
    curves = _shown(curves).query("head != 'two_tower'")
    datas, heads = (list(curves[column].unique()) for column in ("data", "head"))
    figure, grid = panels(len(datas), len(heads), (2.6, 2.4))
    cells = []
    for (data, head), part in curves.groupby(["data", "head"], sort=False):
        cells.append((grid[datas.index(data), heads.index(head)], part))
        cells[-1][0].set_title(f"{data}: {head}")
    return figure, cells
