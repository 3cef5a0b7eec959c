"""What the similarity task lacks for users' tables: rare matches, and partial AUC."""

import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pairlab.losses.similarity import pair_hinge
from pairlab.metrics.roc import FewNegatives, pauc
from pairlab.tasks.similarity.batches import SimilarityData, vectors
from pairlab.tasks.similarity.evaluate import AllPairs, encode
from pairlab.tasks.similarity.task import SimilarityTask


class MatedData(SimilarityData):
    """Half of a batch shares its labels with the other half, however many labels there are."""

    @cached_property
    def _by_label(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        labels = self.dataset.train.labels
        order = np.argsort(labels, kind="stable")
        return (
            order,
            labels[order].searchsorted(labels),
            labels[order].searchsorted(labels, "right"),
        )

    def batch(self, rng: np.random.Generator) -> dict[str, Tensor]:
        train, (order, start, stop) = self.dataset.train, self._by_label
        drawn = rng.choice(len(train), self.batch_size, replace=False)
        half = drawn[: self.batch_size // 2]
        rows = np.r_[half, order[rng.integers(start[half], stop[half])], drawn]
        rows = rows[np.sort(np.unique(rows, return_index=True)[1])][: self.batch_size]
        labels = torch.from_numpy(train.labels[rows].astype(np.int64))
        return {"features": vectors(train.features[rows]), "labels": labels}


class PartialAucTask(SimilarityTask):
    """Trains with a loss of related and unrelated scores, and monitors ``pauc``."""

    def __init__(
        self, loss: Callable[[Tensor, Tensor], Tensor], max_fpr: float, **arguments: Any
    ) -> None:
        super().__init__(loss=pair_hinge, **arguments)
        self.loss, self.max_fpr = loss, max_fpr

    def training_step(self, batch: dict[str, Tensor]) -> Tensor:
        labels = batch["labels"]
        sources, targets = encode(self.head, self.scaler(batch["features"]))
        with self.full_precision():
            scores = self.head.combine_all(sources, targets).flatten()[self.upper]
            same = (labels[:, None] == labels).flatten()[self.upper]
            return self.loss(scores[same], scores[~same])

    def validate(self) -> dict[str, float]:
        pos, neg = AllPairs(self.head, self.scaler, self.val).scores()
        with warnings.catch_warnings(action="ignore", category=FewNegatives):
            return {"pauc": pauc(pos, neg, (0.0, self.max_fpr))}
