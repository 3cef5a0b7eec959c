"""Metrics: pure functions of scores, where lower means more related."""

from pairlab.metrics.margins import (
    log_exponential_risk,
    log_logistic_risk,
    normalized_margin,
    signed_margins,
    smoothed_margin,
)
from pairlab.metrics.pairs import d_acc, neg_rate, r_acc, spearman
from pairlab.metrics.ranks import filtered_ranks, hits_at, mrr
from pairlab.metrics.retrieval import cmc, mean_average_precision, rank1
from pairlab.metrics.roc import auc, pauc, threshold_at_fpr, verification_rate

__all__ = [
    "auc",
    "cmc",
    "d_acc",
    "filtered_ranks",
    "hits_at",
    "log_exponential_risk",
    "log_logistic_risk",
    "mean_average_precision",
    "mrr",
    "neg_rate",
    "normalized_margin",
    "pauc",
    "r_acc",
    "rank1",
    "signed_margins",
    "smoothed_margin",
    "spearman",
    "threshold_at_fpr",
    "verification_rate",
]
