"""Losses that rank each related pair above its own negatives."""

import torch
from torch import Tensor


def ranking_loss(pos: Tensor, neg: Tensor, margin: float = 1.0) -> Tensor:
    """mean (margin + posᵢ − negᵢⱼ)₊ over ``pos`` ``(n,)`` and ``neg`` ``(n,)`` or ``(n, k)``.

    A negative of +inf is left out. With no usable pair the loss is 0. The direction margin is
    this loss with the reversed pairs' scores as ``neg``.

    >>> ranking_loss(torch.tensor([0.0, 1.0]), torch.tensor([2.0, 1.5]))
    tensor(0.2500)
    """
    neg = neg if neg.ndim == 2 else neg[:, None]
    return (margin + pos[:, None] - neg).relu().sum() / (neg != torch.inf).sum().clamp_min(1)


def softmax_loss(pos: Tensor, neg: Tensor, temperature: float = 1.0) -> Tensor:
    """mean log(1 + Σⱼ exp((posᵢ − negᵢⱼ) / T)) over ``pos`` ``(n,)`` and ``neg`` ``(n, k)``.

    This is the cross-entropy of picking the related target. A negative of +inf is left out.
    """
    logits = torch.cat([pos[:, None], neg if neg.ndim == 2 else neg[:, None]], 1) / -temperature
    return -logits.log_softmax(1)[:, 0].sum() / max(len(pos), 1)
