import math

import mpmath
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from pairlab.common.errors import PairlabError
from pairlab.metrics.margins import (
    Risk,
    log_exponential_risk,
    log_logistic_risk,
    normalized_margin,
    signed_margins,
    signs,
    smoothed_margin,
)

LOSSES = {
    "exponential": (lambda q: mpmath.exp(-q), lambda loss: -mpmath.log(loss)),
    "logistic": (lambda q: mpmath.log1p(mpmath.exp(-q)), lambda v: -mpmath.log(mpmath.expm1(v))),
}


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize("low", [-2400.0, -30.0, 0.0, 2.0, 25.0, 39.0, 800.0, 1000 * math.log(10)])
def test_losses_and_smoothed_margins_match_exact_arithmetic(name, low):
    q = (low + torch.tensor([0.0, 0.5, 3.0], dtype=torch.float64)).requires_grad_()
    loss, inverse = LOSSES[name]
    log_loss = Risk(name)(q)
    log_loss.backward()
    with mpmath.workdps(50):
        values = [mpmath.mpf(v) for v in q.tolist()]
        total = sum(map(loss, values))
        assert log_loss.item() == pytest.approx(float(mpmath.log(total)), rel=1e-14)
        slopes = [float(mpmath.diff(loss, v) / total) for v in values]
        expected = float(inverse(total) / 8) if total < loss(0) else math.nan
    assert q.grad.tolist() == pytest.approx(slopes, rel=1e-11)
    assert smoothed_margin(q, 2.0, 3, name) == pytest.approx(expected, rel=1e-14, nan_ok=True)


def test_float32_margins_give_a_float64_sum():
    q = torch.full((10,), 3000.0)
    assert log_exponential_risk(q).item() == log_logistic_risk(q).item() == math.log(10) - 3000


@given(
    st.lists(st.floats(0, 1e4), min_size=1, max_size=30), st.floats(0.01, 100), st.integers(1, 5)
)
def test_the_smoothed_margin_is_within_log_n_of_the_margin(excess, norm, degree):
    q = np.array(excess) + math.log(len(excess)) + 1e-3
    margin, smoothed = normalized_margin(q, norm, degree), smoothed_margin(q, norm, degree)
    slack = 1e-12 * margin
    assert margin - math.log(len(q)) / norm**degree - slack <= smoothed <= margin + slack


def test_equal_margins_reach_the_lower_bound():
    assert smoothed_margin([5.0] * 4, 2.0, 2) == pytest.approx((5 - math.log(4)) / 4)


def test_undefined_is_nan_and_not_zero():
    assert math.isnan(normalized_margin([0.0], 0.0, 2))
    assert math.isnan(smoothed_margin([5.0], torch.tensor(0.0), 2))
    assert math.isnan(smoothed_margin([0.0], 1.0, 1))  # The loss is exactly 1.
    assert math.isnan(smoothed_margin([0.9, 0.9, 2.5], 1.0, 1, "logistic"))  # Between ln 2 and 1.
    assert smoothed_margin([0.9, 0.9, 2.5], 1.0, 1) > 0
    assert normalized_margin([-3.0, 1.0], 2.0, 1) == -1.5


def test_a_power_of_the_norm_may_overflow():
    assert normalized_margin([1e300], 1e100, 4) == pytest.approx(1e-100, abs=0)


@pytest.mark.parametrize("margin", [normalized_margin, smoothed_margin])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], 1.0, 1), "shape"),
        (([[1.0]], 1.0, 1), "shape"),
        (([1.0, math.nan], 1.0, 1), "NaN"),
        (([1.0], -1.0, 1), "norm"),
        (([1.0], math.nan, 1), "norm"),
        (([1.0], 1.0, 0), "degree"),
    ],
)
def test_bad_arguments_are_refused(margin, arguments, message):
    with pytest.raises(PairlabError, match=message):
        margin(*arguments)


@pytest.mark.parametrize(
    "labels", [[-1, 1], [0.0, 1.0], [False, True], [3, 8], ["a", "b"], torch.tensor([[0], [1]])]
)
def test_two_classes_become_signs(labels):
    assert signed_margins(torch.tensor([2.0, 3.0]), labels).tolist() == [-2, 3]


@pytest.mark.parametrize("labels", [[0, 1, 2], [-1, 0, 1], [0.2, 0.8], [1, math.nan], [5, 5]])
def test_other_labels_are_refused(labels):
    with pytest.raises(PairlabError, match="±1 or two classes"):
        signs(labels)


def test_outputs_may_be_one_logit_or_two():
    assert signed_margins(torch.tensor([[2.0], [3.0]]), [1, -1]).tolist() == [2, -3]
    assert signed_margins(torch.tensor([[1.0, 4.0], [1.0, 3.0]]), [1, 0]).tolist() == [3, -2]
    with pytest.raises(PairlabError, match="need outputs"):
        signed_margins(torch.zeros(2, 3), [1, -1])
