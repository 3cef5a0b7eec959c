import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from pairlab import diagnostics
from pairlab.heads import RoleBregman, SharedBregman
from pairlab.heads.convex import ConvexPotential
from pairlab.papers.divergence import checks as divergence

seeds, spreads = st.integers(0, 10_000), st.floats(0.1, 5)


def scrambled(module, seed, spread=1.0):
    torch.manual_seed(seed)
    for weight in module.parameters():
        torch.nn.init.normal_(weight, std=spread)
    return module.double(), *torch.randn(2, 20, 4, dtype=torch.float64)


@given(seeds, spreads, st.floats(0, 1))
def test_convex_for_any_weights(seed, spread, t):
    phi, u, v = scrambled(ConvexPotential(4, 8, quadratic=0), seed, spread)
    assert (phi(t * u + (1 - t) * v) <= t * phi(u) + (1 - t) * phi(v) + 1e-9).all()


@given(seeds, spreads)
def test_closed_form_gradient_equals_autograd(seed, spread):
    phi, u, _ = scrambled(ConvexPotential(4, 8), seed, spread)
    value, gradient = phi.value_and_gradient(u)
    assert_close(value, phi(u))
    assert_close(gradient, torch.func.grad(lambda u: phi(u).sum())(u))


@given(seeds, spreads)
def test_no_divergence_is_negative(seed, spread):
    head, x, y = scrambled(RoleBregman(4, 3, 8), seed, spread)
    assert head.matrix(x, y).min() >= -1e-9


def test_a_concave_term_is_refused():
    with pytest.raises(ValueError, match="not convex"):
        ConvexPotential(4, quadratic=-1)


def test_curvature_equals_autograd():
    head, _, y = scrambled(RoleBregman(4, 3, 8), 0)
    expected = torch.func.vmap(torch.func.jacrev(torch.func.grad(head.potential)))(head.target(y))
    assert_close(diagnostics.hessian(head, y), expected)
    assert_close(diagnostics.hessian_trace(head, y), torch.einsum("nii->n", expected))
    assert_close(diagnostics.least_eigenvalue(head, y), torch.linalg.eigvalsh(expected)[:, 0])


def test_each_part_of_the_gap_vanishes_without_its_cause():
    shared, x, y = scrambled(SharedBregman(4, 3, 8), 0)
    parts = diagnostics.gap_parts(shared, x, y)
    assert parts.roles.abs().max() < 1e-9 < parts.curvature.abs().min()

    quadratic, x, y = scrambled(RoleBregman(4, 3, 8), 0)
    quadratic.potential.raw_out.data.fill_(-torch.inf)
    parts = diagnostics.gap_parts(quadratic, x, y)
    assert parts.curvature.abs().max() < 1e-9
    assert_close(parts.roles, quadratic(x, y) - quadratic(y, x))


@pytest.mark.parametrize("check", [divergence.zero_set, divergence.quadratic_gap])
def test_the_checks_catch_a_wrong_head(check, monkeypatch):
    assert check(50)["error_max"] < 1e-9
    right = RoleBregman.encode_source
    monkeypatch.setattr(RoleBregman, "encode_source", lambda self, x: right(self, 1.01 * x))
    assert check(50)["error_max"] > 1e-3
