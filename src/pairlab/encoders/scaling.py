"""The scaling of input vectors, which is part of every trained model."""

import torch
from torch import Tensor, nn
from torch.nn.functional import hardshrink, normalize

from pairlab.common.errors import PairlabError

NEGLIGIBLE = 1e-20
ROUNDING = torch.finfo(torch.float32).eps


def varies(x: Tensor, std: Tensor) -> Tensor:
    """Which features of rows ``(n, dim)``, whose spreads are ``std``, hold more than rounding.

    A feature does not if its values differ in their last bits only. Nor does a network's dead
    unit, such as MiniLM's 319th with a spread of 1e-9: that is tiny, and 10,000 times less than
    nine in ten of the features have. A table of ten columns or fewer keeps one in small units.
    """
    low, high = x.aminmax(dim=0)
    # The variance of a still smaller spread underflows.
    moves = (high - low > 8 * ROUNDING * high.abs()) & (std > 1e-15)
    if not moves.any():
        return moves
    small = std[moves].quantile(0.1, interpolation="lower")
    return moves & (std >= (1e-4 * small).clamp_max(1e-5))


def divisors(x: Tensor, mean: Tensor, std: Tensor) -> Tensor:
    """What standardises each feature: ``std``, or for a constant one what keeps it near 0."""
    return std.where(varies(x, std), mean.abs().clamp_min(1))


class Scaler(nn.Module):
    """``unit`` length, ``standard`` (each feature to mean 0 and variance 1), or ``none``."""

    mean: Tensor
    std: Tensor

    def __init__(self, dim: int, scale: str = "standard") -> None:
        super().__init__()
        if scale not in ("unit", "standard", "none"):
            raise PairlabError(f"scale is '{scale}'; it must be unit, standard or none")
        self.scale = scale
        self.register_buffer("mean", torch.zeros(dim))
        self.register_buffer("std", torch.ones(dim))

    def fit(self, x: Tensor) -> "Scaler":
        """Learn from training rows ``(n, dim)``. A constant feature stays constant."""
        if self.scale == "standard":
            self.mean = x.mean(0)
            std = (x - self.mean).square_().mean(0).sqrt()
            self.std = divisors(x, self.mean, std)
        return self

    def allow_for_drift(self) -> None:
        """Magnify no feature much more than a typical one, since the encoder is about to train.

        The first steps would move a feature of small spread by many times that spread.
        """
        self.std = self.std.clamp_min(self.std.median() / 2)

    def forward(self, x: Tensor) -> Tensor:
        if self.scale == "none":
            return x
        x = (x - self.mean).div_(self.std) if self.scale == "standard" else normalize(x, dim=-1)
        # MiniLM's features of 1e-33 give subnormal gradients, on which Intel's CPUs are very slow.
        return hardshrink(x, NEGLIGIBLE) if self.training and torch.is_grad_enabled() else x
