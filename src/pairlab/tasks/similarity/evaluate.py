"""Measure a scorer's yes-or-no answers on all pairs of labelled items."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from pairlab.heads.similarity import SimilarityHead
from pairlab.metrics.intervals import error_parts
from pairlab.metrics.similarity import Agreement, excess_risk
from pairlab.scoring.all_pairs import AllPairs
from pairlab.tasks.base import Outcome

BINS = 10


def measure(pairs: AllPairs, chances: np.ndarray | None, threshold: float, tuned: float) -> Outcome:
    """Accuracy against the labels and, where ``chances`` gives P_x, against the true metric."""
    own, retuned = Agreement(len(pairs.ids)), Agreement(len(pairs.ids))
    for start, scores, same in pairs.blocks():
        own.add(start, scores < threshold, same)
        retuned.add(start, scores < tuned, same)
    outcome = Outcome(
        {
            "balanced_acc": own.balanced,
            "balanced_acc_se": own.balanced_error,
            "tuned_balanced_acc": retuned.balanced,
            "accuracy": own.plain,
            "constant_accuracy": own.constant,
        }
    )
    if chances is None:  # Generated data is drawn anew for each seed, so seeds cover its sampling.
        outcome.parts["balanced_acc"] = error_parts(own.influence)
        outcome.parts["tuned_balanced_acc"] = error_parts(retuned.influence)
    else:
        _against_truth(pairs, chances, threshold, outcome)
    return outcome


def bayes_agreement(pairs: AllPairs, probabilities: np.ndarray, threshold: float) -> float:
    """The balanced agreement with the true metric, without the rest of :func:`measure`."""
    agreement = Agreement(len(pairs.ids))
    for start, scores, _, eta in _blocks_with_eta(pairs, probabilities):
        agreement.add(start, scores < threshold, eta > 0.5)
    return agreement.balanced


def _blocks_with_eta(
    pairs: AllPairs, probabilities: np.ndarray
) -> Iterator[tuple[int, Tensor, Tensor, Tensor]]:
    """:meth:`AllPairs.blocks`, and η: each pair's true chance of sharing a label."""
    chances = torch.tensor(probabilities, dtype=torch.float64, device=pairs.labels.device)
    for start, scores, same in pairs.blocks():
        yield start, scores, same, chances[start : start + len(scores)] @ chances[start:].T


def _against_truth(
    pairs: AllPairs, probabilities: np.ndarray, threshold: float, outcome: Outcome
) -> None:
    head, count = pairs.scorer.head, len(pairs.ids)
    agreement, ceiling = Agreement(count), Agreement(count)
    # For each bin of estimates: pairs, and the sums of estimate, η, error and excess risk.
    bins = np.zeros((5, BINS))
    for start, scores, same, eta in _blocks_with_eta(pairs, probabilities):
        agreement.add(start, scores < threshold, eta > 0.5)
        ceiling.add(start, eta > 0.5, same)
        if isinstance(head, SimilarityHead):
            estimate = head.probability(scores)
            index = (estimate * BINS).long().clamp_max(BINS - 1).flatten().cpu().numpy()
            risk = excess_risk(head.metric(scores), eta)
            terms = (torch.ones_like(eta), estimate, eta, (estimate - eta).abs(), risk)
            for total, term in zip(bins, terms, strict=True):
                total += np.bincount(index, term.triu(1).flatten().cpu().numpy(), BINS)
    outcome.metrics |= {
        "bayes_agreement": agreement.balanced,
        "plain_agreement": agreement.plain,
        "constant_agreement": agreement.constant,
        "bayes_accuracy": ceiling.plain,
    }
    if counted := bins[0].sum():
        error, excess = (bins[3:].sum(1) / counted).tolist()
        outcome.metrics |= {"excess_risk": excess, "eta_error": error}
        used = bins[:3, bins[0] > 0]
        columns = {"share": used[0] / counted, "estimate": used[1] / used[0]}
        columns["eta"] = used[2] / used[0]
        outcome.curves["calibration"] = {k: v.tolist() for k, v in columns.items()}
