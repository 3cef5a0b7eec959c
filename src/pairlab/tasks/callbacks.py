"""What happens after each round of training: validation, selection, checkpoints, progress."""

import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer

from pairlab.common.errors import Diverged, PairlabError
from pairlab.common.files import atomic
from pairlab.common.progress import progress
from pairlab.tasks.base import Task
from pairlab.tasks.tuning import highest

LEVEL = 0.001  # A validation score that gains no more than this has levelled off.
SLOWER = 0.25  # What a plateau multiplies the learning rate by.


class _Lean(Callback):
    """Lightning times each hook of each callback on every step, unless the hook is ``None``."""

    on_train_batch_start: Any = None
    on_train_batch_end: Any = None
    on_before_zero_grad: Any = None
    on_before_backward: Any = None
    on_after_backward: Any = None
    on_before_optimizer_step: Any = None


class Selection(_Lean):
    """Validates after each round, keeps the best weights, and stops when the monitor has settled.

    A metric has settled after the task's ``patience`` in rounds without a gain, or once it is
    ``perfect``. The ``watched`` metrics are followed beside the monitor, each until it settles. So
    one training selects for each of them the weights that a training of its own would. With
    ``rounds``, training pauses after that many, or sooner if all the metrics have settled.

    With the task's ``plateau``, the learning rate falls whenever ``paced_by``, or else the monitor,
    has used half its patience. So a run ends at a low rate, however long it needs.
    """

    def __init__(
        self,
        watched: Sequence[str] = (),
        perfect: float | None = None,
        rounds: int | None = None,
        paced_by: str | None = None,
    ) -> None:
        self.watched, self.perfect, self.rounds, self.paced_by = watched, perfect, rounds, paced_by
        self.steps: list[int] = []
        """When each validation took place. The first is before training."""
        self.scores: dict[str, list[float]] = {}
        self.weights: dict[str, dict[str, Any]] = {}

    def best(self, metric: str) -> float:
        """The highest score of a metric so far."""
        return highest(self.scores.get(metric, []))

    def has_settled(self, metric: str, task: Task) -> bool:
        """Whether more training would no longer change the weights selected on ``metric``."""
        if self.best(metric) == self.perfect:
            return True
        return task.patience is not None and self._stalled(metric, task) >= max(task.patience, 1)

    def _stalled(self, metric: str, task: Task) -> int:
        """The number of rounds since the metric's last gain."""
        scores, best = self.scores.get(metric, []), self.best(metric)
        if not task.plateau:
            return len(scores) - 1 - scores.index(best) if best in scores else len(scores)
        # The first weights do not count: a good start often gets worse before it gets better.
        # Nor does a tiny gain, which ever lower rates would go on finding.
        level, stalled = -math.inf, 0
        for score in scores[1:]:
            level, stalled = (score, 0) if score > level + LEVEL else (level, stalled + 1)
        return stalled

    def ended_by_budget(self, metric: str, max_steps: int) -> bool:
        """Whether the run used all its steps while the last quarter of them raised its score."""
        rounds = list(zip(self.steps, self.scores[metric], strict=False))[1:]
        earlier = highest([score for step, score in rounds if step <= 0.75 * max_steps])
        rose = highest([score for _, score in rounds]) > earlier + LEVEL
        return rose and rounds[-1][0] >= max_steps > 0 and self.best(metric) != self.perfect

    def observe(self, task: Task, step: int) -> dict[str, float]:
        """Validate the present weights, and keep them for each metric that they are best in."""
        task.check_weights()
        with torch.no_grad():
            metrics = task.eval().validate()
        task.train()
        self.steps.append(step)
        if task.monitor is not None and task.monitor not in metrics:
            raise PairlabError(f"task.monitor is '{task.monitor}'; choose from {sorted(metrics)}")
        weights = None
        for name in metrics:
            if name in (task.monitor, *self.watched) and not self.has_settled(name, task):
                if metrics[name] > self.best(name):
                    weights = weights or {
                        k: w.clone() for k, w in task.trained.state_dict().items()
                    }
                    self.weights[name] = weights
                self.scores.setdefault(name, []).append(float(metrics[name]))
        return metrics

    def own_history(self, task: Task) -> list[dict[str, float]]:
        """The task's history, less the rounds that were trained for another metric."""
        return task.history[: len(self.scores[task.monitor]) - 1] if task.monitor else task.history

    def on_fit_start(self, trainer: Trainer, task: Any) -> None:
        for row in self.own_history(task):  # Those of the checkpoint that the run goes on from.
            _log(trainer, row)
        trainer.should_stop = self._is_done(task)

    def on_train_batch_end(self, trainer: Trainer, task: Any, outputs: Any, *_: Any) -> None:
        self.loss = (outputs or {}).get("loss")

    def on_train_epoch_end(self, trainer: Trainer, task: Any) -> None:
        step = trainer.global_step
        logged = {} if self.loss is None else {"loss": float(self.loss)}
        if not math.isfinite(logged.get("loss", 0)):
            raise Diverged(
                f"The run diverged: the loss is {logged['loss']} at step {step}. "
                "Try a lower learning rate"
            )
        logged |= {f"val_{name}": value for name, value in self.observe(task, step).items()}
        task.history.append({"step": step, **logged})
        _log(trainer, task.history[-1])
        trainer.should_stop |= self._is_done(task)
        if self._is_on_a_plateau(task):
            for group in trainer.optimizers[0].param_groups:
                group["lr"] *= SLOWER

    def _is_on_a_plateau(self, task: Task) -> bool:
        metric = self.paced_by or task.monitor
        if not (task.plateau and task.patience and metric):
            return False
        return 0 < self._stalled(metric, task) == task.patience // 2

    def _is_done(self, task: Task) -> bool:
        if task.monitor is None:
            return False
        if self.rounds is None:
            return self.has_settled(task.monitor, task)
        settled = (self.has_settled(name, task) for name in self.scores)
        return len(self.steps) > self.rounds or all(settled)

    def state_dict(self) -> dict[str, Any]:
        return {"steps": self.steps, "scores": self.scores, "weights": self.weights}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        vars(self).update(state_dict)


def _log(trainer: Trainer, row: dict[str, Any]) -> None:
    for logger in trainer.loggers:
        logger.log_metrics({k: v for k, v in row.items() if k != "step"}, row["step"])


class Checkpoints(_Lean):
    """Saves the run between two rounds, at most once in ``seconds``, and perhaps ``at_end``."""

    def __init__(self, path: Path, seconds: float, at_end: bool = False) -> None:
        self.path, self.seconds, self.at_end = path, seconds, at_end
        self.saved = time.monotonic()

    def on_train_epoch_start(self, trainer: Trainer, task: Any) -> None:
        if time.monotonic() - self.saved >= self.seconds:
            self._save(trainer)

    def on_train_end(self, trainer: Trainer, task: Any) -> None:
        if self.at_end:
            self._save(trainer)

    def _save(self, trainer: Trainer) -> None:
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


class Progress(_Lean):
    """A bar for runs that take a while."""

    def on_train_start(self, trainer: Trainer, task: Any) -> None:
        total = trainer.max_steps if trainer.max_steps > 0 else None
        self.bar = progress("Training", total, initial=trainer.global_step, unit="step")

    def on_train_batch_end(self, *_: Any) -> None:
        self.bar.update()

    def on_train_end(self, *_: Any) -> None:
        self.bar.close()
