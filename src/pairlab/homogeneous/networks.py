"""Classifiers of known degree. A binary one maps ``(n, *shape)`` to ``(n,)``."""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from pairlab.common.errors import PairlabError


class Homogeneous(nn.Module):
    """A network with Φ(cθ; x) = c^degree · Φ(θ; x) for every c > 0."""

    degree: float
    layers: nn.Module

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x)[:, 0]


class Linear(Homogeneous):
    """Φ = ⟨θ, x⟩, of degree 1. It has no bias."""

    def __init__(self, shape: Sequence[int]) -> None:
        super().__init__()
        self.degree = 1
        self.layers = nn.Sequential(nn.Flatten(), nn.Linear(math.prod(shape), 1, bias=False))


class MLP(Homogeneous):
    """``depth`` linear layers, with a bias in the first only.

    ``activation`` is ``relu`` or ``leaky_relu``, and the degree is then ``depth``; or a number
    p > 1 for the smooth relu(·)^p, and the degree is 1 + p + … + p^(depth − 1).

    >>> MLP([5], depth=3).degree, MLP([5], depth=3, activation=2).degree
    (3, 7)
    """

    def __init__(
        self,
        shape: Sequence[int],
        depth: int = 2,
        width: int = 16,
        activation: str | float = "relu",
    ) -> None:
        super().__init__()
        layers = _dense(math.prod(shape), depth, width, 1, bias=True)
        self.layers, self.degree = _stack(layers, activation)


class CNN(Homogeneous):
    """``depth − 1`` convolutions (3 × 3, stride 2) and a linear layer, otherwise like ``MLP``.

    ``shape`` is (channels, height, width) of an image, and ``width`` counts the filters.
    """

    def __init__(
        self,
        shape: Sequence[int],
        depth: int = 3,
        width: int = 8,
        activation: str | float = "relu",
    ) -> None:
        super().__init__()
        if len(shape) != 3:
            raise PairlabError(f"A CNN needs images (channels, height, width), not {tuple(shape)}")
        _check_size(depth, width)
        layers: list[nn.Module] = [
            nn.Conv2d(width if i else shape[0], width, 3, stride=2, padding=1, bias=i == 0)
            for i in range(depth - 1)
        ]
        pixels = math.prod(math.ceil(side / 2 ** (depth - 1)) for side in shape[1:])
        layers.append(nn.Sequential(nn.Flatten(), nn.Linear(width * pixels, 1, bias=False)))
        self.layers, self.degree = _stack(layers, activation)


class PooledCNN(Homogeneous):
    """Lyu and Li's network for MNIST, of degree 4, with a logit for each of ``classes``.

    A 5 × 5 and a 3 × 3 convolution of so many ``filters``, each with ReLU and 2 × 2 max-pooling,
    then ``width`` ReLU units. The weights start He-normal, and the one bias at zero.
    """

    def __init__(
        self,
        shape: Sequence[int],
        classes: int,
        filters: Sequence[int] = (32, 64),
        width: int = 1024,
    ) -> None:
        super().__init__()
        if len(shape) != 3:
            raise PairlabError(f"A CNN needs images (channels, height, width), not {tuple(shape)}")
        first, second = filters
        self.degree = 4
        # Pooling before ReLU gives the same values for less work.
        self.layers = nn.Sequential(
            nn.Conv2d(shape[0], first, 5, padding=2),
            nn.MaxPool2d(2),
            nn.ReLU(),
            nn.Conv2d(first, second, 3, padding=1, bias=False),
            nn.MaxPool2d(2),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(second * (shape[1] // 4) * (shape[2] // 4), width, bias=False),
            nn.ReLU(),
            nn.Linear(width, classes, bias=False),
        )
        for name, weight in self.named_parameters():
            if name.endswith("bias"):
                nn.init.zeros_(weight)
            else:
                nn.init.kaiming_normal_(weight, nonlinearity="relu")
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]  # Twice as fast.

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x)


class TwoTower(Homogeneous):
    """Φ(x, x') = ⟨f(x), f(x')⟩ on pairs ``(n, 2, ...)``, with a bias-free MLP f.

    The degree is twice that of f. As a classifier it is positive for a related pair, so its
    pair score is −Φ.
    """

    def __init__(
        self,
        shape: Sequence[int],
        depth: int = 2,
        width: int = 16,
        activation: str | float = "relu",
    ) -> None:
        super().__init__()
        if len(shape) < 2 or shape[0] != 2:
            raise PairlabError(f"Two towers need pairs of the shape (2, ...), not {tuple(shape)}")
        layers = _dense(math.prod(shape[1:]), depth, width, width, bias=False)
        self.layers, tower = _stack(layers, activation)
        self.degree = 2 * tower

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x.flatten(0, 1)).unflatten(0, (-1, 2)).prod(1).sum(1)


class _PowerReLU(nn.Module):
    def __init__(self, power: float) -> None:
        super().__init__()
        self.power = power

    def forward(self, x: Tensor) -> Tensor:
        return x.relu() ** self.power


def _check_size(depth: int, width: int) -> None:
    if depth < 2 or width < 1:
        raise PairlabError(f"depth is {depth} and width {width}; they must be at least 2 and 1")


def _dense(inputs: int, depth: int, width: int, outputs: int, bias: bool) -> list[nn.Module]:
    _check_size(depth, width)
    rest = pairwise([width] * (depth - 1) + [outputs])
    first = nn.Sequential(nn.Flatten(), nn.Linear(inputs, width, bias=bias))
    return [first, *(nn.Linear(*sizes, bias=False) for sizes in rest)]


def _stack(layers: list[nn.Module], activation: str | float) -> tuple[nn.Sequential, float]:
    """The layers with the activation between them, and the degree of the whole."""
    unit: nn.Module
    power: float = 1
    if activation in ("relu", "leaky_relu"):
        unit = nn.ReLU() if activation == "relu" else nn.LeakyReLU(0.1)
    elif not isinstance(activation, str) and activation > 1:
        unit, power = _PowerReLU(activation), activation
    else:
        raise PairlabError(
            f"The activation is {activation!r}; choose relu, leaky_relu or a power above 1"
        )
    stack = [module for layer in layers for module in (unit, layer)][1:]
    return nn.Sequential(*stack), sum(power**index for index in range(len(layers)))
