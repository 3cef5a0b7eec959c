"""Distances keep their digits for close points far from the origin."""

import copy

import pytest
import torch
from torch.testing import assert_close

from pairlab import heads, metrics


def same_roles(head):
    head.target = copy.deepcopy(head.source)
    return head


WITH_MATRIX = {
    "euclidean": lambda: heads.Euclidean(16),
    "mahalanobis": lambda: heads.Mahalanobis(16, 8),
    "residual": lambda: heads.Mahalanobis(16, 8, expand=4),
    "role_euclidean": lambda: same_roles(heads.RoleEuclidean(16, 8)),
    "bregman": lambda: heads.Bregman(16),
    "shared_bregman": lambda: heads.SharedBregman(16, 8),
    "role_bregman": lambda: same_roles(heads.RoleBregman(16, 8)),
    "siamese": lambda: heads.Siamese(16, 3),
}
ALIGNED = WITH_MATRIX | {
    "cosine": lambda: heads.Cosine(16),
    "poincare": lambda: heads.Poincare(16, 8),
    "mrn": lambda: heads.MRN(16, 8),
}


def test_the_distance_of_neighbours():
    x, head = torch.full((1, 16), 10001.0), heads.Euclidean(16)
    assert head(x, x - 1) == head.matrix(x, x - 1) == 16


@pytest.mark.parametrize("name", ALIGNED)
def test_float32_agrees_with_the_encodings_in_float64(name):
    head, (x, y) = ALIGNED[name](), 1e4 + 3 * torch.randn(2, 40, 16)
    exact = copy.deepcopy(head).double()
    expected = exact.combine_all(exact.encode_source(x.double()), exact.encode_target(y.double()))
    close = {"rtol": 5e-3, "atol": 5e-3 if name == "siamese" else 0}  # Its scores pass through 0.
    assert_close(head(x, y), expected.diagonal().float(), **close)
    if name in WITH_MATRIX:
        assert_close(head.matrix(x, y), expected.float(), **close)


@pytest.mark.parametrize("name", WITH_MATRIX)
def test_moving_the_origin_keeps_the_gradient(name):
    head, (x, y) = WITH_MATRIX[name]().double(), 100 + torch.randn(2, 5, 16).double()
    inputs = [x.requires_grad_(), *head.parameters()]
    plain = head.combine_all(head.encode_source(x), head.encode_target(y))
    found, expected = (torch.autograd.grad(s.sum(), inputs) for s in (head.matrix(x, y), plain))
    assert_close(found, expected, atol=1e-6, rtol=1e-6)


@pytest.mark.parametrize("name", WITH_MATRIX)
def test_ordinary_points_get_exactly_the_product_of_their_encodings(name):
    head, (x, y) = WITH_MATRIX[name](), 1 + torch.randn(2, 40, 16)
    expected = head.combine_all(head.encode_source(x), head.encode_target(y))
    assert torch.equal(head.matrix(x, y), expected)


@pytest.mark.parametrize("name", ["euclidean", "residual", "siamese", "cosine", "poincare"])
def test_a_symmetric_head_has_no_direction_among_near_duplicates(name):
    head, x = ALIGNED[name](), 10 * torch.randn(200, 16)
    y = x + torch.logspace(-6, 1, 200)[:, None] * torch.randn(200, 16)
    assert metrics.d_acc(head(x, y), head(y, x)) == 0.5


def test_a_subclass_that_changes_the_score_is_scored_its_own_way():
    class Root(heads.Euclidean):
        def link(self, inner):
            return inner.sqrt()

    x = torch.full((1, 16), 101.0)
    assert Root(16)(x, x - 1) == Root(16).matrix(x, x - 1) == 4
