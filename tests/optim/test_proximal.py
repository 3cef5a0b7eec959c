import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from pairlab.common.errors import Diverged, PairlabError
from pairlab.heads.joint_metric import JointMetric
from pairlab.losses.auc import auc_hinge
from pairlab.optim.proximal import LogDetProximal, logdet_divergence

GAMMA, MU = 0.05, 0.02


def convex_optimum(x, y, same, prior, share):
    cp = pytest.importorskip("cvxpy")
    z = np.array([np.concatenate([a, -b]) for a in x.numpy() for b in y.numpy()])
    metric = cp.Variable(prior.shape, PSD=True)
    scores, same = cp.sum(cp.multiply(z @ metric, z), axis=1), same.flatten().numpy()
    pos, neg = scores[same], scores[~same]
    by_negative = cp.sum(cp.pos(1 + pos[:, None] - neg[None, :]), axis=0) / pos.size
    count = round(share * neg.size)  # The nearest negatives are those with the largest hinges.
    divergence = cp.trace(metric @ np.linalg.inv(prior)) - cp.log_det(metric)
    divergence += np.linalg.slogdet(prior)[1] - len(prior)
    total = cp.sum_largest(by_negative, count) / count + GAMMA * cp.mean(pos) + MU * divergence
    return cp.Problem(cp.Minimize(total)).solve(solver="CLARABEL", canon_backend="SCIPY")


@pytest.mark.parametrize(
    ("share", "shared_space", "batch"), [(1.0, False, 8), (0.25, False, 9), (1.0, True, 9)]
)
def test_reaches_the_optimum_of_a_convex_solver(share, shared_space, batch):
    x = torch.randn(9, 3, dtype=torch.float64)
    y = x[:, : 3 if shared_space else 2] + 0.5 * torch.randn(9, 3 if shared_space else 2)
    head = JointMetric(3, y.shape[1]).double()
    if shared_space:
        head.start_euclidean()
    prior = head.metric.detach().clone()

    def loss(rows):
        scores, same = head.matrix(x[rows], y[rows]), torch.eye(len(rows), dtype=torch.bool)
        hinge = auc_hinge(scores[same], scores[~same], fpr_range=(0, share))
        return hinge + GAMMA * scores[same].mean()

    solver = LogDetProximal(head.parameters(), lr=2.0, mu=MU, decay=0.025)
    for _ in range(2000):
        solver.zero_grad()
        loss(torch.randperm(9)[:batch]).backward()
        solver.step()
    with torch.no_grad():
        reached = float(loss(torch.arange(9)) + MU * logdet_divergence(head.metric, prior))
    optimum = convex_optimum(x, y, torch.eye(9, dtype=torch.bool), prior.numpy(), share)
    assert optimum * 0.9999 <= reached <= optimum * 1.01


def test_a_step_solves_its_proximal_problem():
    root, gradient = torch.randn(2, 5, 5, dtype=torch.float64)
    prior, gradient = root @ root.T + torch.eye(5), gradient + gradient.T
    matrix = torch.nn.Parameter(prior.clone())
    solver = LogDetProximal([matrix], lr=0.7, mu=0.3, decay=1.0)
    for eta in (0.7, 0.35):
        before, matrix.grad = matrix.detach().clone(), gradient
        solver.step()
        slope = gradient + 0.3 * (prior.inverse() - matrix.inverse()) + (matrix - before) / eta
        assert slope.abs().max() < 1e-9


@given(st.integers(-3, 8), st.integers(-14, 1), st.sampled_from([torch.float32, torch.float64]))
def test_positive_definite_after_every_step(log_lr, log_mu, dtype):
    torch.manual_seed(0)
    matrix = torch.nn.Parameter(torch.eye(12, dtype=dtype))
    solver = LogDetProximal([matrix], lr=10.0**log_lr, mu=10.0**log_mu)
    for _ in range(8):
        matrix.grad = torch.randn_like(matrix)
        solver.step()
        assert torch.equal(matrix, matrix.T) and torch.linalg.eigvalsh(matrix.double())[0] > 0


def test_a_restored_solver_keeps_its_prior_and_its_step_count():
    matrix = torch.nn.Parameter(torch.eye(4) + 0.3)
    solver = LogDetProximal([matrix], mu=0.5, decay=1.0)
    matrix.grad = torch.randn(4, 4)
    solver.step()
    twin = torch.nn.Parameter(matrix.detach().clone())
    twin.grad, restored = matrix.grad, LogDetProximal([twin])
    restored.load_state_dict(copy.deepcopy(solver.state_dict()))
    solver.step()
    restored.step()
    assert_close(twin, matrix, rtol=0, atol=0)


@pytest.mark.parametrize("weight", [torch.ones(3), torch.ones(2, 3), -torch.eye(2)])
def test_other_parameters_are_refused(weight):
    with pytest.raises(PairlabError, match="symmetric positive definite"):
        LogDetProximal([torch.nn.Parameter(weight)])


def test_mu_must_be_positive():
    with pytest.raises(PairlabError, match="mu is 0"):
        LogDetProximal(JointMetric(2).parameters(), mu=0)


def test_a_nan_gradient_stops_the_run_and_leaves_the_matrix():
    matrix = torch.nn.Parameter(torch.eye(2))
    matrix.grad = torch.full((2, 2), torch.nan)
    with pytest.raises(Diverged):
        LogDetProximal([matrix]).step()
    assert torch.equal(matrix, torch.eye(2))
