"""Run a plan's jobs through a Hydra launcher.

The driver resolves every run's settings and leaves them in the sweep's folder, so a job composes
nothing. Each job leaves its row beside them, since it may run on another machine.
"""

import json
import os
import site
import sys
import threading
import traceback
import uuid
import warnings
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf, open_dict

from pairlab.common.errors import PairlabError, describe
from pairlab.common.files import digest, write_text
from pairlab.common.messages import count
from pairlab.common.progress import progress
from pairlab.common.temporary import attribute, environment
from pairlab.common.wording import called_from
from pairlab.experiments import validate
from pairlab.experiments.plan import Run

Row = dict[str, Any]
"""What a job leaves: its run's ``record``; or an ``error``, and the ``log`` with its traceback."""

FORWARDED = ("PAIRLAB_DATA", "PAIRLAB_CACHE", "PAIRLAB_OFFLINE", "PAIRLAB_TRACEBACK")
MOST_NAMED = 20


def new_folder(out_dir: str) -> Path:
    """A folder for one command's jobs, which keeps two sweeps' rows apart."""
    folder = Path(out_dir, "records", "sweeps", uuid.uuid4().hex[:12])
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise PairlabError(f"Cannot write to out_dir '{out_dir}': {error}") from error
    return folder


def launch(runs: Sequence[Run], config: DictConfig, folder: Path) -> list[Row]:
    """Each run's row. If one never arrives, the error names the runs that are missing."""
    # A worker on a cluster has neither the driver's environment nor its working folder.
    variables = {name: os.environ[name] for name in FORWARDED if name in os.environ}
    shared = {"cwd": str(Path.cwd()), "environment": variables, "folder": str(folder)}
    if is_private_ray := OmegaConf.select(config, "hydra.launcher.ray.init.address") == "local":
        variables["HOME"] = str(Path.home())
    files = [folder.resolve() / f"{number}.job" for number in range(len(runs))]
    for run, file in zip(runs, files, strict=True):
        own = {"settings": run.settings, "pinned": list(run.labels), "cell": digest(run.cell)}
        write_text(file, json.dumps(shared | own))
    config.hydra.sweep.dir, config.hydra.sweep.subdir = str(folder.resolve()), "."
    context = HydraContext(_JobConfigs(), Callbacks(config))  # type: ignore[arg-type]
    launcher = Plugins.instance().instantiate_launcher(context, job, config)
    cause = "Every worker must see out_dir at the same path"
    try:
        with _progress_of(runs, folder), private_ray(folder) if is_private_ray else nullcontext():
            for result in launcher.launch([[str(file)] for file in files], initial_job_idx=0):
                result.return_value  # noqa: B018 - raises what the job raised
    except Exception as error:
        cause = describe(error)
    rows = [file.with_suffix(".row") for file in files]
    if missing := [run.name for run, row in zip(runs, rows, strict=True) if not row.exists()]:
        rest = [f"and {len(missing) - MOST_NAMED:,} more"] if len(missing) > MOST_NAMED else []
        raise PairlabError(
            f"{count(len(missing), 'run')} of {len(runs):,} left no row in {folder}, so no table "
            "was written:\n  " + "\n  ".join([*missing[:MOST_NAMED], *rest]) + f"\n{cause}"
        )
    return [json.loads(row.read_bytes()) for row in rows]


@contextmanager
def private_ray(folder: Path) -> Iterator[None]:
    """A Ray that starts in this block listens on loopback alone, and contacts nobody.

    Even with usage statistics off, Ray asks cloud metadata addresses which cloud it is on, unless
    it finds ``~/ray_bootstrap_config.yaml``. So it gets a home folder of its own.
    """
    home = folder.resolve() / "home"
    write_text(home / "ray_bootstrap_config.yaml", "{}\n")
    with environment(
        HOME=str(home),
        PYTHONUSERBASE=site.getuserbase(),  # Workers still find what `pip --user` installed.
        RAY_USAGE_STATS_ENABLED="0",
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # Or 127.0.0.1 becomes the LAN address.
    ):
        try:
            yield
        finally:
            if ray := sys.modules.get("ray"):
                ray.shutdown()


class _JobConfigs:
    """Stands in for Hydra's config loader. A job's config is only the path of its file."""

    def load_sweep_config(self, master: DictConfig, overrides: list[str]) -> DictConfig:
        config = OmegaConf.masked_copy(master, "hydra")
        with open_dict(config):
            (config.file,) = overrides
        return config


def job(config: DictConfig) -> None:
    """A failure becomes a row too, because a launcher would hide the rest of the grid behind it."""
    file = Path(config.file)
    if not file.exists():
        raise PairlabError(f"A worker cannot see {file}. All must see out_dir at the same path")
    given = json.loads(file.read_bytes())
    with (
        chdir(given["cwd"] if Path(given["cwd"]).is_dir() else "."),
        environment(**given["environment"]),
        redirect_stdout(sys.stderr),
        attribute(warnings, "formatwarning", _plain_warning),
    ):
        write_text(file.with_suffix(".row"), json.dumps(_row(given, file)))


def _row(given: dict[str, Any], file: Path) -> Row:
    def on_tried(number: int) -> None:
        file.with_name(f"{given['cell']}-{number}.tried").touch()

    try:
        with called_from("experiment"):
            validate.check(given["settings"])
            from pairlab.experiments.run import run  # Only a worker needs Lightning.

            return {"record": run(given["settings"], given["pinned"], on_tried)}
    except Exception as error:
        write_text(log := file.with_suffix(".log"), "".join(traceback.format_exception(error)))
        return {"error": describe(error), "log": str(Path(given["folder"], log.name))}


def _plain_warning(message: object, *_: object) -> str:
    return f"warning: {message}\n"


@contextmanager
def _progress_of(runs: Sequence[Run], folder: Path) -> Iterator[None]:
    """A bar that counts runs and tuning candidates, from the files that the jobs leave."""
    candidates = sum({run.cell: run.candidates for run in runs}.values())
    ended = threading.Event()

    def watch() -> None:
        name = "Runs and tuning candidates" if candidates else "Runs"
        with progress(name, len(runs) + candidates, unit="", position=0) as bar:
            while not ended.wait(1):
                bar.update(sum(p.suffix in (".row", ".tried") for p in folder.iterdir()) - bar.n)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join(timeout=2)  # Ctrl-C may have left tqdm's lock held by this thread.
