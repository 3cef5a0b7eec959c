import warnings

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sklearn

from pairlab.common.errors import PairlabError
from pairlab.metrics.retrieval import cmc, mean_average_precision, rank1
from pairlab.metrics.roc import FewNegatives, auc, pauc, threshold_at_fpr, verification_rate

pytestmark = pytest.mark.filterwarnings("ignore::pairlab.metrics.roc.FewNegatives")
SCORES = st.lists(st.integers(-6, 6), min_size=1, max_size=40).map(lambda s: np.array(s) / 3)
FPRS = st.sampled_from([0.001, 0.05, 0.2, 1 / 3, 0.5, 0.99])


def labelled(pos, neg):
    return np.repeat([1, 0], [len(pos), len(neg)]), -np.concatenate([pos, neg])


@given(SCORES, SCORES)
def test_auc_equals_scikit_learns(pos, neg):
    expected = pytest.approx(sklearn.roc_auc_score(*labelled(pos, neg)), abs=1e-12)
    assert auc(pos, neg) == expected and pauc(pos, neg, (0, 1)) == expected


@given(SCORES, SCORES, FPRS)
def test_pauc_equals_scikit_learns_area(pos, neg, fpr):
    rescaled = sklearn.roc_auc_score(*labelled(pos, neg), max_fpr=fpr)
    below = pauc(pos, neg, (0, fpr))
    assert below == pytest.approx(fpr / 2 + (2 * rescaled - 1) * (1 - fpr / 2), abs=1e-9)
    above = pauc(pos, neg, (fpr, 1))
    assert below * fpr + above * (1 - fpr) == pytest.approx(auc(pos, neg), abs=1e-9)


@given(SCORES, SCORES, FPRS, st.sampled_from([np.float32, np.float64]))
def test_the_threshold_is_the_largest_that_meets_the_fpr(pos, neg, fpr, dtype):
    pos, neg = pos.astype(dtype), neg.astype(dtype)
    threshold = dtype(threshold_at_fpr(neg, fpr))
    assert (neg <= threshold).mean() <= fpr < (neg <= np.nextafter(threshold, np.inf)).mean()
    fprs, rates, _ = sklearn.roc_curve(*labelled(pos, neg), drop_intermediate=False)
    assert verification_rate(pos, neg, fpr) == rates[fprs <= fpr].max() == (pos <= threshold).mean()


def test_an_fpr_is_not_rounded_down():
    assert threshold_at_fpr(np.arange(100.0), 0.29) == pytest.approx(29)


@pytest.mark.parametrize("repeats", [1, 2])
def test_repeating_the_negatives_changes_nothing(repeats):
    assert auc([0.1, 0.7], [0.5, 0.8, 0.9] * repeats) == pytest.approx(5 / 6)


def test_pauc_is_the_area_divided_by_the_range():
    assert pauc([0, 0], [1, 2, 3], (0, 0.2)) == pytest.approx(1)
    assert pauc([1, 1], [1, 1, 1], (0, 0.2)) == pytest.approx(0.1)


@pytest.mark.parametrize("place", [0, 9])
def test_a_constant_scorer_gains_nothing_from_order(place):
    scores, matches = torch.zeros(1, 10), torch.arange(10)[None] == place
    assert rank1(scores, matches) == 0 and cmc(scores, matches, [5, 6]) == [0, 1]
    assert mean_average_precision(scores, matches) == pytest.approx(0.1)
    assert auc(scores[matches], scores[~matches]) == 0.5
    assert verification_rate(scores[matches], scores[~matches], 0.5) == 0


def test_map_equals_scikit_learns_with_ties_and_unanswerable_queries():
    scores, matches = torch.randint(6, (30, 12)).float(), torch.rand(30, 12) < 0.3
    matches[0] = False
    rows = [(m, -s) for m, s in zip(matches, scores, strict=True) if m.any()]
    expected = np.mean([sklearn.average_precision_score(*row) for row in rows])
    assert mean_average_precision(scores, matches) == pytest.approx(expected)


def test_cmc_equals_reading_down_each_sorted_row():
    scores, matches = torch.randn(40, 12), torch.rand(40, 12) < 0.2
    ordered = matches.gather(1, scores.argsort(1))[matches.any(1)]
    expected = [float(ordered[:, :k].any(1).double().mean()) for k in (1, 3, 12)]
    assert cmc(scores, matches, [1, 3, 12]) == pytest.approx(expected)


@pytest.mark.parametrize(
    "metric",
    [
        lambda s: auc(s, [1.0]),
        lambda s: pauc([1.0], s),
        lambda s: verification_rate(s, [1.0]),
        lambda s: threshold_at_fpr(s, 0.1),
        lambda s: rank1(s, torch.eye(2)),
        lambda s: mean_average_precision(s, torch.eye(2)),
    ],
)
def test_nan_is_refused(metric):
    with pytest.raises(PairlabError, match="NaN"):
        metric(torch.tensor([[0.0, torch.nan], [1.0, 2.0]]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pauc([0], [1], (0.1, 0.1)), r"FPR range \[0.1, 0.1\] is empty"),
        (lambda: threshold_at_fpr([1], 5), "The FPR is 5"),
        (lambda: rank1(torch.eye(2), torch.zeros(2, 2)), "No query has a match"),
        (lambda: rank1(torch.eye(2), torch.eye(3)), r"\(2, 2\) and the matches \(3, 3\)"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(PairlabError, match=message):
        call()


@pytest.mark.parametrize(
    "measure",
    [
        lambda neg: pauc([0], neg, (0, 0.01)),
        lambda neg: verification_rate([0], neg, 0.01),
        lambda neg: threshold_at_fpr(neg, 0.01),
    ],
)
def test_an_fpr_on_fewer_than_30_negatives_warns(measure):
    with pytest.warns(FewNegatives, match="rests on 29 of 2,999 negatives"):
        measure(np.arange(2999))
    with warnings.catch_warnings(action="error"):
        measure(np.arange(3000))
