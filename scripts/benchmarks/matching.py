"""`fit`, `match` and `dedupe`: beside Splink on public sets, and at scale on generated ones."""

import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mock_people
import mock_shops
import numpy as np
import pandas as pd

import pairlab
from benchmarks.common import Row, at_most, faster
from pairlab.data.readers import records
from pairlab.experiments import splink_baseline
from pairlab.matching.groups import pair_counts

RECORDS, TRAINED, PEOPLE = 100_000, 1000, 1_000_000
ROOT = Path(__file__).parents[2]
RELEASE = "e7eba8f"


def run() -> Iterator[Row]:
    logging.getLogger("pairlab").setLevel(logging.ERROR)
    yield from _beside_splink()
    with tempfile.TemporaryDirectory() as folder:
        yield from _match_at_scale(Path(folder))
        yield from _dedupe_at_scale(Path(folder))


def _beside_splink() -> Iterator[Row]:
    people, figures = records.read_febrl4(), records.read_duplicates("historical").records
    first, second, third = (
        pd.DataFrame(table.cells | {"id": table.ids})
        for table in (people.sources, people.targets, figures)
    )
    pairlab.fit(first[:50], second[:50])  # Neither side's imports are timed.
    __import__("splink")
    beside = "Splink, with rules written for the set; CPU seconds"
    ours = _seconds(lambda: pairlab.fit(first, second).match())
    theirs = _seconds(lambda: splink_baseline.predict(people.sources, people.targets))
    yield at_most("`fit` with no matches and `match`, on FEBRL4", beside, ours, theirs, 2)
    ours = _seconds(lambda: pairlab.dedupe(third))
    theirs = _seconds(lambda: splink_baseline.predict(figures))
    yield at_most("`dedupe` on the 50,578 historical figures", beside, ours, theirs, 2)


def _match_at_scale(folder: Path) -> Iterator[Row]:
    for name, size, seed in (("old", TRAINED, 1), ("new", RECORDS, 0)):
        for part, table in zip("abm", mock_shops.generate(size, seed), strict=True):
            table.to_csv(folder / f"{name}_{part}.csv", index=False)
    truth = pd.read_csv(folder / "new_m.csv")

    def matched(source: str | None) -> tuple[float, float, float]:
        options = "--matches old_m.csv --columns name=title --encoder hashing --out model --force"
        _command(f"fit old_a.csv old_b.csv {options}", folder, source)
        used = _command("match model new_a.csv new_b.csv --out found.csv", folder, source)
        found = pd.read_csv(folder / "found.csv").query("accepted == 1")
        return *used, 2 * len(found.merge(truth)) / (len(found) + len(truth))

    work = f"`pairlab match` on {RECORDS:,} new records a side, fitted on {TRAINED:,}"
    seconds, peak, f1 = matched(None)
    yield Row(
        work, "", f"{seconds:.0f} CPU seconds, {peak:.1f} GB. F1 {f1:.3f}", "< 4 GB", peak < 4
    )
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        yield Row("The same", "", f"skipped: needs a git clone that holds commit {RELEASE}")
        return
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    before, _, f1 = matched(str(folder / "src"))
    yield faster("The same", f"commit {RELEASE}, with F1 {f1:.3f}", seconds, before, 3)


def _dedupe_at_scale(folder: Path) -> Iterator[Row]:
    times = []
    for size in (PEOPLE // 10, PEOPLE):
        table, person = mock_people.generate(size)
        table.to_csv(folder / "people.csv", index=False)
        seconds, peak = _command("dedupe people.csv --out groups.csv", folder)
        groups = pd.read_csv(folder / "groups.csv", usecols=["group"]).group.to_numpy()
        right, found, true = pair_counts(groups, np.array(person))
        measured = f"{seconds:.0f} CPU seconds, {peak:.1f} GB. F1 {2 * right / (found + true):.3f}"
        yield Row(f"`pairlab dedupe` on {size:,} people", "", measured, "< 8 GB", peak < 8)
        times.append(seconds)
    yield at_most("Ten times the rows", "a tenth of them", times[1], times[0], 13)


def _seconds(work: Any) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _command(arguments: str, folder: Path, source: str | None = None) -> tuple[float, float]:
    """The CPU seconds and the peak gigabytes of one `pairlab` command."""
    variables = os.environ | ({"PYTHONPATH": source} if source else {})
    command = [sys.executable, "-m", "pairlab", *arguments.split()]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=folder, env=variables, **quiet) as process:
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"`pairlab {arguments}` failed")
    return used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9
