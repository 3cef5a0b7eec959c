"""Items with one label each."""

from dataclasses import dataclass

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.data.dataset import Dataset
from pairlab.encoders.items import CachedVectors, ItemEncoder


@dataclass(frozen=True, eq=False)
class Items:
    """``features`` ``(n, dim)`` and integer ``labels`` ``(n,)``, in any order.

    ``probabilities`` ``(n, m)`` holds P_x, the true chance of each label, where that is known.
    """

    features: np.ndarray
    labels: np.ndarray
    probabilities: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.labels)

    def sample(self, most: int | None) -> np.ndarray:
        """At most this many rows, always the same ones, with a pair of each kind if any exists."""
        if most is None or len(self) <= most:
            return np.arange(len(self))
        order = np.random.default_rng(0).permutation(len(self))
        values, counts = np.unique(self.labels, return_counts=True)
        common = self.labels[order] == values[counts.argmax()]
        needed = np.r_[order[common][:2], order[~common][:1]]
        return np.r_[needed, order[~np.isin(order, needed)]][:most]


@dataclass(frozen=True, kw_only=True, eq=False)
class LabelledData(Dataset):
    """Three splits of labelled items. Two items are similar when their labels are equal."""

    train: Items
    val: Items
    test: Items

    def __post_init__(self) -> None:
        for name in ("train", "val", "test"):
            _check(name, getattr(self, name), self.train.features.shape[1:])

    def item_encoder(self) -> ItemEncoder:
        """The items of training, validation and the test, numbered in that order."""
        return CachedVectors(self.train.features, self.val.features, self.test.features)

    def sample(self, split: str, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The ids and labels of :meth:`Items.sample` of ``train``, ``val`` or ``test``."""
        first = {"train": 0, "val": len(self.train), "test": len(self.train) + len(self.val)}
        items: Items = getattr(self, split)
        rows = items.sample(most)
        return first[split] + rows, items.labels[rows]


def mates(labels: np.ndarray) -> np.ndarray:
    """``(n, 2)``: each row with the next one of its label."""
    order = np.argsort(labels, kind="stable")
    return np.c_[order[:-1], order[1:]][labels[order[:-1]] == labels[order[1:]]]


def _check(name: str, items: Items, shape: tuple[int, ...]) -> None:
    features, labels = items.features, items.labels
    if labels.ndim != 1 or len(shape) != 1 or features.shape != (len(labels), *shape):
        raise PairlabError(
            f"The {name} split has features {features.shape} and labels {labels.shape}; "
            "they must be (n, dim) and (n,), with one dim for all splits"
        )
    if (bad := np.flatnonzero(~np.isfinite(features).all(1))).size:
        raise PairlabError(f"The features of {name} item {bad[0]} hold NaN or infinity")
    if labels.dtype.kind not in "biuf" or not np.isfinite(labels).all():
        raise PairlabError(f"The {name} labels must be whole numbers, with none missing")
    if labels.dtype.kind == "f" and (labels % 1).any():
        raise PairlabError(
            f"The {name} labels are continuous: two of them are almost never equal, so the best "
            "answer is always 'dissimilar'. Bin them into classes"
        )
    classes = len(np.unique(labels))
    if classes < 2:
        found = "one class only" if classes else "no item"
        raise PairlabError(f"The {name} split has {found}, so it has no dissimilar pair")
    if classes == len(labels):
        raise PairlabError(
            f"No two {name} items share a label, as with ids or continuous labels, "
            "so there is no similar pair"
        )
