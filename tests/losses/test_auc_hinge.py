from functools import partial

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from pairlab.common.errors import PairlabError
from pairlab.losses.auc import auc_hinge
from pairlab.losses.threshold_hinge import threshold_hinge

# Quarters tie often, with each other and with the hinge's kink.
SCORES = st.lists(st.integers(-8, 8).map(lambda n: n / 4), min_size=1, max_size=25)
RANGES = st.sampled_from([(0, 1), (0, 0.1), (0.25, 0.5), (0.3, 1), (0.501, 0.502), (0, 1e-6)])
LOSSES = [
    auc_hinge,
    partial(auc_hinge, fpr_range=(0.1, 0.4)),
    threshold_hinge,
    partial(threshold_hinge, balanced=True),
]


def double_sum(pos, neg, margin=1.0, fpr_range=(0, 1)):
    start, stop = (len(neg) * share for share in fpr_range)
    ranks = torch.arange(len(neg), dtype=torch.float64)
    by_rank = ((ranks + 1).clamp(max=stop) - ranks.clamp(min=start)).clamp(min=0)
    weights = torch.stack([by_rank[neg.sort().values == score].mean() for score in neg])
    return ((margin + pos[:, None] - neg).relu() * weights).sum() / (len(pos) * (stop - start))


def with_gradients(loss, pos, neg, **options):
    inputs = [torch.as_tensor(s, dtype=torch.float64).clone().requires_grad_() for s in (pos, neg)]
    value = loss(*inputs, **options)
    return value, *torch.autograd.grad(value, inputs)


@given(SCORES, SCORES, RANGES, st.sampled_from([0.0, 0.5, 1.0]))
def test_value_and_gradient_equal_the_double_sum(pos, neg, fpr_range, margin):
    options = {"margin": margin, "fpr_range": fpr_range}
    assert_close(*(with_gradients(f, pos, neg, **options) for f in (auc_hinge, double_sum)))


@pytest.mark.parametrize("repeats", [1, 2])
def test_repeating_the_negatives_changes_nothing(repeats):
    neg = torch.tensor([0.5, 0.8, 0.9]).repeat(repeats)
    assert float(auc_hinge(torch.tensor([0.1, 0.7]), neg)) == pytest.approx(2 / 3)


def test_a_large_offset_costs_no_precision():
    pos, neg = torch.randn(50) + 1e4, torch.randn(500) + 1e4
    assert_close(auc_hinge(pos, neg), double_sum(pos.double(), neg.double()).float())


@pytest.mark.parametrize("loss", LOSSES)
def test_gradcheck(loss):
    inputs = [torch.randn(n, dtype=torch.float64, requires_grad=True) for n in (5, 17)]
    assert torch.autograd.gradcheck(loss, inputs)


@pytest.mark.parametrize("loss", LOSSES)
def test_infinite_negatives_are_left_out(loss):
    pos, neg, masked = torch.randn(4), torch.randn(4, 6), torch.rand(4, 6) < 0.4
    value, pull, push = with_gradients(loss, pos, neg.masked_fill(masked, torch.inf))
    assert_close((value, pull, push[~masked]), with_gradients(loss, pos, neg[~masked]))
    assert not push[masked].any()


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(("pos", "neg"), [([], [1.0]), ([1.0], []), ([1.0], [[torch.inf]])])
def test_no_usable_pair_gives_zero(loss, pos, neg):
    assert not any(result.any() for result in with_gradients(loss, pos, neg))


@pytest.mark.parametrize("loss", LOSSES)
def test_nan_is_never_hidden(loss):
    good, bad = torch.arange(5.0), torch.tensor([0.0, 1.0, 2.0, torch.nan])
    assert loss(good, bad).isnan() and loss(bad, good).isnan()


@pytest.mark.parametrize("loss", LOSSES)
def test_half_precision_is_summed_in_float32(loss):
    pos, neg = torch.randn(9).bfloat16(), torch.randn(900).bfloat16()
    assert_close(loss(pos, neg), loss(pos.float(), neg.float()))


@pytest.mark.parametrize(
    ("fpr_range", "message"),
    [
        ((0.2, 0.2), r"FPR range \[0.2, 0.2\] is empty"),
        ((0.5, 0.1), r"FPR range \[0.5, 0.1\] is empty"),
        ((0, 10), r"\[0, 10\] must lie within"),
        (0.1, "two numbers"),
    ],
)
def test_a_bad_range_is_named(fpr_range, message):
    with pytest.raises(PairlabError, match=message):
        auc_hinge(torch.zeros(1), torch.zeros(1), fpr_range=fpr_range)


@given(SCORES, SCORES, st.booleans())
def test_the_pair_hinge_takes_the_best_threshold(pos, neg, balanced):
    pos, neg, b = torch.tensor(pos), torch.tensor(neg), torch.arange(-3, 3, 0.25)[:, None]
    weight = len(pos) / len(neg) if balanced else 1
    at_each = (0.5 + pos - b).relu().sum(1) + weight * (0.5 + b - neg).relu().sum(1)
    assert_close(threshold_hinge(pos, neg, balanced=balanced), at_each.min() / len(pos))
