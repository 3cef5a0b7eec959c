"""The two questions of the experiment ``finetune``, as paired intervals."""

from collections.abc import Iterator

import pandas as pd

from pairlab.report.stats import paired, select
from pairlab.report.tables import Table, measured

HEADS = ("role_bregman", "role_euclidean", "bregman", "cosine")


def gains(runs: pd.DataFrame) -> Table:
    """What tuning the encoder adds under each head."""
    rows = []
    for data, metric, part in _scores(runs):
        is_tuned = part["encoder"].str.endswith("_tuned")
        pairs = zip(_by_head(part[is_tuned]), _by_head(part[~is_tuned]), strict=True)
        rows.append([data, metric, *(_difference(a, b, metric) for a, b in pairs)])
    return _table("tuned − frozen", ["data", "metric", *HEADS], rows)


def heads(runs: pd.DataFrame) -> Table:
    """What the convex network, the roles, and both together add, under each encoder."""
    rows = []
    for data, metric, both in _scores(runs):
        for encoder, part in both.groupby("encoder", sort=False):
            ours, *others = _by_head(part)
            rows.append([data, metric, encoder, *(_difference(ours, b, metric) for b in others)])
    return _table("role_bregman − each other head", ["data", "metric", "encoder", *HEADS[1:]], rows)


def _scores(runs: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each data set's runs, once with its own measure and once with ``d_acc``."""
    if "encoder" not in runs:
        return
    for (data, _), part in runs.groupby(["data", "changed"], sort=False):
        own = measured(part, ["spearman", "hits_at_1", "mrr"])[:1]
        for metric in measured(part, [*own, "d_acc"]):
            yield str(data), metric, part


def _by_head(runs: pd.DataFrame) -> list[pd.DataFrame]:
    return [select(runs, head=head) for head in HEADS]


def _difference(a: pd.DataFrame, b: pd.DataFrame, metric: str) -> str:
    is_paired = a["seed"].is_unique and b["seed"].is_unique and a["seed"].isin(b["seed"]).sum() > 1
    return f"{paired(a, b, metric):+.3f}" if is_paired else "–"


def _table(title: str, columns: list[str], rows: list[list]) -> Table:
    cells = pd.DataFrame(rows, columns=columns)
    filled = cells[(cells.filter(HEADS) != "–").any(axis=1)]
    note = "The intervals cover both the seeds and the sampling of test items."
    return Table(f"{title}, with paired 95% intervals", filled, [note])
