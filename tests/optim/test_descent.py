import math

import numpy as np
import pytest
import torch
from scipy.integrate import solve_ivp
from scipy.special import softmax

from pairlab.common.errors import Diverged, PairlabError
from pairlab.homogeneous import hard_margin
from pairlab.optim.descent import ConstantStep, GradientFlow, LossBasedStep

POINTS = torch.tensor([[1.0, 2.0], [1.0, -1.5], [2.0, 0.3], [1.2, 3.0]], dtype=torch.float64)


def problem(points=POINTS, start=(0.1, 0.3)):
    """A linear classifier on the points yᵢxᵢ, and its closure."""
    w = torch.tensor(start, dtype=torch.float64, requires_grad=True)

    def closure():
        w.grad = None
        log_loss = torch.logsumexp(-points @ w, 0)
        log_loss.backward()
        return log_loss

    return w, closure


def test_a_constant_step_is_sgd_on_the_summed_loss():
    (w, closure), (plain, _) = problem(), problem()
    ours, sgd = ConstantStep([w], 0.05), torch.optim.SGD([plain], 0.05)
    for _ in range(30):
        ours.step(closure)
        sgd.zero_grad()
        (-POINTS @ plain).exp().sum().backward()
        sgd.step()
    torch.testing.assert_close(w, plain)
    assert ours.log_time == pytest.approx(math.log(30 * 0.05))


def test_the_flow_converges_to_an_ode_solver_as_its_step_shrinks():
    points, errors = POINTS.numpy(), []

    def velocity(log_time, w):
        """dw / d log t"""
        return np.exp(log_time - points @ w) @ points

    for lr in (0.8, 0.2):
        w, closure = problem()
        flow = GradientFlow([w], lr)
        while flow.log_time < 10:
            flow.step(closure)
        exact = solve_ivp(velocity, (-25, flow.log_time), [0.1, 0.3], rtol=1e-9, max_step=0.5)
        errors.append(np.linalg.norm(w.detach().numpy() - exact.y[:, -1]))
    assert errors[1] < errors[0] / 3 and errors[1] < 0.02


def test_the_flow_finds_the_largest_curvature():
    w, closure = problem()
    flow, shares = GradientFlow([w]), softmax(-POINTS.numpy() @ [0.1, 0.3])
    flow.step(closure)
    hessian = np.cov(POINTS.numpy().T, aweights=shares, bias=True)
    assert flow.state[w]["curvature"] == pytest.approx(np.linalg.eigvalsh(hessian)[-1], rel=1e-5)


def test_the_schedule_rolls_back_and_reaches_the_hard_margin():
    w, closure = problem()
    schedule, alpha, before, rollbacks = LossBasedStep([w]), 0.1, closure().item(), 0
    while before > -1000 * math.log(10):
        weights, time = w.detach().clone(), schedule.log_time
        after = schedule.step(closure)
        assert after == torch.logsumexp(-POINTS @ w, 0).item()
        if after < before:
            alpha *= 2 ** (1 / 5)
        else:
            alpha, rollbacks = alpha / 2 ** (1 / 10), rollbacks + 1
            assert torch.equal(w, weights) and schedule.log_time == time
        assert schedule.param_groups[0]["lr"] == pytest.approx(alpha)
        before = after
    assert rollbacks and (POINTS @ w).min() / w.norm() > 0.999 * hard_margin(POINTS, [1] * 4)


def test_the_schedule_stays_finite_when_every_step_helps():
    w, closure = problem(POINTS[:1])
    schedule = LossBasedStep([w], 1e290)
    assert all(math.isfinite(schedule.step(closure)) for _ in range(400)) and w.isfinite().all()


def test_calibration_keeps_the_largest_stable_step_and_the_weights():
    w, closure = problem(10 * POINTS)
    lr = ConstantStep([w], 1.0).calibrate(closure, 50)
    assert w.tolist() == [0.1, 0.3] and lr < 1

    def rise(lr):
        w, closure = problem(10 * POINTS)
        optimizer, first = ConstantStep([w], lr), closure().item()
        return optimizer.step(closure) - first

    assert rise(lr) < math.log(2) < rise(2 * lr)


def test_refusals():
    w, closure = problem(1000 * POINTS, start=(-1.0, 0.0))
    with pytest.raises(Diverged, match="lower learning rate"):
        ConstantStep([w], 1.0).step(closure)
    with pytest.raises(PairlabError, match="must be positive"):
        GradientFlow([w], 0.0)
    with pytest.raises(PairlabError, match="one group"):
        LossBasedStep([{"params": [w]}, {"params": [problem()[0]]}])
