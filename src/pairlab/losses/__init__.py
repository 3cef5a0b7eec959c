"""Losses: differentiable functions of scores, where lower means more related.

Each is computed and returned in float32 or better, whatever the type of the scores.
"""

from pairlab.losses.auc import auc_hinge
from pairlab.losses.graded import correlation_loss
from pairlab.losses.ranking import ranking_loss, softmax_loss
from pairlab.losses.similarity import pair_hinge, pair_logistic

__all__ = [
    "auc_hinge",
    "correlation_loss",
    "pair_hinge",
    "pair_logistic",
    "ranking_loss",
    "softmax_loss",
]
