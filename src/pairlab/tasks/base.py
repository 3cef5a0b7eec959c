"""What training needs of a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import torch
from pytorch_lightning import LightningModule
from torch import Tensor, nn

from pairlab.common.errors import Diverged
from pairlab.encoders.trainable import Trainable
from pairlab.heads import Head
from pairlab.scoring.scorer import Scorer
from pairlab.tasks.batches import DataModule, PairBatches

MakeOptimizer = Callable[[Iterable[Any]], torch.optim.Optimizer]
PairLoss = Callable[[Tensor, Tensor], Tensor]


@dataclass
class Outcome:
    """Test metrics, and the arrays behind figures as ``{curve: {column: values}}``."""

    metrics: dict[str, float]
    curves: dict[str, dict[str, list[Any]]] = field(default_factory=dict)
    model: Any = None
    """From a ``pipeline``, the model that ``save_models`` keeps."""
    parts: dict[str, list[float]] = field(default_factory=dict)
    """For some metrics, their :func:`pairlab.metrics.intervals.error_parts`."""


class Task(LightningModule, ABC):
    """Trains the module ``trained``, and measures it on validation and on test data.

    ``monitor`` names the validation metric, higher being better, that selects the weights and
    the tuned settings; with ``None`` the last weights are kept. Training stops after
    ``patience`` rounds without a gain. With ``plateau``, the learning rate is lowered halfway
    there; see :class:`pairlab.tasks.callbacks.Selection`.
    """

    decay = plateau = False

    def __init__(
        self,
        trained: nn.Module,
        data: DataModule,
        optimizer: MakeOptimizer,
        monitor: str | None,
        patience: int | None = None,
    ) -> None:
        super().__init__()
        self.trained: Any = trained
        self.data, self.make_optimizer = data, optimizer
        self.monitor, self.patience = monitor, patience
        self.history: list[dict[str, float]] = []  # What was logged after each round.

    @property
    def head(self) -> Any:
        """What the config's ``head`` built."""
        return self.trained

    def prepare(self) -> None:
        """Runs once before training: the place for a closed-form fit."""

    @abstractmethod
    def validate(self) -> dict[str, float]:
        """Metrics on validation data, ``monitor`` among them. Runs without gradients."""

    @abstractmethod
    def test(self) -> Outcome:
        """Metrics on test data. Runs once a run, without gradients."""

    def configure_optimizers(self) -> Any:
        optimizer = self.make_optimizer(self.parameter_groups())
        if not self.decay or self.trainer.max_steps < 1:
            return optimizer
        steps = self.trainer.max_steps
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: self.rate(step, steps))
        return [optimizer], [{"scheduler": schedule, "interval": "step"}]

    def parameter_groups(self) -> Iterable[Any]:
        """What the optimizer gets: the weights, with an encoder's in a group at its own rate."""
        encoders = self._trainable_encoders
        if not encoders:
            return self.trained.parameters()
        inside = {weight for encoder in encoders for weight in encoder.parameters()}
        groups = [{"params": [w for w in self.trained.parameters() if w not in inside]}]
        return groups + [
            {"params": [w for w in encoder.parameters() if w.requires_grad], "lr": encoder.lr}
            for encoder in encoders
        ]

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> None:
        for encoder in self._trainable_encoders:
            encoder.step = self.global_step

    @cached_property
    def _trainable_encoders(self) -> list[Trainable]:
        return [part for part in self.trained.modules() if isinstance(part, Trainable)]

    def rate(self, step: int, steps: int) -> float:
        """With ``decay``, the share of the learning rate at a step: it falls linearly to 0."""
        return 1 - step / steps

    def full_precision(self) -> torch.autocast:
        """Under mixed precision, encode items outside this block and score them inside it."""
        return torch.autocast(self.device.type, enabled=False)

    def check_weights(self) -> None:
        """Refuse weights that are not finite."""
        state = self.trained.state_dict()
        finite = {name: w.isfinite().all() for name, w in state.items() if isinstance(w, Tensor)}
        if finite and not torch.stack([ok.to(self.device) for ok in finite.values()]).all():
            name = next(name for name, ok in finite.items() if not ok)
            raise Diverged(
                f"The run diverged: the weights '{name}' hold NaN or infinity. "
                "Try a lower learning rate"
            )


class PairTask(Task):
    """A task that trains a :class:`Scorer`: the data's encoders and scalers, and ``head``."""

    data: PairBatches

    def __init__(
        self,
        head: Head,
        data: PairBatches,
        loss: PairLoss,
        optimizer: MakeOptimizer,
        monitor: str | None,
        patience: int | None = None,
    ) -> None:
        super().__init__(Scorer(*data.towers, head), data, optimizer, monitor, patience)
        self.loss = _plain(loss)

    @property
    def scorer(self) -> Scorer:
        """The module that is trained, selected, tested and saved."""
        return self.trained

    @property
    def head(self) -> Any:
        return self.trained.head

    @abstractmethod
    def held_out(self) -> tuple[Tensor, Tensor]:
        """The scores of related and of unrelated validation pairs, on the CPU."""


def _plain(loss: PairLoss) -> PairLoss:
    """Hydra's partial vets its target again at each call, and that costs more than our losses."""
    if isinstance(loss, partial) and loss.func.__module__.startswith("pairlab.losses."):
        return partial(loss.func, *loss.args, **loss.keywords)
    return loss
