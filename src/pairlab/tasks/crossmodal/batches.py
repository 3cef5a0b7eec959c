"""Batches of items from two modalities, in which every pair is a positive or a negative."""

from typing import Any, NamedTuple

import numpy as np
import torch

from pairlab.common.errors import PairlabError
from pairlab.common.validation import at_least
from pairlab.data.modalities import TwoModalities
from pairlab.data.splits import TEST, TRAIN, VAL
from pairlab.encoders.reduction import fit_reducers
from pairlab.scoring.scorer import Tower
from pairlab.tasks.batches import PairBatches


class Part(NamedTuple):
    """The ids of a part's items in each modality, and their labels as integers."""

    x: np.ndarray
    y: np.ndarray
    x_labels: np.ndarray
    y_labels: np.ndarray


class CrossModalData(PairBatches):
    """Splits the data, fits a reducer to each modality's training part, and samples it.

    ``components``, ``standardize``, ``whiten`` and ``unit`` go to ``fit_reducers``. ``pad`` brings
    both modalities to one width, for heads that take a single ``dim``. ``imbalance`` hides
    training pairs at random, until there are that many negatives to a positive.
    """

    accepts = TwoModalities

    def __init__(
        self,
        dataset: TwoModalities,
        seed: int,
        components: int | None = 32,
        standardize: bool = False,
        whiten: float = 0.0,
        unit: bool = False,
        pad: bool = True,
        batch_size: int = 64,
        imbalance: float | None = None,
        round_steps: int = 25,
    ) -> None:
        super().__init__(dataset, seed, round_steps)
        self.dataset, self.batch_size = dataset, at_least(1, batch_size=batch_size)
        if components is not None:
            at_least(1, components=components)
        (x_labels, y_labels), (x_parts, y_parts) = dataset.codes(), dataset.split(seed)
        parts = []
        for number in (TRAIN, VAL, TEST):
            i, j = np.flatnonzero(x_parts == number), np.flatnonzero(y_parts == number)
            parts.append(Part(i, j, x_labels[i], y_labels[j]))
        self.train, self.val, self.test = parts
        wanted = (True, dataset.val_share > 0, dataset.test_share > 0 and not dataset.folds)
        for part, name, needed in zip(
            parts, ("training", "validation", "test"), wanted, strict=True
        ):
            if needed or len(part.x) or len(part.y):
                _require_both_kinds(part, name)

        x_encoder, y_encoder = dataset.item_encoders()
        with torch.no_grad():
            x, y = x_encoder(self.train.x), y_encoder(self.train.y)
        x_reducer, y_reducer = (
            reducer
            for space in ([[x, y]] if dataset.shared_space else [[x], [y]])
            for reducer in fit_reducers(space, components, standardize, whiten, unit)
        )
        if pad:
            x_reducer.width = y_reducer.width = max(x_reducer.width, y_reducer.width)
        self.widths = x_reducer.width, y_reducer.width
        self.towers = Tower(x_encoder, x_reducer), Tower(y_encoder, y_reducer)
        self.towers[0].scale_once([part.x for part in parts])
        self.towers[1].scale_once([part.y for part in parts])

        self._x, self._y = self.train.x_labels, self.train.y_labels
        in_y, in_x = np.isin(self._x, self._y), np.isin(self._y, self._x)
        self._anchors = np.flatnonzero(in_y)
        self._unmatched = np.flatnonzero(~in_y), np.flatnonzero(~in_x)
        self._by_label = np.argsort(self._y, kind="stable")
        self._spans = [np.searchsorted(np.sort(self._y), self._x, s) for s in ("left", "right")]  # type: ignore[call-overload]
        self._known = None if imbalance is None else self._thinned(imbalance)

    @property
    def head_args(self) -> dict[str, Any]:
        dim, target_dim = self.widths
        return {"dim": dim} | ({} if dim == target_dim else {"target_dim": target_dim})

    def related(self) -> np.ndarray:
        i = self._anchors
        j = i if self.dataset.paired else self._by_label[self._spans[0][i]]
        return np.c_[self.train.x[i], self.train.y[j]]

    def test_units(self) -> tuple[np.ndarray, np.ndarray]:
        """What was sampled, for each test item of x and y: its label, if that is new, or itself."""
        if np.isin(self.test.x_labels, self.train.x_labels).any():
            return self.test.x, self.test.y
        return self.test.x_labels, self.test.y_labels

    def batch(self, rng: np.random.Generator) -> dict[str, Any]:
        """``batch_size`` matching pairs, so that rare positives are in every batch."""
        size = min(self.batch_size, len(self._anchors))
        i = rng.choice(self._anchors, size, replace=False)
        j = self._by_label[rng.integers(self._spans[0][i], self._spans[1][i])]
        # Items that match nothing join in their proportion.
        i, j = (
            np.append(rows, rng.choice(rest, min(size, -(-size * len(rest) // len(self._anchors)))))
            for rows, rest in zip((i, j), self._unmatched, strict=True)
        )
        if (self._x[i, None] == self._y[j]).all():
            j = np.append(j, rng.choice(np.flatnonzero(self._y != self._x[i[0]])))
        return self.pairs(i, j)

    def pairs(self, i: np.ndarray, j: np.ndarray) -> dict[str, Any]:
        """The ids of training items ``i`` of x and ``j`` of y, and where each kind of pair is."""
        same = self._x[i, None] == self._y[j]
        known = True if self._known is None else self._known[np.ix_(i, j)]
        pos, neg = (torch.from_numpy(np.flatnonzero(kind & known)) for kind in (same, ~same))
        return {"x": self.train.x[i], "y": self.train.y[j], "pos": pos, "neg": neg}

    def _thinned(self, imbalance: float) -> np.ndarray:
        if not imbalance > 0:
            raise PairlabError(f"imbalance is {imbalance}; it must be above 0")
        same = self._x[:, None] == self._y
        natural = (~same).sum() / same.sum()
        chance = np.where(same, natural / imbalance, imbalance / natural)
        known = np.random.default_rng(self.seed).random(same.shape) < chance
        if not (known & same).any() or not (known & ~same).any():
            raise PairlabError(f"imbalance is {imbalance}, which leaves pairs of one kind only")
        return known


def _require_both_kinds(part: Part, name: str) -> None:
    positive = np.isin(part.x_labels, part.y_labels).any()
    if not positive or len(np.union1d(part.x_labels, part.y_labels)) < 2:
        raise PairlabError(
            f"The {name} part has no {'negative' if positive else 'positive'} pair: "
            "the data needs more labels that occur in both modalities"
        )
