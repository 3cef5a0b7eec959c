"""A random graph in OGBL-Citation2's exact layout, for the tests and the benchmark."""

import gzip
import io
from pathlib import Path

import numpy as np
import torch

BLOCK = 10_000  # Distinct feature rows. A larger graph repeats them, which is quick to write.


def write(root: Path, nodes: int, edges: int, queries: int, negatives: int = 1000) -> Path:
    """Make ``root/ogbl_citation2``, and return it."""
    rng, folder = np.random.default_rng(0), root / "ogbl_citation2"
    for name in ("raw", "processed", "split/time"):
        (folder / name).mkdir(parents=True)
    (folder / "RELEASE_v1.txt").touch()

    features = rng.normal(size=(min(nodes, BLOCK), 128))
    whole, rest = divmod(nodes, len(features))
    with (folder / "raw/node-feat.csv.gz").open("wb") as file:
        file.writelines([_csv(features, "%.6f")] * whole + [_csv(features[:rest], "%.6f")])

    sources = rng.integers(nodes, size=edges + 2 * queries)
    targets = (sources + rng.integers(1, nodes, size=len(sources))) % nodes
    parts = {"train": slice(edges), "valid": slice(edges, -queries), "test": slice(-queries, None)}
    for name, rows in parts.items():
        split = {"source_node": sources[rows], "target_node": targets[rows]}
        if name != "train":
            split["target_node_neg"] = rng.integers(nodes, size=(queries, negatives))
        torch.save(split, folder / f"split/time/{name}.pt")  # NumPy arrays, as upstream has.

    tables = {"num-node-list": [nodes], "num-edge-list": [edges]}
    if nodes <= BLOCK:  # Only `ogb` itself reads these two.
        tables |= {"edge": np.c_[sources, targets][:edges], "node_year": np.full(nodes, 2018)}
    for name, table in tables.items():
        (folder / f"raw/{name}.csv.gz").write_bytes(_csv(table, "%d"))
    return folder


def _csv(table: object, form: str) -> bytes:
    text = io.BytesIO()
    np.savetxt(text, table, form, ",")
    return gzip.compress(text.getvalue(), 1)
