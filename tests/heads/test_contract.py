"""What every head must do."""

import importlib
import inspect
import pkgutil

import pytest
import torch
from heads import cases
from heads.cases import DIM
from torch.testing import assert_close

from pairlab import heads
from pairlab.losses import ranking_loss, softmax_loss


def modules(package):
    names = pkgutil.iter_modules(package.__path__, package.__name__ + ".")
    return [importlib.import_module(found.name) for found in names]


CASES = [case for module in modules(cases) for case in module.CASES]


@pytest.fixture(params=CASES, ids=lambda case: type(case.make()).__name__ + case.name)
def case(request):
    return request.param


@pytest.fixture
def head(case):
    return case.make().double()


def points(n):
    return torch.randn(n, DIM, dtype=torch.float64)


def test_every_head_has_a_case():
    defined = {
        value
        for module in modules(heads)
        for value in vars(module).values()
        if inspect.isclass(value)
        and issubclass(value, heads.Head)
        and not inspect.isabstract(value)
    }
    assert defined == {type(case.make()) for case in CASES}


def test_equals_the_naive_formula(case, head):
    x, y = points(7), points(7)
    expected = torch.stack([case.naive(head, a, b) for a, b in zip(x, y, strict=True)])
    assert_close(head(x, y), expected)
    assert_close(head.float()(x.float(), y.float()), expected.float(), atol=1e-4, rtol=1e-4)


def test_matrix_equals_paired(head):
    x, y = points(5), points(7)
    paired = head(x.repeat_interleave(7, 0), y.repeat(5, 1))
    assert_close(head.matrix(x, y), paired.view(5, 7))


@pytest.mark.parametrize("chunk", [1, 200])
def test_chunked_equals_whole(head, chunk):
    sources, targets = head.encode_source(points(9)), head.encode_target(points(11))
    whole = head.combine(sources[:, None], targets[None])
    assert_close(head.combine_all(sources, targets, chunk), whole)


def assert_same_with_gradients(found, expected, inputs):
    """Two results, and their gradients in a random direction."""
    assert_close(found, expected)
    direction = torch.randn_like(expected)
    slopes = (
        torch.autograd.grad(result, inputs, direction, retain_graph=True, materialize_grads=True)
        for result in (found, expected)
    )
    assert_close(*slopes)


def trainable(head):
    return [weight for weight in head.parameters() if weight.requires_grad]


def test_one_pass_gives_both_roles(head):
    x = points(5).requires_grad_()
    apart = torch.cat([head.encode_source(x), head.encode_target(x)])
    assert_same_with_gradients(torch.cat(head.encode(x)), apart, [x, *trainable(head)])


def test_listed_pairs_are_those_cells_of_the_matrix(head):
    x, y = points(5).requires_grad_(), points(7).requires_grad_()
    pairs = torch.stack([torch.randint(5, (20,)), torch.randint(7, (20,))])
    listed = head.combine_listed(head.encode_source(x), head.encode_target(y), pairs)
    assert_same_with_gradients(listed, head(x[pairs[0]], y[pairs[1]]), [x, y, *trainable(head)])


def test_matrix_is_the_same_when_items_are_encoded_in_blocks(head, monkeypatch):
    x, y = points(5), points(7)
    whole = head.matrix(x, y)
    monkeypatch.setattr("pairlab.heads.base.ROWS", 3)
    assert_close(head.matrix(x, y), whole)


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad, torch.inference_mode])
def test_a_large_matrix_is_the_same_and_keeps_its_gradient(head, monkeypatch, mode):
    head, x, y = head.float(), points(5).float().requires_grad_(), points(7).float()
    small = head.matrix(x, y)
    monkeypatch.setattr("pairlab.heads.base.LARGE", 1)
    with mode():
        large = head.matrix(x, y)
    assert_close(large, small)
    assert large.requires_grad == (mode is torch.enable_grad and small.requires_grad)


def test_gradcheck(head):
    weights = dict(head.named_parameters())

    def score(x, y, *values):
        return torch.func.functional_call(head, dict(zip(weights, values, strict=True)), (x, y))

    inputs = (points(3).requires_grad_(), points(3).requires_grad_(), *weights.values())
    assert torch.autograd.gradcheck(score, inputs, fast_mode=True)


def test_declared_properties(head):
    x = points(40)
    scores = head.matrix(x, x)
    assert head.symmetric == torch.allclose(scores, scores.T, atol=1e-6)
    if head.nonnegative:
        assert scores.min() >= -1e-9


def test_inference_mode_changes_nothing(head):
    x, y = points(5), points(5)
    with torch.inference_mode():
        paired, matrix = head(x.clone(), y.clone()), head.matrix(x.clone(), y.clone())
    assert_close(paired, head(x, y))
    assert_close(matrix, head.matrix(x, y))


@pytest.mark.parametrize("loss", [ranking_loss, softmax_loss])
def test_identical_and_zero_vectors_train_finitely(case, loss):
    head = case.make()
    x = torch.stack([torch.randn(DIM), torch.zeros(DIM)]).requires_grad_()
    value = loss(head(x, x), head.matrix(x, x.flip(0)))
    value.backward()
    gradients = [x.grad, *(w.grad for w in head.parameters() if w.grad is not None)]
    assert value.isfinite() and all(gradient.isfinite().all() for gradient in gradients)
