"""Items with one label each."""

from dataclasses import dataclass

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.data.dataset import Dataset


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

    def sample(self, most: int | None) -> "Items":
        """At most this many items, always the same ones, with a pair of each kind if any exists."""
        if most is None or len(self) <= most:
            return self
        order = np.random.default_rng(0).permutation(len(self))
        values, counts = np.unique(self.labels, return_counts=True)
        common = self.labels[order] == values[counts.argmax()]
        needed = np.r_[order[common][:2], order[~common][:1]]
        rows = np.r_[needed, order[~np.isin(order, needed)]][:most]
        known = None if self.probabilities is None else self.probabilities[rows]
        return Items(self.features[rows], self.labels[rows], known)


@dataclass(frozen=True, kw_only=True, eq=False)
class LabelledData(Dataset):
    """Three splits of labelled items. Two items are similar when their labels are equal."""

    train: Items
    val: Items
    test: Items

    def __post_init__(self) -> None:
        for name in ("train", "val", "test"):
            _check(name, getattr(self, name), self.train.features.shape[1:])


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
