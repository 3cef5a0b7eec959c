"""``dry_run=true``: what a sweep would train, what is done already, and how long it takes."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from pairlab.common.errors import Diverged
from pairlab.common.files import conf_dir
from pairlab.common.messages import aligned, count
from pairlab.experiments import records, validate
from pairlab.experiments.plan import Plan, Run
from pairlab.experiments.run import run as run_once
from pairlab.experiments.stored import Stored, read_text_table, with_labels
from pairlab.experiments.tuning import Tuning
from pairlab.tasks import build
from pairlab.tasks.loop import has_weights_to_train, threads, train
from pairlab.tasks.tuning import apply

TIMED_STEPS = 10


@dataclass
class Cell:
    """The runs of all seeds of one setting."""

    runs: list[Run]
    finished: list[records.Record]
    tried: int
    """The candidates that have been trained."""

    @property
    def left(self) -> int:
        return len(self.runs) - len(self.finished)


def preview(plan: Plan, runs: Sequence[Run]) -> str:
    """A line for each cell of the grid, and the totals. Nothing is written to ``out_dir``."""
    by_cell: dict[str, list[Run]] = {}
    for run in runs:
        validate.check(run.settings)
        by_cell.setdefault(run.cell, []).append(run)
    has_records = Path(str(plan.config.out_dir), "records").is_dir()
    cells = [_looked_up(own) if has_records else Cell(own, [], 0) for own in by_cell.values()]
    estimate = Estimate(plan)
    seconds = [estimate.of(cell) for cell in cells]
    lines = [["", "runs", "done", "candidates", "done", "time left"]]
    for cell, left in zip(cells, seconds, strict=True):
        counts = len(cell.runs), len(cell.finished), cell.runs[0].candidates, cell.tried
        lines.append([cell.runs[0].cell, *map(str, counts), _duration(left)])
    total, done, candidates, tried = (sum(int(row[i]) for row in lines[1:]) for i in range(1, 5))
    summary = (
        f"{count(total, 'run')}, {done:,} done. {count(candidates, 'tuning candidate')}, "
        f"{tried:,} done. Time left on one worker: about {_duration(sum(filter(None, seconds)))}"
    )
    if unknown := seconds.count(None):
        summary += f", and {count(unknown, 'line')} with no estimate"
    basis = "".join(f"\nThe estimate uses {source}." for source in estimate.sources)
    return f"{aligned(lines)}\n\n{summary}.{basis}"


def _looked_up(runs: list[Run]) -> Cell:
    """This reads the data, because a record's name covers them."""
    finished, first = [], runs[0]
    for run in runs:
        with suppress(records.Pending, Diverged):
            finished.append(run_once(run.settings | {"dry_run": True}, run.labels))
    if not first.candidates or finished:
        return Cell(runs, finished, first.candidates)
    tuning = Tuning(first.settings, first.labels)
    return Cell(runs, finished, sum(tuning.record_of(t).exists() for t in tuning.trainings))


class Estimate:
    """Seconds from an earlier table that has the cell, or else from timing a few of its steps."""

    def __init__(self, plan: Plan) -> None:
        committed = conf_dir().parent / "results" / plan.folder.name
        self.tables = list(filter(None, map(Stored.read, (plan.folder, committed))))
        self.sources: dict[str, None] = {}
        self.step_seconds: dict[str, float] = {}

    def of(self, cell: Cell) -> float | None:
        """The seconds that a cell still needs; ``None`` for a method that never ran."""
        run = cell.runs[0]
        untried = 1 - cell.tried / run.candidates if run.candidates else 0
        if not cell.left:
            return 0
        for table in self.tables:
            if not (rows := table.rows_of(run, whatever=["seed"])).empty:
                self.sources[f"the times in {table.name}"] = None
                # Seed 0 is the tuning's winner, so its own time is the least telling.
                return cell.left * _seconds(rows).max() + untried * _tuning_seconds(table, run)
        if run.settings["pipeline"] or run.settings["check"]:
            return None
        self.sources["the time of a few steps, and assumes that no run stops early"] = None
        plan = run.settings["tuning"]
        share, finalists = plan["trial_share"] or 1, min(plan["finalists"], run.candidates)
        trainings = cell.left + untried * (share * run.candidates + (1 - share) * finalists)
        return trainings * run.settings["trainer"]["max_steps"] * self._step(run)

    def _step(self, run: Run) -> float:
        """Cells with the same data set, head and method are timed once."""
        kind = str([run.labels.get(key) for key in ("data", "head", "method", "encoder")])
        if kind not in self.step_seconds:
            self.step_seconds[kind] = _time_a_step(run.settings)
        return self.step_seconds[kind]


def _time_a_step(settings: build.Settings) -> float:
    """The difference between two short trainings, which leaves out their setting up."""
    data, seconds = build.dataset(settings), []
    with threads(settings["threads"]), suppress(Diverged):
        for steps in (1, 1, 1 + TIMED_STEPS):  # The first warms up.
            short = apply(settings, {"trainer.max_steps": steps, "datamodule.round_steps": steps})
            start = time.perf_counter()
            if not has_weights_to_train(train(short, data)[0]):
                return 0
            seconds.append(time.perf_counter() - start)
        return max(seconds[2] - seconds[1], 0) / TIMED_STEPS
    return 0


def _tuning_seconds(table: Stored, run: Run) -> float:
    if not (path := table.folder / "tuning.csv").exists():
        return 0
    return _seconds(with_labels(read_text_table(path), run, whatever=["seed"])).sum()


def _seconds(rows: pd.DataFrame) -> pd.Series:
    return pd.to_numeric(rows["seconds"], errors="coerce").fillna(0)


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "unknown"
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
