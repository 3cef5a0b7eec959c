import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import conv2d
from torch.testing import assert_close

from pairlab.common.errors import PairlabError
from pairlab.heads import relu
from pairlab.heads.backbones import Backbone
from pairlab.heads.siamese import Siamese
from pairlab.heads.structured import BOUND, Structured, StructuredExact

HEADS = [Structured, StructuredExact, Siamese]


@pytest.mark.parametrize("bound", [1.0, 2.5])
@pytest.mark.parametrize("depth", range(1, 11))
def test_product_is_within_its_bound_and_not_far_inside(depth, bound):
    u, v = bound * (2 * torch.rand(2, 5000, dtype=torch.float64) - 1)
    corners = bound * torch.tensor([-1.0, 0.0, 1.0]).double()
    u, v = torch.cat([u, corners.repeat(3)]), torch.cat([v, corners.repeat_interleave(3)])
    error = (relu.product(u, v, depth, bound) - u * v).abs().max()
    assert 0.5 < error / (bound**2 * 4.0**-depth) <= 1


@pytest.mark.parametrize("depth", [1, 2, 6, 10])
def test_the_closed_form_is_the_relu_network(depth):
    t = (2 * torch.rand(2000, dtype=torch.float64) - 1).requires_grad_()
    closed, network = relu.square_closed_form(t, depth), relu.square(t, depth)
    assert_close(closed, network, atol=1e-15, rtol=0)
    assert_close(*(torch.autograd.grad(values.sum(), t) for values in (closed, network)))
    kinks = torch.linspace(-1, 1, 2 ** (depth + 1) + 1)
    assert_close(
        relu.square_closed_form(kinks, depth), relu.square(kinks, depth), atol=1e-7, rtol=0
    )


def test_product_is_wrong_outside_its_square():
    assert abs(relu.product(torch.tensor(3.0), torch.tensor(3.0), depth=8) - 9) > 1


@given(st.floats(-1e30, 1e30), st.floats(1e-3, 10))
def test_sign_is_the_clamp(t, a):
    value = relu.sign(torch.tensor(t, dtype=torch.float64), a)
    assert float(value) == pytest.approx(max(-1, min(1, t / a)), abs=1e-12)


def test_sign_is_the_papers_formula():
    t, a = torch.linspace(-2, 2, 101), 0.3
    assert_close(relu.sign(t, a), ((t + a).relu() - (t - a).relu() - a) / a)


@pytest.mark.parametrize("make", HEADS)
@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("backbone", ["mlp", "cnn"])
def test_symmetric_and_trainable(make, shared, backbone):
    head = make(25, 3, backbone, hidden=8, shared=shared)
    x, y = torch.randn(2, 9, 25)
    assert_close(head.matrix(x, y), head.matrix(y, x).T)
    head(x, y).sum().backward()
    assert all(weight.grad is not None for weight in head.parameters())


@pytest.mark.parametrize("scale", [1, 1000])
def test_head_is_the_product_network_for_any_input(scale):
    head, exact = Structured(4, 5, depth=4).double(), StructuredExact(4, 5).double()
    exact.load_state_dict(head.state_dict())
    x, y = scale * torch.randn(2, 200, 4, dtype=torch.float64)
    h, g = (relu.clip(head.network(z), BOUND) for z in (x, y))
    both = head(x, y), 1 - 2 * relu.product(h, g, 4, BOUND).sum(1)
    assert_close(*both)
    assert_close(*(torch.autograd.grad(t.sum(), list(head.parameters())) for t in both))
    assert (head(x, y) - exact(x, y)).abs().max() <= 2 * 5 * BOUND**2 * 4.0**-4


def test_convolutional_towers_are_separate_networks():
    net, x = Backbone("cnn", 49, 4, outputs=3, towers=3, gain=1.0), torch.randn(5, 49)
    first, second = net.stem[1], net.stem[3]
    for i in range(3):
        z = conv2d(x.view(5, 1, 7, 7), first.weight.chunk(3)[i], first.bias.chunk(3)[i], 2, 2)
        z = conv2d(z.relu(), second.weight.chunk(3)[i], second.bias.chunk(3)[i], 2, 1).relu()
        z = (z.flatten(1) @ net.middle.weight[i] + net.middle.bias[i]).relu()
        assert_close(net(x)[:, i : i + 1], z @ net.out.weight[i] + net.out.bias[i])


def test_the_baseline_has_the_same_hidden_layers():
    ours, baseline = (dict(make(20, 4).named_parameters()) for make in (Structured, Siamese))
    assert all(w.shape == baseline[name].shape for name, w in ours.items() if "out" not in name)


def test_probability_is_the_sum_of_products_and_never_flat():
    head, eta = Structured(2, 2), torch.linspace(0.01, 0.99, 50)
    assert_close(head.probability(1 - 2 * eta), eta)
    scores = torch.tensor([-9.0, -1.0, 0.0, 1.0, 9.0], requires_grad=True)
    head.log_odds(scores).sum().backward()
    assert scores.grad.isfinite().all() and (scores.grad > 1).all()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"a": 0}, "above 0"),
        ({"depth": 0}, "depth is 0"),
        ({"hidden": 1.5}, "hidden is 1.5"),
        ({"backbone": "vit"}, "mlp or cnn"),
        ({"backbone": "cnn"}, "square images"),
    ],
)
def test_bad_settings_are_refused(setting, message):
    with pytest.raises(PairlabError, match=message):
        Structured(6, 3, **setting)
