"""Ordered pairs of items, split three ways."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.data.dataset import Dataset
from pairlab.data.relation import Relation
from pairlab.data.splits import latest_occurrences
from pairlab.encoders import Encoder, Views, views
from pairlab.encoders.items import CachedVectors, ItemEncoder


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
    """The same for training. It follows from the training pairs alone."""
    texts: Sequence[str] | None = None
    features: np.ndarray | None = None
    depth: np.ndarray | None = None
    """Each item's distance from a root, in a hierarchy."""
    pretraining: Split | None = None
    """Graded pairs from another source, which training starts on."""

    def encoded(self, encoder: Encoder) -> Self:
        if self.features is not None or not (read := self._views(encoder)):
            return self
        parts = [view.encoder(view.inputs) for view in read]
        features = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)
        facts = {**self.facts, "encoder_revision": encoder.revision[:12]}
        return replace(self, features=features, facts=facts, inputs=(read,))

    def _views(self, encoder: Encoder) -> Views:
        return () if self.texts is None else views(encoder, self.texts)

    def item_encoder(self) -> ItemEncoder:
        """The first stage of a Scorer for these items."""
        if self.features is None:
            raise PairlabError("The items have no vectors: choose an encoder")
        return CachedVectors(self.features, names=self.texts)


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


def disjoint(splits: Sequence[Split]) -> list[Split]:
    """Train, val and test with each pair in one only. The later split keeps a shared pair."""
    splits = [replace(split, pairs=distinct(split.pairs)) for split in splits]
    lists = [
        (number, name, pairs)
        for number, split in enumerate(splits)
        for name in ("pairs", "unrelated", "graded")
        if (pairs := getattr(split, name)) is not None
    ]
    sizes = [len(pairs) for *_, pairs in lists]
    numbers = np.repeat([number for number, *_ in lists], sizes)
    standing = latest_occurrences(np.concatenate([pairs for *_, pairs in lists]), numbers)
    masks = np.split(numbers[standing] == numbers, np.cumsum(sizes)[:-1])
    for (number, name, pairs), kept in zip(lists, masks, strict=True):
        changes = {name: pairs[kept]}
        if name == "graded" and (grades := splits[number].grades) is not None:
            changes["grades"] = grades[kept]
        splits[number] = replace(splits[number], **changes)
    return splits


def from_splits(
    splits: Sequence[Split], size: int, also_true: Sequence[np.ndarray] = (), **fields: object
) -> PairData:
    """A data set from given train, val and test parts.

    ``also_true`` holds, for each part, related pairs that are neither trained on nor scored.
    """
    train, val, test = disjoint(splits)
    return PairData(
        train=train,
        val=val,
        test=test,
        known=Relation.of(np.concatenate([train.pairs, val.pairs, test.pairs, *also_true]), size),
        known_in_training=Relation.of(np.concatenate([train.pairs, *also_true[:1]]), size),
        **fields,  # type: ignore[arg-type]
    )
