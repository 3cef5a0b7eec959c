"""The tables of the experiment ``matching``, beyond its summary."""

from collections.abc import Mapping, Sequence

import pandas as pd

from pairlab.metrics.intervals import difference
from pairlab.report.stats import sampling_error, select
from pairlab.report.tables import Table, mean_sd

ABLATED = "f1_without_"
OURS = {
    "`match`": ("judge", "f1"),
    "`match` without competitors, so judging a pair alone": ("judge", f"{ABLATED}competitors"),
    "`match` with no encoder and no head (`signals`)": ("signals", "f1"),
    "`judge_best`": ("judge_best", "f1"),
    "`judge_best` without competitors": ("judge_best", f"{ABLATED}competitors"),
    "`judge_best` without its tuned encoders": ("judge_best", f"{ABLATED}head"),
    "Cosine of character TF-IDF": ("tfidf", "f1"),
    "Sampling error of `match` (95%)": ("judge", "f1_error"),
}


def _by_data(runs: pd.DataFrame, metric: str) -> dict[str, str]:
    if metric not in runs:
        return {}
    return {str(data): mean_sd(part[metric]) for data, part in runs.groupby("data", sort=False)}


def _table(title: str, rows: Mapping[str, Mapping[str, str]], notes: Sequence[str]) -> Table:
    cells = pd.DataFrame([{"": name, **row} for name, row in rows.items() if row])
    return Table(title, cells.fillna("–"), list(notes))


def _quoted(figures: Mapping[str, Mapping[str, float]], runs: pd.DataFrame) -> dict[str, dict]:
    sets = set(runs["data"])
    return {
        name: {data: f"{value:.3f}" for data, value in row.items() if data in sets}
        for name, row in figures.items()
    }


def f1(
    runs: pd.DataFrame,
    split: str,
    title: str,
    notes: Sequence[str],
    published: Mapping[str, Mapping[str, float]] | None = None,
) -> Table:
    """Our methods' F1 on the test pairs of one split, and any ``published`` figures."""
    own = select(runs, split=split)
    rows = {name: _by_data(select(own, method=m), metric) for name, (m, metric) in OURS.items()}
    return _table(title, rows | _quoted(published or {}, runs), notes)


def shortlist(
    runs: pd.DataFrame, published: Mapping[str, Mapping[str, float]], notes: Sequence[str]
) -> Table:
    """The share of all true matches that the shortlist holds."""
    metrics = {
        "10 for each source": "source_recall_at_10",
        "10 for each target": "target_recall_at_10",
        "The whole shortlist": "shortlist_recall",
    }
    own = select(runs, split="published", method="judge")
    rows = {name: _by_data(own, metric) for name, metric in metrics.items()}
    return _table("Recall of the shortlist", rows | _quoted(published, runs), notes)


def precision(runs: pd.DataFrame, notes: Sequence[str]) -> Table:
    """What ``--precision 0.95`` gave, beside the sampling error of a true 0.95."""
    rows = []
    for (data, split), part in select(runs, method="judge").groupby(["data", "split"], sort=False):
        for prefix, name in (("", "test pairs"), ("table_", "whole table")):
            accepted = part.get(f"{prefix}accepted_at_95")
            if accepted is not None and accepted.mean() > 0:
                cells = [mean_sd(part[f"{prefix}{m}_at_95"]) for m in ("precision", "recall")]
                error = sampling_error(0.95, accepted.mean())
                rows.append([data, split, name, *cells, f"{accepted.mean():.0f}", f"±{error:.3f}"])
    columns = ["data", "split", "on", "precision", "recall", "accepted", "sampling error"]
    return Table.of("With `--precision 0.95`", columns, rows, *notes)


def shares(runs: pd.DataFrame, notes: Sequence[str]) -> Table:
    """The F1 that is lost without each family of signals, with its paired interval over seeds."""
    runs, rows = select(runs, split="published", method="judge"), {}
    for column in (name for name in runs if str(name).startswith(ABLATED)):
        rows[str(column).removeprefix(ABLATED)] = {
            str(data): f"{difference(part['f1'], part[column]):+.3f}"
            for data, part in runs.groupby("data", sort=False)
            if part[column].notna().all()  # The fit may not have used this family.
        }
    return _table("Each signal's share: the F1 that it adds to all the others", rows, notes)
