"""A disk cache of vectors, keyed by item, that many processes can share.

A folder holds one encoder's vectors, in shards that never change once written. A look-up reads
the shards' keys, and the vectors only of a shard that has an item still wanted.
"""

import hashlib
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from pairlab.common.errors import DAMAGE
from pairlab.common.files import atomic, cache_dir, digest, lock
from pairlab.common.progress import progress

SHARD = 2048  # The most work that a killed process loses.


def features_folder(model: str, revision: str) -> Path:
    """Where an encoder's vectors are kept. ``revision`` decides; the name is there for people."""
    name = re.sub(r"[^\w.-]", "_", Path(model).name)[:80]
    return cache_dir() / "features" / f"{name}-{digest(revision)}"


def cached_vectors(
    folder: Path,
    items: Sequence[str],
    compute: Callable[[list[str]], np.ndarray],
    also: Sequence[Path] = (),
) -> np.ndarray:
    """One float32 row an item. ``compute`` sees only the items that ``folder`` lacks.

    The folders in ``also`` hold vectors that serve as well. They are read, and never written.
    """
    items = list(items)
    found = _Found(items)
    for place in (folder, *also):
        found.read_new(place)
    # Items of similar length share a batch, which saves padding.
    missing = sorted(np.flatnonzero(~found.done), key=lambda k: len(items[found.rows[k]]))
    with progress("Encoding", len(missing), unit="item") as bar:
        for start in range(0, len(missing), SHARD):
            shard = np.array(missing[start : start + SHARD])
            # Jobs that need the same items cut the same shards, and other jobs need not wait.
            with lock(_shard_path(folder, found.keys[shard])):
                found.read_new(folder)
                wanted = shard[~found.done[shard]]
                if len(wanted):
                    vectors = compute([items[row] for row in found.rows[wanted]])
                    found.store(folder, wanted, vectors.astype(np.float32))
            bar.update(len(shard))
    return found.result()


def _shard_path(folder: Path, keys: np.ndarray) -> Path:
    return folder / f"{digest([key.decode() for key in keys])}.npz"


class _Found:
    """The vectors found so far, written straight into the result so that it is held only once."""

    def __init__(self, items: list[str]) -> None:
        keys = [hashlib.sha256(item.encode()).hexdigest()[:24] for item in items]
        # The distinct keys in order, the first row that has each, and the key of each row.
        self.keys, self.rows, self.key_of_row = np.unique(
            np.array(keys, "S24"), return_index=True, return_inverse=True
        )
        self.done, self.missing = np.zeros(len(self.keys), bool), len(self.keys)
        self.vectors = np.empty((0, 0), np.float32)
        self.shards_read: set[Path] = set()

    def read_new(self, folder: Path) -> None:
        for path in sorted(set(folder.glob("*.npz")) - self.shards_read, reverse=True):
            if self.missing:
                self.read(path)

    def read(self, path: Path) -> None:
        try:
            with path.open("rb") as file, np.load(file) as shard:
                keys = shard["keys"]
                places = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
                wanted = (self.keys[places] == keys) & ~self.done[places]
                if wanted.any():
                    self.put(places[wanted], shard["vectors"][wanted])
        except DAMAGE:
            return  # A damaged shard fails its CRC, and its items are computed again.
        self.shards_read.add(path)

    def store(self, folder: Path, places: np.ndarray, vectors: np.ndarray) -> None:
        """Write the vectors that no other job has written meanwhile. For the rest, take that job's.

        A vector's rounding depends on its batch. With two copies of an item, a later look-up
        could give other numbers than this one, and a killed run would not recognise its own data.
        """
        with lock(folder / "writing"):
            self.read_new(folder)
            new = ~self.done[places]
            if new.any():
                keys = self.keys[places[new]]
                with atomic(_shard_path(folder, keys)) as scratch, scratch.open("wb") as file:
                    np.savez(file, keys=keys, vectors=vectors[new])
                self.put(places[new], vectors[new])

    def put(self, places: np.ndarray, vectors: np.ndarray) -> None:
        if not len(self.vectors):
            self.vectors = np.empty((len(self.key_of_row), vectors.shape[1]), np.float32)
        self.vectors[self.rows[places]] = vectors
        self.missing -= int((~self.done[places]).sum())
        self.done[places] = True

    def result(self) -> np.ndarray:
        firsts = self.rows[self.key_of_row]
        repeats = np.flatnonzero(firsts != np.arange(len(firsts)))
        self.vectors[repeats] = self.vectors[firsts[repeats]]
        return self.vectors
