"""Ordered pairs: rank the true target first, and prefer the true direction."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from pairlab.data.relation import Relation
from pairlab.data.taxonomy import TaxonomyData
from pairlab.encoders.items import take
from pairlab.heads import Head
from pairlab.losses import correlation_loss, ranking_loss
from pairlab.tasks.base import MakeOptimizer, Outcome, PairLoss, PairTask
from pairlab.tasks.directed.batches import DirectedData
from pairlab.tasks.directed.breakdown import Breakdown
from pairlab.tasks.directed.evaluate import Evaluation


class DirectedTask(PairTask):
    """ranking · loss(d(x, y), d(x, y⁻)) + α · (direction_margin + d(x, y) − d(y, x))₊.

    The second term covers one-way pairs only; with no ``direction_margin`` it is ``loss`` again,
    with the reversed pair as the negative. Rated pairs in a batch add their correlation loss.
    ``decay`` warms the learning rate up and then lowers it to zero. ``dropout`` is on the inputs.
    ``distinct`` encodes each item of a batch once, which is faster, and rounds differently.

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
        distinct: bool = False,
    ) -> None:
        super().__init__(head, data, loss, optimizer, monitor, patience)
        self.distinct = distinct
        self.alpha, self.direction_margin = alpha, direction_margin
        self.ranking, self.decay, self.dropout = ranking, decay, torch.nn.Dropout(dropout)
        self.queries, self.val_queries, self.val_candidates = queries, val_queries, val_candidates

    def rate(self, step: int, steps: int) -> float:
        return min(1, 20 * (step + 1) / steps, (steps - step) / (0.95 * steps))

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        ids = [part.ravel() for part in batch.values() if isinstance(part, np.ndarray)]
        with self.scorer.source.encoder.holding(np.concatenate(ids)):
            return self._loss(batch)

    def _loss(self, batch: dict[str, Any]) -> Tensor:
        loss = self._pair_loss(batch)
        if "ratings" in batch:
            x, y = self._inputs(batch["rated_sources"], batch["rated_targets"])
            sources, targets = (
                self.head.encode_source(x).float(),
                self.head.encode_target(y).float(),
            )
            with self.full_precision():
                loss = loss + correlation_loss(
                    self.head.combine(sources, targets), batch["ratings"]
                )
        return loss

    def _inputs(self, sources: np.ndarray, targets: np.ndarray) -> tuple[Tensor, Tensor]:
        return self.dropout(self.scorer.source(sources)), self.dropout(self.scorer.target(targets))

    def _encoded(self, x: np.ndarray, y: np.ndarray, reverse: bool) -> tuple[Tensor, Tensor]:
        """Sources x and targets y. With ``reverse``, x's pairs follow with their roles swapped."""
        if self.distinct:
            if reverse:
                x, y = np.r_[x, y[: len(x)]], np.r_[y, x]
            (x, x_rows), (y, y_rows) = (np.unique(ids, return_inverse=True) for ids in (x, y))
        u, v = self._inputs(x, y)
        if reverse and not self.distinct:  # One pass a role serves both directions.
            u, v = torch.cat([u, v[: len(u)]]), torch.cat([v, u])
        sources, targets = self.head.encode_source(u).float(), self.head.encode_target(v).float()
        if self.distinct:
            return take(sources, x_rows), take(targets, y_rows)
        return sources, targets

    def _pair_loss(self, batch: dict[str, Any]) -> Tensor:
        if not self.ranking and not self.alpha:
            return torch.zeros((), device=self.device)
        head, size = self.head, len(batch["sources"])
        directed = self.alpha > 0 and not head.symmetric
        sources, targets = self._encoded(batch["sources"], batch["targets"], directed)
        if directed:
            sources, back_sources = sources.split(size)
            targets, back_targets = targets.split([len(targets) - size, size])
        if "unrelated" in batch:
            unrelated = self._encoded(batch["unrelated"][:, 0], batch["unrelated"][:, 1], False)
        with self.full_precision():
            if self.data.in_batch:
                neg = head.combine_all(sources, targets)
                pos = head.combine(sources, targets[:size])
            else:
                true, corrupted = targets.split([size, len(targets) - size])
                pos = head.combine(sources, true)
                neg = head.combine(sources[:, None], corrupted.unflatten(0, (size, -1)))
            loss = self.ranking * self.loss(pos, neg.masked_fill(batch["masked"], torch.inf))
            if directed:
                back = head.combine(back_sources, back_targets).where(batch["one_way"], torch.inf)
                margin = self.direction_margin
                wrong_way = (
                    self.loss(pos, back) if margin is None else ranking_loss(pos, back, margin)
                )
                loss = loss + self.alpha * wrong_way
            if "unrelated" in batch:
                loss = loss + self.ranking * self.loss(pos, head.combine(*unrelated))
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
