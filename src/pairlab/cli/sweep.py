"""``run.py`` and ``pairlab run``: a Hydra sweep with progress, then its tables."""

import math
import os
import shutil
import sys
import threading
import uuid
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import hydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from pairlab.errors import PairlabError
from pairlab.files import conf_dir, lock, write_text
from pairlab.progress import progress
from pairlab.runner import collect, validate
from pairlab.runner.job import job

RESUME = "Finished runs are kept: the same command resumes."


def main(arguments: Sequence[str]) -> None:
    """Run Hydra on ``arguments``."""
    sys.argv[1:] = arguments
    os.environ["PAIRLAB_SWEEP"] = uuid.uuid4().hex[:12]  # Keeps two sweeps' rows apart.
    try:
        hydra.main(str(conf_dir()), "config", version_base="1.3")(job)()
    except KeyboardInterrupt:
        print(f"\nInterrupted. {RESUME}", file=sys.stderr)
        sys.exit(130)


class Sweep(Callback):
    """Hydra turns a callback's exception into a warning, so errors leave as ``SystemExit``."""

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        self.folder = Path(config.hydra.sweep.dir)
        try:
            validate.check_keys(key for key in config if key != "hydra")
            write_text(self.folder / "overrides.txt", "\n".join(config.hydra.overrides.task))
        except PairlabError as error:
            unwritable = isinstance(error.__cause__, OSError)
            cause = f"Cannot write to out_dir '{config.out_dir}': {error.__cause__}"
            sys.exit(f"error: {cause if unwritable else error}")
        self.done = threading.Event()
        self.watcher = threading.Thread(target=self._watch, args=(_size(config),), daemon=True)
        self.watcher.start()

    def on_multirun_end(self, config: DictConfig, **_: Any) -> None:
        self.done.set()
        self.watcher.join()
        try:
            errors = self._report(config)
        except Exception as error:
            if os.environ.get("HYDRA_FULL_ERROR") == "1":
                raise SystemExit(1) from sys.excepthook(*sys.exc_info())  # type: ignore[arg-type]
            sys.exit(f"error: {error}\n{RESUME}")
        if errors:
            lines = (f"error: {count} run(s) failed: {text}" for text, count in errors.items())
            sys.exit("\n".join(lines))

    def _report(self, config: DictConfig) -> Counter[str]:
        from pairlab.report.experiment import Experiment

        rows = collect.read_rows(self.folder)
        if not rows:
            raise PairlabError("The experiment's `exclude` rules leave no run of this grid")
        folder = Path(config.out_dir) / config.name
        with lock(Path(config.out_dir) / "records" / config.name):
            collect.write_csvs(rows, folder, config.report.curve_seeds)
            print(Experiment.load(folder, config).write())
        print(f"Wrote {folder}", file=sys.stderr)
        shutil.rmtree(self.folder, ignore_errors=True)
        return Counter(row["error"] for row in rows if "error" in row)

    def _watch(self, total: int | None) -> None:
        """Jobs may run on other machines, so progress is read from their rows."""
        with progress("Runs", total, unit="run", position=0) as bar:
            while not self.done.wait(1):
                bar.update(len(list(self.folder.glob("*.row"))) - bar.n)


def _size(config: DictConfig) -> int | None:
    """The number of jobs, unless a glob hides it."""
    params: Any = OmegaConf.to_container(config.hydra.sweeper).get("params")  # type: ignore[union-attr]
    lines = [f"{key}={values}" for key, values in (params or {}).items()]
    parsed = OverridesParser.create().parse_overrides([*lines, *config.hydra.overrides.task])
    axes = {override.key_or_group: override for override in parsed}.values()
    if any("glob(" in (override.input_line or "") for override in axes):
        return None
    return math.prod(len(list(o.sweep_iterator())) for o in axes if o.is_sweep_override())
