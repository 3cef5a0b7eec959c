"""Metrics: pure functions of scores, where lower means more related."""

from pairlab.metrics.pairs import d_acc, neg_rate, r_acc, spearman
from pairlab.metrics.ranks import filtered_ranks, hits_at, mrr
from pairlab.metrics.roc import auc

__all__ = [
    "auc",
    "d_acc",
    "filtered_ranks",
    "hits_at",
    "mrr",
    "neg_rate",
    "r_acc",
    "spearman",
]
