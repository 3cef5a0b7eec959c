"""New runs beside committed ones. A copied row names its folder in the column ``beside``."""

from collections.abc import Sequence

import pandas as pd

from pairlab.report.stats import at_seeds, paired
from pairlab.report.summaries import scores
from pairlab.report.tables import METHOD_COLUMNS, Table, label

SUFFIX = " (new)"


def is_new(frame: pd.DataFrame) -> pd.Series:
    """Which rows were trained in this folder."""
    return frame.get("beside", pd.Series("", frame.index)) == ""


def kept_apart(frame: pd.DataFrame) -> pd.DataFrame:
    """``frame`` with " (new)" after each new name that a committed row has too."""
    if (new := is_new(frame)).all():
        return frame
    columns = [column for column in METHOD_COLUMNS if column in frame]
    names = frame[columns].fillna("").agg(" ".join, axis=1)
    clash = new & names.isin(names[~new])
    return frame.assign(**{c: frame[c].mask(clash, frame[c] + SUFFIX) for c in columns})


def new_minus_committed(
    runs: pd.DataFrame, keys: Sequence[str], metrics: Sequence[str]
) -> Table | None:
    """Each new row less each committed row with the same data and settings.

    ``keys`` are the columns that tell rows apart.
    """
    if is_new(runs).all():
        return None
    settings = ["data", *(key for key in keys if key not in ("data", "changed", *METHOD_COLUMNS))]
    naming = [key for key in keys if key not in settings] or ["head"]
    runs = runs.assign(
        name=[" ".join(filter(None, map(label, row))) for row in runs[naming].values]
    )
    metrics, rows = scores(runs[is_new(runs)], metrics), []
    for values, part in runs.groupby(settings, sort=False, dropna=False):
        new, committed = part[is_new(part)], part[~is_new(part)]
        for name, ours in new.groupby("name", sort=False):
            for other, theirs in committed.groupby("name", sort=False):
                # One run among rows with several is a method that draws no random numbers.
                is_fixed = len(theirs) == 1 and committed["seed"].nunique() > 1
                matched = at_seeds(theirs, ours) if is_fixed else theirs
                seeds = ours["seed"].isin(matched["seed"]).sum()
                gains = (paired(ours, matched, metric) for metric in metrics)
                rows.append([*map(label, values), name, other, *gains, seeds])
    return Table.of(
        "New rows − committed rows, with paired 95% intervals",
        [*settings, "new", "committed", *metrics, "seeds"],
        rows,
        f"The committed rows are copied from `{runs['beside'].max()}`. Runs are paired by seed, "
        "and an interval needs two seeds that both rows have.",
    )
