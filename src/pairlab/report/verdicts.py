"""Verdicts on the papers' claims. ``conf/claims`` names a rule and its tolerances for each."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from omegaconf import OmegaConf
from scipy.special import stdtrit

from pairlab.common.files import conf_dir
from pairlab.metrics.intervals import Interval, interval
from pairlab.report import stats
from pairlab.report.experiment import read_csv
from pairlab.tasks import build

PAPERS = ("similarity", "divergence", "crossmodal", "margin")
REPRODUCED = "reproduced"
PARTLY = "partly reproduced"
INCONCLUSIVE = "inconclusive"
NOT_REPRODUCED = "not reproduced"
NOT_RUN = "not run"
HOLDS, FADES, UNCLEAR = "holds", "fades", "unclear"
SEEDS = 10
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
    says how the claim was judged, and what a reader should know beside it. ``figure`` is the
    result in a few characters, for the paper's headline table.
    """

    verdict: str
    ours: str
    note: str = ""
    effects: list[Effects] = field(default_factory=list)
    figure: str = ""
    unsettled: int = 0
    """If the intervals are too wide for a verdict, :func:`seeds_to_settle`."""

    def __post_init__(self) -> None:
        if self.unsettled:
            self.verdict = INCONCLUSIVE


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


def verdict(holds: Iterable[bool], direction: Iterable[bool] = ()) -> str:
    """The verdict on a claim, from whether it ``holds`` in each setting that it covers.

    ``direction`` says where an interval excludes zero on the paper's side, whatever the size.
    """
    holds = list(holds)
    if holds and all(holds):
        return REPRODUCED
    return PARTLY if _half(holds) or _half(list(direction)) else NOT_REPRODUCED


def under_stress(usual: str, stressed: str) -> str:
    """The stress test's word, from a rule's verdict on the usual runs and on the stress test's."""
    if stressed in (INCONCLUSIVE, NOT_RUN):
        return UNCLEAR
    is_as_strong = stressed == REPRODUCED or (stressed == PARTLY and usual != REPRODUCED)
    return HOLDS if is_as_strong else FADES


def seeds_to_settle(gains: Iterable[Interval], effect: float) -> int:
    """0, unless a claim fails only because its intervals cannot tell ``effect`` from zero.

    Then the number of seeds at which they could, if the means and the spreads stay as they are.
    """
    gains, seeds, found = list(gains), SEEDS, _width(SEEDS)
    while _too_wide([_scaled(gain, _width(seeds) / found) for gain in gains], effect):
        seeds += 1 + seeds // 100
    return seeds if seeds > SEEDS else 0


def _too_wide(gains: list[Interval], effect: float) -> bool:
    """A claim holds in part once half of its settings' ``gains`` lie above zero."""
    could_hold = [gain.low > 0 or gain.high >= effect > 0 for gain in gains]
    return _half(could_hold) and not _half([gain.low > 0 for gain in gains])


def _width(seeds: int) -> float:
    """Half of Student's 95% interval, for a standard deviation of 1."""
    return float(stdtrit(seeds - 1, 0.975)) / seeds**0.5


def _scaled(gain: Interval, factor: float) -> Interval:
    return Interval(*(gain.mean + factor * (end - gain.mean) for end in gain))


def _half(settings: list[bool]) -> bool:
    return bool(settings) and 2 * sum(settings) >= len(settings)


def how_many(holds: Iterable[bool], things: str) -> str:
    """``all 5 data sets``, ``2 of 5 data sets`` or ``none of 5 data sets``."""
    holds = list(holds)
    count, total = sum(holds), len(holds)
    if count < total:
        return f"{count or 'none'} of {total} {things}"
    return f"both {things}" if total == 2 else f"all {total} {things}"


def named(holds: Mapping[str, bool]) -> str:
    """The data sets on which something holds: ``SICK and GO``, say, or ``all 5 data sets``."""
    *others, last = [name for name in holds if holds[name]] or ["no data set"]
    if len(holds) > 2 and all(holds.values()):
        return how_many(holds.values(), "data sets")
    return f"{', '.join(others)} and {last}" if others else last


class Results:
    """The ``runs.csv`` files below one folder, as a verdict reads them or as the stress test does.

    A rule is written once for both. Where it is ``stressed``, an interval also covers the sampling
    of test items, and :meth:`selected_on` gives the runs of the experiment ``robustness``.
    """

    def __init__(self, folder: Path, stressed: bool = False) -> None:
        self.folder, self.stressed = folder, stressed
        self._files: dict[str, pd.DataFrame] = {}

    def runs(self, experiment: str, seeds: int = SEEDS, **where: Any) -> pd.DataFrame:
        """The runs with these column values, which must cover ``seeds`` seeds at full size."""
        runs = self._read(experiment)
        command = f"`python run.py +experiment={experiment}`"
        if runs.empty:
            raise NotRun(f"Needs {command}.")
        runs = stats.select(runs, **where)
        which = "".join(f" {column}={value}" for column, value in where.items())
        if (runs["status"] != "ok").any():
            raise NotRun(f"A run of {experiment}{which} failed.")
        # The device is the one change that leaves an experiment whole.
        if changed := set(" ".join(runs["changed"]).split()) - DEVICES:
            raise NotRun(f"{experiment} ran with changed settings ({' '.join(sorted(changed))}).")
        if (found := runs["seed"].nunique()) < seeds:
            raise NotRun(f"{experiment}{which} has {found} of {seeds} seeds. Needs {command}.")
        return runs

    def repeated(self, name: str, seeds: int = SEEDS, **where: Any) -> pd.DataFrame:
        """The stress test's own runs of the experiment ``name``."""
        return self.runs("robustness", seeds, **{"of": name} | where)

    def selected_on(self, metric: str, experiment: str, **where: Any) -> pd.DataFrame:
        """The runs for a claim about ``metric``: the table's, or under stress those tuned on it."""
        if self.stressed:
            return self.repeated(experiment, monitor=metric, **where)
        return self.runs(experiment, **where)

    def mean(self, runs: pd.DataFrame, metric: str) -> Interval:
        """The interval of a metric's mean."""
        return stats.mean_of(runs, metric) if self.stressed else interval(runs[metric])

    def paired(self, a: pd.DataFrame, b: pd.DataFrame, metric: str) -> Interval:
        """The interval of a − b, with runs matched by their seed."""
        if not self.stressed:
            a, b = a[["seed", metric]], b[["seed", metric]]
        return stats.paired(a, b, metric)

    def curves(self, experiment: str) -> pd.DataFrame:
        """The points of an experiment's curves."""
        if (curves := read_csv(self.folder / experiment / "curves.csv")).empty:
            raise NotRun(f"{experiment} has no curves.")
        return curves

    def _read(self, experiment: str) -> pd.DataFrame:
        if experiment not in self._files:
            runs = read_csv(self.folder / experiment / "runs.csv")
            # Beside other experiments' columns, a key such as `data.spread` may keep its long name.
            short = {str(key).rpartition(".")[2]: runs[key] for key in runs if "." in str(key)}
            if "repeat" in runs:
                runs = runs.assign(**short, of=runs["experiment"])
            self._files[experiment] = runs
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


def identity(results: Results, checks: list[str], tolerance: float) -> Finding:
    """An identity holds when the worst ``error_max`` of each of its checks is within tolerance."""
    runs = pd.concat(results.runs("checks", check=check) for check in checks)
    worst = runs["error_max"].max(skipna=False)
    error = "there is no error" if worst == 0 else f"the worst error is {worst:.0e}"
    names = " and ".join(f"`{check}`" for check in checks)
    return Finding(
        verdict([worst <= tolerance]),
        f"In {runs['cases'].sum():,.0f} generated cases {error}.",
        f"Checked by {names}, with a tolerance of {tolerance:g}.",
    )
