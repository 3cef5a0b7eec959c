"""A set of ordered pairs that answers for whole batches at once."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Relation:
    """Pairs of ids below ``size``, as sorted keys ``source * size + target`` (may be a memmap)."""

    keys: np.ndarray
    size: int

    @classmethod
    def of(cls, pairs: np.ndarray, size: int) -> "Relation":
        """From an ``(n, 2)`` array."""
        return cls(np.unique(pairs[:, 0].astype(np.int64) * size + pairs[:, 1]), size)

    def contains(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Whether each pair is in the set. The two arrays broadcast."""
        keys = sources.astype(np.int64) * self.size + targets
        if not len(self.keys):
            return np.zeros(keys.shape, bool)
        return self.keys[np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)] == keys

    def targets_of(self, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every pair that starts at one of ``sources``: its index there, and its target."""
        start, count = self._spans(sources)
        rows = np.repeat(np.arange(len(sources)), count)
        offsets = np.arange(len(rows)) - (np.cumsum(count) - count)[rows]
        return rows, self.keys[start[rows] + offsets] % self.size

    def draw(self, sources: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One random target of each source, or the source itself if it has none."""
        start, count = self._spans(sources)
        picked = (start + rng.integers(count.clip(min=1))).clip(max=len(self.keys) - 1)
        return np.where(count > 0, self.keys[picked] % self.size, sources)

    def not_negatives(
        self, sources: np.ndarray, candidates: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The cells of sources × sorted, distinct candidates that are related or the same item."""
        rows, targets = self.targets_of(sources)
        rows, targets = np.r_[rows, np.arange(len(sources))], np.r_[targets, sources]
        columns = np.searchsorted(candidates, targets).clip(max=len(candidates) - 1)
        hit = candidates[columns] == targets
        return rows[hit], columns[hit]

    def _spans(self, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        first = sources.astype(np.int64) * self.size
        start = np.searchsorted(self.keys, first)
        return start, np.searchsorted(self.keys, first + self.size) - start
