"""An experiment's main table: a row for each setting, with its best values and its notes."""

import re
from collections.abc import Hashable, Sequence

import pandas as pd

from pairlab.report.stats import sampling_error
from pairlab.report.tables import Table, measured, summary

# A metric in neither list has no best value: a diagnostic, say, or a control's score.
HIGHER_IS_BETTER = re.compile(
    r"(\w+_)?(acc|auc|f1)|pauc|mrr|hits_\w+|spearman|wu_palmer|rank1|vr_at_.+|map(_xy|_yx)?"
    r"|accuracy|(bayes|plain)_agreement|(table_)?(precision|recall)"
)
LOWER_IS_BETTER = re.compile(r"excess_risk|eta_error")
METHOD_COLUMNS = ("method", "head")


def summary_table(
    title: str, runs: pd.DataFrame, by: Sequence[str], metrics: Sequence[str]
) -> Table:
    """Mean ± sd of those ``metrics`` that ``runs`` have, for each value of ``by``."""
    by = list(by)
    # Where a table mixes data sets, each note names its own.
    parts = runs.groupby("data", sort=False) if runs["data"].nunique() > 1 else [("", runs)]
    notes = [f"{data}: {note}" if data else note for data, part in parts for note in _notes(part)]
    if runs["changed"].nunique() > 1:
        by.append("changed")
    elif changed := runs["changed"].iloc[0]:
        notes.append(f"Changed from the defaults: `{changed}`.")
    notes += [f"Failed: {' '.join(text.split())}" for text in runs["error"].unique() if text]
    metrics = measured(runs, metrics)
    cells = summary(runs, by, metrics)
    legend = "Mean ± standard deviation over the runs, one for each seed."
    return Table(title, cells, notes, legend, _best(cells, by, metrics))


def _best(cells: pd.DataFrame, by: list[str], metrics: list[str]) -> set[tuple[Hashable, Hashable]]:
    """The cells with the best mean as printed, among rows that differ in method or head alone."""
    settings = [column for column in by if column not in METHOD_COLUMNS]
    best: set[tuple[Hashable, Hashable]] = set()
    for _, compared in cells.groupby(settings) if settings else [("", cells)]:
        for metric in metrics:
            means = pd.to_numeric(compared[metric].str.partition(" ")[0], errors="coerce")
            if means.nunique() < 2:
                continue
            if HIGHER_IS_BETTER.fullmatch(metric):
                best |= {(row, metric) for row in means.index[means == means.max()]}
            elif LOWER_IS_BETTER.fullmatch(metric):
                best |= {(row, metric) for row in means.index[means == means.min()]}
    return best


def _notes(runs: pd.DataFrame) -> list[str]:
    """What a reader of one data set's numbers should know."""
    notes = [note for note in runs["note"].unique() if note]
    if "one_way_pairs" in runs and (count := runs["one_way_pairs"].min()) > 0:
        notes.append(
            f"`d_acc` rests on {count:,.0f} test pairs: a sampling error of "
            f"±{sampling_error(0.85, count):.3f} at 0.85 (95%), which the spread over seeds "
            "leaves out."
        )
    return notes
