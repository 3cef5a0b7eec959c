"""Every metric, with inputs of the wrong shape or of very different sizes."""

import pytest
import torch
from torch import eye, ones, tensor, zeros

from pairlab import metrics
from pairlab.common.errors import PairlabError
from pairlab.metrics.ranks import count_ahead_
from pairlab.metrics.similarity import Agreement, excess_risk


@pytest.mark.parametrize("metric", [metrics.r_acc, metrics.d_acc, metrics.spearman])
def test_a_column_is_read_as_a_vector(metric):
    expected = pytest.approx(-1 if metric is metrics.spearman else 1)
    for first in ([1.0, 5.0], [[1.0], [5.0]]):
        assert metric(first, [2.0, 6.0]) == expected and metric(first, [[2.0], [6.0]]) == expected


def test_targets_may_be_a_column_and_exclusions_a_mask():
    scores, mask = tensor([[0.0, 1, 2], [0, 1, 2]]), tensor([[1, 0, 0], [0, 0, 0]]).bool()
    assert metrics.filtered_ranks(scores, [[2], [1]]).tolist() == [3, 2]
    assert metrics.filtered_ranks(scores, [2, 1], mask).tolist() == [2, 2]
    assert metrics.filtered_ranks(scores, [2, 1], [[0], [0]]).tolist() == [2, 2]


@pytest.mark.parametrize(
    ("metric", "arguments"),
    [
        (metrics.r_acc, (zeros(2), zeros(4))),
        (metrics.r_acc, (zeros(2), zeros(3, 2))),
        (metrics.r_acc, (zeros(2, 2), zeros(2, 2))),
        (metrics.r_acc, ([1, 2], [[1], [2, 3]])),
        (metrics.d_acc, (zeros(2), zeros(1))),
        (metrics.d_acc, (zeros(2), zeros(2, 2))),
        (metrics.spearman, (zeros(2), zeros(3))),
        (metrics.spearman, (eye(2), eye(2))),
        (metrics.filtered_ranks, (eye(3), tensor([0]))),
        (metrics.filtered_ranks, (zeros(3), tensor([0, 1, 2]))),
        (metrics.filtered_ranks, (eye(2), tensor([0, -1]))),
        (metrics.filtered_ranks, (eye(2), tensor([0, 2]))),
        (metrics.filtered_ranks, (eye(2), tensor([True, False]))),
        (metrics.filtered_ranks, (eye(2), tensor([0, 1]), tensor([[0, 1], [1, 0]]))),
        (metrics.filtered_ranks, (eye(2), tensor([0, 1]), (tensor([0]), tensor([0, 1])))),
        (count_ahead_, (eye(2), zeros(1))),
        (metrics.mrr, (ones(2, 2),)),
        (metrics.mrr, ([0, 1],)),
        (metrics.hits_at, ([0, 1], 1)),
        (metrics.rank1, (eye(2), ones(2))),
        (metrics.rank1, (eye(2), 2 * eye(2) - 1)),
        (metrics.cmc, (eye(2), ones(2, 1), [1])),
        (metrics.mean_average_precision, (eye(2), ones(1, 2))),
        (excess_risk, (zeros(2, 1), zeros(2))),
        (Agreement(2).add, (0, ones(2).bool(), eye(2).bool())),
        (Agreement(3).add, (0, ones(2, 1).bool(), ones(2, 1).bool())),
        (metrics.signed_margins, (zeros(1, 3), [1, -1, 1])),
        (metrics.log_exponential_risk, (eye(2),)),
    ],
)
def test_what_would_give_a_wrong_number_is_refused(metric, arguments):
    with pytest.raises(PairlabError, match=r"must|count from 1|need outputs"):
        metric(*arguments)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.bfloat16])
@pytest.mark.parametrize("sizes", [[1, 1, 1, 1e7], [1e-20, 1e15, 1e15, 1e15]])
def test_a_direction_is_judged_by_the_pairs_own_size(dtype, sizes):
    forward = tensor(sizes, dtype=dtype)
    assert metrics.d_acc(forward, 2 * forward) == metrics.d_acc(-2 * forward, -forward) == 1
    assert metrics.d_acc(forward, forward.nextafter(2 * forward)) == 0.5


def test_the_coarser_type_decides_what_rounding_is():
    exact = torch.rand(99, dtype=torch.float64)
    assert metrics.d_acc(exact, exact.float()) == metrics.d_acc(exact.bfloat16(), exact) == 0.5
