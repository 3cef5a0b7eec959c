"""Batches of labelled items."""

import inspect
from typing import Any

import numpy as np
import torch
from hydra.utils import get_object
from torch import Tensor

from pairlab.common.validation import at_least
from pairlab.data.labels import LabelledData
from pairlab.encoders.scaling import Scaler
from pairlab.tasks.batches import DataModule

SCALER_ROWS = 20_000  # Enough for a mean and a variance.


class SimilarityData(DataModule):
    """Draws ``batch_size`` distinct items; the task trains on all their pairs.

    ``head`` is the head's ``_target_``: one that takes ``classes`` is told their number.
    """

    accepts = LabelledData

    def __init__(
        self,
        dataset: LabelledData,
        seed: int = 0,
        head: str | None = None,
        scale: str = "standard",
        batch_size: int = 128,
        round_steps: int = 50,
    ) -> None:
        super().__init__(dataset, seed, round_steps)
        train = dataset.train
        self.dataset, self.head = dataset, head
        self.batch_size = min(at_least(2, batch_size=batch_size), len(train))
        sample = vectors(train.features[:: -(-len(train) // SCALER_ROWS)])
        self.scaler = Scaler(sample.shape[1], scale).fit(sample)

    @property
    def head_args(self) -> dict[str, Any]:
        train = self.dataset.train
        arguments = {"dim": train.features.shape[1]}
        if self.head is None or "classes" in inspect.signature(get_object(self.head)).parameters:
            arguments["classes"] = len(np.unique(train.labels))
        return arguments

    def batch(self, rng: np.random.Generator) -> dict[str, Tensor]:
        """Unscaled ``features`` ``(b, dim)`` and ``labels`` ``(b,)``."""
        train = self.dataset.train
        # Without replacement: an item paired with itself would always count as similar.
        rows = rng.choice(len(train), self.batch_size, replace=False)
        labels = torch.from_numpy(train.labels[rows].astype(np.int64))
        return {"features": vectors(train.features[rows]), "labels": labels}


def vectors(features: np.ndarray) -> Tensor:
    """An array ``(n, dim)`` as a float32 tensor, sharing its memory where it can."""
    return torch.from_numpy(np.require(features, np.float32, ("C", "W")))
