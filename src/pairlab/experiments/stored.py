"""A table that an earlier sweep wrote, and which of its rows are runs of a new one."""

import io
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pairlab.common.errors import PairlabError
from pairlab.experiments.plan import Run

# These say where a run was computed, and do not make it another run.
HARDWARE = ("trainer", "trainer.accelerator", "trainer.devices", "trainer.precision", "threads")


@dataclass
class Stored:
    """``runs`` is the ``runs.csv`` of the folder called ``name``, with every cell as text."""

    name: str
    runs: pd.DataFrame

    @classmethod
    def read(cls, folder: str | Path) -> "Stored | None":
        """The table in a folder, if there is one."""
        if not (path := Path(folder, "runs.csv")).is_file():
            return None
        runs = read_text_table(path)
        if lacking := [c for c in ("data", "head", "seed", "changed", "status") if c not in runs]:
            raise PairlabError(f"{path} is not a sweep's table: it has no column '{lacking[0]}'")
        return cls(str(folder), runs)

    @property
    def folder(self) -> Path:
        return Path(self.name)

    def rows_of(self, run: Run, whatever: Collection[str] = ()) -> pd.DataFrame:
        """The finished rows that are ``run``, or would be but for the labels in ``whatever``."""
        changed = _changes(run.changed)
        is_same = self.runs["changed"].map(lambda text: _changes(text) == changed)
        return with_labels(self.runs[is_same & (self.runs["status"] == "ok")], run, whatever)

    def lost_by(self, runs: Sequence[Run], records: Path) -> int:
        """The number of rows that ``runs`` do not make again and that no record can restore."""
        rows = self.runs.reindex(columns=["status", "record", "beside"], fill_value="")
        has_record = rows["record"].map(lambda key: (records / f"{key}.json").exists())
        has_source = rows["beside"].map(lambda name: bool(name) and Path(name, "runs.csv").exists())
        lost = set(rows.index[(rows["status"] == "ok") & ~has_record & ~has_source])
        for run in runs if lost else ():
            lost -= set(self.rows_of(run).index)
        return len(lost)


def read_text_table(source: Path | str) -> pd.DataFrame:
    """A CSV file, or the text of one, with every cell as it is written."""
    try:
        file = source if isinstance(source, Path) else io.StringIO(source)
        return pd.read_csv(file, dtype=str, keep_default_na=False)
    except (OSError, ValueError) as error:
        raise PairlabError(f"{source} cannot be read: {error}") from error


def with_labels(table: pd.DataFrame, run: Run, whatever: Collection[str] = ()) -> pd.DataFrame:
    """The rows that have the run's labels. A column may go by the last part of its key."""
    for key, value in run.labels.items():
        if key not in whatever and key not in HARDWARE:
            column = key if key in table else key.rpartition(".")[2]
            cells = table[column] if column in table else [""] * len(table)
            table = table.loc[[is_same(cell, value) for cell in cells]]
    return table


def is_same(cell: str, value: Any) -> bool:
    """Whether a cell holds this value. ``1``, ``1.0`` and ``1e0`` are one number."""
    try:
        return math.isclose(float(cell), float(value), rel_tol=1e-6)
    except ValueError:
        return cell == str(value)


def _changes(changed: str) -> set[str]:
    return {word for word in changed.split() if word.partition("=")[0] not in HARDWARE}
