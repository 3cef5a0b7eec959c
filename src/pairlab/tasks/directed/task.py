"""Ordered pairs: rank the true target first, and prefer the true direction."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from pairlab.data.relation import Relation
from pairlab.data.taxonomy import TaxonomyData
from pairlab.heads import Bregman, Head, RoleBregman, SharedBregman
from pairlab.losses import correlation_loss, ranking_loss
from pairlab.losses.precision import widened
from pairlab.tasks.base import MakeOptimizer, Outcome, PairLoss, PairTask
from pairlab.tasks.directed.batches import DirectedData
from pairlab.tasks.directed.breakdown import Breakdown
from pairlab.tasks.directed.evaluate import Evaluation
from pairlab.tasks.directed.step import loss_through_active_pairs, score, score_with_matrix


class DirectedTask(PairTask):
    """ranking · loss(d(x, y), d(x, y⁻)) + α · (direction_margin + d(x, y) − d(y, x))₊.

    The second term covers one-way pairs only; with no ``direction_margin`` it is ``loss`` again,
    with the reversed pair as the negative. Rated pairs in a batch add their correlation loss.
    ``decay`` warms the learning rate up and then lowers it to zero. ``dropout`` is on the inputs.

    The test ranking uses at most ``queries`` pairs, against every item. Validation ranks at most
    ``val_queries`` against ``val_candidates``; see :meth:`Evaluation.summary` for ``monitor``.
    """

    data: DirectedData

    def __init__(
        self,
        head: Head,
        data: DirectedData,
        loss: PairLoss,
        optimizer: MakeOptimizer,
        alpha: float = 1.0,
        direction_margin: float | None = 1.0,
        ranking: float = 1.0,
        decay: bool = False,
        dropout: float = 0.0,
        monitor: str | None = "mean_acc",
        patience: int | None = None,
        queries: int = 1000,
        val_queries: int = 500,
        val_candidates: int = 500,
        plateau: bool = False,
    ) -> None:
        super().__init__(head, data, loss, optimizer, monitor, patience)
        self.plateau = plateau
        self.alpha, self.direction_margin = alpha, direction_margin
        self.ranking, self.decay, self.dropout = ranking, decay, torch.nn.Dropout(dropout)
        self.queries, self.val_queries, self.val_candidates = queries, val_queries, val_candidates

    def rate(self, step: int, steps: int) -> float:
        return min(1, 20 * (step + 1) / steps, (steps - step) / (0.95 * steps))

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        ids = [part.ravel() for part in batch.values() if isinstance(part, np.ndarray)]
        with self.scorer.source.encoder.holding(np.concatenate(ids)):
            loss = self._pair_loss(batch)
            return loss + self._rating_loss(batch) if "ratings" in batch else loss

    def _inputs(self, ids: np.ndarray) -> Tensor:
        return self.dropout(self.scorer.source(ids))

    def _rating_loss(self, batch: dict[str, Any]) -> Tensor:
        # Each row gets a dropout mask of its own, so repeated items are not merged here.
        sources = widened(self.head.encode_source(self._inputs(batch["rated_sources"])))
        targets = widened(self.head.encode_target(self._inputs(batch["rated_targets"])))
        with self.full_precision():
            return correlation_loss(self.head.combine(sources, targets), batch["ratings"])

    def _pair_loss(self, batch: dict[str, Any]) -> Tensor:
        if not self.ranking and not self.alpha:
            return torch.zeros((), device=self.device)
        kinds = self._pairs_by_kind(batch)
        pairs, sizes = np.concatenate(list(kinds.values())), list(map(len, kinds.values()))

        def loss_of(scores: Tensor, **more: Tensor) -> Tensor:
            with self.full_precision():
                return self._loss(batch, dict(zip(kinds, scores.split(sizes), strict=True)) | more)

        if self.data.in_batch:
            scores, matrix = score_with_matrix(
                self.head, self._inputs, pairs, len(batch["sources"]), batch["targets"]
            )
            return loss_of(scores, corrupted=matrix)
        if self._skips_idle_pairs():
            return loss_through_active_pairs(self.head, self._inputs, pairs, loss_of)
        return loss_of(score(self.head, self._inputs, pairs))

    def _skips_idle_pairs(self) -> bool:
        """Whether a second forward pass can pay: through a convex network, on a CPU.

        The other heads' backward pass costs too little, and a GPU would wait for the count. A
        subclass is left out, since dropout or batch statistics would change its second pass.
        """
        is_bregman = type(self.head) in (Bregman, SharedBregman, RoleBregman)
        return is_bregman and self.device.type == "cpu"

    def _pairs_by_kind(self, batch: dict[str, Any]) -> dict[str, np.ndarray]:
        """The ``(n, 2)`` pairs that the loss needs, less the negatives that a batch shares."""
        sources = batch["sources"]
        targets, negatives = np.split(batch["targets"], [len(sources)])
        kinds = {"true": np.c_[sources, targets]}
        if not self.data.in_batch:
            kinds["corrupted"] = np.c_[sources.repeat(len(negatives) // len(sources)), negatives]
        if self.alpha > 0 and not self.head.symmetric:
            kinds["reversed"] = np.c_[targets, sources]
        if "unrelated" in batch:
            kinds["unrelated"] = batch["unrelated"]
        return kinds

    def _loss(self, batch: dict[str, Any], scores: dict[str, Tensor]) -> Tensor:
        pos, masked = scores["true"], batch["masked"]
        neg = scores["corrupted"].view_as(masked).masked_fill(masked, torch.inf)
        loss = self.ranking * self.loss(pos, neg)
        if "reversed" in scores:
            back = scores["reversed"].where(batch["one_way"], torch.inf)
            margin = self.direction_margin
            wrong_way = self.loss(pos, back) if margin is None else ranking_loss(pos, back, margin)
            loss = loss + self.alpha * wrong_way
        if "unrelated" in scores:
            loss = loss + self.ranking * self.loss(pos, scores["unrelated"])
        return loss

    def validate(self) -> dict[str, float]:
        return self._on_validation().summary(self.val_candidates)

    def held_out(self) -> tuple[Tensor, Tensor]:
        return self._on_validation().against_random()

    def _on_validation(self) -> Evaluation:
        dataset = self.data.dataset
        return Evaluation(self.scorer, dataset, dataset.val, self.val_queries)

    def test(self) -> Outcome:
        self.check_weights()
        dataset = self.data.dataset
        return Evaluation(self.scorer, dataset, dataset.test).outcome(self.queries)


class TopPickTask(DirectedTask):
    """On a taxonomy, adds ``hits_at_1``: how often a test term's best candidate is its parent.

    The candidates are the test's pool, unfiltered, so a further ancestor counts as wrong.
    """

    def test(self) -> Outcome:
        dataset, outcome = self.data.dataset, super().test()
        if not isinstance(dataset, TaxonomyData):
            return outcome
        sources, pool = np.unique(dataset.test.pairs[:, 0]), dataset.test.pool
        scores = self.scorer.exact().matrix(sources, pool).cpu().numpy()
        scores[sources[:, None] == pool] = np.inf
        picks = np.c_[sources, pool[scores.argmin(1)]]
        is_right = Relation.of(dataset.test.pairs, dataset.known.size).contains(*picks.T)
        Breakdown(dataset, outcome).accuracy("hits_at_1", picks, torch.from_numpy(is_right))
        return outcome
