"""Each paper's claims, as ``conf/claims`` states them, judged on a folder of results."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from omegaconf import OmegaConf

from pairlab.common.files import conf_dir
from pairlab.report.experiment import read_csv
from pairlab.report.repeats import CHOSEN, VARIANTS, Repeats
from pairlab.report.verdicts import NOT_RUN, Finding, NotRun, Results
from pairlab.tasks import build

PAPERS = ("similarity", "divergence", "crossmodal", "margin")


@dataclass
class Recheck:
    """A claim's findings on the runs of ``robustness``, by variant."""

    id: str
    findings: dict[str, Finding]

    @property
    def was_run(self) -> bool:
        """Whether there is a verdict to compare the other variants' with."""
        return self.findings[CHOSEN].verdict != NOT_RUN

    @property
    def flips(self) -> str:
        """A sentence on the variants whose verdict differs from the chosen one's, if any does."""
        chosen, others = self.findings[CHOSEN].verdict, defaultdict(list)
        for variant, finding in self.findings.items():
            if finding.verdict != chosen:
                others[finding.verdict].append(VARIANTS[variant])
        if not others or not self.was_run:
            return ""
        changes = (f"“{verdict}” {' or '.join(where)}" for verdict, where in others.items())
        return f"In the small repeat, “{chosen}” flips to {', and to '.join(changes)}."


@dataclass
class Claim:
    """What the paper ``says``, the figure that it gives, and what we found."""

    id: str
    says: str
    paper: str
    finding: Finding
    recheck: Recheck | None = None
    not_repeated: str = ""
    """Why ``robustness`` leaves out this claim, though it rests on training runs."""

    @property
    def ours(self) -> str:
        """The claim's row, in words."""
        return f"{self.finding.ours} {self.recheck.flips if self.recheck else ''}".strip()

    @property
    def note(self) -> str:
        """What stands below the row."""
        notes = [self.finding.note, self.not_repeated]
        if self.recheck and not self.recheck.was_run:
            notes.append("It was not repeated: `robustness` lacks a run that it needs.")
        return " ".join(filter(None, notes))


@dataclass
class Paper:
    """``name`` is that of its file in ``conf/claims``."""

    name: str
    title: str
    claims: list[Claim]

    @property
    def was_run(self) -> bool:
        """Whether any claim has a verdict."""
        return any(claim.finding.verdict != NOT_RUN for claim in self.claims)


def judge(folder: Path) -> list[Paper]:
    """Every paper, with its findings."""
    results, papers = Results(folder), []
    checks = rechecks(read_csv(folder / "robustness/runs.csv"))
    for name in PAPERS:
        paper = _stated(name)
        claims = [
            Claim(
                key,
                claim["says"],
                claim["paper"],
                _finding(claim["judge"], results),
                checks.get(key),
                claim.get("not_repeated", ""),
            )
            for key, claim in paper["claims"].items()
        ]
        papers.append(Paper(name, paper["title"], claims))
    return papers


def rechecks(runs: pd.DataFrame) -> dict[str, Recheck]:
    """The claims with a ``repeat`` block, whose arguments narrow their function to these runs."""
    if runs.empty:
        return {}
    variants = {variant: Repeats(runs, variant) for variant in VARIANTS}
    checks = {}
    for paper in PAPERS:
        for key, claim in _stated(paper)["claims"].items():
            if "repeat" in claim:
                function = claim["judge"] | claim["repeat"]
                checks[key] = Recheck(key, {v: _finding(function, variants[v]) for v in variants})
    return checks


def _stated(paper: str) -> Any:
    return OmegaConf.to_container(OmegaConf.load(conf_dir() / "claims" / f"{paper}.yaml"))


def _finding(function: dict[str, Any], results: Results) -> Finding:
    try:
        return build.instantiate(function, results=results)
    except NotRun as reason:
        return Finding(NOT_RUN, str(reason))
