"""A whole sweep: check that it may be written, launch its jobs, and write its CSV files."""

import shutil
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from pairlab.common.errors import PairlabError
from pairlab.common.files import lock
from pairlab.common.messages import count
from pairlab.common.wording import called_from
from pairlab.experiments import collect, job, protocol
from pairlab.experiments.beside import Beside
from pairlab.experiments.plan import Plan, Run
from pairlab.experiments.stored import Stored


class Sweep:
    """Making one refuses, before anything trains, a table that would be unfair or lose rows."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.records = plan, Path(plan.config.out_dir, "records")
        with called_from("experiment"):
            self.beside = Beside(plan) if plan.config.beside else None
        self.runs = self.beside.runs if self.beside else plan.runs
        if loss := self._loss(self.runs):
            raise PairlabError(loss)

    def preview(self) -> str:
        """What ``dry_run=true`` prints."""
        from pairlab.experiments.preview import preview

        with called_from("experiment"):
            return preview(self.plan, self.runs)

    def run(self, then: Callable[[], None]) -> str:
        """Write the runs, and ``then`` their report. Returns a message if any of them failed."""
        config, folder, beside = self.plan.config, self.plan.folder, self.beside
        jobs = job.new_folder(config.out_dir)
        rows = job.launch(self.runs, config, jobs)
        errors = Counter(row["error"] for row in rows if "error" in row)
        lines = [f"error: {times} run(s) failed: {text}" for text, times in errors.items()]
        failures = "\n".join([*lines, f"Their logs are in {jobs}"]) if errors else ""
        if beside:
            beside.check_results(rows)
        finished = [run for run, row in zip(self.runs, rows, strict=True) if "error" not in row]
        with lock(self.records / folder.name):
            if loss := self._loss(finished):  # A run that failed makes no row again.
                return f"{failures}\nerror: {loss}".lstrip()
            table = beside.table if beside else None
            collect.write_csvs(self.runs, rows, folder, config.report.curve_seeds, table)
            protocol.write(beside.protocols if beside else protocol.shared_by(self.runs), folder)
            then()
        if not failures:
            shutil.rmtree(jobs, ignore_errors=True)
        return failures

    def _loss(self, runs: list[Run]) -> str:
        """Why a table of these runs must not replace the folder's own, if it must not."""
        earlier = Stored.read(self.plan.folder)
        if not (lost := earlier.lost_by(runs, self.records) if earlier else 0):
            return ""
        return (
            f"{self.plan.folder} holds {count(lost, 'run')} that this sweep would drop, and "
            f"{self.records} has no record of them, so its table is left as it is. Choose another "
            "name= or out_dir=, or delete the folder if you no longer need it"
        )
