"""Train a homogeneous classifier far past the point where it fits, and keep its trajectory."""

import math
from typing import Any

import torch
from torch import Tensor

from pairlab.common.errors import PairlabError
from pairlab.common.validation import at_least
from pairlab.homogeneous import Homogeneous, measure_margins
from pairlab.homogeneous.measure import flatten
from pairlab.metrics.margins import Risk
from pairlab.optim.descent import Closure, ConstantStep, Descent
from pairlab.tasks.base import MakeOptimizer, Outcome, Task
from pairlab.tasks.margin.batches import BinaryData
from pairlab.tasks.margin.evaluate import Trajectory, evaluate


def as_risk(loss: Any) -> Risk:
    """``loss``, if it is one that the margin tasks can descend."""
    if not isinstance(loss, Risk):
        raise PairlabError("The margin task needs loss=exponential or loss=logistic")
    return loss


class MarginTask(Task):
    """Full-batch descent on 𝓛 = Σᵢ ℓ(yᵢ Φ(θ; xᵢ)), in float64.

    One of the trainer's steps is ``steps_per_batch`` steps of descent, because a step costs less
    than Lightning's loop around it. ``validate`` measures the training set, where margins are
    defined. ``test`` describes the last step, and attacks ``attacked`` test inputs. A constant
    step is first halved until it is stable for ``trial_steps``; with 0 it is used as given.
    """

    data: BinaryData

    def __init__(
        self,
        head: Homogeneous,
        data: BinaryData,
        loss: Risk,
        optimizer: MakeOptimizer,
        steps_per_batch: int = 100,
        attacked: int = 200,
        trial_steps: int = 1000,
    ) -> None:
        super().__init__(head.double(), data, optimizer, monitor=None)
        self.loss, self.automatic_optimization = as_risk(loss), False
        self.steps_per_batch = at_least(1, steps_per_batch=steps_per_batch)
        self.attacked = at_least(1, attacked=attacked)
        self.trial_steps = at_least(0, trial_steps=trial_steps)
        self.trajectory = Trajectory(flatten(head.parameters()).detach())

    def prepare(self) -> None:
        self.descent = self.make_optimizer(self.head.parameters())
        if not isinstance(self.descent, Descent):
            raise PairlabError("The margin task needs optimizer=flow, constant or loss_based")
        if isinstance(self.descent, ConstantStep) and self.trial_steps:
            x, y = (part.to(self.device) for part in self.data.train)
            self.descent.calibrate(self._closure(x, y), self.trial_steps)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return self.descent

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        counted: Any = self.optimizers()
        descent, closure = counted.optimizer, self._closure(*batch)
        # Lightning counts the steps of its wrapper only.
        for optimizer in [descent] * (self.steps_per_batch - 1) + [counted]:
            optimizer.step(closure)
            scale = float(descent.theta.norm() ** self.head.degree) or math.nan
            smoothed = self.loss.inverse(descent.log_loss) / scale
            self.trajectory.add(descent.theta, descent.log_time, smoothed)
        return torch.tensor(descent.log_loss, dtype=torch.float64)

    def validate(self) -> dict[str, float]:
        return measure_margins(self.head, *self.data.train, self.head.degree, self.loss.name)

    def test(self) -> Outcome:
        self.check_weights()
        outcome = evaluate(self.head, self.data, self.loss, self.trajectory, self.attacked)
        if isinstance(self.descent, ConstantStep):
            outcome.metrics["constant_step"] = self.descent.param_groups[0]["lr"]
        return outcome

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["trajectory"] = vars(self.trajectory)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        vars(self.trajectory).update(checkpoint["trajectory"])

    def _closure(self, x: Tensor, y: Tensor) -> Closure:
        weights = list(self.head.parameters())

        def closure() -> Tensor:
            for weight in weights:
                weight.grad = None
            log_loss = self.loss(y * self.head(x))
            log_loss.backward()
            return log_loss

        return closure
