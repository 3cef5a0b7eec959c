"""Unordered pairs: do two items share a label?"""

from collections.abc import Callable

import torch
from torch import Tensor

from pairlab.common.errors import PairlabError
from pairlab.common.validation import at_least
from pairlab.heads import Head
from pairlab.heads.similarity import SimilarityHead
from pairlab.losses.similarity import pair_hinge, pair_logistic
from pairlab.metrics.roc import auc
from pairlab.metrics.similarity import best_threshold
from pairlab.tasks.base import MakeOptimizer, Outcome, Task
from pairlab.tasks.similarity.batches import SimilarityData
from pairlab.tasks.similarity.evaluate import AllPairs, encode


class SimilarityTask(Task):
    """Trains on all pairs of distinct items in a batch, as the learning rate falls linearly to 0.

    A :class:`SimilarityHead` answers "similar" below 0. Any other head has no threshold of its
    own, and gets the best one on validation data. The test covers all pairs of test items;
    validation and AUC cover all pairs of at most ``val_items``.

    F_a is flat outside [−a, a], so the hinge is taken before it, which bounds the hinge after it.
    The last ``through_sign`` of the steps, a share, take it after F_a, as the paper does.
    """

    decay = True

    def __init__(
        self,
        head: Head,
        data: SimilarityData,
        loss: Callable[[Tensor, Tensor], Tensor],
        optimizer: MakeOptimizer,
        monitor: str | None = "balanced_acc",
        patience: int | None = None,
        val_items: int = 1000,
        through_sign: float = 0.0,
    ) -> None:
        super().__init__(head, optimizer, monitor, patience)
        function = getattr(loss, "func", loss)
        if function not in (pair_hinge, pair_logistic):
            raise PairlabError("The similarity task needs loss=pair_hinge or loss=pair_logistic")
        if not 0 <= through_sign <= 1:
            raise PairlabError(f"through_sign is {through_sign}; it must lie in [0, 1]")
        self.through_sign = through_sign
        self.data, self.loss, self.scaler = data, loss, data.scaler
        self.logistic = function is pair_logistic
        self.val_items = at_least(3, val_items=val_items)
        self.val = data.dataset.val.sample(val_items)
        rows, columns = torch.triu_indices(data.batch_size, data.batch_size, 1)
        self.upper: Tensor
        self.register_buffer("upper", rows * data.batch_size + columns, persistent=False)

    def training_step(self, batch: dict[str, Tensor]) -> Tensor:
        head, labels = self.head, batch["labels"]
        sources, targets = encode(head, self.scaler(batch["features"]))
        with self.full_precision():
            scores = head.combine_all(sources, targets).flatten().index_select(0, self.upper)
            same = (labels[:, None] == labels).flatten().index_select(0, self.upper)
            if isinstance(head, SimilarityHead):
                return self.loss(self._decision(head, scores), same)
            means = [scores[kind].mean() for kind in (same, ~same) if kind.any()]
            return self.loss(scores - torch.stack(means).mean(), same)

    def _decision(self, head: SimilarityHead, scores: Tensor) -> Tensor:
        if self.logistic:
            return head.log_odds(scores)
        share = self.through_sign
        if share and self.global_step >= (1 - share) * self.trainer.max_steps:
            return head.metric(scores)
        return scores / head.a

    def threshold(self) -> float:
        """The score below which "similar" gives the best balanced accuracy on validation data."""
        return best_threshold(*AllPairs(self.head, self.scaler, self.val).scores())

    def validate(self) -> dict[str, float]:
        pos, neg = AllPairs(self.head, self.scaler, self.val).scores()
        cut = 0.0 if isinstance(self.head, SimilarityHead) else best_threshold(pos, neg)
        hits, rejections = int((pos < cut).sum()), int((neg >= cut).sum())
        return {
            "balanced_acc": (hits / len(pos) + rejections / len(neg)) / 2,
            "accuracy": (hits + rejections) / (len(pos) + len(neg)),
            "auc": auc(pos, neg),
        }

    def test(self) -> Outcome:
        self.check_weights()
        items, tuned = self.data.dataset.test, self.threshold()
        cut = 0.0 if isinstance(self.head, SimilarityHead) else tuned
        outcome = AllPairs(self.head, self.scaler, items).measure(cut, tuned)
        sample = AllPairs(self.head, self.scaler, items.sample(self.val_items))
        outcome.metrics["auc"] = auc(*sample.scores())
        return outcome
