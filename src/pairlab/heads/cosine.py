"""Cosine distance."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from pairlab.heads.base import FactorisedHead


class Cosine(FactorisedHead):
    """d(x, y) = 1 − ⟨x, y⟩ / (‖x‖ ‖y‖), and 1 for a zero vector. Nothing to train."""

    symmetric = True
    nonnegative = True

    def __init__(self, dim: int) -> None:
        super().__init__()

    def encode_source(self, x: Tensor) -> Tensor:
        return torch.cat([normalize(x, dim=-1), torch.ones_like(x[..., :1])], dim=-1)

    def encode_target(self, y: Tensor) -> Tensor:
        return torch.cat([-normalize(y, dim=-1), torch.ones_like(y[..., :1])], dim=-1)

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        # For nearly parallel vectors 1 − cos rounds to 0, and half the squared chord does not.
        u, v = normalize(x, dim=-1), normalize(y, dim=-1)
        plain = 1 - (u * v).sum(-1)
        return torch.where(plain < 0.01, (u - v).square().sum(-1) / 2, plain)
