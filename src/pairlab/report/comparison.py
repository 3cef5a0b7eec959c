"""``pairlab report DIR --against DIR``: whether a rerun agrees with a committed table."""

import math
from collections import Counter
from pathlib import Path

import pandas as pd

from pairlab.common.errors import PairlabError
from pairlab.report.beside import SUFFIX, is_new
from pairlab.report.experiment import Experiment, experiment_folders
from pairlab.report.summaries import HIGHER_IS_BETTER
from pairlab.report.tables import Table, escaped, label, mean_sd, measured
from pairlab.report.verdicts import DEVICES

AGREES, DIFFERS, UNCLEAR, FAILED, NEW = "agrees", "differs", "unclear", "failed", "not committed"
LIMIT = 3  # Standard deviations. The mean of any of ten seeds lies within 2.85 of the mean of all.
RULE = (
    f"A row agrees if each of its means lies within {LIMIT} standard deviations of the committed "
    "row's, or differs only by rounding. The metric shown is the one that comes nearest to that "
    "limit, or goes furthest past it. A row is unclear if a mean has moved and no seeds show how "
    "far it may."
)


def compare(folder: Path, against: Path) -> str:
    """A verdict on each row of ``folder``, as Markdown. Nothing is written.

    Each of the two is one experiment's folder, or a folder of experiments.
    """
    reruns = experiment_folders(folder)
    committed = experiment_folders(against)
    if (folder / "runs.csv").exists() and (against / "runs.csv").exists():
        committed = dict(zip(reruns, committed.values(), strict=True))
    if not (names := [name for name in reruns if name in committed]):
        raise PairlabError(f"{against} has no experiment called {' or '.join(reruns)}")
    tables = [_table(Experiment.load(reruns[n]), Experiment.load(committed[n])) for n in names]
    counts = Counter(verdict for table in tables for verdict in table.cells["verdict"])
    parts = [f"# {escaped(f'{folder} against {against}')}", RULE, *map(Table.markdown, tables)]
    if others := [name for name in reruns if name not in committed]:
        parts.append(escaped(f"Not in {against}, and so not compared: {', '.join(others)}."))
    if skipped := len(committed) - len(names):
        parts.append(f"Not rerun: {skipped} of the {len(committed)} committed experiments.")
    totals = ", ".join(f"{verdict} {count}" for verdict, count in counts.most_common())
    return "\n\n".join([*parts, f"Rows: {totals}."])


def _table(rerun: Experiment, committed: Experiment) -> Table:
    # A folder under another name may not know its own axes and metrics, so take those of both.
    axes = [axis.rpartition(".")[2] for axis in (*committed.axes, *rerun.axes)]
    keys = [key for key in dict.fromkeys(["data", "method", "head", *axes]) if key != "seed"]
    metrics = dict.fromkeys([*committed.layout["metrics"], *rerun.layout["metrics"]])
    metrics.pop("budget_ended", None)
    ours, theirs = _rows(rerun, keys), _rows(committed, keys)
    has_seeds = committed.runs["seed"].nunique() > 1
    rows, matched = [], set()
    for key, runs in ours.items():
        if not is_new(runs).any():
            continue
        # A row with changed settings faces the same change if there is one, or else the plain row.
        plain = (*(name.removesuffix(SUFFIX) for name in key[:-1]), "")
        other = next((candidate for candidate in (key, plain) if candidate in theirs), None)
        matched.add(other)
        reference = theirs[other] if other else runs[:0]
        runs, reference = (frame[frame["status"] == "ok"] for frame in (runs, reference))
        if runs.empty or reference.empty:
            outcome = [FAILED if runs.empty else NEW, "", "", ""]
        else:
            outcome = _outcome(runs, reference, measured(reference, metrics), has_seeds)
        rows.append([*key, *outcome, f"{len(runs)} and {len(reference)}"])
    columns = [*keys, "changed", "verdict", "metric", "rerun", "committed", "seeds"]
    table = Table.of(rerun.folder.name, columns, rows)
    table.cells = table.cells.loc[:, (table.cells != "").any()]
    if missing := len(theirs.keys() - matched):
        table.notes.append(f"Not rerun: {missing} of the {len(theirs)} committed rows.")
    if changed_data := _changed_data(rerun.runs, committed.runs):
        table.notes.append(f"The data or features are not the committed ones in {changed_data}.")
    if failed := (rerun.runs["status"] != "ok").sum():
        table.notes.append(f"Left out, because they failed: {failed} of the rerun's runs.")
    return table


def _changed_data(ours: pd.DataFrame, theirs: pd.DataFrame) -> str:
    """The data sets that both sides have a hash of, with no hash in common."""
    new, old = (
        runs.reindex(columns=["data", "seed", "data_hash"]).dropna() for runs in (ours, theirs)
    )
    both = new.merge(old, on=["data", "seed"])
    is_same = (both["data_hash_x"] == both["data_hash_y"]).groupby(both["data"]).any()
    return ", ".join(is_same.index[~is_same])


def _rows(experiment: Experiment, keys: list[str]) -> dict[tuple, pd.DataFrame]:
    """The runs of each row, by its ``keys`` and its changed settings, the device aside."""
    runs = experiment.runs
    short = runs.rename(columns={axis: axis.rpartition(".")[2] for axis in experiment.axes})
    names = short.reindex(columns=keys).map(label)
    names["changed"] = [" ".join(sorted(set(text.split()) - DEVICES)) for text in runs["changed"]]
    if names.assign(seed=runs["seed"], raw=runs["changed"]).duplicated().any():
        raise PairlabError(
            f"{experiment.folder / 'runs.csv'} has the same row and seed twice. If the folder was "
            "renamed, give it its experiment's name again"
        )
    return dict(iter(runs.groupby([names[key] for key in names], sort=False)))


def _outcome(
    runs: pd.DataFrame, reference: pd.DataFrame, metrics: list[str], has_seeds: bool
) -> list[str]:
    """The verdict, and the metric that is furthest off with its two values."""
    runs = runs.reindex(columns=metrics)
    # A metric that only some committed seeds have may be undefined in the rerun's.
    metrics = [m for m in metrics if runs[m].notna().any() or reference[m].notna().all()]
    if not metrics:
        return [UNCLEAR, "", "", ""]
    distances = {metric: _distance(runs[metric], reference[metric], metric) for metric in metrics}
    worst = max(distances, key=distances.__getitem__)
    # One run in a table that has several seeds is a method that draws no random numbers.
    knows_spread = has_seeds or len(runs) > 1
    verdict = AGREES if distances[worst] <= 1 else DIFFERS if knows_spread else UNCLEAR
    return [verdict, worst, mean_sd(runs[worst]), mean_sd(reference[worst])]


def _distance(ours: pd.Series, theirs: pd.Series, metric: str) -> float:
    """How far apart the means are, as a multiple of what is allowed."""
    if ours.isna().all():
        return math.inf
    if ours.mean() == theirs.mean():
        return 0.0
    sd = theirs.std() if theirs.count() > 1 else ours.std() if ours.count() > 1 else 0.0
    rounding = 1e-3 if HIGHER_IS_BETTER.fullmatch(metric) else 1e-3 * abs(theirs.mean()) + 1e-9
    return abs(ours.mean() - theirs.mean()) / max(rounding, LIMIT * sd)
