"""The tables that stand beside a directed experiment's own."""

from collections.abc import Sequence

import pandas as pd

from pairlab.report.stats import at_seeds, paired, select
from pairlab.report.tables import Table, measured, summary

SCORES = ("mrr", "d_acc", "spearman")
SHOWN = ("signals", "cosine", "bregman", "role_euclidean", "role_bregman", "generality")


def against_signals(runs: pd.DataFrame) -> Table:
    """Each run of ``role_bregman`` less the one run of ``signals``."""
    scores, rows = measured(runs, SCORES), []
    for (data, _), part in runs.groupby(["data", "changed"], sort=False):
        baseline = select(part, head="signals")
        for name, ours in select(part, head="role_bregman").groupby(_name(part), sort=False):
            if len(baseline) and len(ours) > 1:
                rows.append(
                    [data, name, *(paired(ours, at_seeds(baseline, ours), m) for m in scores)]
                )
    title = "role_bregman − signals, with paired 95% intervals"
    return Table.of(title, ["data", "ours", *scores], rows)


def without_leaks(runs: pd.DataFrame) -> Table:
    """Each score beside the same on the pairs that do not give their answer away."""
    columns = [name for score in SCORES for name in (score, f"{score}_without_leaks")]
    note = (
        "A pair leaks if the target's name stands in the source's text, if two training pairs "
        "lead from one item to the other, or if its reverse is among the training rows. "
        "`leak_share` is their share of the ranked pairs."
    )
    cells = _by_head(runs[runs["head"].isin(SHOWN)], ["leak_share", *columns])
    return Table("With and without the pairs that leak their answer", cells, [note])


def _by_head(runs: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    return summary(runs, ["data", _name(runs)], measured(runs, columns)).drop(columns="runs")


def _name(runs: pd.DataFrame) -> str:
    """The column that names a row: its method, where the grid is one of methods."""
    return "method" if "method" in runs and runs["method"].notna().all() else "head"
