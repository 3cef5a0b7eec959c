"""The best 10 of a million beside FAISS: the search alone, and `pairlab rank` as a command."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import faiss
import numpy as np
import pandas as pd
import torch

import pairlab
from benchmarks.common import Row, at_most, clock, race, timed
from benchmarks.users import DIM, fit_tree
from pairlab.scoring import rough, topk

CANDIDATES, QUERIES = 1_000_000, 10_000
# The command itself, then its own peak memory. `ru_maxrss` would count this process's too.
COMMAND = """from pairlab.cli.main import main; main()
open('peak', 'w').write(open('/proc/self/status').read().partition('VmHWM:')[2].split()[0])"""
RANK = "rank model q.txt --candidates c.txt --vectors v.npz --out ours.csv"
SCRIPT = """import csv, faiss, numpy as np
saved = dict(np.load("exported.npz"))
ids, index = saved["ids"], faiss.IndexFlatIP(saved["queries"].shape[1])
index.add(saved["candidates"])
products, best = index.search(saved["queries"], 10)
with open("theirs.csv", "w") as file:
    rows = zip(ids[: len(best)].repeat(10), ids[best.ravel()], -products.ravel())
    csv.writer(file).writerows([("source", "target", "score"), *rows])"""


def run() -> Iterator[Row]:
    yield from search()
    with tempfile.TemporaryDirectory() as folder:
        yield from command(fit_tree(3000), Path(folder))


def search() -> Iterator[Row]:
    torch.manual_seed(0)
    queries, candidates = torch.randn(500, DIM), torch.randn(CANDIDATES, DIM)
    blocks, out = candidates.split(topk.CANDIDATES), torch.empty(0)
    faiss.omp_set_num_threads(torch.get_num_threads())
    # By default, so few queries may get a loop that is many times slower than its matrix products.
    faiss.cvar.distance_compute_blas_threshold = 1
    index, found = faiss.IndexFlatIP(DIM), {}
    index.add(candidates.numpy())

    def ours() -> None:
        found["ours"] = topk.top_k(torch.inner, -queries, blocks, 10)

    def theirs() -> None:
        found["theirs"] = index.search(queries.numpy(), 10)

    def products() -> None:
        for block in blocks:
            torch.mm(queries, block.T, out=out.resize_(len(queries), len(block)))

    *times, floor = race(ours, theirs, products)
    np.testing.assert_allclose(-found["ours"][0], found["theirs"][0], rtol=1e-5)
    assert np.mean(found["ours"][1].numpy() == found["theirs"][1]) > 0.999  # Near-ties may swap.
    work = f"Exact top 10 of {CANDIDATES:,}, for 500 queries of width {DIM}, {_path()}"
    yield at_most(work, "FAISS's `IndexFlatIP`", *times, 0.8 if rough.is_fast() else 1.5)
    yield Row("Its matrix products alone, in float32", "", f"{floor:.3g} s")


def command(model: pairlab.Model, folder: Path) -> Iterator[Row]:
    width, export = _write_inputs(model, folder)

    def python(*arguments: str) -> float:
        line = [sys.executable, "-c", *arguments]
        return timed(lambda: subprocess.run(line, cwd=folder, check=True, capture_output=True))

    times = python(COMMAND, *RANK.split()), python(SCRIPT)
    ours, theirs = (pd.read_csv(folder / name) for name in ("ours.csv", "theirs.csv"))
    np.testing.assert_allclose(ours.score, theirs.score, atol=1e-4 * ours.score.abs().max())
    assert ours.source.equals(theirs.source) and np.mean(ours.target == theirs.target) > 0.99
    work = f"`pairlab rank`, {QUERIES:,} × {CANDIDATES:,}, as a whole command, {_path()}"
    beside = f"a script that loads the model's exported vectors, of width {width}, into FAISS"
    yield at_most(work, beside, *times, 1.2)
    ours, theirs = times[0], times[1] + export
    measured = f"{ours / theirs:.2f}×; the export takes {export:.3g} s"
    yield Row("The same", "that script, with the export that it needs", measured)
    peak = int((folder / "peak").read_text()) * 1024 / 1e9
    yield Row("Its peak memory", "", f"{peak:.2f} GB", "< 4 GB", peak < 4)


def _write_inputs(model: pairlab.Model, folder: Path) -> tuple[int, float]:
    """Write both sides' files. Returns the exported vectors' width, and the export's seconds."""
    ids = [f"item{row}" for row in range(CANDIDATES)]
    vectors = np.random.default_rng(0).standard_normal((CANDIDATES, DIM), np.float32)
    model.save(folder / "model")
    np.savez(folder / "v.npz", ids=ids, vectors=vectors)
    (folder / "c.txt").write_text("\n".join(ids))
    (folder / "q.txt").write_text("\n".join(ids[:QUERIES]))
    start = clock()
    queries = model.query_vectors(ids[:QUERIES], vectors=(ids[:QUERIES], vectors[:QUERIES]))
    candidates = model.candidate_vectors(ids, vectors=(ids, vectors))
    export = clock() - start
    np.savez(folder / "exported.npz", ids=ids, queries=queries, candidates=candidates)
    return queries.shape[1], export


def _path() -> str:
    return "shortlisted in 8 bits" if rough.is_fast() else "in float32 (no VNNI here)"
