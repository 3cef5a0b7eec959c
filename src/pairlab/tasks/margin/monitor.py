"""A Lightning callback that follows the margin of your own homogeneous classifier."""

import math
import warnings
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer
from torch import Tensor, nn

from pairlab.common.errors import PairlabError
from pairlab.common.validation import at_least
from pairlab.homogeneous import find_degree, measure_margins
from pairlab.homogeneous.measure import unfitted_message
from pairlab.metrics.margins import Risk


class MarginMonitor(Callback):
    """After each epoch, logs ``margin``, ``smoothed_margin``, ``log_loss``, ``norm`` and ``angle``.

    ``inputs`` ``(n, ...)`` and ``labels`` ``(n,)`` are the training set. The classifier is the
    LightningModule, or its submodule named ``submodule``; it returns one logit a row, or one
    for each class. Its degree is found when training starts, unless it is given. ``history`` keeps
    every row, with its ``step``. The callback changes nothing about the training. See
    ``measure_margins``.
    """

    def __init__(
        self,
        inputs: Tensor,
        labels: Any,
        loss: str = "exponential",
        degree: float | None = None,
        submodule: str = "",
        batch_size: int = 1024,
    ) -> None:
        self.inputs, self.labels, self.loss = inputs, labels, Risk(loss)
        if len(inputs) != len(self.labels):
            raise PairlabError(f"There are {len(inputs)} inputs and {len(self.labels)} labels")
        self.degree, self.submodule = degree, submodule
        self.batch_size = at_least(1, batch_size=batch_size)
        self.history: list[dict[str, float]] = []

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        model = self._model(module)
        if self.degree is None:
            self.degree = find_degree(model, self.inputs[:16].to(module.device))
        if self.degree is None or self.degree <= 0:
            raise PairlabError(
                f"{type(model).__name__} is not homogeneous of a positive degree, so it has no "
                "normalised margin. Usual causes: a bias after the first layer, a norm layer, "
                "a skip connection, or an activation such as tanh or GELU"
            )
        self._measure(module)  # Labels that do not suit the outputs are refused before training.

    def on_train_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        row = self._measure(module)
        self.history.append({"step": trainer.global_step, **row})
        module.log_dict(row)

    def on_train_end(self, trainer: Trainer, module: LightningModule) -> None:
        if self.history and all(math.isnan(row["smoothed_margin"]) for row in self.history):
            warnings.warn(unfitted_message(row["margin"] for row in self.history), stacklevel=1)

    def state_dict(self) -> dict[str, Any]:
        return {"history": self.history}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.history = state_dict["history"]

    def _measure(self, module: LightningModule) -> dict[str, float]:
        assert self.degree
        arguments = self.inputs, self.labels, self.degree, self.loss.name, self.batch_size
        return measure_margins(self._model(module), *arguments)

    def _model(self, module: LightningModule) -> nn.Module:
        try:
            return module.get_submodule(self.submodule)
        except AttributeError as error:
            raise PairlabError(f"submodule is {self.submodule!r}: {error}") from error
