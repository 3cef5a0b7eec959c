"""Metrics of yes-or-no answers about pairs. A score below the threshold answers "similar"."""

import numpy as np
import torch
from torch import Tensor

from pairlab.common.errors import PairlabError
from pairlab.common.shapes import booleans, same_shape
from pairlab.metrics.scores import as_scores


def best_threshold(pos: Tensor, neg: Tensor) -> float:
    """The threshold with the best balanced accuracy on scores of similar and dissimilar pairs.

    >>> best_threshold(torch.tensor([0.0, 1.0]), torch.tensor([2.0, 5.0]))
    1.5
    """
    similar = np.sort(as_scores(pos, "scores of similar pairs").cpu().numpy(), axis=None)
    other = np.sort(as_scores(neg, "scores of dissimilar pairs").cpu().numpy(), axis=None)
    wrong = np.searchsorted(other, similar, "right")
    best = np.argmax(np.arange(1, len(similar) + 1) / len(similar) - wrong / len(other))
    last = similar[best]
    middle = last / 2 + other[min(wrong[best], len(other) - 1)] / 2
    return float(max(middle, np.nextafter(last, np.inf)))


class Agreement:
    """Counts answers against truths over the pairs of ``items`` items, a block at a time."""

    def __init__(self, items: int) -> None:
        # For each item, its pairs that are: similar, dissimilar, and each of those answered right.
        self.counts = torch.zeros(4, items, dtype=torch.float64)

    def add(self, start: int, answers: Tensor, truths: Tensor) -> None:
        """Booleans ``(k, items − start)``: k items from ``start``, against all from ``start``.

        Only the entries above the diagonal count, so each pair is seen once.
        """
        same_shape(answers=answers, truths=truths)
        width = self.counts.shape[1] - start
        if truths.shape[1:] != (width,) or len(truths) > width:
            raise PairlabError(
                f"A block from item {start} must be (k, {width}) with k at most {width}, "
                f"not {tuple(truths.shape)}"
            )
        answers, truths = booleans(answers, "answers"), booleans(truths, "truths")
        similar, other = truths.triu(1), (~truths).triu(1)
        kinds = (similar, other, similar & answers, other & ~answers)
        for count, kind in zip(self.counts, kinds, strict=True):
            ones = kind.view(torch.uint8).float()
            count[start : start + len(ones)] += ones.sum(1).cpu()
            count[start:] += ones.sum(0).cpu()

    @property
    def plain(self) -> float:
        """The share of pairs answered right."""
        return float(self.counts[2:].sum() / self._pairs().sum())

    @property
    def constant(self) -> float:
        """The share that the better constant answer gets right."""
        return float(self._pairs().max() / self._pairs().sum())

    @property
    def balanced(self) -> float:
        """The mean of the shares right among similar and among dissimilar pairs, where any."""
        return float((self.counts[2:].sum(1) / self._pairs()).nanmean())

    @property
    def influence(self) -> Tensor:
        """Each item's share of the sampling error of :attr:`balanced` (Hájek projection)."""
        pairs = self._pairs()[:, None]
        shares = self.counts[2:].sum(1, keepdim=True) / pairs
        return (2 * (self.counts[2:] - shares * self.counts[:2]) / pairs).nanmean(0)

    @property
    def balanced_error(self) -> float:
        """The standard error of :attr:`balanced` over draws of the items."""
        return float(self.influence.norm())

    def _pairs(self) -> Tensor:
        if not self.counts.any():
            raise PairlabError("There are no pairs to measure")
        return self.counts[:2].sum(1)


def excess_risk(metric: Tensor, eta: Tensor) -> Tensor:
    """|1 − 2η| − (1 − 2η)·d, elementwise: the hinge risk of d in [−1, 1] less the least one."""
    same_shape(metric=metric, eta=eta)
    gap = 1 - 2 * eta
    return gap.abs() - gap * metric
