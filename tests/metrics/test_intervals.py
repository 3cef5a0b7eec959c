import numpy as np
import pytest
from scipy import stats

from pairlab.metrics.intervals import difference, error_parts, over_seeds_and_items


def test_a_paired_interval_is_scipys():
    ours, theirs = np.random.default_rng(0).normal(size=(2, 7))
    expected = stats.ttest_rel(ours, theirs).confidence_interval(0.9)
    assert difference(ours, theirs, 0.9)[1:] == pytest.approx(tuple(expected))
    assert np.isnan(difference([1], [0]).low)


def test_only_an_interval_over_items_too_covers_the_truth():
    """Five seeds share one test set, whose own draw decides most of a gap that is truly 0."""
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        gaps = rng.normal(size=200) + 0.3 * rng.normal(size=(5, 200))
        means = gaps.mean(1)
        parts = [error_parts((row - row.mean()) / len(row)) for row in gaps]
        both = over_seeds_and_items(means, parts), difference(means, 0)
        covered.append([found.low < 0 < found.high for found in both])
    with_items, seeds_alone = np.mean(covered, 0)
    assert 0.92 < with_items < 0.98 and seeds_alone < 0.4
