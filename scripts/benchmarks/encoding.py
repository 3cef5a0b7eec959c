"""MiniLM beside sentence-transformers: many definitions, and one text from a cold start."""

import io
import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

import pairlab
from benchmarks.common import Row, at_most, faster, race
from pairlab.data.readers import mesh, texeval
from pairlab.encoders import SentenceEncoder
from pairlab.encoders.sentence import MANY, MINILM

DEFINITIONS, CHECKED = 1000, 200
SCRIPT = f"""import sys; from sentence_transformers import SentenceTransformer
model = SentenceTransformer("{MINILM}")
print(*model.encode(sys.stdin.read()))"""


def run() -> Iterator[Row]:
    logging.getLogger("pairlab").setLevel(logging.ERROR)
    texts = np.random.default_rng(0).permutation(mesh.read().descriptions)[:DEFINITIONS].tolist()
    food = texeval.read("food")
    pairs = np.array(food.names)[food.train.pairs]
    with tempfile.TemporaryDirectory() as folder:
        yield from definitions(texts, Path(folder))
        yield cold_start(pd.DataFrame(pairs, columns=["child", "parent"]), Path(folder))


def definitions(texts: list[str], folder: Path) -> Iterator[Row]:
    encoder, library = SentenceEncoder(runtime="float32").for_bulk(MANY), SentenceEncoder().load()
    found, caches = {}, count()

    def ours() -> None:
        os.environ["PAIRLAB_CACHE"] = str(folder / str(next(caches)))  # An empty one each time.
        found["ours"] = encoder(texts)

    def theirs() -> None:
        found["theirs"] = library.encode(texts)

    times = race(ours, theirs, repeats=3)
    assert _least_cosine(found["ours"], found["theirs"]) >= 0.9999
    path = "bfloat16" if encoder.runtime == "bfloat16" else "float32 (no bfloat16 here)"
    work = f"MiniLM on {len(texts):,} of MeSH's real definitions, in {path}"
    yield faster(work, "sentence-transformers' defaults", *times, 1.8)
    rough = SentenceEncoder(runtime="bfloat16")(texts[:CHECKED])  # Imitated, if need be.
    least = _least_cosine(rough, found["theirs"][:CHECKED])
    work = f"The least cosine of {len(rough)} of them in bfloat16"
    yield Row(work, "the library's float32", f"{least:.6f}", "≥ 0.9999", least >= 0.9999)


def cold_start(pairs: pd.DataFrame, folder: Path) -> Row:
    model = pairlab.fit(pairs, steps=20)
    model.save(folder / "model")
    printed: dict[str, list[str]] = {"ours": [], "theirs": []}

    def python(side: str, *arguments: str) -> None:
        text = f"smoked cheese number {len(printed[side])}"  # Never in the cache.
        offline = os.environ | {"HF_HUB_OFFLINE": "1"}  # Neither side waits for the hub.
        line = [sys.executable, *arguments]
        printed[side].append(subprocess.check_output(line, input=text, text=True, env=offline))

    times = race(
        lambda: python("ours", "-m", "pairlab", "rank", str(folder / "model"), "-"),
        lambda: python("theirs", "-c", SCRIPT),
        repeats=3,
    )
    ranked = pd.read_csv(io.StringIO(printed["ours"][-1]))
    text, vector = ranked.source[0], np.array(printed["theirs"][-1].split(), np.float32)
    expected = model.rank(text, vectors={text: vector})
    assert ranked.target.tolist() == expected.target.tolist()
    np.testing.assert_allclose(ranked.score, expected.score, rtol=1e-3)
    terms = f"{len(model.items):,} real food terms"
    work = f"One new text through `pairlab rank`, from a cold start, against {terms}"
    return at_most(
        work, "a three-line sentence-transformers script that only encodes it", *times, 0.6
    )


def _least_cosine(x: np.ndarray, y: np.ndarray) -> float:
    x, y = (side / np.linalg.norm(side.astype(float), axis=1, keepdims=True) for side in (x, y))
    return float((x * y).sum(1).min())
