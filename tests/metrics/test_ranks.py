import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from torch.testing import assert_close

from pairlab import heads, metrics
from pairlab.data.readers.ogb import evaluate_with_ogb, evaluator
from pairlab.scoring.ranks import score_lists

seeds = st.integers(0, 10_000)


def tied_scores(seed, *shape):
    return torch.tensor(np.random.default_rng(seed).integers(6, size=shape), dtype=torch.float32)


@pytest.mark.parametrize("place", [0, 9])
def test_a_constant_scorer_is_average_wherever_the_positive_stands(place):
    ranks = metrics.filtered_ranks(torch.ones(1, 10), torch.tensor([place]))
    assert ranks.item() == 5.5 and metrics.hits_at(ranks, 1) == 0
    assert metrics.auc(torch.ones(1), torch.ones(9)) == 0.5
    assert metrics.r_acc(torch.ones(1), torch.ones(1, 9)) == 0.5


@given(seeds)
def test_ranks_equal_ogbs_with_ties(seed):
    scores = tied_scores(seed, 20, 15)
    ranks = metrics.filtered_ranks(scores, torch.zeros(20, dtype=torch.long))
    theirs = evaluator().eval({"y_pred_pos": -scores[:, 0], "y_pred_neg": -scores[:, 1:]})
    assert_close(1 / ranks.float(), theirs["mrr_list"])
    ours = {"mrr": metrics.mrr(ranks)} | {
        f"hits_at_{k}": metrics.hits_at(ranks, k) for k in (1, 3, 10)
    }
    assert evaluate_with_ogb(scores) == pytest.approx(ours)


@given(seeds)
def test_spearman_equals_scipys(seed):
    scores, ratings = tied_scores(seed, 2, 30)
    expected = stats.spearmanr(-scores, ratings).statistic
    assert metrics.spearman(scores, ratings) == pytest.approx(expected)


@pytest.mark.parametrize(
    "head", [heads.RoleBregman(5, 4, 4), heads.MLP(5, 16), heads.Poincare(5, 4)]
)
def test_filtered_ranks_equal_a_sort(head):
    head, x, y = head.double(), torch.randn(11, 5).double(), torch.randn(30, 5).double()
    targets, known = torch.randint(30, (11,)), torch.rand(11, 30) < 0.2
    scores = head.matrix(x, y).detach()
    expected = [
        stats.rankdata([row[target], *row[~skip & (torch.arange(30) != target)]])[0]
        for row, target, skip in zip(scores, targets, known, strict=True)
    ]
    assert metrics.filtered_ranks(scores, targets, known.nonzero().unbind(1)).tolist() == expected
    encoded = head.encode_source(x), head.encode_target(y)
    lists = torch.randint(30, (11, 7))
    assert_close(score_lists(head, *encoded, lists), scores.gather(1, lists))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_symmetric_head_has_no_direction(dtype):
    head, (x, y) = heads.Mahalanobis(50).to(dtype), torch.randn(2, 500, 50, dtype=dtype)
    assert metrics.d_acc(head(x, y), head(y, x)) == 0.5


def test_neg_rate_ignores_rounding():
    assert metrics.neg_rate(torch.tensor([-1e-3, -1e-12, 0, 1], dtype=torch.float64)) == 0.25


@pytest.mark.parametrize("metric", [metrics.r_acc, metrics.d_acc, metrics.spearman, metrics.auc])
def test_nan_and_empty_input_are_refused(metric):
    with pytest.raises(ValueError, match="NaN"):
        metric(torch.tensor([1, torch.nan, 3]), torch.arange(3.0))
    with pytest.raises(ValueError, match="There are no"):
        metric(torch.empty(0), torch.empty(0))
