import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from pairlab.common.errors import PairlabError
from pairlab.metrics.similarity import Agreement, best_threshold, excess_risk
from pairlab.rates import rate_exponent

few = st.lists(st.integers(-4, 4).map(float), min_size=1, max_size=12).map(torch.tensor)


def count(answers, truths, rows):
    agreement = Agreement(len(answers))
    for start in range(0, len(answers), rows):
        block = np.s_[start : start + rows, start:]
        agreement.add(start, answers[block], truths[block])
    return agreement


@pytest.mark.parametrize("rows", [1, 7, 30])
def test_agreement_equals_scikit_learns(rows):
    answers, truths = torch.rand(2, 30, 30) < 0.3
    upper = np.triu_indices(30, 1)
    pairs = truths.numpy()[upper], answers.numpy()[upper]
    agreement = count(answers, truths, rows)
    assert agreement.plain == pytest.approx(accuracy_score(*pairs))
    assert agreement.balanced == pytest.approx(balanced_accuracy_score(*pairs))
    assert agreement.constant == pytest.approx(1 - pairs[0].mean())


def test_a_constant_answer_has_one_half_unless_the_truth_is_constant_too():
    never = torch.zeros(30, 30, dtype=torch.bool)
    assert count(never, torch.rand(30, 30) < 0.05, 30).balanced == 0.5
    assert count(never, never, 30).balanced == 1
    with pytest.raises(PairlabError, match="no pairs"):
        _ = Agreement(1).balanced


def test_standard_error_matches_the_spread_over_fresh_items():
    draws = []
    for _ in range(300):
        labels = torch.randint(3, (100,))
        guesses = labels.where(torch.rand(100) < 0.8, torch.randint(3, (100,)))
        agreement = count(guesses[:, None] == guesses, labels[:, None] == labels, 100)
        draws.append((agreement.balanced, agreement.balanced_error))
    values, errors = np.array(draws).T
    assert errors.mean() == pytest.approx(values.std(), rel=0.15)


@given(few, few)
def test_no_threshold_beats_the_best(pos, neg):
    def accuracy(cut):
        return float((pos < cut).double().mean() + (neg >= cut).double().mean())

    best = max(accuracy(cut) for cut in np.arange(-4.5, 5))
    assert accuracy(best_threshold(pos, neg)) == pytest.approx(best)


@given(st.floats(-1, 1), st.floats(0, 1))
def test_excess_risk_is_a_difference_of_hinge_risks(d, eta):
    def risk(d):
        return eta * max(0, 1 + d) + (1 - eta) * max(0, 1 - d)

    found = excess_risk(*torch.tensor([d, eta], dtype=torch.float64))
    assert float(found) == pytest.approx(risk(d) - min(risk(-1), risk(1)), abs=1e-12)


def test_rate_exponent_has_the_known_limits():
    assert rate_exponent(p=3, r=2, theta=0) == pytest.approx(2 / (2 * 2 + 3))  # r / (2r + p)
    assert rate_exponent(p=3, r=2, theta=1e12) == pytest.approx(1)
    with pytest.raises(PairlabError, match="r > 0"):
        rate_exponent(2, 0, 1)
