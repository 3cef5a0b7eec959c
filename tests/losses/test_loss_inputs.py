"""Every loss, in half precision and with inputs of the wrong shape."""

from functools import partial

import pytest
import torch
from torch import ones, zeros
from torch.testing import assert_close

from pairlab import losses
from pairlab.common.errors import PairlabError
from pairlab.losses.threshold_hinge import threshold_hinge

SAME = torch.arange(512 * 256).view(512, 256) % 3 == 0


def on_pairs(loss, **options):
    return lambda pos, neg: loss(neg, SAME, **options)


LOSSES = {
    "ranking_loss": losses.ranking_loss,
    "softmax_loss": partial(losses.softmax_loss, temperature=1e-3),
    "auc_hinge": losses.auc_hinge,
    "partial": partial(losses.auc_hinge, fpr_range=(0, 0.1)),
    "threshold_hinge": threshold_hinge,
    "balanced": partial(threshold_hinge, balanced=True),
    "pair_hinge": on_pairs(losses.pair_hinge),
    "pair_logistic": on_pairs(losses.pair_logistic),
    "balanced_pairs": on_pairs(losses.pair_hinge, balanced=True),
    "correlation_loss": lambda pos, neg: losses.correlation_loss(
        neg.flatten(), neg.flatten().abs()
    ),
}


def test_every_loss_has_a_case():
    assert set(losses.__all__) <= set(LOSSES)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("name", LOSSES)
def test_half_precision_gives_the_loss_of_the_same_numbers_in_float64(name, dtype):
    pos, neg = (300 * torch.randn(512)).to(dtype), (300 * torch.randn(512, 256)).to(dtype)
    value = LOSSES[name](pos, neg.requires_grad_())
    assert_close(value, LOSSES[name](pos.double(), neg.double()).float(), rtol=1e-5, atol=1e-5)
    assert torch.autograd.grad(value, neg)[0].isfinite().all()


def test_many_small_terms_do_not_overflow():
    scores = zeros(512, 256).half()
    assert losses.ranking_loss(scores[:, 0], scores) == losses.pair_hinge(scores, SAME) == 1


def test_a_column_is_read_as_a_vector_and_integers_as_booleans():
    pos, neg = torch.randn(2, 4)
    for loss in (losses.ranking_loss, losses.softmax_loss, losses.correlation_loss):
        assert loss(pos[:, None], neg) == loss(pos, neg[:, None]) == loss(pos, neg)
    same = torch.tensor([1, 0, 0, 0])
    assert losses.pair_hinge(pos, same, True) == losses.pair_hinge(pos, same.bool(), True)


@pytest.mark.parametrize(
    ("loss", "first", "second"),
    [
        (losses.ranking_loss, zeros(4), zeros(1, 3)),
        (losses.ranking_loss, zeros(4), zeros(4, 4, 4)),
        (losses.ranking_loss, zeros(4, 4), zeros(4, 4)),
        (losses.softmax_loss, zeros(4), zeros(3, 4)),
        (losses.correlation_loss, zeros(4), zeros(1)),
        (losses.correlation_loss, zeros(4, 2), zeros(4, 2)),
        (losses.pair_hinge, zeros(4, 1), ones(4).bool()),
        (losses.pair_logistic, zeros(4, 4), ones(4).bool()),
        (losses.pair_hinge, zeros(2), torch.tensor([1, -1])),
    ],
)
def test_what_would_give_a_wrong_number_is_refused(loss, first, second):
    with pytest.raises(PairlabError, match=r"shape|booleans"):
        loss(first, second)
