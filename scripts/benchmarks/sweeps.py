"""Two of the papers' sweeps beside an earlier release: their CPU time, and their metrics."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks.common import NARROW, Row, at_most, children_seconds

ROOT = Path(__file__).parents[2]
RELEASE = "e7eba8f"
ROUNDING = 0.001  # Tables show three decimals, and an untrained head's seeds have no spread.


class Sweep(NamedTuple):
    """``grid`` spells out the release's grid and budget, so that both versions run the same."""

    grid: dict[str, str]
    cells: list[str]  # The columns of runs.csv that tell a table's rows apart.
    metrics: list[str]
    limit: float
    warm_up: dict[str, str] | None = None  # The least run that puts the features in the cache.
    recipe: tuple[str, ...] = ()  # What gives today's experiment the release's recipe.


SWEEPS = {
    "hyperlex": Sweep(
        {
            "seed": "0,1,2",
            "data": "hyperlex_random,hyperlex_lexical",
            "head": "euclidean,cosine,mahalanobis,mlp,bilinear,order,poincare,bregman,"
            "shared_bregman,role_bregman,generality,target_only,signals",
            "trainer.max_steps": "600",
        },
        cells=["data", "head"],
        metrics=["mrr", "hits_at_10", "r_acc", "d_acc", "spearman"],
        limit=0.5,
        warm_up={"seed": "0", "head": "cosine"},
        recipe=(
            "task.plateau=false",
            "task.patience=3",
            "tuning.trial_share=0.1",
            "+tuning.select={d_acc:[d_acc],spearman:[spearman]}",
        ),
    ),
    "synthetic_grid": Sweep(
        {
            "seed": "0,1,2",
            "data.classes": "3,5,7,10",
            "data.uncertain": "0.0,0.2,0.4,0.6,0.8",
            "head": "structured,structured_exact,siamese",
            "trainer.max_steps": "500",
        },
        cells=["classes", "uncertain", "head"],
        metrics=["bayes_agreement", "plain_agreement", "accuracy"],
        limit=1 / 3,
    ),
}


def run() -> Iterator[Row]:
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        yield Row("sweeps", "", f"skipped: needs a git clone that holds commit {RELEASE}")
        return
    with tempfile.TemporaryDirectory() as release:
        subprocess.run(["tar", "-x", "-C", release], input=archive.stdout, check=True)
        for name, sweep in _chosen().items():
            yield from compare(name, sweep, Path(release))


def _chosen() -> dict[str, Sweep]:
    if NARROW not in os.environ:
        return SWEEPS
    name, *overrides = os.environ[NARROW].split()
    if name not in SWEEPS or not all("=" in override for override in overrides):
        sys.exit(f"--narrow takes {' or '.join(SWEEPS)}, and then overrides such as seed=0,1")
    grid = SWEEPS[name].grid | dict(override.split("=", 1) for override in overrides)
    return {name: SWEEPS[name]._replace(grid=grid)}


def compare(name: str, sweep: Sweep, release: Path) -> Iterator[Row]:
    if sweep.warm_up:
        for version in (release, ROOT):
            timed_sweep(version, name, sweep.grid | sweep.warm_up)
    theirs, their_runs = timed_sweep(release, name, sweep.grid)
    ours, our_runs = timed_sweep(ROOT, name, sweep.grid, *sweep.recipe)
    work = f"`{name}`, {len(our_runs)} runs: CPU time with tuning, start-up and report"
    row = at_most(work, f"release {RELEASE}", ours, theirs, sweep.limit)
    yield row._replace(target=f"≤ {sweep.limit:.2f}×")
    yield agreement(sweep, our_runs, their_runs)


def timed_sweep(
    version: Path, name: str, grid: dict[str, str], *more: str
) -> tuple[float, pd.DataFrame]:
    """The CPU seconds of a sweep in an empty folder, with the code in ``version``, and its runs."""
    environment = os.environ | {"PYTHONPATH": str(version / "src"), "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pairlab", "run", f"+experiment={name}"]
        command += [f"out_dir={folder}", *map("=".join, grid.items()), *more]
        start = children_seconds()
        subprocess.run(command, cwd=version, env=environment, check=True, stdout=subprocess.DEVNULL)
        return children_seconds() - start, pd.read_csv(Path(folder, name, "runs.csv"))


def agreement(sweep: Sweep, ours: pd.DataFrame, theirs: pd.DataFrame) -> Row:
    """Two means agree if they differ by no more than the release's best and worst seed do."""
    ours, theirs = (
        runs.melt(sweep.cells, sweep.metrics).groupby([*sweep.cells, "variable"])["value"]
        for runs in (ours, theirs)
    )
    if not ours.count().equals(theirs.count()):
        raise RuntimeError("The two versions ran different grids, so they cannot be compared")
    gaps = (ours.mean() - theirs.mean()).abs().dropna()
    agrees = gaps <= (theirs.max() - theirs.min()).clip(lower=ROUNDING)[gaps.index]
    measured = (
        f"{agrees.sum()} of {len(agrees)} means; the largest difference is {gaps.max():.4f} "
        f"({', '.join(map(str, gaps.idxmax()))})"
    )
    work = "Its metrics that agree within the spread of the seeds"
    return Row(work, f"release {RELEASE}", measured, "all", bool(agrees.all()))
