"""What the runner needs of a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import torch
from pytorch_lightning import LightningModule
from torch import Tensor, nn

from pairlab.common.errors import Diverged

MakeOptimizer = Callable[[Iterable[nn.Parameter]], torch.optim.Optimizer]


@dataclass
class Outcome:
    """Test metrics, and the arrays behind figures as ``{curve: {column: values}}``."""

    metrics: dict[str, float]
    curves: dict[str, dict[str, list[Any]]] = field(default_factory=dict)


class Task(LightningModule, ABC):
    """Trains a head, and measures it on validation and on test data.

    ``monitor`` names the validation metric, higher being better, that selects the weights and
    the tuned settings; with ``None`` the last weights are kept. Training stops after
    ``patience`` rounds without a gain.
    """

    decay = False

    def __init__(
        self,
        head: nn.Module,
        optimizer: MakeOptimizer,
        monitor: str | None,
        patience: int | None = None,
    ) -> None:
        super().__init__()
        self.head: Any = head
        self.make_optimizer, self.monitor, self.patience = optimizer, monitor, patience

    def prepare(self) -> None:
        """Runs once before training: the place for a closed-form fit."""

    @abstractmethod
    def validate(self) -> dict[str, float]:
        """Metrics on validation data, ``monitor`` among them. Runs without gradients."""

    @abstractmethod
    def test(self) -> Outcome:
        """Metrics on test data. Runs once a run, without gradients."""

    def configure_optimizers(self) -> Any:
        optimizer = self.make_optimizer(self.head.parameters())
        if not self.decay or self.trainer.max_steps < 1:
            return optimizer
        steps = self.trainer.max_steps
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: self.rate(step, steps))
        return [optimizer], [{"scheduler": schedule, "interval": "step"}]

    def rate(self, step: int, steps: int) -> float:
        """With ``decay``, the share of the learning rate at a step: it falls linearly to 0."""
        return 1 - step / steps

    def full_precision(self) -> torch.autocast:
        """Under mixed precision, encode items outside this block and score them inside it."""
        return torch.autocast(self.device.type, enabled=False)

    def check_weights(self) -> None:
        """Refuse weights that are not finite."""
        for name, weight in self.head.state_dict().items():
            if isinstance(weight, Tensor) and not weight.isfinite().all():
                raise Diverged(
                    f"The run diverged: the weights '{name}' hold NaN or infinity. "
                    "Try a lower learning rate"
                )
