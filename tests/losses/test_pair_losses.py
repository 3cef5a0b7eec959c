import pytest
import torch
from sklearn.metrics import hinge_loss, log_loss
from sklearn.utils.class_weight import compute_sample_weight

from pairlab.losses.similarity import pair_hinge, pair_logistic


@pytest.mark.parametrize("balanced", [False, True])
def test_losses_equal_scikit_learns(balanced):
    scores, same = 2 * torch.randn(60, dtype=torch.float64), torch.rand(60) < 0.2
    weights = compute_sample_weight("balanced", same.numpy()) if balanced else None
    hinge = hinge_loss(same.numpy(), -scores.numpy(), sample_weight=weights)
    logistic = log_loss(same.numpy(), (-scores).sigmoid().numpy(), sample_weight=weights)
    assert float(pair_hinge(scores, same, balanced)) == pytest.approx(hinge)
    assert float(pair_logistic(scores, same, balanced)) == pytest.approx(logistic)


@pytest.mark.parametrize("loss", [pair_hinge, pair_logistic])
@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize("same", [[], [True, True], [False, False]])
def test_a_batch_without_both_kinds_is_finite(loss, balanced, same):
    scores = torch.full((len(same),), 1e4, requires_grad=True)
    value = loss(scores, torch.tensor(same, dtype=torch.bool), balanced)
    value.backward()
    assert value.isfinite() and scores.grad.isfinite().all()
