"""The time and memory of `fit` and `place` on a taxonomy of ten times MeSH's size."""

import logging
import time
from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
import torch

import pairlab
from benchmarks.common import Row, memory
from pairlab.common.messages import count

TERMS, NEW = 90_000, 1000


class Stopwatch:
    """Both clocks. The processor's says little of other work on the machine."""

    def __enter__(self) -> Self:
        self._start = time.perf_counter(), time.process_time()
        return self

    def __exit__(self, *_: object) -> None:
        self.seconds = time.perf_counter() - self._start[0]
        self.processor = time.process_time() - self._start[1]

    def __str__(self) -> str:
        threads = count(torch.get_num_threads(), "thread")
        return f"{self.processor:,.0f} CPU seconds on {threads}, in {self.seconds:,.0f} s"


def run() -> Iterator[Row]:
    logging.getLogger("pairlab").setLevel(logging.ERROR)
    terms = _taxonomy(TERMS + NEW)
    with Stopwatch() as watch:
        model = pairlab.fit(terms[:TERMS], encoder="hashing")
    work = f"`fit` on {TERMS:,} terms with definitions, the hashing encoder included"
    yield Row(work, "", str(watch))
    with Stopwatch() as watch:
        placed = model.place(terms[TERMS:].drop(columns="parent_id"))
    right = np.mean(placed["target"].to_numpy() == terms["parent_id"][TERMS:].to_numpy())
    yield Row(f"`place` of {NEW:,} new terms in it", "", f"{watch}; {right:.0%} right")
    yield memory("Peak memory of those two")


def _taxonomy(size: int) -> pd.DataFrame:
    """A tree in which half the names, and a third of the definitions, hold a parent's word."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(w) for w in rng.choice(list("aeioulmnrstpkd"), (size, 8))])
    parents = np.r_[0, rng.integers(np.arange(size - 1) // 4 + 1)]
    common = words[rng.zipf(1.3, (size, 20)) % size]
    hints = np.where(rng.random((2, size)) < [[1 / 2], [1 / 3]], words[parents], common[:, :2].T)
    return pd.DataFrame(
        {
            "id": [f"t{term}" for term in range(size)],
            "parent_id": ["", *(f"t{parent}" for parent in parents[1:])],
            "name": [f"{own} {hint}" for own, hint in zip(words, hints[0], strict=True)],
            "description": list(map(" ".join, np.c_[hints[1], common[:, 2:]])),
        }
    )
