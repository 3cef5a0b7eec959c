"""Find the degree of any module by scaling its weights."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.func import functional_call

from pairlab.common.errors import PairlabError

# Powers of two scale without rounding. The wide ones expose tanh, ReLU6 and a norm layer's ε.
SCALES = (2.0, 1 / 64, 64.0)
NARROW_SCALES = (2.0, 1 / 4, 4.0)


def find_degree(model: nn.Module, *inputs: Any) -> float | None:
    """The L with Φ(cθ; x) = c^L Φ(θ; x) on these ``inputs``, or ``None`` if there is none.

    θ is ``weights(model)``. The test is numerical, in evaluation mode, at θ and at two random
    points near it, so a bias that starts at zero is still found. The model is left as it was.

    >>> x = torch.ones(2, 3)
    >>> find_degree(nn.Sequential(nn.Linear(3, 9), nn.ReLU(), nn.Linear(9, 1, bias=False)), x)
    2.0
    >>> find_degree(nn.Sequential(nn.Linear(3, 9), nn.ReLU(), nn.Linear(9, 1)), x) is None
    True
    """
    with torch.no_grad(), evaluating(model):
        try:
            return _degree(model, inputs, double=True)
        except (RuntimeError, TypeError):  # The model, or its device, insists on its own dtype.
            return _degree(model, inputs, double=False)


def weights(model: nn.Module) -> dict[str, Tensor]:
    """θ by name: the parameters that train, or all of them if the whole model is frozen."""
    every: dict[str, Tensor] = dict(model.named_parameters())
    if not every:
        raise PairlabError(f"{type(model).__name__} has no parameters")
    return {name: w for name, w in every.items() if w.requires_grad} or every


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """Evaluation mode in this block; afterwards each submodule has its own mode back."""
    modes = [(module, module.training) for module in model.modules()]
    model.eval()
    try:
        yield
    finally:
        for module, mode in modes:
            module.training = mode


def _degree(model: nn.Module, inputs: tuple[Any, ...], double: bool) -> float | None:
    def cast(value: Any) -> Any:
        is_float = isinstance(value, Tensor) and value.is_floating_point()
        return value.double() if double and is_float else value

    state = {name: cast(v) for name, v in (*model.named_parameters(), *model.named_buffers())}

    def output(theta: dict[str, Tensor], scale: float) -> Tensor:
        scaled = state | {name: scale * w for name, w in theta.items()}
        parts = _tensors(functional_call(model, scaled, tuple(map(cast, inputs))))
        if not parts:
            raise PairlabError("The model returns no floating-point tensor")
        return torch.cat([part.flatten() for part in parts]).cpu()

    rng, found = torch.Generator().manual_seed(0), []
    here = {name: state[name] for name in weights(model)}
    for theta in (here, _shaken(here, rng), _shaken(here, rng)):
        base = output(theta, 1.0)
        if not base.isfinite().all():
            raise PairlabError("The model's output holds NaN or infinity")
        if not base.any():
            continue
        tolerance = min(torch.finfo(base.dtype).eps ** 0.5, 0.02)
        size = base.double().abs().max()
        for scale in SCALES if base.dtype == torch.float64 else NARROW_SCALES:
            scaled = output(theta, scale).double()
            factor = scaled.abs().max() / size
            if not (scaled / factor - base).abs().max() <= tolerance * size:
                return None
            found.append(math.log(factor, scale))
    if not found:
        raise PairlabError("The output is zero for this input, which fits every degree")
    if max(found) - min(found) > tolerance:
        return None
    return round(found[0], int(-math.log10(tolerance))) + 0.0


def _shaken(theta: dict[str, Tensor], rng: torch.Generator) -> dict[str, Tensor]:
    return {
        name: w + torch.randn(w.shape, generator=rng).to(w) * (w.square().mean().sqrt() + 0.1)
        for name, w in theta.items()
    }


def _tensors(value: Any) -> list[Tensor]:
    if isinstance(value, Tensor):
        return [value] if value.is_floating_point() else []
    value = list(value.values()) if isinstance(value, dict) else value
    return [t for part in value for t in _tensors(part)] if isinstance(value, list | tuple) else []
