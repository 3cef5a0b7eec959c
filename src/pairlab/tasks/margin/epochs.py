"""Lyu and Li's own experiment: several classes, the cross-entropy, and epochs of minibatches."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import hardshrink

from pairlab.common.validation import at_least
from pairlab.homogeneous import Homogeneous, l2_robustness, measure_margins
from pairlab.homogeneous.measure import layer_norms
from pairlab.metrics.margins import Risk, above_true, class_margins
from pairlab.optim.descent import GROWTH, RETREAT
from pairlab.tasks.base import MakeOptimizer, Outcome, Task
from pairlab.tasks.margin.batches import MulticlassData
from pairlab.tasks.margin.evaluate import SPACING, at_fit, median, training_outcome
from pairlab.tasks.margin.task import as_risk

ROWS = 500  # Inputs in one forward pass, outside training.
ATTACK_SPACING = 4  # The least ratio between the epochs of two attacks, but for the last.
WEAKEST = 100  # The training inputs of the lowest margins, which are attacked.
NEGLIGIBLE = 1e-20  # Smaller gradients would turn subnormal, on which a CPU is very slow.


class EpochTask(Task):
    """SGD on the mean loss of a batch. One of the trainer's steps is one epoch.

    With ``loss_based``, the learning rate is α / (the mean training loss after the last epoch),
    where α starts at the optimiser's rate. An epoch that does not raise the loss multiplies α by
    2^(1/5). Any other divides it by 2^(1/10), and is rolled back and tried again.

    The network runs in float32 on every device, and the loss is a logarithm in float64.
    ``attacked`` test inputs are attacked at the fit, at a few later epochs and at the end.
    ``monitor`` may be ``layer_margin``, which is measured on the training set.
    """

    data: MulticlassData
    x: Tensor
    y: Tensor

    def __init__(
        self,
        head: Homogeneous,
        data: MulticlassData,
        loss: Risk,
        optimizer: MakeOptimizer,
        loss_based: bool = False,
        attacked: int = 500,
        monitor: str | None = None,
    ) -> None:
        super().__init__(head, data, optimizer, monitor)
        self.loss, self.loss_based = as_risk(loss), loss_based
        self.attacked, self.automatic_optimization = at_least(1, attacked=attacked), False
        self.register_buffer("x", data.train[0], persistent=False)
        self.register_buffer("y", data.train[1], persistent=False)
        self.rows: list[dict[str, float]] = []
        self.tried = 0  # Epochs, with those that were rolled back.

    def on_train_start(self) -> None:
        with self._float32():
            self.log_loss = self._log_training_loss()

    def training_step(self, rng: np.random.Generator) -> Tensor:
        counted: Any = self.optimizers()
        with self._float32():
            if self.loss_based:
                self._loss_based_epoch(counted.optimizer, rng)
            else:
                self.log_loss = self._epoch(counted.optimizer, rng, log_unit=0.0)
                self.check_weights()
            counted.step()  # With no gradients, this only makes Lightning count the epoch.
            self._observe()
        return torch.tensor(self.log_loss, dtype=torch.float64)

    def validate(self) -> dict[str, float]:
        with self._float32():
            return {"layer_margin": self._layer_margin(self._margins())} if self.monitor else {}

    def test(self) -> Outcome:
        self.check_weights()
        with self._float32():
            last = self._measure(attack=True)
        curve = pd.DataFrame([*(row for row in self.rows if row["step"] < last["step"]), last])
        fitted = curve.dropna(subset="smoothed_margin")
        metrics = {"fit_step": fitted["step"].min()}
        if len(fitted):
            names = ("margin", "layer_margin", "test_acc", "robustness", "train_robustness")
            metrics |= at_fit(fitted, names)
        return training_outcome(curve, self.head.degree, metrics)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["observed"] = [self.rows, self.tried]

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.rows, self.tried = checkpoint["observed"]

    def _loss_based_epoch(self, sgd: torch.optim.Optimizer, rng: np.random.Generator) -> None:
        start = {name: weight.clone() for name, weight in self.head.state_dict().items()}
        log_mean = self.log_loss - math.log(len(self.y))
        # This ends at the latest when α is too small to move a weight. A NaN loss is rolled back.
        while not (log_loss := self._epoch(sgd, rng, log_mean)) <= self.log_loss:
            self.head.load_state_dict(start)
            sgd.param_groups[0]["lr"] *= RETREAT
        sgd.param_groups[0]["lr"] *= GROWTH
        self.log_loss = log_loss

    def _epoch(
        self, sgd: torch.optim.Optimizer, rng: np.random.Generator, log_unit: float
    ) -> float:
        """Descend on the loss in units of exp(``log_unit``), and return log 𝓛 afterwards."""
        order = torch.from_numpy(rng.permutation(len(self.y))).to(self.device)
        for rows in order.split(self.data.batch_size):
            logits = self.head(self.x[rows])
            logits.register_hook(lambda gradient: hardshrink(gradient, NEGLIGIBLE))
            ((self._log_loss(logits, self.y[rows]) - log_unit).exp() / len(rows)).backward()
            sgd.step()
            sgd.zero_grad()
        self.tried += 1
        return self._log_training_loss()

    def _log_loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        """The loss of ``class_margins``, whose check of the labels would wait for a GPU."""
        return self.loss(-above_true(logits, labels).logsumexp(1))

    def _log_training_loss(self) -> float:
        return float(self._log_loss(self._logits(self.x), self.y))

    @torch.no_grad()
    def _logits(self, x: Tensor) -> Tensor:
        return torch.cat([self.head(part) for part in x.split(ROWS)])

    def _margins(self) -> Tensor:
        return class_margins(self._logits(self.x), self.y)[0]

    def _layer_margin(self, margins: Tensor) -> float:
        return float(margins.min()) / math.prod(layer_norms(self.head))

    def _observe(self) -> None:
        """Keep a row for the fit, and for epochs that are evenly spaced on a log axis."""
        epoch = self.global_step
        last_attack = max((row["step"] for row in self.rows if "robustness" in row), default=0)
        fits = not math.isnan(self.loss.inverse(self.log_loss))
        attack = fits and epoch >= ATTACK_SPACING * last_attack
        if attack or not self.rows or epoch >= SPACING * self.rows[-1]["step"]:
            self.rows.append(self._measure(attack))

    def _measure(self, attack: bool) -> dict[str, float]:
        head, (test_x, test_y) = self.head, (part.to(self.device) for part in self.data.test)
        row: dict[str, float] = {"step": self.global_step, "tried_epochs": self.tried}
        row |= measure_margins(head, self.x, self.y, head.degree, self.loss.name, ROWS)
        row["layer_margin"] = self._layer_margin(q := self._margins())
        row["test_acc"] = float((self._logits(test_x).argmax(1) == test_y).double().mean())
        if attack:
            distances = l2_robustness(head, test_x[: self.attacked], test_y[: self.attacked])
            row["robustness"] = median(distances)
            weakest = q.argsort()[:WEAKEST]
            distances = l2_robustness(head, self.x[weakest], self.y[weakest])
            row["train_robustness"] = float(distances.min())
        return row

    @contextmanager
    def _float32(self) -> Iterator[None]:
        """bfloat16 and TF32 keep three digits of a logit, and the loss is its exponential."""
        exact = torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False)
        with self.full_precision(), exact:
            yield
