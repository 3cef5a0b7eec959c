"""A disk cache of vectors, keyed by item, that many processes can share."""

import hashlib
import re
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from pairlab.common.files import atomic, cache_dir, digest, lock
from pairlab.common.progress import progress

SHARD = 2048  # The most work that a killed process loses.


def features_folder(model: str, revision: str) -> Path:
    """Where an encoder's vectors are kept. ``revision`` decides; the name is there for people."""
    name = re.sub(r"[^\w.-]", "_", Path(model).name)[:80]
    return cache_dir() / "features" / f"{name}-{revision[:12]}"


def cached_vectors(
    folder: Path, items: Sequence[str], compute: Callable[[list[str]], np.ndarray]
) -> np.ndarray:
    """One float32 row an item. ``compute`` sees only the items that ``folder`` lacks."""
    keys = [hashlib.sha256(item.encode()).hexdigest()[:24].encode() for item in items]
    wanted = dict(zip(keys, items, strict=True))
    found = _load(sorted(folder.glob("*.npz")), wanted)
    # Items of similar length share a batch, which saves padding.
    missing = sorted(wanted.keys() - found.keys(), key=lambda key: (len(wanted[key]), key))
    with progress("Encoding", len(missing), unit="item") as bar:
        for start in range(0, len(missing), SHARD):
            shard = missing[start : start + SHARD]
            path = folder / f"{digest([key.decode() for key in shard])}.npz"
            # Jobs that need the same items cut the same shards, and other jobs need not wait.
            with lock(path):
                if not (loaded := _load([path], wanted)):
                    vectors = compute([wanted[key] for key in shard]).astype(np.float32)
                    with atomic(path) as scratch, scratch.open("wb") as file:
                        np.savez(file, keys=np.array(shard), vectors=vectors)
                    loaded = dict(zip(shard, vectors, strict=True))
            found.update(loaded)
            bar.update(len(shard))
    return np.stack([found[key] for key in keys])


def _load(paths: list[Path], wanted: dict[bytes, str]) -> dict[bytes, np.ndarray]:
    found: dict[bytes, np.ndarray] = {}
    for path in paths:
        try:
            with path.open("rb") as file, np.load(file) as shard:
                keys = shard["keys"].tolist()
                if rows := [row for row, key in enumerate(keys) if key in wanted]:
                    vectors = shard["vectors"][rows]
                    found.update(zip((keys[row] for row in rows), vectors, strict=True))
        except (zipfile.BadZipFile, EOFError, KeyError, ValueError, OSError):
            continue  # A damaged shard fails its CRC, and its items are computed again.
    return found
