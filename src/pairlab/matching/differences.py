"""Which words matter when only one record of a pair has them, as "upgrade" may."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from pairlab.matching.candidates import FOLDS, Candidates
from pairlab.matching.signals import Signal
from pairlab.matching.words import LEAST_HOLDERS, hashes, looked_up

DIFFERENCES = Signal("differences", measure="weight")


@dataclass(frozen=True, eq=False)
class Differences:
    """``weights`` ``(words, folds)``: for each fold, a logistic regression that saw none of it.

    ``words`` holds their hashes.
    """

    words: np.ndarray
    weights: np.ndarray

    @classmethod
    def fit(cls, candidates: Candidates, pairs: np.ndarray, labels: np.ndarray) -> Self:
        """The whole records' cosines are fitted too, so the words explain what those do not."""
        from sklearn.linear_model import LogisticRegression

        fields = candidates.fields
        if not fields.has_text:
            return cls(np.zeros(0, np.int64), np.zeros((0, FOLDS), np.float32))
        unshared = _unshared(candidates, pairs)
        holders = np.bincount(fields.words.indices, minlength=unshared.shape[1])
        kept = np.intersect1d(np.flatnonzero(holders >= LEAST_HOLDERS), unshared.indices)
        whole = [
            row
            for row, signal in enumerate(candidates.own_signals)
            if signal == Signal(signal.family, signal.unit)
        ]
        cosines = 3 * np.nan_to_num(candidates.evidence(pairs)[whole]).T
        inputs = sparse.hstack([unshared[:, kept], sparse.csr_array(cosines)], format="csr")
        weights = np.zeros((len(kept), FOLDS), np.float32)
        for fold in range(FOLDS):
            rows = np.flatnonzero(candidates.folds[pairs[:, 0]] != fold)
            if len(set(labels[rows])) == 2:
                regression = LogisticRegression(C=0.5, solver="liblinear", random_state=0)
                weights[:, fold] = regression.fit(inputs[rows], labels[rows]).coef_[0, : len(kept)]
        words = list(fields.vocabulary)
        return cls(hashes(words[column] for column in kept), weights)

    def over(self, candidates: Candidates) -> np.ndarray:
        """``weights``, with a row for each word of these tables."""
        return looked_up(self.words, self.weights, candidates.fields.word_hashes).astype(float)

    def __call__(self, candidates: Candidates, pairs: np.ndarray) -> np.ndarray:
        """For each pair, the summed weights of the words that only one of its records has."""
        if not self.words.size:
            return np.zeros(len(pairs), np.float32)
        by_fold = _unshared(candidates, pairs) @ self.over(candidates)
        own = by_fold[np.arange(len(pairs)), candidates.folds[pairs[:, 0]]]
        return own.round(4).astype(np.float32)


def _unshared(candidates: Candidates, pairs: np.ndarray) -> sparse.csr_array:
    words = candidates.fields.words
    return abs(words[pairs[:, 0]] - words[candidates.sizes[0] + pairs[:, 1]])
