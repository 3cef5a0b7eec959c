"""Batches of labelled items."""

import inspect
from functools import cached_property
from typing import Any

import numpy as np
import torch
from hydra.utils import get_object

from pairlab.common.validation import at_least
from pairlab.data.labels import LabelledData, mates
from pairlab.tasks.batches import PairBatches, scaled_tower


class SimilarityData(PairBatches):
    """Draws ``batch_size`` distinct items; the task trains on all their pairs.

    ``head`` is the head's ``_target_``: one that takes ``classes`` is told their number.
    Ids count the training items first, then those of validation and of the test.
    """

    accepts = LabelledData

    def __init__(
        self,
        dataset: LabelledData,
        seed: int = 0,
        head: str | type | None = None,
        scale: str = "standard",
        batch_size: int = 128,
        round_steps: int = 50,
    ) -> None:
        super().__init__(dataset, seed, round_steps)
        train = dataset.train
        self.dataset, self.head = dataset, head
        self.batch_size = min(at_least(2, batch_size=batch_size), len(train))
        tower = scaled_tower(dataset.item_encoder(), np.arange(len(train)), scale)
        self.towers = tower, tower

    @property
    def head_args(self) -> dict[str, Any]:
        arguments = {"dim": self.towers[0].encoder.dim}
        head = get_object(self.head) if isinstance(self.head, str) else self.head
        if head is None or "classes" in inspect.signature(head).parameters:
            arguments["classes"] = len(np.unique(self.dataset.train.labels))
        return arguments

    def related(self) -> np.ndarray:
        return mates(self.dataset.train.labels)

    def batch(self, rng: np.random.Generator) -> dict[str, Any]:
        """``ids`` ``(b,)`` and their ``labels`` ``(b,)``."""
        ids = self._draw(rng)
        labels = self.dataset.train.labels[ids].astype(np.int64)
        return {"ids": ids, "labels": torch.from_numpy(labels)}

    def _draw(self, rng: np.random.Generator) -> np.ndarray:
        # Without replacement: an item paired with itself would always count as similar.
        return rng.choice(len(self.dataset.train), self.batch_size, replace=False)


class MatedData(SimilarityData):
    """Half of a batch shares its labels with the other half, however many labels there are."""

    @cached_property
    def _by_label(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The items in the order of their labels, and where each item's label starts and stops."""
        labels = self.dataset.train.labels
        order = np.argsort(labels, kind="stable")
        ordered = labels[order]
        return order, ordered.searchsorted(labels), ordered.searchsorted(labels, "right")

    def _draw(self, rng: np.random.Generator) -> np.ndarray:
        order, start, stop = self._by_label
        drawn = super()._draw(rng)
        half = drawn[: self.batch_size // 2]
        ids = np.r_[half, order[rng.integers(start[half], stop[half])], drawn]
        return ids[np.sort(np.unique(ids, return_index=True)[1])][: self.batch_size]
