"""A test score with its sampling error, and again without the pairs that leak their answer."""

import numpy as np
import torch
from torch import Tensor

from pairlab import metrics
from pairlab.data.pairs import PairData
from pairlab.metrics.intervals import PARTS, error_parts, jackknife_parts
from pairlab.tasks.base import Outcome
from pairlab.tasks.directed.leaks import leaks

FEWEST = 10  # Pairs that a score without leaks must rest on.


class Breakdown:
    """Collects an :class:`Outcome`. Pairs of one source are sampled together, so share a part."""

    def __init__(self, data: PairData, outcome: Outcome | None = None) -> None:
        self.data, self.outcome = data, outcome or Outcome({})

    def accuracy(self, name: str, pairs: np.ndarray, wins: Tensor) -> None:
        """The mean of a value for each of ``pairs``, as the metric ``name``."""
        values = wins.double().cpu().numpy()
        shares = (values - values.mean()) / len(values)
        self.outcome.metrics[name] = float(values.mean())
        self.outcome.parts[name] = error_parts(np.bincount(_source_numbers(pairs), shares))

    def direction(self, pairs: np.ndarray, wins: Tensor) -> None:
        """``d_acc`` of the one-way ``pairs``."""
        self.accuracy("d_acc", pairs, wins)
        self._without_leaks("d_acc", leaks(self.data, pairs), wins)
        self.outcome.metrics["one_way_pairs"] = len(pairs)

    def ranking(self, pairs: np.ndarray, ranks: Tensor) -> None:
        """``mrr`` and ``hits_at_10`` of filtered ranks, and ``leak_share`` of their pairs."""
        self.accuracy("mrr", pairs, 1 / ranks)
        self.accuracy("hits_at_10", pairs, ranks <= 10)
        leaking = leaks(self.data, pairs)
        self._without_leaks("mrr", leaking, 1 / ranks)
        self.outcome.metrics["leak_share"] = float(leaking.mean())

    def correlation(self, pairs: np.ndarray, scores: Tensor, grades: np.ndarray | None) -> None:
        """``spearman`` of rated ``pairs``."""
        scores, ratings = scores.cpu(), torch.tensor(grades)

        def on(rows: np.ndarray) -> float:
            kept = torch.from_numpy(rows)
            return metrics.spearman(scores[kept], ratings[kept])

        self.outcome.metrics["spearman"] = metrics.spearman(scores, ratings)
        if (sources := _source_numbers(pairs)).max() >= PARTS:
            self.outcome.parts["spearman"] = jackknife_parts(on, sources)
        if (clean := ~leaks(self.data, pairs)).sum() >= FEWEST:
            self.outcome.metrics["spearman_without_leaks"] = on(clean)

    def _without_leaks(self, name: str, leaking: np.ndarray, values: Tensor) -> None:
        if (clean := ~leaking).sum() >= FEWEST:
            mean = values.cpu().numpy()[clean].mean()
            self.outcome.metrics[f"{name}_without_leaks"] = float(mean)


def _source_numbers(pairs: np.ndarray) -> np.ndarray:
    return np.unique(pairs[:, 0], return_inverse=True)[1]
