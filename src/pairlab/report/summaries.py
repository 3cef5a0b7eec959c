"""An experiment's main table, in two layouts: in full for reading, and compact for a paper."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd

from pairlab.report.stats import sampling_error
from pairlab.report.tables import METHOD_COLUMNS, Table, label, measured, summary

# A metric in neither list has no best value: a diagnostic, say, or a control's score.
HIGHER_IS_BETTER = re.compile(
    r"(\w+_)?(acc|auc|f1)|pauc|mrr|hits_\w+|spearman|wu_palmer|rank1|vr_at_.+|map(_xy|_yx)?"
    r"|accuracy|(bayes|plain)_agreement|(table_)?(precision|recall)|\w+_without_(leaks|head)"
)
LOWER_IS_BETTER = re.compile(r"excess_risk|eta_error")
DIAGNOSTICS = ("neg_rate", "best_step", "budget_ended", "balanced_acc_se")
PAPER_COLUMNS, PAPER_ROWS = 10, 40  # About what a page has room for.


def scores(runs: pd.DataFrame, metrics: Sequence[str]) -> list[str]:
    """Those of ``metrics`` that were measured, less the ones that only describe a run."""
    known = measured(runs, metrics)
    return [metric for metric in known if metric not in DIAGNOSTICS] or known


def full_table(title: str, runs: pd.DataFrame, by: list[str], metrics: Sequence[str]) -> Table:
    """Mean ± sd of every metric that ``runs`` have, in a row for each value of ``by``."""
    return Table(title, summary(runs, by, measured(runs, metrics)), _notes(runs))


def paper_table(
    title: str, runs: pd.DataFrame, by: list[str], metrics: Sequence[str], note: str
) -> Table:
    """The data sets side by side, each with as many of its first scores as there is room for."""
    across = _across(runs, by)
    keys = [column for column in by if column != across] or ["head"]
    runs = runs.assign(**{key: runs[key].map(label) for key in keys})
    groups = list(runs.groupby(across, sort=False)) if across else [("", runs)]
    rows = pd.MultiIndex.from_frame(runs[keys].drop_duplicates())
    columns: dict[Any, Any] = {("", key): rows.get_level_values(key) for key in keys}
    means = {}
    for group, part in groups:
        by_row = dict(iter(part.groupby(keys)))
        found = [by_row.get(row, part[:0]) for row in rows]
        shown = scores(part, metrics)[: max(1, PAPER_COLUMNS // len(groups))]
        for metric in shown:
            decimals = _decimals(part[metric], metric)
            columns[group, metric] = [_cell(own, metric, decimals, shown[0]) for own in found]
            means[group, metric] = [round(own[metric].mean(), decimals) for own in found]
    cells = pd.DataFrame(columns)
    cells = cells[(cells[list(means)] != "–").any(axis=1) | (not means)]
    # Under `beside`, a change describes the new head, and not the setting that it is compared in.
    methods = (*METHOD_COLUMNS, "changed") if "beside" in runs else METHOD_COLUMNS
    settings = rows.to_frame(index=False)[[key for key in keys if key not in methods]]
    counts = runs[runs["status"] == "ok"].groupby(by, dropna=False).size()
    notes = [_without(note, {*keys, *metrics} - {metric for _, metric in means}), *_notes(runs)]
    if cells.map(lambda cell: cell.endswith("†")).any(axis=None):
        notes.insert(0, "† In some runs the validation score was still rising at the last step.")
    return Table(title, cells, notes, _legend(counts), _best(means, settings, across))


def _across(runs: pd.DataFrame, by: list[str]) -> str | None:
    """What the column groups are: the data sets, or else the methods of a long table."""
    if "data" in by:  # Side by side, data sets that share no row would leave most cells empty.
        rows = runs[by].drop_duplicates().assign(data="")
        return "data" if rows.duplicated().any() else None
    if len(by) > 1 and len(runs[by].drop_duplicates()) > PAPER_ROWS:
        return next((column for column in by if column in METHOD_COLUMNS), None)
    return None


def _decimals(values: pd.Series, metric: str) -> int:
    """Three for a score; otherwise enough for three digits of the column's largest value."""
    largest = values[values.abs() < math.inf].abs().max()
    if HIGHER_IS_BETTER.fullmatch(metric) or not largest > 0:
        return 3
    return max(0, 2 - math.floor(math.log10(largest)))


def _cell(runs: pd.DataFrame, metric: str, decimals: int, first_metric: str) -> str:
    if (values := runs[metric].dropna()).empty:
        return "failed" if len(runs) and (runs["status"] != "ok").all() else "–"
    mean, sd = values.mean(), values.std()
    is_tiny = 0 < abs(mean) < 10**-decimals and not HIGHER_IS_BETTER.fullmatch(metric)
    spec = ".1e" if is_tiny or decimals > 5 or abs(mean) >= 1e5 else f".{decimals}f"
    text = f"{mean:{spec}}" + (f" ± {sd:{spec}}" if float(f"{sd:{spec}}") > 0 else "")
    was_cut_short = "budget_ended" in runs and runs["budget_ended"].max() > 0
    return text + "†" * bool(was_cut_short and metric == first_metric)


def _best(means: dict[Any, list[float]], settings: pd.DataFrame, across: str | None) -> set[Any]:
    """The cells with the best mean as printed, among those that differ in method or head alone."""
    contests: dict[Any, dict[Any, float]] = {}
    for (group, metric), values in means.items():
        sign = bool(HIGHER_IS_BETTER.fullmatch(metric)) - bool(LOWER_IS_BETTER.fullmatch(metric))
        for row, mean in enumerate(values):
            contest = (metric, *settings.iloc[row], group if across == "data" else "")
            if not math.isnan(mean):
                contests.setdefault(contest, {})[row, (group, metric)] = sign * mean
    return {
        cell
        for entries in contests.values()
        for cell, value in entries.items()
        if value == max(entries.values()) > min(entries.values())
    }


def _legend(counts: pd.Series) -> str:
    repeated = sorted(set(counts) - {1})
    if not repeated:
        return "Each figure is from one run."
    seeds = f"{repeated[0]}" + (f" to {repeated[-1]}" if len(repeated) > 1 else "")
    return (
        f"Mean ± standard deviation over {seeds} seeds. A figure without ± is from one run, or "
        "its deviation rounds to zero."
    )


def _without(note: str, columns: set[str]) -> str:
    """``note`` without the sentences that define ``columns``, which are gone or renamed."""
    openings = tuple(f"`{column}` is " for column in columns)
    return " ".join(s for s in re.split(r"(?<=\.) ", note) if not s.startswith(openings))


def _notes(runs: pd.DataFrame) -> list[str]:
    """What a reader of these numbers should know. A note on only some data sets names them."""
    applies_to = defaultdict(list)
    for data, part in runs.groupby("data", sort=False):
        own = [note for note in part["note"].unique() if note]
        if "one_way_pairs" in part and (count := part["one_way_pairs"].min()) > 0:
            own.append(
                f"`d_acc` rests on {count:,.0f} test pairs: a sampling error of "
                f"±{sampling_error(0.85, count):.3f} at 0.85 (95%), which the spread over seeds "
                "leaves out."
            )
        for note in own:
            applies_to[note].append(str(data))
    notes = [
        note if len(sets) == runs["data"].nunique() else f"{', '.join(sets)}: {note}"
        for note, sets in applies_to.items()
    ]
    if runs["changed"].nunique() == 1 and (changed := runs["changed"].iloc[0]):
        notes.append(f"Changed from the defaults: `{changed}`.")
    return notes + [f"Failed: {' '.join(text.split())}" for text in runs["error"].unique() if text]
