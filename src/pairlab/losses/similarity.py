"""Losses of pairs that do or do not share a label. τ is +1 where ``same`` and −1 elsewhere."""

from torch import Tensor
from torch.nn.functional import softplus

from pairlab.common.shapes import booleans, same_shape
from pairlab.losses.precision import widened


def pair_hinge(scores: Tensor, same: Tensor, balanced: bool = False) -> Tensor:
    """mean (1 + τ·d)₊ over ``scores`` d and booleans ``same`` of one shape; 0 with no pair.

    Its minimiser is sgn(1 − 2η). ``balanced`` gives the two kinds of pair half the weight each,
    which suits many classes, and moves that threshold from ½ to the share of similar pairs.

    >>> import torch
    >>> pair_hinge(torch.tensor([-2.0, 0.5]), torch.tensor([True, False]))
    tensor(0.2500)
    """
    same = booleans(same, "same")
    return _mean((1 + _signed(scores, same)).relu(), same, balanced)


def pair_logistic(scores: Tensor, same: Tensor, balanced: bool = False) -> Tensor:
    """mean log(1 + exp(τ·d)), least at d = log((1 − η) / η); see :func:`pair_hinge`."""
    same = booleans(same, "same")
    return _mean(softplus(_signed(scores, same)), same, balanced)


def _signed(scores: Tensor, same: Tensor) -> Tensor:
    same_shape(scores=scores, same=same)
    scores = widened(scores)
    return scores * (2 * same.to(scores.dtype) - 1)


def _mean(losses: Tensor, same: Tensor, balanced: bool) -> Tensor:
    if not balanced:
        return losses.sum() / max(losses.numel(), 1)
    counts = same.sum().where(same, (~same).sum())
    return (losses / counts).sum() / 2
