"""The scores of all pairs of some labelled items."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from pairlab.metrics.scores import as_scores
from pairlab.scoring.scorer import Scorer

ROWS = 128  # Items in one block of scores.
ENCODED = 512  # Items encoded at once.


def across(
    scorer: Scorer, x: np.ndarray, y: np.ndarray, x_labels: np.ndarray, y_labels: np.ndarray
) -> tuple[Tensor, Tensor]:
    """All scores ``(n, m)`` of the sources x and the targets y, and which pairs share a label."""
    return scorer.matrix(x, y).cpu(), torch.from_numpy(x_labels[:, None] == y_labels)


def by_kind(scores: Tensor, same: Tensor) -> tuple[Tensor, Tensor]:
    """The scores of the pairs that share a label, and of the others."""
    return scores.masked_select(same), scores.masked_select(~same)


class AllPairs:
    """The pairs i < j within one list of items. Each item is encoded once."""

    @torch.no_grad()
    def __init__(self, scorer: Scorer, ids: np.ndarray, labels: np.ndarray) -> None:
        self.scorer, self.ids = scorer, ids
        starts = range(0, len(ids), ENCODED)
        parts = [scorer.encode_both(ids[start : start + ENCODED]) for start in starts]
        self.sources, self.targets = (torch.cat(role) for role in zip(*parts, strict=True))
        self.labels = torch.from_numpy(labels.astype(np.int64)).to(self.sources.device)

    @torch.no_grad()
    def blocks(self) -> Iterator[tuple[int, Tensor, Tensor]]:
        """For ``ROWS`` items from ``start`` against all from ``start``: scores, equal labels."""
        for start in range(0, len(self.ids), ROWS):
            rows = slice(start, start + ROWS)
            scores = as_scores(self.scorer.combine_all(self.sources[rows], self.targets[start:]))
            yield start, scores, self.labels[rows, None] == self.labels[start:]

    def by_kind(self) -> tuple[Tensor, Tensor]:
        """The scores of the pairs that share a label, and of the others. Equal inputs tie."""
        first = self.scorer.source.encoder.first_equal(self.ids)
        blocks = self.blocks() if len(np.unique(first)) == len(first) else self._tied(first)
        pos, neg = [], []
        for start, scores, same in blocks:
            values, shared = scores.cpu().numpy(), same.cpu().numpy()  # NumPy selects faster.
            counted = np.triu(self.ids[start : start + len(values), None] != self.ids[start:], 1)
            pos.append(values[counted & shared])
            neg.append(values[counted & ~shared])
        return torch.from_numpy(np.concatenate(pos)), torch.from_numpy(np.concatenate(neg))

    def _tied(self, first: np.ndarray) -> Iterator[tuple[int, Tensor, Tensor]]:
        """One block, in which each pair has the score of the first pair with its inputs."""
        scores = self.sources.new_empty(len(first), len(first))
        for start, block, _ in self.blocks():
            scores[start : start + ROWS, start:] = block
        tied = scores[np.minimum.outer(first, first), np.maximum.outer(first, first)]
        yield 0, tied, self.labels[:, None] == self.labels
