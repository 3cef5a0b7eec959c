"""OGBL-Citation2, converted once into memory-mapped arrays."""

from pathlib import Path

import numpy as np
import pandas as pd

from pairlab.common.files import atomic, cache_dir, digest, lock, read_text, sha256
from pairlab.common.progress import progress
from pairlab.data.pairs import PairData, Split
from pairlab.data.readers.ogb import load_split
from pairlab.data.readers.sources import SOURCES
from pairlab.data.relation import Relation

PARTS = ("train", "valid", "test")
SOURCE = SOURCES["ogbl_citation2"]


def read() -> PairData:
    """Citing → cited pairs on the official split, with its 1,000 negatives a held-out pair."""
    with SOURCE.open() as paths:
        folder = cache_dir() / "arrays" / digest([SOURCE.name, 1, *map(sha256, paths)])
        with lock(folder):
            if not folder.exists():
                with atomic(folder) as scratch:
                    _convert(paths, scratch)
        # Copy-on-write, because torch wants arrays that it may write to.
        arrays = {path.stem: np.load(path, mmap_mode="c") for path in folder.glob("*.npy")}
        nodes = np.arange(len(arrays["features"]))
        train, val, test = (
            Split(arrays[p], nodes, negatives=arrays.get(f"{p}_neg")) for p in PARTS
        )
        return PairData(
            train=train,
            val=val,
            test=test,
            known=Relation(arrays["known"], len(nodes)),
            known_in_training=Relation(arrays["known_in_training"], len(nodes)),
            features=arrays["features"],
            facts={"nodes": len(nodes)},
        )


def _convert(paths: list[Path], folder: Path) -> None:
    folder.mkdir()
    size = int(read_text(paths[1]))
    _convert_features(paths[0], size, folder / "features.npy")
    keys = []
    for part, path in zip(PARTS, paths[2:], strict=True):
        split = load_split(path)
        if any(ids.min() < 0 or ids.max() >= size for ids in split.values()):
            raise ValueError(f"{path.name} names a node outside the graph's {size}")
        sources, targets = split["source_node"], split["target_node"]
        np.save(folder / f"{part}.npy", np.stack([sources, targets], axis=1, dtype=np.int32))
        if part != "train":
            np.save(folder / f"{part}_neg.npy", split["target_node_neg"].astype(np.int32))
        keys.append(sources.astype(np.int64) * size + targets)
    np.save(folder / "known_in_training.npy", np.sort(keys[0]))
    np.save(folder / "known.npy", np.sort(np.concatenate(keys)))


def _convert_features(source: Path, size: int, target: Path) -> None:
    # Plain writes: a full disk then raises an error, where a mapped file would crash.
    with target.open("wb") as file, progress("Converting", size, unit="node") as bar:
        rows = 0
        for chunk in pd.read_csv(source, header=None, dtype=np.float32, chunksize=50_000):
            if not rows:
                header = {"descr": "<f4", "fortran_order": False, "shape": (size, chunk.shape[1])}
                np.lib.format.write_array_header_1_0(file, header)
            file.write(np.ascontiguousarray(chunk, "<f4").data)
            rows += len(chunk)
            bar.update(len(chunk))
    if rows != size:
        raise ValueError(f"{source.name} has {rows} rows, and the graph {size} nodes")
