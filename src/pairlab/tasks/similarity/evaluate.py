"""Measure a head on all pairs of labelled items, in blocks of bounded size."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from pairlab.data.labels import Items
from pairlab.encoders.scaling import Scaler
from pairlab.heads import Head
from pairlab.heads.similarity import SimilarityHead
from pairlab.metrics.scores import as_scores
from pairlab.metrics.similarity import Agreement, excess_risk
from pairlab.tasks.base import Outcome
from pairlab.tasks.similarity.batches import vectors

ROWS = 128  # Items in one block of scores.
BINS = 10


def encode(head: Head, x: Tensor) -> tuple[Tensor, Tensor]:
    """Scaled items ``(n, dim)`` → their source and target encodings, in float32."""
    if isinstance(head, SimilarityHead):
        return head.encode(x)
    return head.encode_source(x).float(), head.encode_target(x).float()


class AllPairs:
    """The pairs i < j of ``items``. Each item is encoded once."""

    def __init__(self, head: Head, scaler: Scaler, items: Items) -> None:
        self.head, self.items, self.device = head, items, scaler.mean.device
        parts = [
            encode(head, scaler(x.to(self.device))) for x in vectors(items.features).split(512)
        ]
        self.sources, self.targets = (torch.cat(role) for role in zip(*parts, strict=True))
        self.labels = torch.from_numpy(items.labels.astype(np.int64)).to(self.device)

    def scores(self) -> tuple[Tensor, Tensor]:
        """The scores of the similar and of the dissimilar pairs."""
        pos, neg = [], []
        for _, scores, same in self._blocks():
            values = scores.cpu().numpy()  # NumPy selects several times faster.
            pos.append(values[same.triu(1).cpu().numpy()])
            neg.append(values[(~same).triu(1).cpu().numpy()])
        return torch.from_numpy(np.concatenate(pos)), torch.from_numpy(np.concatenate(neg))

    def measure(self, threshold: float, tuned: float) -> Outcome:
        """Accuracy against the labels and, where P_x is known, against the true metric."""
        own, retuned = Agreement(len(self.items)), Agreement(len(self.items))
        for start, scores, same in self._blocks():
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
        if self.items.probabilities is not None:
            self._against_truth(threshold, outcome)
        return outcome

    def _against_truth(self, threshold: float, outcome: Outcome) -> None:
        head, count = self.head, len(self.items)
        chances = torch.tensor(self.items.probabilities, dtype=torch.float64, device=self.device)
        agreement, ceiling = Agreement(count), Agreement(count)
        # For each bin of estimates: pairs, and the sums of estimate, η, error and excess risk.
        bins = np.zeros((5, BINS))
        for start, scores, same in self._blocks():
            eta = chances[start : start + ROWS] @ chances[start:].T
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
        if pairs := bins[0].sum():
            error, excess = (bins[3:].sum(1) / pairs).tolist()
            outcome.metrics |= {"excess_risk": excess, "eta_error": error}
            used = bins[:3, bins[0] > 0]
            columns = {"share": used[0] / pairs, "estimate": used[1] / used[0]}
            columns["eta"] = used[2] / used[0]
            outcome.curves["calibration"] = {k: v.tolist() for k, v in columns.items()}

    def _blocks(self) -> Iterator[tuple[int, Tensor, Tensor]]:
        """Scores and label matches of the items from ``start``, against all from ``start``."""
        for start in range(0, len(self.items), ROWS):
            rows = slice(start, start + ROWS)
            scores = as_scores(self.head.combine_all(self.sources[rows], self.targets[start:]))
            yield start, scores, self.labels[rows, None] == self.labels[start:]
