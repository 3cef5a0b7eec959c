"""How alike two texts are spelled: TF-IDF cosines, and the nearest texts without all pairs."""

import unicodedata
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import regex
import torch
from scipy import sparse

WORD = regex.compile(r"\w+")  # Unlike re's, it keeps a word's vowel signs and other marks.
# The marks that writers often leave out: accents, and the points of Hebrew and Arabic.
OPTIONAL_MARKS = regex.compile(r"(?=\p{Mn})[\u0300-\u036f\p{Hebrew}\u064b-\u065f\u0670]")
UNITS: dict[str, dict[str, Any]] = {
    "characters": {"analyzer": "char_wb", "ngram_range": (3, 4)},
    "words": {"tokenizer": WORD.findall, "token_pattern": None},
}
BUCKETS = 1 << 20
CELLS = 1 << 22  # Numbers held at once.


def plain(text: str) -> str:
    """``text`` without case or accents. Marks that tell words apart, as Hindi's vowels do, stay.

    >>> plain("Café"), WORD.findall(plain("किताब कातिब"))
    ('cafe', ['किताब', 'कातिब'])
    """
    return OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text.casefold()))


class Spelling:
    """TF-IDF vectors at unit length, weighted by how rare each unit is in ``texts``.

    Units are hashed, so one that ``texts`` lack still counts in a new text's length. Nothing
    needs saving: the same texts give the same weights.

    >>> spelling = Spelling(["green tea", "black tea", "coffee"], "words")
    >>> nearest(spelling(["iced coffee"]), spelling.vectors, 2)[1]
    array([[ 2, -1]])
    """

    def __init__(self, texts: Sequence[str], unit: Literal["characters", "words"]) -> None:
        from sklearn.feature_extraction.text import HashingVectorizer

        self._hasher = HashingVectorizer(
            n_features=BUCKETS,
            preprocessor=plain,
            alternate_sign=False,
            norm=None,
            dtype=np.float32,
            **UNITS[unit],
        )
        counts = self._counts(texts)
        holders = np.bincount(counts.indices, minlength=BUCKETS)
        self._rarity = (1 + np.log((1 + len(texts)) / (1 + holders))).astype(np.float32)
        self.vectors = self._weighted(counts)
        """The vectors of ``texts``."""

    def __call__(self, texts: Sequence[str]) -> sparse.csr_array:
        """One row a text. An empty text gets a row of zeros."""
        return self._weighted(self._counts(texts))

    def _counts(self, texts: Sequence[str]) -> sparse.csr_array:
        if not len(texts):
            return sparse.csr_array((0, BUCKETS), dtype=np.float32)
        return sparse.csr_array(self._hasher.transform(texts))

    def _weighted(self, counts: sparse.csr_array) -> sparse.csr_array:
        weights, rows = (1 + np.log(counts.data)) * self._rarity[counts.indices], _rows(counts)
        counts.data = (weights / np.sqrt(np.bincount(rows, weights**2))[rows]).astype(np.float32)
        return counts


def cosines(queries: sparse.csr_array, targets: sparse.csr_array, lists: np.ndarray) -> np.ndarray:
    """Query i against the targets ``lists[i]``: ``(n, k)``, with 0 where ``lists`` holds −1."""
    found = np.zeros(lists.shape, np.float32)
    rows, slots = np.nonzero(lists >= 0)
    width = sum(side.nnz // max(1, side.shape[0]) for side in (queries, targets))
    step = max(1, CELLS // (1 + width))
    for start in range(0, len(rows), step):
        row, slot = rows[start : start + step], slots[start : start + step]
        found[row, slot] = queries[row].multiply(targets[lists[row, slot]]).sum(axis=1)
    return found


def nearest(
    queries: sparse.csr_array,
    targets: sparse.csr_array,
    k: int,
    visits: int = 20_000,
    hidden: sparse.csr_array | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's k highest cosines, in order, and their targets: two ``(n, k)``.

    A target that shares no unit with the query is left out, and the row is filled with 0 and −1.
    A query looks up its rarest units until it has made ``visits`` visits to targets, so the
    time is linear in the queries. A query that is cut short may miss a target that shares only
    common units with it. The cosines returned are always exact. ``hidden``, a queries × targets
    matrix, has 1 for the pairs to leave out.
    """
    index = targets.T.tocsr()
    rare = _rarest(queries, np.diff(index.indptr), visits)
    is_cut = np.diff(rare.indptr) < np.diff(queries.indptr)
    width = 2 * k if is_cut.any() else k
    values = np.zeros((queries.shape[0], k), np.float32)
    lists = np.full(values.shape, -1)
    step = max(1, CELLS // max(1, min(visits, targets.shape[0])))
    for start in range(0, len(values), step):
        rows = slice(start, start + step)
        products = rare[rows] @ index
        if hidden is not None:
            products = products - products.multiply(hidden[rows])
        found, at = largest(products, width)
        if (cut := np.flatnonzero(is_cut[rows])).size:
            found[cut] = cosines(queries[start + cut], targets, at[cut])
        order = np.argsort(-found, axis=1, kind="stable")[:, :k]
        values[rows], lists[rows] = (np.take_along_axis(a, order, 1) for a in (found, at))
    return values, lists


def largest(matrix: sparse.csr_array, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's k largest positive values, in order, and their columns; then 0 and −1."""
    lengths = np.diff(matrix.indptr)
    packed = np.zeros((len(lengths), max(k, lengths.max(initial=0))), np.float32)
    packed[np.arange(packed.shape[1]) < lengths[:, None]] = matrix.data
    values, slots = (part.numpy() for part in torch.from_numpy(packed).topk(k))
    columns, is_found = np.full(values.shape, -1), values > 0
    columns[is_found] = matrix.indices[(matrix.indptr[:-1, None] + slots)[is_found]]
    return values.clip(min=0), columns


def _rarest(queries: sparse.csr_array, holders: np.ndarray, visits: int) -> sparse.csr_array:
    """``queries`` with only the rarest units that ``visits`` pays for, and at least one."""
    rows, cost = _rows(queries), holders[queries.indices].astype(np.int64)
    order = np.lexsort((cost, rows))
    spent = np.r_[0, np.cumsum(cost[order])]
    spent_before = spent[:-1] - spent[queries.indptr[rows]]
    rare = queries.copy()
    rare.data[order[(spent_before > 0) & (spent_before + cost[order] > visits)]] = 0
    rare.eliminate_zeros()
    return rare


def _rows(matrix: sparse.csr_array) -> np.ndarray:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
