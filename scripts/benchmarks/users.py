"""Users' own data at scale: top k beside FAISS, `rank`'s memory, and the growth of `fit`."""

import logging
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import faiss
import numpy as np
import torch

import pairlab
from benchmarks.common import Row, at_most, race
from pairlab.scoring import topk

DIM, CANDIDATES, QUERIES = 128, 1_000_000, 10_000
# The command itself, then its own peak memory. `ru_maxrss` would count this process's too.
MEASURED = """import sys; from pairlab.cli.main import main; main(sys.argv[1:])
print(open('/proc/self/status').read().partition('VmHWM:')[2].split()[0])"""


def run() -> Iterator[Row]:
    logging.getLogger("pairlab").setLevel(logging.ERROR)
    yield from _beside_faiss()
    _fit(100, steps=1)  # Imports are no part of the growth.
    (model, small), (_, large) = _fit(3000), _fit(30_000)
    yield at_most("`fit` on 30,000 pairs", "on 3,000 pairs", large, small, 10)
    yield _rank(model)


def _beside_faiss() -> Iterator[Row]:
    torch.manual_seed(0)
    queries, candidates = torch.randn(500, 128), torch.randn(CANDIDATES, 128)
    faiss.omp_set_num_threads(torch.get_num_threads())
    index, found = faiss.IndexFlatIP(128), {}
    index.add(candidates.numpy())

    def ours() -> None:
        blocks = candidates.split(topk.CANDIDATES)
        found["ours"] = -topk.top_k(lambda q, c: q @ c.T, -queries, blocks, 10)[0].numpy()

    def theirs() -> None:
        found["theirs"] = index.search(queries.numpy(), 10)[0]

    def products() -> None:
        for block in candidates.split(topk.CANDIDATES):
            torch.mm(queries, block.T)

    *times, floor = race(ours, theirs, products, repeats=7)
    np.testing.assert_allclose(found["ours"], found["theirs"], rtol=1e-4)
    work = "Top 10 of 1,000,000, for 500 queries of width 128"
    yield at_most(work, "FAISS's `IndexFlatIP`", *times, 1.2)
    yield Row("A profile of that search", "", f"torch's matrix products alone take {floor:.3g} s")


def _fit(size: int, **options: int) -> tuple[pairlab.Model, float]:
    """A tree in which each child is its parent, turned and blurred."""
    rng = np.random.default_rng(0)
    turn, vectors = np.linalg.qr(rng.normal(size=(DIM, DIM)))[0], rng.normal(size=(size + 1, DIM))
    for child in range(1, size + 1):
        vectors[child] = 0.8 * vectors[child // 8] @ turn + 0.6 * vectors[child]
    pairs, start = [(child, child // 8) for child in range(1, size + 1)], time.perf_counter()
    model = pairlab.fit(pairs, vectors=(range(size + 1), vectors), **options)
    return model, time.perf_counter() - start


def _rank(model: pairlab.Model) -> Row:
    ids = [f"item{row}" for row in range(CANDIDATES)]
    vectors = np.random.default_rng(0).standard_normal((CANDIDATES, DIM), np.float32)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model.save(folder / "model")
        np.savez(folder / "v.npz", ids=ids, vectors=vectors)
        (folder / "c.txt").write_text("\n".join(ids))
        (folder / "q.txt").write_text("\n".join(ids[:QUERIES]))
        command = "rank model q.txt --candidates c.txt --vectors v.npz --out ranks.csv"
        start = time.perf_counter()
        printed = subprocess.check_output(
            [sys.executable, "-c", MEASURED, *command.split()], cwd=name
        )
        seconds, peak = time.perf_counter() - start, int(printed) * 1024 / 1e9
        assert len((folder / "ranks.csv").read_text().splitlines()) == 1 + 10 * QUERIES
    work = f"`pairlab rank`, {QUERIES:,} queries × {CANDIDATES:,} candidates of width {DIM}"
    return Row(work, "", f"{peak:.2f} GB, in {seconds:.0f} s", "< 4 GB", peak < 4)
