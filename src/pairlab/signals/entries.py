"""What signals may read of an item. An id, a path or a row number could give the answer away."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from pairlab.data.pairs import PairData
from pairlab.data.taxonomy import TaxonomyData


class Words(NamedTuple):
    """An item in words."""

    name: str
    description: str = ""
    synonyms: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Entries:
    """Items' ``vectors`` ``(n, dim)`` and, unless only vectors are known, their ``words``.

    With ``described``, a vector's first half encodes the name and its second half the whole text.
    """

    vectors: np.ndarray
    words: Sequence[Words] | None = None
    described: bool = False

    @classmethod
    def of(cls, data: PairData) -> Self:
        """The items of an encoded data set. A plain text is read as ``name: description``."""
        assert data.features is not None
        if isinstance(data, TaxonomyData):
            if data.names is None:
                return cls(data.features)
            words = list(map(Words, data.names, data.descriptions, data.synonyms))
            return cls(data.features, words, data.described)
        if data.texts is None:
            return cls(data.features)
        return cls(data.features, [Words(*text.partition(": ")[::2]) for text in data.texts])

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: np.ndarray) -> Self:
        words = None if self.words is None else [self.words[row] for row in rows.tolist()]
        return replace(self, vectors=self.vectors[rows], words=words)

    def followed_by(self, others: Self) -> Self:
        """These items, and then ``others``."""
        if not len(others):
            return self
        words = None if self.words is None else [*self.words, *(others.words or ())]
        return replace(self, vectors=np.concatenate([self.vectors, others.vectors]), words=words)

    def parts(self) -> dict[str, np.ndarray]:
        """The vectors of each thing that was encoded."""
        if not self.described:
            return {"name": self.vectors}
        return dict(zip(("name", "text"), np.hsplit(self.vectors, 2), strict=True))

    def undescribed(self) -> Self:
        """The same items as they would be if only their names were known."""
        assert self.described and self.words is not None
        vectors = np.tile(self.parts()["name"], 2)
        return replace(self, vectors=vectors, words=[Words(words.name) for words in self.words])
