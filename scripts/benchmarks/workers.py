"""A grid on two workers."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import pandas as pd

from benchmarks.common import Row, faster

GRID = [
    "encoder=hashing",
    "seed=range(12)",
    "trainer.max_steps=900",
    "task.patience=null",
    "datamodule.round_steps=300",
]


def sweep(*launcher: str) -> tuple[float, pd.DataFrame]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pairlab", "run", f"out_dir={folder}", *GRID, *launcher]
        start = time.perf_counter()
        subprocess.run(
            command, check=True, capture_output=True, env=os.environ | {"OMP_NUM_THREADS": "1"}
        )
        return time.perf_counter() - start, pd.read_csv(f"{folder}/run/runs.csv")


def run() -> Iterator[Row]:
    two, parallel = sweep("hydra/launcher=joblib", "hydra.launcher.n_jobs=2")
    one, serial = sweep()
    pd.testing.assert_frame_equal(*(runs.drop(columns="seconds") for runs in (parallel, serial)))
    work = f"A grid of {len(serial)} runs on two workers, start-up included"
    yield faster(work, "one single-threaded worker", two, one, 1.8)
    inside_two, inside_one = parallel["seconds"].sum() / 2, serial["seconds"].sum()
    profile = (
        f"in runs, {inside_two:.0f} s a worker against {inside_one:.0f} s; "
        f"outside them, {two - inside_two:.0f} s against {one - inside_one:.0f} s"
    )
    yield Row("A profile of that grid", "", profile)
