"""The first stage of a Scorer: from an item's id to its vector."""

import copy
import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pairlab.common.errors import PairlabError

ROWS = 16_384  # Vectors compared at once.
PROBED = 4  # Features that are enough to tell most unequal vectors apart.


def send(values: Tensor, device: torch.device) -> Tensor:
    """``values`` on ``device``, without waiting for a GPU to finish its earlier work."""
    if device.type == "cuda":
        return values.pin_memory().to(device, non_blocking=True)
    return values.to(device)


def take(values: Tensor, rows: np.ndarray) -> Tensor:
    """``values[rows]``, again without waiting."""
    return values.index_select(0, send(torch.from_numpy(rows), values.device))


def first_occurrences(values: np.ndarray) -> np.ndarray:
    """For each value, or each row of a matrix, the position of the first that equals it."""
    axis = 0 if values.ndim > 1 else None
    _, first, group = np.unique(values, return_index=True, return_inverse=True, axis=axis)
    return first[group.ravel()]


class ItemEncoder(nn.Module, ABC):
    """Gives each of ``size`` items, numbered from 0, a vector of length ``dim``.

    It may be a look-up or a network that trains. Nothing after it knows which.
    """

    size: int
    dim: int
    _like: Tensor

    def __init__(self) -> None:
        super().__init__()
        # An empty buffer follows the module to its device and precision.
        self.register_buffer("_like", torch.empty(0), persistent=False)

    @abstractmethod
    def forward(self, ids: np.ndarray) -> Tensor:
        """``(n,)`` ids → ``(n, dim)``, on the module's device and in its precision."""

    @abstractmethod
    def first_equal(self, ids: np.ndarray) -> np.ndarray:
        """For each of ``ids``, the first position in ``ids`` of an item with the same input.

        A matrix product rounds differently at each position, so rankings need this to tie them.
        """

    @contextmanager
    def holding(self, ids: np.ndarray) -> Iterator[None]:
        """Say that a training step will ask for ``ids`` only, so that each is encoded once."""
        yield

    def frozen(self) -> "ItemEncoder":
        """The same vectors, from an encoder that has no weights and is cheap to copy."""
        return self

    def matched_to(self, like: Tensor) -> "ItemEncoder":
        """This encoder on the device and in the precision of ``like``: itself, or else a copy."""
        own = next(itertools.chain(self.parameters(), self.buffers()), like)
        same = (own.device, own.dtype) == (like.device, like.dtype)
        return self if same else copy.deepcopy(self).to(like)


class CachedVectors(ItemEncoder):
    """A frozen encoder. Ids count the rows of the first matrix, and go on through the others.

    The matrices are never copied or moved to a device, so they may be memory-mapped.
    ``names`` serves error messages.
    """

    def __init__(self, *matrices: np.ndarray, names: Sequence[str] | None = None) -> None:
        super().__init__()
        self.matrices, self.names = [np.asarray(matrix) for matrix in matrices], names
        self._starts = np.cumsum([0, *map(len, matrices)])
        self.size, self.dim = int(self._starts[-1]), matrices[0].shape[1]

    def forward(self, ids: np.ndarray) -> Tensor:
        vectors = torch.from_numpy(self._rows(ids))
        if not vectors.sum().isfinite() and (bad := ids[~vectors.isfinite().all(1).numpy()]).size:
            name = f"'{self.names[bad[0]]}'" if self.names else bad[0]
            raise PairlabError(f"The features of item {name} hold NaN or infinity")
        return send(vectors, self._like.device).to(self._like.dtype)

    def first_equal(self, ids: np.ndarray) -> np.ndarray:
        probed = slice(None, None, -(-self.dim // PROBED))
        _, group, count = np.unique(
            self._hashes(ids, probed), return_inverse=True, return_counts=True
        )
        doubtful = np.flatnonzero(count[group] > 1)
        positions = np.arange(len(ids))
        positions[doubtful] = doubtful[first_occurrences(self._hashes(ids[doubtful], slice(None)))]
        return positions

    def __deepcopy__(self, _: dict[int, Any]) -> "CachedVectors":
        return CachedVectors(*self.matrices, names=self.names).to(self._like)

    def _rows(self, ids: np.ndarray, columns: slice = slice(None)) -> np.ndarray:
        matrices = [matrix[:, columns] for matrix in self.matrices]
        if not len(ids) or ids.max() < len(matrices[0]):
            return matrices[0][ids].astype(np.float32, copy=False)
        origin = np.searchsorted(self._starts, ids, "right") - 1
        rows = np.empty((len(ids), matrices[0].shape[1]), np.float32)
        for number in np.unique(origin):
            here = origin == number
            rows[here] = matrices[number][ids[here] - self._starts[number]]
        return rows

    def _hashes(self, ids: np.ndarray, columns: slice) -> np.ndarray:
        """64 bits for each vector. Whole numbers add up exactly, in any order."""
        weights = np.random.default_rng(0).integers(2**64, size=self.dim, dtype=np.uint64) | 1
        hashes = np.empty(len(ids), np.uint64)
        for start in range(0, len(ids), ROWS):
            rows = self._rows(ids[start : start + ROWS], columns) + np.float32(0)  # −0 becomes 0.
            hashes[start : start + ROWS] = rows.view(np.uint32) @ weights[columns]
        return hashes
