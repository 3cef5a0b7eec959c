"""The baseline ``signals`` on any directed data set, measured as a head is."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from pairlab import metrics
from pairlab.data.graph import matrix_of
from pairlab.data.pairs import PairData, Split
from pairlab.data.readers.ogb import evaluate_with_ogb
from pairlab.metrics.pairs import direction_wins
from pairlab.scoring.ranks import BLOCK, rank_block_
from pairlab.signals.directed import DirectedSignals, blocks
from pairlab.signals.entries import Entries
from pairlab.signals.ratings import predicted_ratings
from pairlab.signals.weighted import Summands, WeightedSignals, of_known
from pairlab.tasks.base import Outcome
from pairlab.tasks.directed.breakdown import Breakdown
from pairlab.tasks.directed.evaluate import RANKED_AGAINST, fixed_sample, one_way

CHOSEN_ON = 1000  # The most validation pairs that choose the weights.


class SignalsBaseline:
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
        directed = one_way(self.data, pairs)
        return {"d_acc": float(self._direction_wins(directed).mean())} if len(directed) else {}

    def outcome(self, split: Split, queries: int) -> Outcome:
        """What a directed task's test reports. The ranking uses at most ``queries`` pairs."""
        found, sample = Breakdown(self.data), fixed_sample(split.pairs, queries)
        found.accuracy("r_acc", sample, self._wins_against_random(sample, split))
        if split.negatives is None:
            found.ranking(sample, self.ranks(sample))
        else:
            lists = np.c_[split.pairs[:, 1], split.negatives]
            found.outcome.metrics |= evaluate_with_ogb(self.listed(split.pairs[:, 0], lists))
        if len(directed := one_way(self.data, split.pairs)):
            found.direction(directed, self._direction_wins(directed))
        if split.graded is not None:
            found.correlation(split.graded, self._rated(split.graded), split.grades)
        if split.unrelated is not None and len(split.unrelated):
            labelled = map(self.pairs, (split.pairs, split.unrelated))
            found.outcome.metrics["labelled_auc"] = metrics.auc(*labelled)
        return found.outcome

    def _direction_wins(self, pairs: np.ndarray) -> Tensor:
        return direction_wins(self.pairs(pairs), self.pairs(pairs[:, ::-1]))

    def _wins_against_random(self, pairs: np.ndarray, split: Split) -> Tensor:
        pool = fixed_sample(split.pool, RANKED_AGAINST)
        scores = self.listed(pairs[:, 0], np.c_[pairs[:, 1], np.tile(pool, (len(pairs), 1))])
        wins = (1 + (scores[:, 1:] - scores[:, :1]).sign()) / 2
        wins[self.data.known.not_negatives(pairs[:, 0], pool)] = torch.nan
        return wins.nanmean(1).nan_to_num(0.5)

    def _rated(self, pairs: np.ndarray) -> Tensor:
        """A rating is no rank, so it gets weights of its own."""
        if self.data.train.graded is None:
            return self.pairs(pairs)
        ratings = predicted_ratings(self.signals, self.data.train, self.data.val, pairs)
        return -torch.from_numpy(ratings)

    def _summands(self, sources: np.ndarray) -> Iterator[tuple[np.ndarray, Summands]]:
        for rows in blocks(len(sources)):
            yield rows, Summands(of_known(self.signals, sources[rows]))
