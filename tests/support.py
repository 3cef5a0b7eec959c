"""What several test modules share."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from pairlab.cli import sweep as cli
from pairlab.tasks import build

ROOT = Path(__file__).parents[1]
TINY = ["encoder=hashing", "encoder.dim=32", "trainer.max_steps=6", "datamodule.round_steps=3"]


def need(source):
    """Skip unless a real data set is here."""
    if not source.find():
        pytest.skip(f"the data set '{source.name}' is not in PAIRLAB_DATA")


def settings(*overrides):
    return build.settings_for(overrides)


def sweep(out_dir, *overrides):
    """Run a grid in this process, and return its runs.csv."""
    cli.main([f"out_dir={out_dir}", *overrides])
    return read_runs(out_dir)


def read_runs(out_dir):
    return pd.read_csv(max(Path(out_dir).glob("*/runs.csv"), key=os.path.getmtime))


def start(*arguments, **options):
    """Start `python -m pairlab` in a fresh process, on this checkout's code."""
    return subprocess.Popen(
        [sys.executable, "-m", "pairlab", *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": str(ROOT / "src")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )
