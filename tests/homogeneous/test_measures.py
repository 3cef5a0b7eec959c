import math

import numpy as np
import pytest
import torch
from torch.nn.utils import parameters_to_vector

from pairlab.homogeneous import (
    MLP,
    Linear,
    hard_margin,
    kkt_residual,
    l2_robustness,
    measure_margins,
)


def linear(w):
    model = Linear([len(w)]).double()
    next(model.parameters()).data[0] = torch.as_tensor(w)
    return model


def separable(n, dim):
    x = torch.randn(n, dim, dtype=torch.float64)
    return x, x.sum(1).sign()


@pytest.mark.parametrize(("n", "dim"), [(40, 5), (10, 30)])
def test_the_hard_margin_matches_cvxpy_whose_solution_is_a_kkt_point(n, dim):
    cvxpy = pytest.importorskip("cvxpy")
    x, y = separable(n, dim)
    w = cvxpy.Variable(dim)
    cvxpy.Problem(cvxpy.Minimize(cvxpy.sum_squares(w)), [(x * y[:, None]).numpy() @ w >= 1]).solve()
    assert hard_margin(x, y) == pytest.approx(1 / np.linalg.norm(w.value), rel=1e-6)
    assert kkt_residual(linear(7 * w.value), x, y, 1) < 1e-5
    assert kkt_residual(linear([1.0] * dim), x, y, 1) > 0.01


def test_inseparable_data_has_no_optimum():
    x, y = torch.tensor([[1.0, 1], [-1, -1], [1, -1], [-1, 1]]).double(), [1, 1, -1, -1]
    assert math.isnan(hard_margin(x, y)) and math.isnan(hard_margin(0 * x, y))
    assert math.isnan(kkt_residual(linear([1.0, 0.5]), x, y, 1))


@pytest.mark.parametrize("batch_size", [7, 100])
def test_measures_match_their_definitions(batch_size):
    model, (x, y) = MLP([4], depth=3).double(), separable(30, 4)
    found = measure_margins(model, x, y, 3, "logistic", batch_size)
    assert all(weight.grad is None for weight in model.parameters())
    q, theta = y * model(x), parameters_to_vector(model.parameters())
    loss = (1 + (-q).exp()).log().sum()
    descent = torch.cat([g.flatten() for g in torch.autograd.grad(-loss, [*model.parameters()])])
    expected = {
        "margin": (q.min() / theta.norm() ** 3).item(),
        "smoothed_margin": math.nan,
        "log_loss": loss.log().item(),
        "norm": theta.norm().item(),
        "angle": torch.cosine_similarity(theta, descent, 0).acos().rad2deg().item(),
    }
    assert found == pytest.approx(expected, nan_ok=True)


def test_the_angle_survives_a_vanishing_loss_and_is_undefined_at_zero():
    x = torch.tensor([[1.0, 1.0], [-2.0, 0.0]]).double()
    found = measure_margins(linear([3000.0, 0.0]), x, [1, -1], 1)
    assert (found["log_loss"], found["angle"]) == pytest.approx((-3000, 45))
    found = measure_margins(linear([0.0, 0.0]), x, [1, -1], 1)
    assert all(math.isnan(found[name]) for name in ("margin", "smoothed_margin", "angle"))


def test_robustness_is_exact_for_a_linear_model():
    (x, y), w = separable(50, 3), torch.tensor([1.0, 2.0, -0.5]).double()
    expected = (y * (x @ w) / w.norm()).relu()
    assert (expected == 0).any()
    torch.testing.assert_close(l2_robustness(linear(w), x, y), expected, rtol=1e-5, atol=0)


@pytest.mark.parametrize("activation", ["relu", 2])
def test_robustness_is_near_a_search_of_the_plane(activation):
    model, x = MLP([2], width=32, activation=activation).double(), torch.randn(40, 2).double()
    grid = torch.cartesian_prod(*[torch.linspace(-6, 6, 301).double()] * 2)
    with torch.no_grad():
        y, sides = model(x).sign(), model(grid).sign()
    nearest = torch.cdist(x, grid).where(y[:, None] != sides, torch.inf).amin(1)
    found = l2_robustness(model, x, y)
    assert nearest.isfinite().all() and (found >= nearest - 0.06).all()
    # The attack is local, so now and then it settles on a farther part of the boundary.
    assert (found <= 1.05 * nearest).double().mean() >= 0.8


def test_a_model_that_never_changes_its_answer_is_infinitely_robust():
    model = MLP([2], width=1)
    for weight, value in zip(model.parameters(), (0, 1, 1), strict=True):
        weight.data.fill_(value)
    assert l2_robustness(model, torch.randn(2, 2), [1, -1]).tolist() == [math.inf, 0]


def test_several_classes_have_the_margin_of_the_nearest_wrong_one():
    model, y = torch.nn.Linear(4, 4, bias=False).double(), torch.arange(9) % 4
    model.weight.data += 9 * torch.eye(4)
    x = torch.eye(4).double()[y] + 0.05 * torch.randn(9, 4)
    found = measure_margins(model, x, y, 1, "logistic", batch_size=2)
    logits, norm = model(x).detach(), float(model.weight.detach().norm())
    best, second = logits.topk(2).values.T
    loss = float(torch.nn.functional.cross_entropy(logits, y, reduction="sum"))
    assert found["margin"] == pytest.approx(float((best - second).min()) / norm)
    assert found["log_loss"] == pytest.approx(math.log(loss))
    assert found["smoothed_margin"] == pytest.approx(-math.log(math.expm1(loss)) / norm)
    with pytest.raises(ValueError, match="each a class from 0 to 3"):
        measure_margins(model, x, y + 1, 1)
