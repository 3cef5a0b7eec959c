"""Losses: differentiable functions of scores, where lower means more related."""

from pairlab.losses.ranking import ranking_loss, softmax_loss

__all__ = [
    "ranking_loss",
    "softmax_loss",
]
