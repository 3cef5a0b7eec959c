import copy

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from pairlab.common.errors import PairlabError
from pairlab.homogeneous import CNN, MLP, Linear, TwoTower, find_degree
from pairlab.metrics.margins import normalized_margin
from pairlab.papers.margin import checks

SHAPE = (2, 5, 6)
networks = st.builds(Linear, st.just(SHAPE)) | st.builds(
    lambda kind, *arguments: kind(SHAPE, *arguments),
    st.sampled_from([MLP, CNN, TwoTower]),
    st.integers(2, 3),
    st.just(12),
    st.sampled_from(["relu", "leaky_relu", 2, 2.5]),
)


def norm(model):
    return nn.utils.parameters_to_vector(model.parameters()).norm()


def bare(*middle):
    return nn.Sequential(nn.Linear(4, 8, bias=False), *middle, nn.Linear(8, 1, bias=False))


@given(networks, st.floats(0.01, 100))
def test_scaling_the_weights_scales_the_output_and_keeps_the_margin(model, c):
    x, scaled = torch.randn(6, *SHAPE).double(), copy.deepcopy(model.double())
    for weight in scaled.parameters():
        weight.data *= c
    torch.testing.assert_close(scaled(x), c**model.degree * model(x), rtol=1e-8, atol=0)
    margins = [normalized_margin(m(x), norm(m), model.degree) for m in (model, scaled)]
    assert margins[0] == pytest.approx(margins[1], rel=1e-8, abs=0)
    slopes = torch.autograd.grad(model(x)[0], list(model.parameters()))
    euler = sum((w * h).sum() for w, h in zip(model.parameters(), slopes, strict=True))
    torch.testing.assert_close(euler, model.degree * model(x)[0], rtol=1e-8, atol=0)
    assert find_degree(model, x) == model.degree


@given(st.floats(0, 1), st.integers(1, 9))
def test_euler_holds_for_every_subgradient_at_a_kink(share, size):
    """Unit 0 has nonzero weights and a pre-activation of exactly 0, so its slope is ambiguous."""
    model, x = MLP([2], width=4).double(), torch.tensor([[1.0, 2.0]]).double()
    first, bias, last = model.parameters()
    first.data[0], bias.data[0], last.data[0, 0] = torch.tensor([size, 1.0]), -size - 2, 1

    def gradient(nudge):
        near = copy.deepcopy(model)
        list(near.parameters())[1].data[0] += nudge
        return torch.cat([h.flatten() for h in torch.autograd.grad(near(x), [*near.parameters()])])

    on, off = gradient(1e-12), gradient(-1e-12)
    assert (on - off).norm() > 1
    theta = nn.utils.parameters_to_vector(model.parameters())
    assert (theta @ off.lerp(on, share)).item() == pytest.approx(2 * model(x).item(), abs=1e-10)


@pytest.mark.parametrize(
    "middle",
    [
        nn.Linear(8, 8),
        nn.Tanh(),
        nn.GELU(),
        nn.ReLU6(),
        nn.PReLU(),
        nn.LayerNorm(8),
        nn.BatchNorm1d(8),
    ],
    ids=lambda module: type(module).__name__,
)
def test_a_later_bias_or_a_curved_layer_has_no_degree(middle):
    assert find_degree(bare(middle), torch.randn(5, 4)) is None


def test_a_later_bias_is_found_while_it_is_zero():
    model = nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 1))
    nn.init.zeros_(model[2].bias)
    assert find_degree(model, torch.randn(5, 4)) is None
    model[2].bias.requires_grad_(False)
    assert find_degree(model, torch.randn(5, 4)) == 2


def test_unusual_models():
    class InsistsOnFloat32(nn.Linear):
        def forward(self, x, y):
            return {"logits": (super().forward(x.float() + y.float()), None)}

    x, zero = torch.randn(5, 4), bare(nn.ReLU())
    nn.init.zeros_(zero[0].weight)
    assert find_degree(zero, x) == 2
    assert find_degree(bare(nn.ReLU()).requires_grad_(False), x) == 2
    assert find_degree(bare(nn.ReLU()).bfloat16(), x.bfloat16()) == 2
    assert find_degree(InsistsOnFloat32(4, 1), x, x) == 1
    tied = nn.Linear(4, 4, bias=False)
    assert find_degree(nn.Sequential(nn.Embedding(3, 4), tied, tied), torch.arange(3)) == 3


def test_the_model_and_the_generator_are_left_alone():
    model, x = bare(nn.Dropout(), nn.ReLU().eval()), torch.randn(5, 4)
    before, rng = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    assert find_degree(model, x) == 2
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)
    assert [module.training for module in model] == [True, True, False, True]
    assert torch.equal(rng, torch.get_rng_state())


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: find_degree(nn.ReLU(), torch.ones(1, 4)), "no parameters"),
        (lambda: find_degree(bare(), torch.zeros(1, 4)), "fits every degree"),
        (lambda: find_degree(bare(), torch.full((1, 4), torch.nan)), "NaN"),
        (lambda: MLP([3], activation="tanh"), "choose relu"),
        (lambda: MLP([3], depth=1), "at least 2"),
        (lambda: CNN([3]), "needs images"),
        (lambda: TwoTower([3, 4]), "need pairs"),
    ],
)
def test_refusals(attempt, message):
    with pytest.raises(PairlabError, match=message):
        attempt()


def test_the_checks_pass_and_can_fail(monkeypatch):
    assert checks.homogeneity(2)["error_max"] < 1e-10
    assert checks.margin_bounds(50)["error_max"] < 1e-12
    monkeypatch.setattr(nn.ReLU, "forward", lambda _, x: x.tanh())
    monkeypatch.setattr(checks, "smoothed_margin", lambda *a: 1.01 * normalized_margin(*a))
    assert min(checks.homogeneity(1)["error_max"], checks.margin_bounds(5)["error_max"]) > 1e-3
