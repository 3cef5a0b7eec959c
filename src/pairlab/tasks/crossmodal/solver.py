"""The cross-modal task, with the solver's whole objective traced as it trains."""

import time
from typing import Any

import numpy as np
import torch

from pairlab.optim.proximal import logdet_divergence
from pairlab.tasks.base import Outcome
from pairlab.tasks.crossmodal.task import CrossModalTask


class SolverTask(CrossModalTask):
    """After each round, records loss + γ · mean d⁺ + μ·D(M, M₀) over all training pairs.

    Time is the process's CPU time in training steps, so tracing does not count.
    """

    def prepare(self) -> None:
        self.prior = self.head.metric.detach().clone()
        self.solver = self.make_optimizer(self.head.parameters()).defaults
        self.trace: dict[str, list[float]] = {"step": [], "cpu_seconds": [], "objective": []}
        self.smallest, self.elapsed = float("inf"), 0.0

    def objective(self) -> float:
        """The regularised objective at the present M."""
        train = self.data.train
        everything = self.data.pairs(np.arange(len(train.x)), np.arange(len(train.y)))
        loss = self.training_step(self.transfer_batch_to_device(everything, self.device, 0))
        return float(loss + self.solver["mu"] * logdet_divergence(self.head.metric, self.prior))

    def on_train_batch_start(self, *_: Any) -> None:
        self.started = time.process_time()

    def on_train_batch_end(self, *_: Any) -> None:
        self.elapsed += time.process_time() - self.started

    def validate(self) -> dict[str, float]:
        point = (self.global_step, round(self.elapsed, 3), self.objective())
        for column, value in zip(self.trace.values(), point, strict=True):
            column.append(value)
        lowest = float(torch.linalg.eigvalsh(self.head.metric.double())[0])
        self.smallest = min(self.smallest, lowest)
        return super().validate()

    def test(self) -> Outcome:
        objective = self.trace["objective"]
        measured = {
            "step_size": self.solver["lr"],
            "batch": self.data.batch_size,
            "first_objective": objective[0],
            "objective": objective[-1],
            "min_eigenvalue": self.smallest,
            "cpu_seconds": self.elapsed,
        }
        return Outcome(super().test().metrics | measured, {"objective": self.trace})

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["traced"] = [self.trace, self.smallest, self.elapsed]

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.trace, self.smallest, self.elapsed = checkpoint["traced"]
