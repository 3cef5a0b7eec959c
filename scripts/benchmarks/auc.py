"""The AUC loss beside its double sum, and AUC and partial AUC beside scikit-learn."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor

from pairlab.losses.auc import auc_hinge
from pairlab.metrics.roc import auc, pauc

from .common import Row, faster, race

Loss = Callable[[Tensor, Tensor], Tensor]


def run() -> Iterator[Row]:
    yield from loss_rows()
    yield from metric_rows()


def loss_rows() -> Iterator[Row]:
    torch.manual_seed(0)
    pos, neg = torch.randn(256), torch.randn(65_280) + 2
    torch.testing.assert_close(step(auc_hinge, pos, neg), step(double_sum, pos, neg))
    ours, theirs = race(*(partial(step, loss, pos, neg) for loss in (auc_hinge, double_sum)))
    work = "`auc_hinge`, forward and backward,"
    yield faster(f"{work} 256 × 65,280", "the double sum", ours, theirs, 20)

    pos, neg = torch.randn(2_560), torch.randn(652_800) + 2
    narrow = partial(auc_hinge, fpr_range=(0.0, 0.1))
    whole, part = race(*(partial(step, loss, pos, neg) for loss in (auc_hinge, narrow)))
    yield Row(f"{work} 2,560 × 652,800", "", f"{whole:.3g} s; {part:.3g} s for FPR [0, 0.1]")


def metric_rows(count: int = 10_000_000, fpr: float = 0.1) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    related = rng.random(count) < 0.5
    scores = rng.standard_normal(count, np.float32) - related
    negated, answers = -scores, {}

    # Both sides start from scores and labels, so ours is timed with its split into two arrays.
    def ours() -> None:
        pos, neg = scores.compress(related), scores.compress(~related)
        answers["ours"] = auc(pos, neg), pauc(pos, neg, (0.0, fpr))

    def theirs() -> None:
        rescaled = roc_auc_score(related, negated, max_fpr=fpr)  # So that chance is 0.5.
        partial_auc = fpr / 2 + (2 * rescaled - 1) * (1 - fpr / 2)
        answers["theirs"] = roc_auc_score(related, negated), partial_auc

    seconds = race(ours, theirs, repeats=3)
    np.testing.assert_allclose(answers["ours"], answers["theirs"], atol=1e-9)
    yield faster("AUC and partial AUC of 10 million scores", "scikit-learn", *seconds, 10)


def double_sum(pos: Tensor, neg: Tensor) -> Tensor:
    return (1 + pos[:, None] - neg).relu().mean()


def step(loss: Loss, pos: Tensor, neg: Tensor) -> tuple[Tensor, ...]:
    inputs = pos.detach().requires_grad_(), neg.detach().requires_grad_()
    value = loss(*inputs)
    return value.detach(), *torch.autograd.grad(value, inputs)
