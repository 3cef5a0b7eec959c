"""The scaling of input vectors, which is part of every trained model."""

import torch
from torch import Tensor, nn
from torch.nn.functional import hardshrink, normalize

from pairlab.common.errors import PairlabError

NEGLIGIBLE = 1e-20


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
        """Learn from training rows ``(n, dim)``. A constant feature is only centred."""
        if self.scale == "standard":
            self.mean = x.mean(0)
            std = (x - self.mean).square_().mean(0).sqrt()
            # Some of MiniLM's features are about 1e-33, and their variance underflows.
            self.std = torch.where((x.amax(0) > x.amin(0)) & (std > 1e-15), std, 1.0)
        return self

    def allow_for_drift(self) -> None:
        """Magnify no feature much more than a typical one, since the encoder is about to train.

        One of MiniLM's has a spread of 1e-8, which the first step would exceed a thousandfold.
        """
        self.std = self.std.clamp_min(self.std.median() / 2)

    def forward(self, x: Tensor) -> Tensor:
        if self.scale == "none":
            return x
        x = (x - self.mean).div_(self.std) if self.scale == "standard" else normalize(x, dim=-1)
        # MiniLM's features of 1e-33 give subnormal gradients, on which Intel's CPUs are very slow.
        return hardshrink(x, NEGLIGIBLE) if self.training and torch.is_grad_enabled() else x
