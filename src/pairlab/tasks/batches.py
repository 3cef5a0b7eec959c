"""The base of every LightningDataModule here."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import torch
from pytorch_lightning import LightningDataModule

from pairlab.common.errors import PairlabError
from pairlab.common.validation import at_least
from pairlab.data.dataset import Dataset
from pairlab.encoders.items import ItemEncoder
from pairlab.encoders.scaling import Scaler
from pairlab.scoring.scorer import Tower

SCALER_ROWS = 20_000  # Enough for a mean and a variance.


class DataModule(LightningDataModule, ABC):
    """Serves whole batches, in rounds of ``round_steps``. Validation follows each round.

    A batch depends only on the seed and the step, so a resumed run sees the same batches.
    """

    accepts: ClassVar[type[Dataset]] = Dataset

    def __init__(self, dataset: Dataset, seed: int, round_steps: int) -> None:
        super().__init__()
        if not isinstance(dataset, self.accepts):
            raise PairlabError(
                f"This task needs {self.accepts.__name__}, and the data set is "
                f"{type(dataset).__name__}: choose the task that goes with the data"
            )
        self.seed = seed
        self.step = 0  # The step whose batch is being made.
        self.round_steps = at_least(1, round_steps=round_steps)

    @property
    @abstractmethod
    def head_args(self) -> dict[str, Any]:
        """What a head's constructor must know of the data, such as ``dim``."""

    @abstractmethod
    def batch(self, rng: np.random.Generator) -> Any:
        """One training batch. All chance comes from ``rng``."""

    def train_dataloader(self) -> "_Round":
        return _Round(self)


class PairBatches(DataModule):
    """Batches of item ids. ``towers`` turn the ids of sources and of targets into a head's inputs.

    Their scalers are fitted here, to the training items, and then belong to the task's Scorer.
    """

    towers: tuple[Tower, Tower]

    @abstractmethod
    def related(self) -> np.ndarray:
        """``(n, 2)`` related training pairs: all of them, or one for each item of a label."""


def scaled_tower(encoder: ItemEncoder, training: np.ndarray, scale: str) -> Tower:
    """``encoder``, and a scaler fitted to an even sample of the ``training`` ids."""
    with torch.no_grad():
        sample = encoder(training[:: -(-len(training) // SCALER_ROWS)])
    return Tower(encoder, Scaler(encoder.dim, scale).fit(sample))


class _Round:
    def __init__(self, data: DataModule) -> None:
        self.data = data

    def __len__(self) -> int:
        return self.data.round_steps

    def __iter__(self) -> Iterator[Any]:
        first = len(self) * (self.data.trainer.current_epoch if self.data.trainer else 0)
        for step in range(first, first + len(self)):
            self.data.step = step
            yield self.data.batch(np.random.default_rng([self.data.seed, step]))
