"""The training and test examples that a seed draws."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from pairlab.common.errors import PairlabError
from pairlab.common.validation import at_least
from pairlab.data.classes import Binary, Multiclass
from pairlab.metrics.margins import signs
from pairlab.tasks.batches import DataModule


class BinaryData(DataModule):
    """The seed draws ``train`` and ``test``, each (inputs, ±1) in float64. A batch is ``train``."""

    accepts = Binary

    def __init__(
        self,
        dataset: Binary,
        seed: int,
        train_size: int = 100,
        test_size: int = 1000,
        round_steps: int = 10,
    ) -> None:
        super().__init__(dataset, seed, round_steps)
        y = signs(np.concatenate([dataset.train_y, dataset.test_y])).double()
        train_y, test_y = y.split([len(dataset.train_y), len(dataset.test_y)])
        rng = np.random.default_rng(seed)
        self.train = _draw(dataset.train_x, train_y, train_size, rng, torch.float64)
        tested = min(at_least(1, test_size=test_size), len(test_y))
        self.test = _draw(dataset.test_x, test_y, tested, rng, torch.float64)

    @property
    def head_args(self) -> dict[str, Any]:
        return {"shape": tuple(self.train[0].shape[1:])}

    def batch(self, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        return self.train


class MulticlassData(DataModule):
    """The seed draws ``train`` and ``test``, each (inputs in float32, classes).

    One of the trainer's batches is a whole epoch, given as the generator that shuffles it.
    """

    accepts = Multiclass

    def __init__(
        self,
        dataset: Multiclass,
        seed: int,
        batch_size: int = 100,
        test_size: int = 10_000,
        round_steps: int = 10,
    ) -> None:
        super().__init__(dataset, seed, round_steps)
        self.batch_size = at_least(1, batch_size=batch_size)
        train_y, test_y = (torch.tensor(y).long() for y in (dataset.train_y, dataset.test_y))
        self.classes = int(max(train_y.max(), test_y.max())) + 1
        rng = np.random.default_rng(seed)
        self.train = _draw(dataset.train_x, train_y, dataset.train_size, rng, torch.float32)
        tested = min(at_least(1, test_size=test_size), len(test_y))
        self.test = _draw(dataset.test_x, test_y, tested, rng, torch.float32)

    @property
    def head_args(self) -> dict[str, Any]:
        return {"shape": tuple(self.train[0].shape[1:]), "classes": self.classes}

    def batch(self, rng: np.random.Generator) -> np.random.Generator:
        return rng


def _draw(
    x: np.ndarray, y: Tensor, size: int, rng: np.random.Generator, dtype: torch.dtype
) -> tuple[Tensor, Tensor]:
    if len(x) != len(y):
        raise PairlabError(f"There are {len(x)} inputs and {len(y)} labels")
    if at_least(1, train_size=size) > len(x):
        raise PairlabError(f"train_size is {size}, and the split has {len(x)}")
    if not np.isfinite(x).all():
        raise PairlabError("The inputs hold NaN or infinity")
    rows = rng.permutation(len(x))[:size]
    return torch.from_numpy(x[rows]).to(dtype), y[rows]
