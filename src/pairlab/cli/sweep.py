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
from typing import Any, ClassVar

import hydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import CompactHydraException
from hydra.experimental.callback import Callback
from hydra.plugins.sweeper import Sweeper
from omegaconf import DictConfig, OmegaConf

from pairlab.cli import process
from pairlab.common.errors import PairlabError, Terminated, describe
from pairlab.common.files import conf_dir, lock, write_text
from pairlab.common.progress import progress
from pairlab.common.temporary import attribute, environment
from pairlab.experiments import collect, validate
from pairlab.experiments.job import job

FORWARDED = ("PAIRLAB_DATA", "PAIRLAB_CACHE", "PAIRLAB_OFFLINE", "PAIRLAB_TRACEBACK")
RESUME = "Finished runs are kept: the same command resumes."


def main(arguments: Sequence[str]) -> None:
    """Run Hydra on ``arguments``."""
    process.use_utf8()
    try:
        with (
            process.sigterm_raises(),
            attribute(sys, "argv", [sys.argv[0], *_with_job_environment(arguments)]),
            environment(
                HYDRA_FULL_ERROR="1"
            ),  # Hydra then raises, and the message is ours to word.
            attribute(Sweeper, "validate_batch_is_legal", _compose_each_value_once),
        ):
            hydra.main(str(conf_dir()), "config", version_base="1.3")(job)()
    except KeyboardInterrupt:
        print(f"\nInterrupted. {RESUME}", file=sys.stderr)
        sys.exit(130)
    except Terminated:
        print(f"\nerror: Terminated (SIGTERM). {RESUME}", file=sys.stderr)
        raise
    except Exception as error:
        if isinstance(error, CompactHydraException):
            sys.exit(f"error: {str(error).partition('Config search path')[0].strip()}")
        sys.exit(f"error: {describe(error)}\n{RESUME}")
    finally:
        Sweep.stop_progress()


def _with_job_environment(arguments: Sequence[str]) -> list[str]:
    """Add our variables to the config, since a worker on a cluster inherits no environment."""
    variables = {name: os.environ[name] for name in FORWARDED if name in os.environ}
    variables["PAIRLAB_SWEEP"] = uuid.uuid4().hex[:12]
    added = [
        f"++hydra.job.env_set.{name}={QuotedString(value, Quote.single).with_quotes()}"
        for name, value in variables.items()
    ]
    # Hydra's parser wants all overrides in one run, with no flag between them.
    is_override = [
        not text.startswith("-") and ("=" in text or text.startswith("~")) for text in arguments
    ]
    first = is_override.index(True) if any(is_override) else 0
    return [*arguments[:first], *added, *arguments[first:]]


def _compose_each_value_once(sweeper: Sweeper, batch: Sequence[Sequence[str]]) -> None:
    """Hydra composes every job before it starts one, which takes minutes on a large grid."""
    assert sweeper.hydra_context and sweeper.config
    seen: set[str] = set()
    for overrides in batch:
        if not seen.issuperset(new := [o for o in overrides if not o.startswith("seed=")]):
            sweeper.hydra_context.config_loader.load_sweep_config(sweeper.config, list(overrides))
            seen.update(new)


class Sweep(Callback):
    """Hydra turns a callback's exception into a warning, so errors leave as ``SystemExit``.

    Launchers pickle the instance, so the progress thread belongs to the class.
    """

    watching: ClassVar[list[tuple[threading.Thread, threading.Event]]] = []

    @classmethod
    def stop_progress(cls) -> None:
        while cls.watching:
            thread, done = cls.watching.pop()
            done.set()
            thread.join()

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        self.folder = Path(config.hydra.sweep.dir)
        try:
            validate.check_keys(key for key in config if key not in ("hydra", *config.variants))
            write_text(self.folder / "overrides.txt", "\n".join(config.hydra.overrides.task))
        except PairlabError as error:
            unwritable = isinstance(error.__cause__, OSError)
            cause = f"Cannot write to out_dir '{config.out_dir}': {error.__cause__}"
            sys.exit(f"error: {cause if unwritable else error}")
        done = threading.Event()
        thread = threading.Thread(target=self._watch, args=(_size(config), done), daemon=True)
        self.watching.append((thread, done))
        thread.start()

    def on_multirun_end(self, config: DictConfig, **_: Any) -> None:
        self.stop_progress()
        try:
            errors = self._report(config)
        except Exception as error:
            sys.exit(f"error: {describe(error)}\n{RESUME}")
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
            print(Experiment.of_sweep(folder, config).write())
        print(f"Wrote {folder}", file=sys.stderr)
        shutil.rmtree(self.folder, ignore_errors=True)
        return Counter(row["error"] for row in rows if "error" in row)

    def _watch(self, total: int | None, done: threading.Event) -> None:
        """Jobs may run on other machines, so progress is read from their rows."""
        with progress("Runs", total, unit="run", position=0) as bar:
            while not done.wait(1):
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
