"""Verdicts on the papers' claims. ``conf/claims`` names a rule and its tolerances for each."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from omegaconf import OmegaConf

from pairlab.common.files import conf_dir
from pairlab.metrics.intervals import Interval
from pairlab.report.experiment import read_csv
from pairlab.report.stats import select
from pairlab.tasks import build

PAPERS = ("similarity", "divergence", "crossmodal", "margin")
REPRODUCED = "reproduced"
PARTLY = "partly reproduced"
INCONCLUSIVE = "inconclusive"
NOT_REPRODUCED = "not reproduced"
NOT_RUN = "not run"
ON_GPU = {"trainer=gpu", "trainer.accelerator=gpu"}
DEVICES = {*ON_GPU, "trainer=cpu"}


@dataclass
class Effects:
    """One measure in several settings, each with its 95% interval: a panel of a paper's figure."""

    measure: str
    values: Mapping[str, Interval]
    paper: float | Mapping[str, float] | None = None
    """The paper's value, for all settings or for some."""
    reference: float | None = 0.0
    """The value that means no effect, or the target that the verdict uses."""

    def paper_value(self, setting: str) -> float | None:
        """What the paper gives for ``setting``, if anything."""
        return self.paper.get(setting) if isinstance(self.paper, Mapping) else self.paper


@dataclass
class Finding:
    """A verdict, and the numbers behind it.

    ``ours`` is one plain sentence with no interval in it: those belong in ``effects``. ``note``
    says how the claim was judged, and what a reader should know beside it.
    """

    verdict: str
    ours: str
    note: str = ""
    effects: list[Effects] = field(default_factory=list)


class NotRun(Exception):
    """A run that a claim needs is missing, failed or smaller than its experiment's."""


def optional(note: Callable[..., str]) -> Callable[..., str]:
    """Marks a note that decides nothing, and so is left out when its runs are missing."""

    def note_or_nothing(*arguments: Any) -> str:
        try:
            return note(*arguments)
        except NotRun:
            return ""

    return note_or_nothing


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


def too_wide(gains: Iterable[Interval], effect: float) -> bool:
    """Whether a claim fails only because its intervals are too wide to tell ``effect`` from zero.

    A claim holds in part once half of its settings' ``gains`` lie above zero.
    """
    gains = list(gains)
    could_hold = [gain.low > 0 or gain.high >= effect for gain in gains]
    return _half(could_hold) and not _half([gain.low > 0 for gain in gains])


def _half(settings: list[bool]) -> bool:
    return bool(settings) and 2 * sum(settings) >= len(settings)


def how_many(holds: Iterable[bool], things: str) -> str:
    """``all 5 data sets``, ``2 of 5 data sets`` or ``none of 5 data sets``."""
    holds = list(holds)
    count, total = sum(holds), len(holds)
    if count < total:
        return f"{count or 'none'} of {total} {things}"
    return f"both {things}" if total == 2 else f"all {total} {things}"


class Results:
    """The ``runs.csv`` files below one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files: dict[str, pd.DataFrame] = {}

    def runs(self, experiment: str, seeds: int, **where: Any) -> pd.DataFrame:
        """The runs with these column values, which must cover ``seeds`` seeds at full size."""
        runs = self._read(experiment)
        command = f"`python run.py +experiment={experiment}`"
        if runs.empty:
            raise NotRun(f"Needs {command}.")
        runs = select(runs, **where)
        which = "".join(f" {column}={value}" for column, value in where.items())
        if (runs["status"] != "ok").any():
            raise NotRun(f"A run of {experiment}{which} failed.")
        # The device is the one change that leaves an experiment whole.
        if changed := set(" ".join(runs["changed"]).split()) - DEVICES:
            raise NotRun(f"{experiment} ran with changed settings ({' '.join(sorted(changed))}).")
        if (found := runs["seed"].nunique()) < seeds:
            raise NotRun(f"{experiment}{which} has {found} of {seeds} seeds. Needs {command}.")
        return runs

    def _read(self, experiment: str) -> pd.DataFrame:
        if experiment not in self._files:
            self._files[experiment] = read_csv(self.folder / experiment / "runs.csv")
        return self._files[experiment]


def stated(paper: str) -> Any:
    """A paper's file in ``conf/claims``."""
    return OmegaConf.to_container(OmegaConf.load(conf_dir() / "claims" / f"{paper}.yaml"))


def apply_rule(rule: dict[str, Any], results: Results) -> Finding:
    """Call a claim's function. Without the runs that it needs, the verdict is "not run"."""
    try:
        return build.instantiate(rule, results=results)
    except NotRun as reason:
        return Finding(NOT_RUN, str(reason))


def identity(results: Results, checks: list[str], tolerance: float, seeds: int = 3) -> Finding:
    """An identity holds when the worst ``error_max`` of each of its checks is within tolerance."""
    runs = pd.concat(results.runs("checks", seeds, check=check) for check in checks)
    worst = runs["error_max"].max(skipna=False)
    error = "there is no error" if worst == 0 else f"the worst error is {worst:.0e}"
    names = " and ".join(f"`{check}`" for check in checks)
    return Finding(
        verdict([worst <= tolerance]),
        f"In {runs['cases'].sum():,.0f} generated cases {error}.",
        f"Checked by {names}, with a tolerance of {tolerance:g}.",
    )
