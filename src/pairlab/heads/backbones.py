"""Several ReLU networks of one shape, evaluated side by side."""

import math

import torch
from torch import Tensor, nn

from pairlab.common.errors import PairlabError

CHANNELS = (8, 16)


class Backbone(nn.Module):
    """``(n, dim)`` → ``(n, outputs)``, from ``towers`` networks that share no weight.

    Each tower gives ``outputs / towers`` columns. An ``mlp`` has two hidden layers of ``hidden``
    units. A ``cnn`` reads a row as a square grey image: two convolutions of stride 2, then one
    such layer. Hidden weights start at ``gain`` times torch's default; √6 is He's rule.
    """

    def __init__(
        self, kind: str, dim: int, hidden: int, outputs: int, towers: int, gain: float
    ) -> None:
        super().__init__()
        self.stem: nn.Module
        if kind == "mlp":
            self.stem, width = nn.Linear(dim, towers * hidden), hidden
        elif kind == "cnn":
            self.stem, width = _convolutions(dim, towers)
        else:
            raise PairlabError(f"backbone is '{kind}'; it must be mlp or cnn")
        self.towers, self.width = towers, width
        self.middle = TowerLinear(towers, width, hidden)
        self.out = TowerLinear(towers, hidden, outputs // towers)
        for name, weight in self.named_parameters():
            if name.endswith("weight") and weight is not self.out.weight:
                weight.detach().mul_(gain)

    def forward(self, x: Tensor) -> Tensor:
        z = self.stem(x.reshape(-1, x.shape[-1])).relu()
        z = z.reshape(-1, self.towers, self.width).transpose(0, 1)
        z = self.out(self.middle(z).relu()).transpose(0, 1).flatten(1)
        return z.reshape(*x.shape[:-1], z.shape[1])


class TowerLinear(nn.Module):
    """``(towers, n, inputs)`` → ``(towers, n, outputs)``; each starts like an ``nn.Linear``."""

    def __init__(self, towers: int, inputs: int, outputs: int) -> None:
        super().__init__()
        limit = inputs**-0.5
        self.weight = nn.Parameter(torch.empty(towers, inputs, outputs).uniform_(-limit, limit))
        self.bias = nn.Parameter(torch.empty(towers, 1, outputs).uniform_(-limit, limit))

    def forward(self, z: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, z, self.weight)


def _convolutions(dim: int, towers: int) -> tuple[nn.Module, int]:
    side = math.isqrt(dim)
    if side * side != dim:
        raise PairlabError(f"The cnn backbone needs square images, and {dim} features are not one")
    first, second = (towers * channels for channels in CHANNELS)
    layers = nn.Sequential(
        nn.Unflatten(1, (1, side, side)),
        nn.Conv2d(1, first, 5, stride=2, padding=2),
        nn.ReLU(),
        nn.Conv2d(first, second, 3, stride=2, padding=1, groups=towers),
    )
    return layers, CHANNELS[1] * math.ceil(side / 4) ** 2
