"""Each paper's claims with their verdicts on a folder of results, and ``CLAIMS.md``."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pairlab.report import effects, robustness
from pairlab.report.experiment import read_csv
from pairlab.report.tables import Table, escaped
from pairlab.report.verdicts import PAPERS, Effects, Finding, Results, apply_rule, stated

INTRO = (
    "`make report` computes every sentence and verdict from the `runs.csv` files. The figures show "
    "the numbers behind them, with 95% intervals. Those of differences are paired. An interval "
    'covers the seeds and, where a run records it, the sampling of test items. "Ahead" and '
    '"behind" mean that it excludes zero.'
)


@dataclass
class Claim:
    """What the paper ``says``, the figure that it gives, and what we found."""

    id: str
    says: str
    paper: str
    finding: Finding
    repeats: dict[str, str]
    """Its verdict in each variant of the experiment ``robustness``, if that repeats it."""


@dataclass
class Paper:
    """``name`` is that of its file in ``conf/claims``."""

    name: str
    title: str
    claims: list[Claim]

    @property
    def effects(self) -> list[tuple[str, Effects]]:
        """The numbers behind its verdicts, each with its claim's id."""
        return [(claim.id, found) for claim in self.claims for found in claim.finding.effects]


def check_claims(folder: Path) -> list[Paper]:
    """Every paper, with a finding for each of its claims."""
    results, papers = Results(folder), []
    repeated = robustness.repeated_verdicts(read_csv(folder / "robustness/runs.csv"))
    for name in PAPERS:
        paper, claims = stated(name), []
        for key, claim in paper["claims"].items():
            finding, repeats = apply_rule(claim["judge"], results), repeated.get(key, {})
            finding.note = f"{finding.note} {claim.get('not_repeated', '')}".strip()
            if repeats:
                robustness.mention(repeats, finding)
            claims.append(Claim(key, claim["says"], claim["paper"], finding, repeats))
        papers.append(Paper(name, paper["title"], claims))
    return papers


def markdown(papers: Sequence[Paper]) -> str:
    """For each paper: a row for each claim, the figure of effects, and the notes."""
    link = f"[{effects.CSV.name}]({effects.CSV.as_posix()})"
    parts = ["# Claims", f"{INTRO} The same numbers are in {link}."]
    for paper in papers:
        rows = [[c.id, c.says, c.paper, c.finding.ours, c.finding.verdict] for c in paper.claims]
        table = Table.of(paper.title, ["Id", "Claim", "Paper", "Ours", "Verdict"], rows)
        parts.append(table.markdown(aligned=False))
        if paper.effects:
            figure = effects.figure_path(paper.name).as_posix()
            parts.append(f"![Effects with 95% intervals]({figure})")
        noted = [claim for claim in paper.claims if claim.finding.note]
        parts.append("\n".join(f"- **{c.id}.** {escaped(c.finding.note)}" for c in noted))
    repeated = robustness.verdict_table({c.id: c.repeats for paper in papers for c in paper.claims})
    if len(repeated.cells):
        parts += [repeated.markdown(), "The runs are in [robustness](robustness/table.md)."]
    return "\n\n".join(filter(None, parts)) + "\n"
