"""One round of review on two tables of 5,000 generated records, through the commands."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import mock_shops
import openpyxl
import pandas as pd

from benchmarks.common import Row, children_seconds

SIZE, LIMIT = 5000, 20
FIT = "fit shop.csv supplier.csv --columns name=title --out model --force"


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = mock_shops.write(Path(name), size=SIZE)
        _pairlab(folder, FIT)
        seconds = _pairlab(folder, "review model --count 50 --out review.xlsx")
        _answer(folder / "review.xlsx", mock_shops.generate(SIZE)[2])
        seconds += _pairlab(folder, f"{FIT} --reviewed review.xlsx")
    work = f"`review` and then `fit --reviewed` on {SIZE:,} × {SIZE:,} records, with start-up"
    yield Row(work, "", f"{seconds:.1f} CPU seconds", f"< {LIMIT} s", seconds < LIMIT)


def _pairlab(folder: Path, command: str) -> float:
    start = children_seconds()
    arguments = [sys.executable, "-m", "pairlab", *command.split()]
    subprocess.run(arguments, cwd=folder, check=True, capture_output=True)
    return children_seconds() - start


def _answer(path: Path, truth: pd.DataFrame) -> None:
    matches, book = set(map(tuple, truth.to_numpy())), openpyxl.load_workbook(path)
    for source, target, label, *_ in book.active.iter_rows(min_row=2):
        label.value = "yes" if (source.value, target.value) in matches else "no"
    book.save(path)
