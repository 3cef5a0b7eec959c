import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

from pairlab.losses import correlation_loss, ranking_loss, softmax_loss


def test_ranking_loss_equals_torchs_margin_loss():
    pos, neg = torch.randn(9), torch.randn(9, 4)
    expected = functional.margin_ranking_loss(neg, pos[:, None], torch.ones(9, 4), margin=0.7)
    assert_close(ranking_loss(pos, neg, 0.7), expected)


def test_softmax_loss_equals_cross_entropy():
    scores = torch.randn(9, 5)
    expected = functional.cross_entropy(-scores / 2, torch.zeros(9, dtype=torch.long))
    assert_close(softmax_loss(scores[:, 0], scores[:, 1:], temperature=2), expected)


@pytest.mark.parametrize("loss", [ranking_loss, softmax_loss])
def test_infinite_negatives_are_left_out(loss):
    pos, neg = torch.randn(9), torch.randn(9, 4)
    assert_close(loss(pos, torch.cat([neg, torch.full((9, 2), torch.inf)], 1)), loss(pos, neg))


@pytest.mark.parametrize("loss", [ranking_loss, softmax_loss])
@pytest.mark.parametrize("rows", [0, 3])
def test_a_batch_with_no_usable_pair(loss, rows):
    pos = torch.randn(rows, requires_grad=True)
    value = loss(pos, torch.full((rows, 2), torch.inf))
    value.backward()
    assert value == 0 and (pos.grad == 0).all()


def test_correlation_loss_equals_pearsons():
    scores, ratings = torch.randn(2, 20)
    assert_close(
        correlation_loss(scores, ratings), 1 - torch.corrcoef(torch.stack([-scores, ratings]))[0, 1]
    )
    constant = torch.ones(20, requires_grad=True)
    correlation_loss(constant, ratings).backward()
    assert constant.grad.isfinite().all()
