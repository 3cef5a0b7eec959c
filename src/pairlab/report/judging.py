"""Each paper's claims, as ``conf/claims`` states them, judged on a folder of results."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from pairlab.common.files import conf_dir
from pairlab.report.verdicts import NOT_RUN, Finding, NotRun, Results
from pairlab.training import build

PAPERS = ("similarity", "divergence", "crossmodal", "margin")


@dataclass
class Claim:
    """What the paper ``says``, the figure that it gives, and what we found."""

    id: str
    says: str
    paper: str
    finding: Finding

    @property
    def ours(self) -> str:
        """The claim's row, in words."""
        return self.finding.ours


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
    for name in PAPERS:
        paper: Any = OmegaConf.to_container(OmegaConf.load(conf_dir() / "claims" / f"{name}.yaml"))
        claims = [
            Claim(key, claim["says"], claim["paper"], _finding(claim["judge"], results))
            for key, claim in paper["claims"].items()
        ]
        papers.append(Paper(name, paper["title"], claims))
    return papers


def _finding(function: dict[str, Any], results: Results) -> Finding:
    try:
        return build.instantiate(function, results=results)
    except NotRun as reason:
        return Finding(NOT_RUN, str(reason))
