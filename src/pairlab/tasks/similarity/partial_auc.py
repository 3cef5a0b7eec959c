"""The similarity task, trained for a low false positive rate."""

import warnings
from typing import Any

from torch import Tensor

from pairlab.losses.similarity import pair_hinge
from pairlab.metrics.roc import FewNegatives, pauc
from pairlab.tasks.base import PairLoss
from pairlab.tasks.similarity.task import SimilarityTask


class PartialAucTask(SimilarityTask):
    """Trains with a loss of related and unrelated scores, and monitors ``pauc``."""

    def __init__(self, loss: PairLoss, max_fpr: float, **arguments: Any) -> None:
        super().__init__(loss=pair_hinge, **arguments)
        self.loss, self.max_fpr = loss, max_fpr

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        scores, same = self._pairs_of(batch)
        with self.full_precision():
            return self.loss(scores[same], scores[~same])

    def validate(self) -> dict[str, float]:
        pos, neg = self.held_out()
        with warnings.catch_warnings(action="ignore", category=FewNegatives):
            return {"pauc": pauc(pos, neg, (0.0, self.max_fpr))}
