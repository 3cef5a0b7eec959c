"""What happens after each round of training: validation, selection, checkpoints, progress."""

import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pytorch_lightning import Callback, Trainer

from pairlab.common.errors import Diverged, PairlabError
from pairlab.common.files import atomic
from pairlab.common.progress import progress
from pairlab.tasks.base import Task

LEVEL = 0.001  # A validation score that gains no more than this has levelled off.


class Selection(Callback):
    """Keeps the weights with the best validation score in memory, and stops when it stalls.

    Training also goes on while one of the ``watched`` metrics rises; ``highest`` has their best.
    """

    def __init__(self, watched: Sequence[str] = ()) -> None:
        self.watched = watched
        self.highest: dict[str, float] = {}
        self.best = -math.inf
        self.stalled = 0
        self.weights: dict[str, Any] = {}

    def observe(self, task: Task) -> dict[str, float]:
        """Validate the present weights, and keep them if they are the best so far."""
        task.check_weights()
        with torch.no_grad():
            metrics = task.eval().validate()
        task.train()
        if task.monitor is None:
            return metrics
        if task.monitor not in metrics:
            raise PairlabError(f"task.monitor is '{task.monitor}'; choose from {sorted(metrics)}")
        self.stalled += 1
        for name in self.watched:
            if metrics.get(name, -math.inf) > self.highest.get(name, -math.inf):
                self.highest[name], self.stalled = metrics[name], 0
        if metrics[task.monitor] > self.best:
            self.best, self.stalled = metrics[task.monitor], 0
            self.weights = {name: w.clone() for name, w in task.trained.state_dict().items()}
        return metrics

    def on_train_batch_end(self, trainer: Trainer, task: Any, outputs: Any, *_: Any) -> None:
        self.loss = (outputs or {}).get("loss")

    def on_train_epoch_end(self, trainer: Trainer, task: Any) -> None:
        logged = {} if self.loss is None else {"loss": float(self.loss)}
        if not math.isfinite(logged.get("loss", 0)):
            raise Diverged(
                f"The run diverged: the loss is {logged['loss']} at step {trainer.global_step}. "
                "Try a lower learning rate"
            )
        logged |= {f"val_{name}": value for name, value in self.observe(task).items()}
        task.history.append({"step": trainer.global_step, **logged})
        for logger in trainer.loggers:
            logger.log_metrics(logged, trainer.global_step)
        if task.patience is not None and self.stalled >= task.patience:
            trainer.should_stop = True

    def state_dict(self) -> dict[str, Any]:
        return {"best": self.best, "stalled": self.stalled, "weights": self.weights}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        vars(self).update(state_dict)


def ended_by_budget(task: Task, max_steps: int) -> bool:
    """Whether a run used all its steps while the last quarter of them still raised its score."""
    steps = np.array([row["step"] for row in task.history])
    scores = np.array([row[f"val_{task.monitor}"] for row in task.history])
    earlier = scores[steps <= 0.75 * max_steps]
    return bool(steps[-1] >= max_steps and scores.max() > earlier.max(initial=-np.inf) + LEVEL)


class Checkpoints(Callback):
    """Saves the run between two rounds, at most once in ``seconds``."""

    def __init__(self, path: Path, seconds: float) -> None:
        self.path, self.seconds, self.saved = path, seconds, time.monotonic()

    def on_train_epoch_start(self, trainer: Trainer, task: Any) -> None:
        if time.monotonic() - self.saved >= self.seconds:
            with atomic(self.path) as scratch:
                trainer.save_checkpoint(scratch, weights_only=False)
            self.saved = time.monotonic()

    def on_save_checkpoint(self, trainer: Trainer, task: Any, checkpoint: dict[str, Any]) -> None:
        # Lightning still holds the last round's count, and would resume with a round of one batch.
        batches = checkpoint["loops"]["fit_loop"]["epoch_loop.batch_progress"]
        batches.update(current=dict.fromkeys(batches["current"], 0), is_last_batch=False)

        # Dropout draws from torch's generators, which Lightning does not save.
        checkpoint["rng"] = torch.get_rng_state()
        if task.device.type == "cuda":
            checkpoint["cuda_rng"] = torch.cuda.get_rng_state(task.device)
        checkpoint["history"] = task.history

    def on_load_checkpoint(self, trainer: Trainer, task: Any, checkpoint: dict[str, Any]) -> None:
        torch.set_rng_state(checkpoint["rng"].cpu())
        if "cuda_rng" in checkpoint:
            torch.cuda.set_rng_state(checkpoint["cuda_rng"].cpu(), trainer.strategy.root_device)
        task.history = checkpoint["history"]


class Progress(Callback):
    """A bar for runs that take a while."""

    def on_train_start(self, trainer: Trainer, task: Any) -> None:
        total = trainer.max_steps if trainer.max_steps > 0 else None
        self.bar = progress("Training", total, initial=trainer.global_step, unit="step")

    def on_train_batch_end(self, *_: Any) -> None:
        self.bar.update()

    def on_train_end(self, *_: Any) -> None:
        self.bar.close()
