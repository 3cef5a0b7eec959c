"""Items in two modalities: score every matching pair below every other pair."""

import warnings
from typing import Any

import torch
from torch import Tensor

from pairlab.common.errors import PairlabError
from pairlab.common.validation import as_fpr_range
from pairlab.heads.base import Head
from pairlab.heads.joint_metric import JointMetric
from pairlab.heads.subspace import PLS
from pairlab.metrics.retrieval import rank1
from pairlab.metrics.roc import FewNegatives, auc, pauc, verification_rate
from pairlab.scoring.all_pairs import across, by_kind
from pairlab.tasks.base import MakeOptimizer, Outcome, PairLoss, PairTask
from pairlab.tasks.crossmodal.batches import CrossModalData, Part
from pairlab.tasks.crossmodal.evaluate import LOW_FPR, measure, sampling_errors


class CrossModalTask(PairTask):
    """loss(d⁺, d⁻) + γ · mean d⁺, over all pairs of a batch.

    ``pauc`` is measured over FPR [0, ``max_fpr``], and ``mean_auc`` is its mean with ``auc``.
    CCA and PLS are fitted to paired rows; with ``by_label``, or if the rows are not paired, to
    all pairs that share a label.
    """

    data: CrossModalData

    def __init__(
        self,
        head: Head,
        data: CrossModalData,
        loss: PairLoss,
        optimizer: MakeOptimizer,
        gamma: float = 0.0,
        max_fpr: float = 0.1,
        by_label: bool = False,
        monitor: str | None = "mean_auc",
        patience: int | None = None,
    ) -> None:
        monitor = monitor if len(data.val.x) else None
        super().__init__(head, data, loss, optimizer, monitor, patience)
        self.gamma, self.by_label = gamma, by_label
        self.fpr_range = as_fpr_range((0.0, max_fpr))
        if not data.dataset.shared_space and not list(head.parameters()):
            raise PairlabError(
                f"{type(head).__name__} learns nothing, so it needs modalities that share a space"
            )
        if data.dataset.shared_space and isinstance(head, JointMetric):
            head.start_euclidean()

    def prepare(self) -> None:
        if isinstance(self.head, PLS):
            train = self.data.train
            x, y = self.scorer.source(train.x), self.scorer.target(train.y)
            x_labels, y_labels = (torch.from_numpy(codes).to(self.device) for codes in train[2:])
            cross = None
            if self.by_label or not self.data.dataset.paired:
                size = int(max(x_labels.max(), y_labels.max())) + 1
                sums = y.new_zeros(size, y.shape[1]).index_add_(0, y_labels, y)
                count = y_labels.bincount(minlength=size)[x_labels].sum()
                cross = x.T @ sums[x_labels] / count
            self.head.fit(x, y, cross)

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        # These heads are small, and their terms cancel, so they skip mixed precision altogether.
        with self.full_precision():
            x, y = self.scorer.source(batch["x"]), self.scorer.target(batch["y"])
            scores = self.head.matrix(x, y).flatten()
            pos, neg = scores.gather(0, batch["pos"]), scores.gather(0, batch["neg"])
            return self.loss(pos, neg) + self.gamma * pos.sum() / max(len(pos), 1)

    @torch.no_grad()
    def scores(self, part: Part) -> tuple[Tensor, Tensor]:
        """All scores ``(n, m)`` of ``data.train``, ``.val`` or ``.test``, and which pairs match."""
        self.check_weights()
        with self.full_precision():
            return across(self.scorer, *part)

    def held_out(self) -> tuple[Tensor, Tensor]:
        return by_kind(*self.scores(self.data.val if len(self.data.val.x) else self.data.train))

    def validate(self) -> dict[str, float]:
        if not len(self.data.val.x):
            return {}
        scores, matches = self.scores(self.data.val)
        pos, neg = by_kind(scores, matches)
        with warnings.catch_warnings(action="ignore", category=FewNegatives):
            whole, partial = auc(pos, neg), pauc(pos, neg, self.fpr_range)
            rate = verification_rate(pos, neg, LOW_FPR)
        areas = {"auc": whole, "pauc": partial, "mean_auc": (whole + partial) / 2}
        return areas | {"rank1": rank1(scores, matches), "vr_at_1e-3": rate}

    def test(self) -> Outcome:
        (scores, matches), max_fpr = self.scores(self.data.test), self.fpr_range[1]
        outcome = measure(scores, matches, max_fpr)
        units = self.data.test_units()
        outcome.parts = sampling_errors(scores.numpy(), matches.numpy(), units, max_fpr)
        return outcome
