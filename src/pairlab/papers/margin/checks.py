"""The identities of homogeneous networks, on random weights in float64."""

import math

import torch
from torch import Tensor
from torch.nn.utils import vector_to_parameters

from pairlab.homogeneous import CNN, MLP, Homogeneous, Linear, TwoTower
from pairlab.homogeneous.measure import flatten
from pairlab.metrics.margins import normalized_margin, smoothed_margin

SHAPE = (2, 4, 4)


def homogeneity(draws: int = 10) -> dict[str, float]:
    """q(cθ) = c^L q(θ), ⟨θ, h⟩ = L·q and γ̄(cθ) = γ̄(θ), as relative errors.

    Every other draw puts half of the first layer's units exactly on their kink. h is a random
    mixture of the gradients on the sides of that kink, so it is a Clarke subgradient.
    """
    errors = []
    for draw in range(draws):
        for model in _networks():
            x, degree = torch.randn(8, *SHAPE, dtype=torch.float64), model.degree
            if draw % 2 and not isinstance(model, Linear):
                for weight in model.layers.get_submodule("0").parameters():
                    weight.detach()[::2] = 0
            theta, c = flatten(model.parameters()).detach(), math.exp(2 * float(torch.randn(())))
            q, scaled = _at(model, theta, x).detach(), _at(model, c * theta, x).detach()
            size, norm = float(q.abs().max()) or 1.0, float(theta.norm())
            h = torch.zeros_like(theta)
            for share in torch.rand(4, dtype=torch.float64).softmax(0):
                nearby = _at(model, theta + 1e-30 * torch.randn_like(theta), x)
                h += share * flatten(torch.autograd.grad(nearby[0], list(model.parameters())))
            drift = normalized_margin(scaled, c * norm, degree) - normalized_margin(q, norm, degree)
            errors += [
                float((scaled / c**degree - q).abs().max()) / size,
                abs(float(theta @ h - degree * q[0])) / size,
                abs(drift) * norm**degree / size,
            ]
    return _worst(errors)


def margin_bounds(cases: int = 1000) -> dict[str, float]:
    """γ̄ − log n / ‖θ‖^L ≤ γ̃ ≤ γ̄, relative to γ̄, for losses from 1 down to 1e-1000 and below."""
    errors = []
    for u in torch.rand(cases, 5, dtype=torch.float64).tolist():
        n, degree, norm = 1 + int(200 * u[0] ** 2), 1 + int(4 * u[1]), 10 ** (4 * u[2] - 2)
        spread = torch.rand(n, dtype=torch.float64) * 10 ** (8 * u[3] - 6)
        q = math.log(n) + 10 ** (6 * u[4] - 2) + spread
        margin, smoothed = normalized_margin(q, norm, degree), smoothed_margin(q, norm, degree)
        lower = margin - math.log(n) / norm**degree
        errors.append(max((smoothed - margin) / margin, (lower - smoothed) / margin, 0))
    return _worst(errors)


def _worst(errors: list[float]) -> dict[str, float]:
    return {
        "error_max": float(torch.tensor(errors, dtype=torch.float64).max()),
        "cases": len(errors),
    }


def _at(model: Homogeneous, theta: Tensor, x: Tensor) -> Tensor:
    vector_to_parameters(theta, model.parameters())
    return model(x)


def _networks() -> list[Homogeneous]:
    activations: list[str | float] = ["relu", "leaky_relu", 2.5]
    networks = [
        kind(SHAPE, depth, 12, activation)
        for kind in (MLP, CNN, TwoTower)
        for depth in (2, 3)
        for activation in activations
    ]
    return [network.double() for network in (Linear(SHAPE), *networks)]
