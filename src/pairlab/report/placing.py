"""The tables and the figure of the experiments that place terms."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pairlab.metrics.intervals import interval
from pairlab.report.figures import facets
from pairlab.report.stats import sampling_error, select
from pairlab.report.tables import Table, mean_sd

METRICS = ["hits_at_1", "mrr", "wu_palmer"]
JUDGES = ["judge", "judge_best"]
WITHOUT = "hits_without_"
BINS = np.linspace(0, 1, 6)


def beside_published(runs: pd.DataFrame, published: Sequence[Mapping[str, Any]]) -> Table:
    """The judges' means, above the figures of others for the same data."""
    rows = []
    for data, judged in runs[runs["method"].isin(JUDGES)].groupby("data", sort=False):
        theirs = [entry for entry in published if entry["data"] == data]
        for method, group in judged.groupby("method") if theirs else ():
            rows.append([data, method, *(f"{group[m].mean():.3f}" for m in METRICS), "these runs"])
        for entry in theirs:
            rows.append(
                [data, entry["system"], *(f"{entry[m]:.3f}" for m in METRICS), entry["source"]]
            )
    columns = ["data", "system", *METRICS, "source"]
    return Table.of("Beside published systems", columns, rows, "They use other encoders than ours.")


def confidence(runs: pd.DataFrame) -> Table:
    """How much of the test the shortlist holds, and how the confident picks fare."""
    shown = ["shortlist_recall", "confident_share", "confident_precision"]
    shown += ["accepted_share", "accepted_precision", "hits_by_name_alone"]
    rows, notes = [], []
    for data, judged in runs[runs["method"].isin(JUDGES)].groupby("data", sort=False):
        judged = judged.reindex(columns=[*shown, "method", "hits_at_1", "queries", "named_queries"])
        for method, group in judged.groupby("method"):
            rows.append([data, method, *(mean_sd(group[name]) for name in shown)])
        queries, named = judged["queries"].max(), judged["named_queries"].max()
        error = sampling_error(judged["hits_at_1"].mean(), queries)
        notes.append(
            f"{data} has {queries:,.0f} test terms, of which {named:,.0f} name a parent in their "
            f"definition. Its accuracy has a sampling error of ±{error:.3f} (95%), which the "
            "spread over seeds leaves out."
        )
    legend = (
        "`confident`: first picks with a confidence of 0.8 or more. `accepted`: those that "
        "`--precision 0.9` accepts. `hits_by_name_alone`: the accuracy when the test terms come "
        "without their definitions."
    )
    return Table.of("The judge's confidence", ["data", "method", *shown], rows, legend, *notes)


def ablation(runs: pd.DataFrame) -> Table:
    """What the judge's accuracy loses without each family of signals."""
    runs = runs[runs["method"] == "judge"].dropna(axis=1, how="all")
    columns = [name for name in runs if name.startswith(WITHOUT)]
    cells = {"without": [name.removeprefix(WITHOUT) for name in columns]}
    for data, group in runs.groupby("data", sort=False) if columns else ():
        changes = [(group[name] - group["hits_at_1"]).dropna() for name in columns]
        seeds = max(map(len, changes))
        cells[f"{data} ({seeds} of its seeds)" if seeds < len(group) else data] = [
            f"{interval(change):+.3f}" if len(change) > 2 else f"{change.mean():+.3f}"
            for change in changes
        ]
    legend = (
        "The judge is fitted again on the same shortlists. An interval (95%) covers the seeds, and "
        "not the sampling of test terms. The families overlap, so a change near zero means that "
        "the others can stand in."
    )
    title = "The change in hits_at_1 without a family of signals"
    return Table(title, pd.DataFrame(cells), [legend])


def reliability(runs: pd.DataFrame, curves: pd.DataFrame) -> Figure:
    """How often the first pick of `place` is right against its confidence, over all seeds."""
    picks = select(curves, curve="reliability", method="judge")
    figure, cells = facets(picks, "data", (3.0, 3.0), sharey=True, xlim=(0, 1), ylim=(0, 1))
    for axes, group in cells:
        binned = group.groupby(pd.cut(group["x"], BINS, include_lowest=True), observed=True)
        centres, shares = [bounds.mid for bounds in binned.groups], binned.size() / len(group)
        axes.bar(centres, shares, 0.18, color="0.85", label="share of the picks")
        axes.plot([0, 1], [0, 1], ":", color="0.4", label="perfect")
        axes.plot(binned["x"].mean(), binned["y"].mean(), "o-", clip_on=False, label="share right")
        axes.set(xlabel="confidence of the first pick")
    return figure
