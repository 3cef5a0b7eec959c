"""The experiment ``robustness``: whether a verdict survives another learning rate or budget."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pairlab.report.figures import panels
from pairlab.report.tables import Table
from pairlab.report.verdicts import NOT_RUN, PAPERS, Finding, NotRun, Results, apply_rule, stated

SEEDS = 3
CHOSEN = "chosen"
VARIANTS = {
    CHOSEN: "as chosen",
    "slower": "at a third of the learning rate",
    "faster": "at three times the learning rate",
    "longer": "at twice the budget",
}


class Repeats(Results):
    """One variant's runs, read as the experiments that they repeat, for the same rules."""

    def __init__(self, runs: pd.DataFrame, variant: str) -> None:
        super().__init__(Path())
        self._runs = runs[runs["variant"] == variant]

    def runs(self, experiment: str, seeds: int, **where: Any) -> pd.DataFrame:
        return super().runs(experiment, min(seeds, SEEDS), **where)

    def _read(self, experiment: str) -> pd.DataFrame:
        runs = self._runs[self._runs["experiment"] == experiment]
        if runs.empty:
            raise NotRun(f"robustness has no runs of {experiment}.")
        # Beside other experiments' columns, `task.alpha` may have lost its short name.
        own = list(runs.dropna(axis="columns", how="all"))
        short = {str(key).rpartition(".")[2]: runs[key] for key in own}
        return runs.assign(**{leaf: short[leaf] for leaf in short if leaf not in own})


def repeated_verdicts(runs: pd.DataFrame) -> dict[str, dict[str, str]]:
    """Each claim's verdict in each variant. Its ``repeat`` block narrows its rule to these runs."""
    if runs.empty:
        return {}
    variants = {variant: Repeats(runs, variant) for variant in VARIANTS}
    return {
        key: {
            v: apply_rule(claim["judge"] | claim["repeat"], variants[v]).verdict for v in VARIANTS
        }
        for paper in PAPERS
        for key, claim in stated(paper)["claims"].items()
        if "repeat" in claim
    }


def mention(repeats: Mapping[str, str], finding: Finding) -> None:
    """Add to a claim's ``finding`` the variants that change its verdict, if any do."""
    chosen, others = repeats[CHOSEN], defaultdict(list)
    for variant, verdict in repeats.items():
        if verdict != chosen:
            others[verdict].append(VARIANTS[variant])
    if chosen == NOT_RUN:
        missing = "It was not repeated: `robustness` lacks a run that it needs."
        finding.note = f"{finding.note} {missing}".strip()
    elif others:
        changes = (f"“{verdict}” {' or '.join(where)}" for verdict, where in others.items())
        finding.ours += f" In the small repeat, “{chosen}” flips to {', and to '.join(changes)}."


def verdicts(runs: pd.DataFrame) -> Table:
    """The verdicts on these repeated runs."""
    return verdict_table(repeated_verdicts(runs))


def verdict_table(claims: Mapping[str, Mapping[str, str]]) -> Table:
    """A row for each claim that was repeated, and a column for each variant."""
    repeated = [key for key, repeats in claims.items() if repeats.get(CHOSEN, NOT_RUN) != NOT_RUN]
    return Table.of(
        "Robustness of the verdicts",
        ["Claim", *(words.capitalize() for words in VARIANTS.values())],
        [[key, *claims[key].values()] for key in repeated],
        f"Each claim is judged by its own rule on a cheap part of its grid, with {SEEDS} seeds. So "
        "its verdict as chosen may differ from that of the full tables, and a flip is a change "
        "from the first column.",
    )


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
        for (variant, words), offset in zip(VARIANTS.items(), offsets, strict=True):
            own = group["variant"] == variant
            axes.plot(group.loc[own, metric], rows[own] + offset, ".", label=words)
        axes.set(title=f"{experiment}: {metric}", ylim=(len(cells) - 0.5, -0.5))
        axes.set_yticks(range(len(cells)), _own_overrides(list(cells)))
        axes.set_yticks(np.arange(len(cells) - 1) + 0.5, minor=True)
        axes.tick_params(which="minor", length=0)
        axes.grid(False, axis="y")
        axes.grid(True, axis="y", which="minor")
    return figure


def _own_overrides(cells: list[str]) -> list[str]:
    """Each cell's overrides, less those that all share. The table has them whole."""
    words = [cell.split() for cell in cells]
    shared = set.intersection(*map(set, words))
    return [" ".join(word for word in cell if word not in shared) for cell in words]
