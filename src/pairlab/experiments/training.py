"""A training that is carried on in stages, so that no step of it is trained twice.

A tuning candidate trains for its trial, goes on if it is a finalist, and is then seed 0's run. It
goes on again while a further selection metric rises. Between stages it waits in a checkpoint.
"""

from pathlib import Path
from typing import Any

from pairlab.common.files import digest, lock
from pairlab.experiments import records
from pairlab.tasks import build
from pairlab.tasks.base import Task
from pairlab.tasks.callbacks import Selection
from pairlab.tasks.loop import threads, train
from pairlab.tasks.tuning import apply


class Training:
    """What ``settings`` train, for ``task.monitor`` and for each metric under ``tuning.select``."""

    def __init__(self, settings: build.Settings) -> None:
        self.settings, self.data = settings, build.dataset(settings)
        self.monitor: str | None = settings["task"].get("monitor")
        self.watched = sorted({self.monitor, *settings["tuning"]["select"]} - {None})
        # Settings that differ only in which of the watched metrics is the monitor train alike,
        # unless the monitor sets the learning rate.
        alike = settings if settings["task"].get("plateau") else self.selected_on(None)
        self.key = digest([records.key(alike, self.data.fingerprint), self.watched])
        self.checkpoint = Path(settings["out_dir"], "records", "checkpoints", f"{self.key}.ckpt")

    def selected_on(self, metric: str | None) -> build.Settings:
        """The settings with ``metric`` as their monitor."""
        if metric == self.monitor:
            return self.settings
        return apply(self.settings, {"task.monitor": metric})

    def advance(
        self, metric: str | None, keep: bool, rounds: int | None = None, logger: Any = False
    ) -> tuple[Task, Selection]:
        """Train on until ``metric`` has settled, or until ``rounds`` rounds are done.

        The task has the weights that are best in ``metric``. ``keep`` allows a further stage.
        """
        perfect = self.settings["tuning"]["perfect"]
        selection = Selection(self.watched, perfect, rounds, paced_by=self.monitor)
        with lock(self.checkpoint), threads(self.settings["threads"]):
            settings = self.selected_on(metric)
            task, _ = train(settings, self.data, logger, self.checkpoint, selection, keep)
        return task, selection

    def discard(self) -> None:
        """Remove the checkpoint, when no further stage is expected."""
        if self.checkpoint.exists():
            with lock(self.checkpoint):
                self.checkpoint.unlink(missing_ok=True)
