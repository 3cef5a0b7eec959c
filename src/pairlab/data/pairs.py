"""Ordered pairs of items, split three ways."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pairlab.data.dataset import Dataset
from pairlab.data.relation import Relation
from pairlab.encoders import TextEncoder

SPLITS = ("train", "val", "test")


@dataclass(frozen=True, eq=False)
class Split:
    """One part of a data set. Every array holds item ids."""

    pairs: np.ndarray
    """``(n, 2)`` related pairs: source, target."""
    pool: np.ndarray
    """Sorted ids from which random negatives are drawn."""
    unrelated: np.ndarray | None = None
    """``(m, 2)`` pairs labelled as not related."""
    graded: np.ndarray | None = None
    """``(g, 2)`` pairs with a rating in ``grades``; a higher rating is more related."""
    grades: np.ndarray | None = None
    negatives: np.ndarray | None = None
    """``(n, k)`` official negatives. With them, each pair is ranked against its own k."""


@dataclass(frozen=True, kw_only=True, eq=False)
class PairData(Dataset):
    """Items, as ``texts`` or ``features``, and which of them are related."""

    train: Split
    val: Split
    test: Split
    known: Relation
    """Never a negative at evaluation. A pair whose reverse is here has no direction."""
    known_in_training: Relation
    """The same for training, which must not learn of held-out pairs by their absence."""
    texts: Sequence[str] | None = None
    features: np.ndarray | None = None
    depth: np.ndarray | None = None
    """Each item's distance from a root, in a hierarchy."""
    pretraining: Split | None = None
    """Graded pairs from another source, which training starts on."""

    def encoded(self, encoder: TextEncoder) -> Self:
        if self.features is not None or self.texts is None:
            return self
        facts = {**self.facts, "encoder_revision": encoder.revision[:12]}
        return replace(self, features=encoder(self.texts), facts=facts)


class Vocabulary(dict[str, int]):
    """Gives each new text the next id."""

    def __missing__(self, text: str) -> int:
        return self.setdefault(text, len(self))

    def pairs(self, rows: Iterable[Sequence[str]]) -> np.ndarray:
        """``(n, 2)`` ids of the first two texts in each row."""
        return np.array([(self[row[0]], self[row[1]]) for row in rows], np.int64).reshape(-1, 2)


def distinct(pairs: np.ndarray) -> np.ndarray:
    """Sorted pairs, without repeats and self-pairs."""
    return np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0)


def disjoint(splits: Sequence[Split], size: int) -> list[Split]:
    """Train, val and test with each pair in one only. The later split keeps a shared pair."""
    kept: list[Split] = []
    later = np.empty((0, 2), np.int64)
    for split in reversed(splits):
        taken = Relation.of(later, size)
        pairs = distinct(split.pairs)
        split = replace(split, pairs=pairs[~taken.contains(*pairs.T)])
        if split.unrelated is not None:
            split = replace(split, unrelated=split.unrelated[~taken.contains(*split.unrelated.T)])
        if split.graded is not None and split.grades is not None:
            fresh = ~taken.contains(*split.graded.T)
            split = replace(split, graded=split.graded[fresh], grades=split.grades[fresh])
        parts = (later, split.pairs, split.unrelated, split.graded)
        later = np.concatenate([part for part in parts if part is not None])
        kept.insert(0, split)
    return kept


def from_splits(
    splits: Sequence[Split], size: int, also_true: Sequence[np.ndarray] = (), **fields: object
) -> PairData:
    """A data set from given train, val and test parts.

    ``also_true`` holds, for each part, related pairs that are neither trained on nor scored.
    """
    train, val, test = disjoint(splits, size)
    return PairData(
        train=train,
        val=val,
        test=test,
        known=Relation.of(np.concatenate([train.pairs, val.pairs, test.pairs, *also_true]), size),
        known_in_training=Relation.of(np.concatenate([train.pairs, *also_true[:1]]), size),
        **fields,  # type: ignore[arg-type]
    )
