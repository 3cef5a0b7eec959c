"""Losses: differentiable functions of scores, where lower means more related."""

from pairlab.losses.graded import correlation_loss
from pairlab.losses.ranking import ranking_loss, softmax_loss

__all__ = [
    "correlation_loss",
    "ranking_loss",
    "softmax_loss",
]
