"""Verdicts on the papers' claims. ``conf/claims`` names a function and its tolerances for each."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from omegaconf import OmegaConf

from pairlab.common.files import conf_dir
from pairlab.report.experiment import read_csv
from pairlab.report.tables import Table
from pairlab.training import build

REPRODUCED = "reproduced"
PARTLY = "partly reproduced"
INCONCLUSIVE = "inconclusive"
NOT_REPRODUCED = "not reproduced"
NOT_RUN = "not run"
PAPERS = ("similarity", "divergence", "crossmodal", "margin")


@dataclass
class Finding:
    """A verdict, our figures with their intervals, and what a reader should know beside them."""

    verdict: str
    ours: str
    note: str = ""


class NotRun(Exception):
    """A run that a claim needs is missing, failed or smaller than its experiment's."""


def verdict(holds: Iterable[bool], direction: Iterable[bool] = (), undecided: bool = False) -> str:
    """The verdict on a claim, from whether it ``holds`` in each setting that it covers.

    ``direction`` says where an interval excludes zero on the paper's side, whatever the size.
    ``undecided`` says that the interval holds both the paper's effect and no effect.
    """
    if undecided:
        return INCONCLUSIVE
    holds = list(holds)
    if holds and all(holds):
        return REPRODUCED
    return PARTLY if _half(holds) or _half(list(direction)) else NOT_REPRODUCED


def _half(settings: list[bool]) -> bool:
    return bool(settings) and 2 * sum(settings) >= len(settings)


class Results:
    """The ``runs.csv`` and ``curves.csv`` files below one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def runs(self, experiment: str, seeds: int, **where: Any) -> pd.DataFrame:
        """The runs with these column values, which must cover ``seeds`` seeds at full size."""
        runs = read_csv(self.folder / experiment / "runs.csv")
        command = f"`python run.py +experiment={experiment}`"
        if runs.empty:
            raise NotRun(f"Needs {command}.")
        for column, value in where.items():
            runs = runs[runs[column] == value] if column in runs else runs[:0]
        which = "".join(f" {column}={value}" for column, value in where.items())
        if (runs["status"] != "ok").any():
            raise NotRun(f"A run of {experiment}{which} failed.")
        # The device is the one change that leaves an experiment whole.
        if changed := set(" ".join(runs["changed"]).split()) - {"trainer=gpu", "trainer=cpu"}:
            raise NotRun(f"{experiment} ran with changed settings ({' '.join(sorted(changed))}).")
        if (found := runs["seed"].nunique()) < seeds:
            raise NotRun(f"{experiment}{which} has {found} of {seeds} seeds. Needs {command}.")
        return runs

    def curves(self, experiment: str, curve: str) -> pd.DataFrame:
        """The rows of one curve."""
        curves = read_csv(self.folder / experiment / "curves.csv")
        if not (curves["curve"] == curve).any():
            raise NotRun(f"{experiment} has no curve '{curve}'.")
        return curves[curves["curve"] == curve]


def identity(results: Results, checks: list[str], tolerance: float, seeds: int = 3) -> Finding:
    """An identity holds when the worst ``error_max`` of each of its checks is within tolerance."""
    runs = [results.runs("checks", seeds, check=check) for check in checks]
    errors = [run["error_max"].max(skipna=False) for run in runs]
    ours = "; ".join(
        f"`{check}`: worst error {error:.1e} in {run['cases'].sum():,.0f} cases"
        for check, error, run in zip(checks, errors, runs, strict=True)
    )
    return Finding(verdict(error <= tolerance for error in errors), ours, f"Tolerance {tolerance}.")


def judge(folder: Path) -> list[Table]:
    """A table of verdicts for each paper."""
    tables = []
    for path in (conf_dir() / "claims" / f"{paper}.yaml" for paper in PAPERS):
        if not path.exists():
            continue
        paper: Any = OmegaConf.to_container(OmegaConf.load(path))
        rows = []
        for name, claim in paper["claims"].items():
            try:
                found = build.instantiate(claim["judge"], results=Results(folder))
            except NotRun as reason:
                found = Finding(NOT_RUN, "–", str(reason))
            rows.append(
                [name, claim["says"], claim["paper"], found.ours, found.verdict, found.note]
            )
        columns = ["Id", "Claim", "Paper", "Ours", "Verdict", "Notes"]
        tables.append(Table(paper["title"], pd.DataFrame(rows, columns=columns)))
    return tables
