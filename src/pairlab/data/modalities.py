"""Labelled vectors in two modalities, and their splits."""

import warnings
from dataclasses import dataclass

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing
from pairlab.data.dataset import Dataset
from pairlab.data.splits import TEST, TRAIN, VAL, hold_out_strata, labels_are_small
from pairlab.encoders.items import CachedVectors, ItemEncoder

HELD_OUT_ROWS = 4000  # All pairs of a held-out part are scored at once, so its size is capped.

Parts = tuple[np.ndarray, np.ndarray]
"""``TRAIN``, ``VAL``, ``TEST`` or ``UNUSED`` for each row of x, and for each row of y."""


@dataclass(frozen=True, kw_only=True, eq=False)
class TwoModalities(Dataset):
    """Queries ``x`` ``(n, dim)`` and a gallery ``y`` ``(m, other dim)``. Equal labels match.

    ``paired`` says that row i of both shows the same item, and ``shared_space`` that their
    features mean the same. ``hold_out`` keeps whole ``labels`` (people) or ``rows`` (items of
    known classes) out of training; ``auto`` takes rows if a typical label has ten or more.
    ``folds`` are fixed splits, which replace ``test_share``.
    """

    x: np.ndarray
    y: np.ndarray
    x_labels: np.ndarray
    y_labels: np.ndarray
    paired: bool = False
    shared_space: bool = False
    hold_out: str = "auto"
    val_share: float = 0.15
    test_share: float = 0.25
    folds: tuple[Parts, ...] = ()

    def __post_init__(self) -> None:
        for name, rows, labels in (("x", self.x, self.x_labels), ("y", self.y, self.y_labels)):
            if rows.ndim != 2 or not rows.size or np.shape(labels) != rows.shape[:1]:
                raise PairlabError(
                    f"{name} is {rows.shape} and its labels are {np.shape(labels)}; "
                    "they must be (rows, features) and (rows,)"
                )
            if (bad := np.flatnonzero(~np.isfinite(rows).all(1))).size:
                raise PairlabError(f"The features of {name} hold NaN or infinity in row {bad[0]}")
        if self.paired and not np.array_equal(self.x_labels, self.y_labels):
            raise PairlabError("Paired rows must have the same labels in the same order")
        if self.shared_space and self.x.shape[1] != self.y.shape[1]:
            raise PairlabError(
                f"x has {self.x.shape[1]} features and y has {self.y.shape[1]}: they share no space"
            )
        if self.hold_out not in ("auto", "labels", "rows"):
            raise PairlabError(f"hold_out is '{self.hold_out}'; it must be auto, labels or rows")
        if min(self.val_share, self.test_share) < 0 or self.val_share + self.test_share >= 1:
            raise PairlabError(
                f"val_share is {self.val_share} and test_share is {self.test_share}; "
                "they must be at least 0 and sum to less than 1"
            )
        if not np.intersect1d(self.x_labels, self.y_labels).size:
            raise PairlabError("There is no positive pair: no label occurs in both modalities")
        if (lonely := np.setxor1d(self.x_labels, self.y_labels)).size:
            message = (
                f"Found in one modality only, and used as negatives: {listing(lonely.tolist(), 5)}"
            )
            warnings.warn(message, stacklevel=3)

    def item_encoders(self) -> tuple[ItemEncoder, ItemEncoder]:
        """The first stage of a Scorer: an item's id is its row in x, or in y."""
        return CachedVectors(self.x), CachedVectors(self.y)

    def codes(self) -> tuple[np.ndarray, np.ndarray]:
        """Both sides' labels as integers from 0."""
        codes = np.unique(np.concatenate([self.x_labels, self.y_labels]), return_inverse=True)[1]
        return codes[: len(self.x)], codes[len(self.x) :]

    def split(self, seed: int) -> Parts:
        """The part of each row. The seed picks the fold, or redraws training and test.

        Without folds, validation is the same for every seed, so that settings tuned with one
        seed were never chosen on another's test items.
        """
        groups, strata = self._groups()
        if self.folds:
            parts = np.concatenate(self.folds[seed % len(self.folds)])
        else:
            parts = np.full(len(groups), TRAIN)
        most = HELD_OUT_ROWS / max(len(self.x), len(self.y))
        draws = []
        if self.val_share and not (parts == VAL).any():
            draws.append((VAL, min(self.val_share, most), 0))
        if self.test_share and not self.folds:
            draws.append((TEST, min(self.test_share, most), seed))
        parts = hold_out_strata(parts, groups, strata, draws)
        return parts[: len(self.x)], parts[len(self.x) :]

    def _groups(self) -> tuple[np.ndarray, np.ndarray]:
        """The group that each row of x then y moves with, and each group's stratum."""
        x, y = self.codes()
        codes, size = np.concatenate([x, y]), max(x.max(), y.max()) + 1
        in_x, in_y = np.bincount(x, minlength=size), np.bincount(y, minlength=size)
        matched = np.minimum(in_x, in_y)
        few = labels_are_small(matched[matched > 0])
        if self.hold_out == "labels" or (self.hold_out == "auto" and few):
            return codes, (in_x > 0) + 2 * (in_y > 0)
        if self.paired:
            return np.tile(np.arange(len(x)), 2), x
        return np.arange(len(codes)), np.concatenate([x, y + size])
