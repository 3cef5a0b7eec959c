"""Train one config on one data set. Experiments and users' own data both come through here."""

import logging
import signal
import threading
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from lightning_fabric.plugins.environments import LightningEnvironment
from lightning_fabric.utilities.exceptions import MisconfigurationException
from pytorch_lightning.utilities.exceptions import SIGTERMException

from pairlab.common.errors import PairlabError, Terminated
from pairlab.data.dataset import Dataset
from pairlab.tasks import build
from pairlab.tasks.base import Task
from pairlab.tasks.callbacks import Checkpoints, Progress, Selection


def train(
    settings: build.Settings,
    data: Dataset,
    logger: Any = False,
    checkpoint: Path | None = None,
    selection: Selection | None = None,
    keep: bool = False,
) -> tuple[Task, float | None]:
    """The task with its selected weights, on the trainer's device, and their validation score.

    With ``checkpoint``, the run is saved there as it goes and resumes from there. With ``keep``
    it is saved at its end too, so that a later call can go on from that step.
    """
    task, selection = build.task(settings, data), selection or Selection()
    callbacks = [selection, Progress()]
    if checkpoint:
        callbacks.append(Checkpoints(checkpoint, settings["checkpoint_seconds"], keep))
    with _quiet_lightning():
        trainer = build.instantiate(
            settings["trainer"],
            logger=logger,
            callbacks=callbacks,
            # One device a job: under SLURM, Lightning would otherwise take over the job.
            plugins=[LightningEnvironment()],
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        device = trainer.strategy.root_device
        if device.type == "mps":
            raise PairlabError("Apple's GPUs have no float64, which pairlab needs. Use trainer=cpu")
        task.to(device).prepare()
        resume = checkpoint if checkpoint and zipfile.is_zipfile(checkpoint) else None
        if not resume:
            selection.observe(task, step=0)
        if has_weights_to_train(task):
            trainer.fit(task, datamodule=task.data, ckpt_path=resume, weights_only=True)
    task.history = selection.own_history(task)
    if task.monitor in selection.weights:
        task.trained.load_state_dict(selection.weights[task.monitor])
    task.to(device).eval()
    return task, selection.best(task.monitor) if task.monitor else None


def has_weights_to_train(task: Task) -> bool:
    """False for a head that is fixed, or fitted in closed form."""
    return any(weight.requires_grad for weight in task.trained.parameters())


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    """Use ``count`` threads in this block. Sums round differently with another count."""
    before = torch.get_num_threads()
    torch.set_num_threads(count or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def _quiet_lightning() -> Iterator[None]:
    """Lightning without its chatter, and with the usual outcomes of Ctrl-C and SIGTERM."""
    loggers = map(logging.getLogger, ("pytorch_lightning", "lightning_fabric", "lightning"))
    levels = {logger: logger.level for logger in loggers}
    for logger in levels:
        logger.setLevel(logging.ERROR)
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
            yield
    except MisconfigurationException as error:
        raise PairlabError(f"trainer: {error}") from error
    except SIGTERMException:  # Lightning would exit with the status 0.
        raise Terminated from None
    except SystemExit as error:
        # On Ctrl-C, Lightning ignores all later interrupts and exits. Undo both.
        if not isinstance(error.__context__, KeyboardInterrupt):
            raise
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, on_interrupt)
        raise KeyboardInterrupt from None
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
