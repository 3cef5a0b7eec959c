"""The sampling error of a directed test, and the pairs that leak their answer."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import stats

from pairlab.data.pairs import Split, from_splits
from pairlab.heads import MLP, Bilinear, RoleBregman, RoleEuclidean
from pairlab.metrics.intervals import error_parts, jackknife_parts
from pairlab.tasks.directed.baseline import SignalsBaseline
from pairlab.tasks.directed.breakdown import Breakdown
from pairlab.tasks.directed.leaks import implied, named


def data_of(train, size, **fields):
    parts = (train, [[size - 1, size - 2]], [[size - 1, size - 3]])
    return from_splits([Split(np.array(pairs), np.arange(size)) for pairs in parts], size, **fields)


def test_a_name_counts_as_whole_words_only():
    texts = ["puppy: one of the young Dogs", "dog: a canine", "catalog: a list", "cat", "", ""]
    pairs = np.array([[0, 1], [1, 0], [2, 3]])
    assert named(data_of([[3, 4]], 6, texts=texts), pairs).tolist() == [True, False, False]


def test_two_training_pairs_imply_a_third_and_its_reverse():
    data = data_of([[0, 1], [1, 2], [3, 2]], 8)
    assert implied(data, np.array([[0, 2], [2, 0], [0, 3]])).tolist() == [True, True, False]


def test_a_score_without_leaks_leaves_out_the_implied_pairs():
    chains = [[i, i + 1] for i in range(0, 60, 3)] + [[i + 1, i + 2] for i in range(0, 30, 3)]
    pairs = np.array([[i, i + 2] for i in range(0, 60, 3)])
    found = Breakdown(data_of(chains, 70))
    found.ranking(pairs, torch.tensor([1.0] * 10 + [4.0] * 10))
    expected = {"mrr": 0.625, "hits_at_10": 1, "mrr_without_leaks": 0.25, "leak_share": 0.5}
    assert found.outcome.metrics == expected


def test_the_jackknife_of_a_mean_gives_its_own_parts():
    values = np.random.default_rng(0).normal(size=200)
    parts = jackknife_parts(lambda rows: values[rows].mean(), np.arange(200))
    assert parts == pytest.approx(error_parts((values - values.mean()) / 200))


def test_the_parts_of_a_correlation_give_its_spread_over_samples():
    rng, data, found, variances = np.random.default_rng(0), data_of([[0, 1]], 400), [], []
    pairs = np.c_[np.arange(200), np.arange(200, 400)]
    for _ in range(60):
        grades = rng.normal(size=200)
        scores = rng.normal(size=200) - grades
        breakdown = Breakdown(data)
        breakdown.correlation(pairs, torch.from_numpy(scores), grades)
        found.append(stats.spearmanr(-scores, grades).statistic)
        variances.append(20 * np.var(breakdown.outcome.parts["spearman"], ddof=1))
    assert breakdown.outcome.metrics["spearman"] == pytest.approx(found[-1])
    assert np.mean(variances) ** 0.5 == pytest.approx(np.std(found), rel=0.25)


def test_the_baseline_for_ratings_does_not_learn_from_a_pairs_own_edge():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(600, 4)).astype(np.float32)
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    splits = []
    for rated in np.split(rng.permutation(600).reshape(-1, 2), [200, 210]):
        grades = (features[rated[:, 0]] * features[rated[:, 1]]).sum(1)
        splits.append(Split(rated[grades > 0], np.arange(600), graded=rated, grades=grades))
    data = replace(from_splits(splits, 600), features=features)
    assert SignalsBaseline(data).outcome(data.test, 20).metrics["spearman"] > 0.98


@pytest.mark.parametrize("head", [RoleBregman, RoleEuclidean, Bilinear, MLP])
def test_with_an_equal_start_an_item_begins_nearest_to_itself(head):
    torch.manual_seed(0)
    x = torch.nn.functional.normalize(torch.randn(20, 64)) * 8
    nearest = (head(64, equal_start=start).matrix(x, x).argmin(1) for start in (True, False))
    equal, independent = ((found == torch.arange(20)).float().mean() for found in nearest)
    assert equal == 1 and independent < 0.5
