"""A query's few dozen best candidates, and the evidence for each."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np


def join(lists: Sequence[np.ndarray], most: int | None = None) -> np.ndarray:
    """Merge ranked lists ``(n, kᵢ)`` of candidates: every list's first, then every second, …

    A candidate stands once. −1 marks an empty place, and these come last.

    >>> join([np.array([[4, 7, 1]]), np.array([[7, 2]])])
    array([[4, 7, 2, 1]])
    """
    places = np.concatenate([np.arange(part.shape[1]) for part in lists])
    merged = np.concatenate(lists, axis=1)[:, np.argsort(places, kind="stable")].astype(np.int64)
    order = np.argsort(merged, axis=1, kind="stable")
    ascending = np.take_along_axis(merged, order, 1)
    ascending[:, 1:][ascending[:, 1:] == ascending[:, :-1]] = -1
    np.put_along_axis(merged, order, ascending, 1)
    merged = np.take_along_axis(merged, np.argsort(merged < 0, axis=1, kind="stable"), 1)
    return merged[:, : (merged >= 0).sum(1).max(initial=1)][:, :most]


@dataclass(frozen=True, eq=False)
class Shortlist:
    """What the judge sees of n queries."""

    candidates: np.ndarray
    """``(n, k)`` target ids; −1 marks an empty place."""
    names: tuple[str, ...]
    """The name of each signal."""
    values: np.ndarray
    """``(n, k, signals)`` in float32; NaN where a signal has nothing to say."""

    @classmethod
    def of(cls, candidates: np.ndarray, signals: Mapping[str, np.ndarray]) -> Self:
        """From named signals that broadcast to ``(n, k)``."""
        values = np.empty((*candidates.shape, len(signals)), np.float32)
        for column, signal in enumerate(signals.values()):
            values[..., column] = signal
        return cls(candidates, tuple(signals), values)

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        """The queries of ``parts``, which must have the same signals and the same width."""
        candidates = np.concatenate([part.candidates for part in parts])
        return cls(candidates, parts[0].names, np.concatenate([part.values for part in parts]))

    def __len__(self) -> int:
        return len(self.candidates)

    def __getitem__(self, queries: np.ndarray | slice) -> Self:
        return type(self)(self.candidates[queries], self.names, self.values[queries])

    def signal(self, name: str) -> np.ndarray:
        """One signal's ``(n, k)`` values."""
        return self.values[..., self.names.index(name)]

    def without(self, names: Collection[str]) -> Self:
        """The same candidates with fewer signals."""
        kept = [column for column, name in enumerate(self.names) if name not in names]
        return type(self)(
            self.candidates, tuple(self.names[c] for c in kept), self.values.take(kept, axis=2)
        )
