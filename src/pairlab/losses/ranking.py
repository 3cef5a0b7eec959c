"""Losses that rank each related pair above its own negatives."""

import torch
from torch import Tensor

from pairlab.common.shapes import rows, vector
from pairlab.losses.precision import widened


def ranking_loss(pos: Tensor, neg: Tensor, margin: float = 1.0) -> Tensor:
    """mean (margin + posᵢ − negᵢⱼ)₊ over ``pos`` ``(n,)`` and ``neg`` ``(n,)`` or ``(n, k)``.

    A negative of +inf is left out. With no usable pair the loss is 0. The direction margin is
    this loss with the reversed pairs' scores as ``neg``.

    >>> ranking_loss(torch.tensor([0.0, 1.0]), torch.tensor([2.0, 1.5]))
    tensor(0.2500)
    """
    pos, neg = _checked(pos, neg)
    return (margin + pos[:, None] - neg).relu().sum() / (neg != torch.inf).sum().clamp_min(1)


def softmax_loss(pos: Tensor, neg: Tensor, temperature: float = 1.0) -> Tensor:
    """mean log(1 + Σⱼ exp((posᵢ − negᵢⱼ) / T)) over ``pos`` ``(n,)`` and ``neg`` ``(n, k)``.

    This is the cross-entropy of picking the related target. A negative of +inf is left out.
    """
    pos, neg = _checked(pos, neg)
    logits = torch.cat([pos[:, None], neg], 1) / -temperature
    return -logits.log_softmax(1)[:, 0].sum() / max(len(pos), 1)


def _checked(pos: Tensor, neg: Tensor) -> tuple[Tensor, Tensor]:
    pos = vector(pos, "pos")
    return widened(pos), widened(rows(neg, "neg", len(pos)))
