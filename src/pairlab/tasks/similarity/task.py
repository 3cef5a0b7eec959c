"""Unordered pairs: do two items share a label?"""

from typing import Any

import torch
from torch import Tensor

from pairlab.common.errors import PairlabError
from pairlab.common.validation import at_least
from pairlab.heads import Head
from pairlab.heads.similarity import SimilarityHead
from pairlab.losses.similarity import pair_hinge, pair_logistic
from pairlab.metrics.roc import auc
from pairlab.metrics.similarity import best_threshold
from pairlab.scoring.all_pairs import AllPairs
from pairlab.tasks.base import MakeOptimizer, Outcome, PairLoss, PairTask
from pairlab.tasks.similarity.batches import SimilarityData
from pairlab.tasks.similarity.evaluate import bayes_agreement, measure


class SimilarityTask(PairTask):
    """Trains on all pairs of distinct items in a batch, as the learning rate falls.

    It falls linearly to 0, or with ``plateau`` whenever validation stalls.

    A :class:`SimilarityHead` answers "similar" below 0. Any other head has no threshold of its
    own, and gets the best one on validation data. The test covers all pairs of test items;
    validation and AUC cover all pairs of at most ``val_items``.

    F_a is flat outside [−a, a], so the hinge is taken before it, which bounds the hinge after it.
    The last ``through_sign`` of the steps, a share, take it after F_a, as the paper does.
    """

    data: SimilarityData
    upper: Tensor

    def __init__(
        self,
        head: Head,
        data: SimilarityData,
        loss: PairLoss,
        optimizer: MakeOptimizer,
        monitor: str | None = "balanced_acc",
        patience: int | None = None,
        val_items: int = 1000,
        through_sign: float = 0.0,
        plateau: bool = False,
    ) -> None:
        super().__init__(head, data, loss, optimizer, monitor, patience)
        self.plateau, self.decay = plateau, not plateau
        function = getattr(loss, "func", loss)
        if function not in (pair_hinge, pair_logistic):
            raise PairlabError("The similarity task needs loss=pair_hinge or loss=pair_logistic")
        if not 0 <= through_sign <= 1:
            raise PairlabError(f"through_sign is {through_sign}; it must lie in [0, 1]")
        self.through_sign = through_sign
        self.logistic = function is pair_logistic
        self.val_items = at_least(3, val_items=val_items)
        self.val = data.dataset.sample("val", val_items)
        upper = torch.triu_indices(data.batch_size, data.batch_size, 1)
        self.register_buffer("upper", upper, persistent=False)

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        head, (scores, same) = self.head, self._pairs_of(batch)
        with self.full_precision():
            if isinstance(head, SimilarityHead):
                return self.loss(self._decision(head, scores), same)
            means = [scores[kind].mean() for kind in (same, ~same) if kind.any()]
            return self.loss(scores - torch.stack(means).mean(), same)

    def _pairs_of(self, batch: dict[str, Any]) -> tuple[Tensor, Tensor]:
        """The scores of a batch's pairs i < j, and which of them share a label."""
        sources, targets = self.scorer.encode_both(batch["ids"])
        with self.full_precision():
            scores = self.head.combine_listed(sources, targets, self.upper)
        first, second = batch["labels"].take(self.upper)
        return scores, first == second

    def _decision(self, head: SimilarityHead, scores: Tensor) -> Tensor:
        if self.logistic:
            return head.log_odds(scores)
        share = self.through_sign
        if share and self.global_step >= (1 - share) * self.trainer.max_steps:
            return head.metric(scores)
        return scores / head.a

    def held_out(self) -> tuple[Tensor, Tensor]:
        return AllPairs(self.scorer, *self.val).by_kind()

    def validate(self) -> dict[str, float]:
        pairs = AllPairs(self.scorer, *self.val)
        pos, neg = pairs.by_kind()
        cut = 0.0 if isinstance(self.head, SimilarityHead) else best_threshold(pos, neg)
        hits, rejections = int((pos < cut).sum()), int((neg >= cut).sum())
        found = {
            "balanced_acc": (hits / len(pos) + rejections / len(neg)) / 2,
            "accuracy": (hits + rejections) / (len(pos) + len(neg)),
            "auc": auc(pos, neg),
        }
        if (items := self.data.dataset.val).probabilities is not None:
            chances = items.probabilities[items.sample(self.val_items)]
            found["bayes_agreement"] = bayes_agreement(pairs, chances, cut)
            if self.monitor == "minus_excess_risk":  # It costs more than all the rest.
                found[self.monitor] = -measure(pairs, chances, cut, cut).metrics["excess_risk"]
        return found

    def test(self) -> Outcome:
        self.check_weights()
        dataset, tuned = self.data.dataset, best_threshold(*self.held_out())
        cut = 0.0 if isinstance(self.head, SimilarityHead) else tuned
        whole = AllPairs(self.scorer, *dataset.sample("test"))
        outcome = measure(whole, dataset.test.probabilities, cut, tuned)
        sample = AllPairs(self.scorer, *dataset.sample("test", self.val_items))
        outcome.metrics["auc"] = auc(*sample.by_kind())
        return outcome
