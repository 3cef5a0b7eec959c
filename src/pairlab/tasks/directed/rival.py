"""The rival ``signals`` on any directed data set, measured as a head is."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from pairlab import metrics
from pairlab.data.graph import matrix_of
from pairlab.data.pairs import PairData, Split
from pairlab.data.readers.ogb import evaluate_with_ogb
from pairlab.scoring.ranks import BLOCK, rank_block_
from pairlab.signals.directed import DirectedSignals, blocks
from pairlab.signals.entries import Entries
from pairlab.signals.weighted import Summands, WeightedSignals, of_known
from pairlab.tasks.directed.evaluate import fixed_sample, ranking_metrics

CHOSEN_ON = 1000  # The most validation pairs that choose the weights.
RANDOM = 1000  # The negatives of ``r_acc``.


class SignalsRival:
    """Reads the training pairs, and takes its weights from the validation pairs.

    Its scores are like a head's: lower is more related.
    """

    def __init__(self, data: PairData) -> None:
        self.data, self.everything = data, np.arange(data.known.size)
        self.signals = DirectedSignals(Entries.of(data), data.train.pairs)
        sources, targets = fixed_sample(data.val.pairs, CHOSEN_ON).T
        others = np.c_[data.known_in_training.targets_of(sources)]
        size = len(self.everything)
        right = matrix_of(others, (len(sources), size))
        right += matrix_of(data.val.pairs, (size, size))[sources]
        self.weighted = WeightedSignals.chosen_on(of_known(self.signals, sources), targets, right)

    def listed(self, sources: np.ndarray, lists: np.ndarray) -> Tensor:
        """The scores of source i for the items ``lists[i]``."""
        parts = [self.weighted.listed(part, lists[rows]) for rows, part in self._summands(sources)]
        return -torch.from_numpy(np.concatenate(parts)).double()

    def pairs(self, pairs: np.ndarray) -> Tensor:
        """The scores of ``(n, 2)`` pairs."""
        return self.listed(pairs[:, 0], pairs[:, 1:])[:, 0]

    def ranks(self, pairs: np.ndarray) -> Tensor:
        """Each pair's rank among all items, less its source's other targets."""
        found, step = [], max(1, BLOCK // 2 // len(self.everything))
        for block, summands in self._summands(pairs[:, 0]):
            exclude = self.data.known.not_negatives(pairs[block, 0], self.everything)
            for start in range(0, len(block), step):
                rows = slice(start, min(start + step, len(block)))
                scores = self.weighted.whole_rows(summands, rows).neg_()
                found.append(rank_block_(scores, rows, pairs[block], exclude))
        return torch.cat(found)

    def direction(self, pairs: np.ndarray) -> dict[str, float]:
        """``d_acc``, if some pair has a direction."""
        one_way = pairs[~self.data.known.contains(pairs[:, 1], pairs[:, 0])]
        if not len(one_way):
            return {}
        return {"d_acc": metrics.d_acc(self.pairs(one_way), self.pairs(one_way[:, ::-1]))}

    def measure(self, split: Split, queries: int) -> dict[str, float]:
        """The metrics of a directed task's test. The ranking uses at most ``queries`` pairs."""
        sample = fixed_sample(split.pairs, queries)
        found = {"r_acc": self._r_acc(sample, split)} | self.direction(split.pairs)
        if split.negatives is None:
            found |= ranking_metrics(self.ranks(sample))
        else:
            lists = np.c_[split.pairs[:, 1], split.negatives]
            found |= evaluate_with_ogb(self.listed(split.pairs[:, 0], lists))
        if split.graded is not None:
            found["spearman"] = metrics.spearman(
                self._rated(split.graded), torch.tensor(split.grades)
            )
        if split.unrelated is not None and len(split.unrelated):
            found["labelled_auc"] = metrics.auc(*map(self.pairs, (split.pairs, split.unrelated)))
        return found

    def _r_acc(self, pairs: np.ndarray, split: Split) -> float:
        pool = fixed_sample(split.pool, RANDOM)
        scores = self.listed(pairs[:, 0], np.c_[pairs[:, 1], np.tile(pool, (len(pairs), 1))])
        wins = (1 + (scores[:, 1:] - scores[:, :1]).sign()) / 2
        wins[self.data.known.not_negatives(pairs[:, 0], pool)] = torch.nan
        return float(wins.nanmean(1).nan_to_num(0.5).mean())

    def _rated(self, pairs: np.ndarray) -> Tensor:
        """A rating is no rank, so it gets weights of its own, over both directions of a pair."""
        from sklearn.linear_model import RidgeCV
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        val = self.data.val
        if val.graded is None:
            return self.pairs(pairs)
        line = make_pipeline(StandardScaler(), RidgeCV(np.logspace(0, 3, 7)))
        line.fit(self._both_ways(val.graded), val.grades)
        return -torch.from_numpy(line.predict(self._both_ways(pairs)))

    def _both_ways(self, pairs: np.ndarray) -> np.ndarray:
        def values(way: np.ndarray) -> np.ndarray:
            parts = (part.at(way[rows, 1:]) for rows, part in self._summands(way[:, 0]))
            return np.vstack([np.hstack(list(part.values())) for part in parts])

        return np.hstack([values(pairs), values(pairs[:, ::-1])])

    def _summands(self, sources: np.ndarray) -> Iterator[tuple[np.ndarray, Summands]]:
        for rows in blocks(len(sources)):
            yield rows, Summands(of_known(self.signals, sources[rows]))
