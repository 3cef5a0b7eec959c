"""The table and the figure of the experiment ``robustness``."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pairlab.report.figures import COLOURS, legend_below, panels
from pairlab.report.judging import Recheck, rechecks
from pairlab.report.repeats import SEEDS, VARIANTS
from pairlab.report.tables import Table

NOTE = (
    f"Each claim is judged by its own rule on a cheap part of its grid, with {SEEDS} seeds. So its "
    "verdict as chosen may differ from that of the full tables, and a flip is a change from the "
    "first column."
)


def verdicts(runs: pd.DataFrame) -> Table:
    """The verdicts on these repeated runs."""
    return verdict_table(list(rechecks(runs).values()))


def verdict_table(checks: Sequence[Recheck]) -> Table:
    """A row for each claim that was repeated, and a column for each variant."""
    rows = [
        [check.id, *(check.findings[variant].verdict for variant in VARIANTS)]
        for check in checks
        if check.was_run
    ]
    columns = ["Claim", *(words.capitalize() for words in VARIANTS.values())]
    return Table("Robustness of the verdicts", pd.DataFrame(rows, columns=columns), [NOTE])


def seeds(runs: pd.DataFrame, curves: pd.DataFrame, metrics: Mapping[str, str]) -> Figure | None:
    """Every repeated run, in a panel for each experiment that ``metrics`` names."""
    groups = runs[runs["experiment"].isin(list(metrics))].groupby("experiment", sort=False)
    if not len(groups):
        return None
    counts = groups["repeat"].nunique()
    figure, grid = panels(len(groups), 1, (8.5, 0.6 + 0.36 * counts.mean()), height_ratios=counts)
    for axes, (experiment, group) in zip(grid[:, 0], groups, strict=True):
        rows, cells = pd.factorize(group["repeat"])
        metric, offsets = metrics[str(experiment)], np.linspace(-0.27, 0.27, len(VARIANTS))
        for (variant, words), offset, colour in zip(
            VARIANTS.items(), offsets, COLOURS, strict=False
        ):
            own = group["variant"] == variant
            axes.plot(group.loc[own, metric], rows[own] + offset, ".", color=colour, label=words)
        axes.set(title=f"{experiment}: {metric}", ylim=(len(cells) - 0.5, -0.5))
        axes.set_yticks(range(len(cells)), _differences(list(cells)))
        axes.set_yticks(np.arange(len(cells) - 1) + 0.5, minor=True)
        axes.tick_params(which="minor", length=0)
        axes.grid(False, axis="y")
        axes.grid(True, axis="y", which="minor")
    legend_below(figure)
    return figure


def _differences(cells: list[str]) -> list[str]:
    """Each cell's overrides, less those that all share. The table has them whole."""
    words = [cell.split() for cell in cells]
    shared = set.intersection(*map(set, words))
    return [" ".join(word for word in cell if word not in shared) for cell in words]
