"""Ways in which two items are alike: by their vectors, or by their spelling."""

from collections.abc import Callable
from typing import Any, Literal, Protocol

import numpy as np
import torch
from scipy import sparse
from torch.nn.functional import normalize

from pairlab.signals import spelling
from pairlab.signals.entries import Entries, Words

CELLS = 1 << 23  # Numbers held at once.


class View(Protocol):
    """Cosines between queries and the known items."""

    def encode(self, queries: Entries) -> Any:
        """The queries, in the form that the other methods take."""

    def nearest(
        self, queries: Any, k: int, hidden: sparse.csr_array
    ) -> tuple[np.ndarray, np.ndarray]:
        """The k highest cosines outside ``hidden``, in order, and their items; then 0 and −1."""

    def cosines(self, queries: Any, lists: np.ndarray) -> np.ndarray:
        """Query i against the items ``lists[i]``."""


class VectorView:
    """One part of the items' vectors, centred, since some encoders put every cosine near 1."""

    def __init__(self, known: Entries, part: str) -> None:
        self.part, self.mean = part, known.parts()[part].mean(0, dtype=float).astype(np.float32)
        self.vectors = self.encode(known)

    def encode(self, queries: Entries) -> torch.Tensor:
        return normalize(torch.from_numpy(queries.parts()[self.part] - self.mean).float())

    def nearest(
        self, queries: torch.Tensor, k: int, hidden: sparse.csr_array
    ) -> tuple[np.ndarray, np.ndarray]:
        return highest(lambda rows: queries[rows] @ self.vectors.T, k, hidden)

    def cosines(self, queries: torch.Tensor, lists: np.ndarray) -> np.ndarray:
        return dots(queries, self.vectors, lists)


class SpellingView:
    """TF-IDF vectors of the text that ``text`` makes of an item's words."""

    def __init__(
        self, known: Entries, text: Callable[[Words], str], unit: Literal["characters", "words"]
    ) -> None:
        self.text = text
        self.spelling = spelling.Spelling([text(words) for words in known.words or ()], unit)

    def encode(self, queries: Entries) -> sparse.csr_array:
        return self.spelling([self.text(words) for words in queries.words or ()])

    def nearest(
        self, queries: sparse.csr_array, k: int, hidden: sparse.csr_array
    ) -> tuple[np.ndarray, np.ndarray]:
        return spelling.nearest(queries, self.spelling.vectors, k, hidden=hidden)

    def cosines(self, queries: sparse.csr_array, lists: np.ndarray) -> np.ndarray:
        return spelling.cosines(queries, self.spelling.vectors, lists)

    def coverage(self, queries: sparse.csr_array, lists: np.ndarray) -> np.ndarray:
        """How much of each listed item's weight lies in units that the query has too."""
        return spelling.cosines(queries.sign(), self.spelling.vectors.power(2), lists)


def names_of(words: Words) -> str:
    return " ".join([words.name, *words.synonyms])


def text_of(words: Words) -> str:
    return f"{names_of(words)} {words.description}"


def highest(
    score: Callable[[slice], torch.Tensor], k: int, hidden: sparse.csr_array
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's k highest scores outside ``hidden``, and their columns; then 0 and −1.

    ``score`` gives some whole rows of a matrix that has the shape of ``hidden``.
    """
    count, size = hidden.shape
    values, lists = np.zeros((count, k), np.float32), np.full((count, k), -1)
    step, width = max(1, CELLS // size), min(k, size)
    for start in range(0, count, step):
        rows = slice(start, start + step)
        scores = score(rows).cpu()
        scores.numpy()[hidden[rows].nonzero()] = -np.inf
        found, at = scores.topk(width)
        values[rows, :width] = found.where(found.isfinite(), 0)
        lists[rows, :width] = at.where(found.isfinite(), -1)
    return values, lists


def dots(queries: torch.Tensor, items: torch.Tensor, lists: np.ndarray) -> np.ndarray:
    """The inner product of query i with each of ``items[lists[i]]``."""
    step = max(1, CELLS // 16 // (lists.shape[1] * items.shape[1]))
    found = np.empty(lists.shape, np.float32)
    for start in range(0, len(lists), step):
        rows = slice(start, start + step)
        listed = torch.nn.functional.embedding(torch.from_numpy(lists[rows].clip(min=0)), items)
        found[rows] = (listed @ queries[rows, :, None])[..., 0]
    return found
