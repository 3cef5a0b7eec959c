"""Each paper's claims with their verdicts on a folder of results, and ``CLAIMS.md``."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pairlab.report import effects
from pairlab.report.tables import Table, escaped
from pairlab.report.verdicts import (
    NOT_RUN,
    PAPERS,
    Effects,
    Finding,
    Results,
    apply_rule,
    stated,
    under_stress,
)

INTRO = (
    "The **verdict** says whether the paper's experiment, run again, shows the claim. It rests on "
    "one model for each run, and on paired 95% intervals over ten seeds. The **stress test** says "
    "whether the finding is real. It applies the same rule to the same data, with the baseline "
    "tuned on the claim's own metric, the strongest control beside it, and intervals that also "
    'cover the sampling of test items. A theorem has none. "Ahead" and "behind" mean that an '
    "interval excludes zero. `make report` computes every word and number here from the runs."
)


@dataclass
class Claim:
    """What the paper ``says``, the figure that it gives, and what we found."""

    id: str
    says: str
    paper: str
    finding: Finding
    stressed: Finding | None = None
    """What the same rule finds in the stress test. A theorem has none."""
    headline: str = ""
    """What the claim's row in its paper's headline table measures, if it has one."""

    @property
    def stress(self) -> str:
        """The stress test's word."""
        return under_stress(self.finding.verdict, self.stressed.verdict) if self.stressed else ""

    @property
    def ours(self) -> str:
        """What the paper's experiment shows, and then what the stress test does."""
        found, stressed = self.finding, self.stressed
        parts = [found.ours]
        if found.unsettled:
            parts.append(f"About {found.unsettled:,} seeds would settle it.")
        if stressed and stressed.ours != found.ours:
            parts.append(f"Stress test: {stressed.ours}")
        return " ".join(parts)

    @property
    def effects(self) -> list[Effects]:
        """The numbers behind the verdict, then those of the stress test that differ."""
        usual = self.finding.effects
        return usual + [
            replace(found, measure=f"stress test: {found.measure}")
            for found in (self.stressed.effects if self.stressed else [])
            if found not in usual
        ]


@dataclass
class Paper:
    """``name`` is that of its file in ``conf/claims``."""

    name: str
    title: str
    claims: list[Claim]
    caveat: str = ""
    """What a reader of its headline table must know, such as which data stands in."""

    @property
    def effects(self) -> list[tuple[str, Effects]]:
        """The numbers behind its verdicts, each with its claim's id."""
        return [(claim.id, found) for claim in self.claims for found in claim.effects]


def check_claims(folder: Path) -> list[Paper]:
    """Every paper, with a finding for each of its claims."""
    usual, stressed, papers = Results(folder), Results(folder, stressed=True), []
    for name in PAPERS:
        paper = stated(name)
        claims = [_judged(key, claim, usual, stressed) for key, claim in paper["claims"].items()]
        papers.append(Paper(name, paper["title"], claims, paper.get("caveat", "")))
    return papers


def _judged(key: str, stated: dict[str, Any], usual: Results, stressed: Results) -> Claim:
    finding = apply_rule(stated["judge"], usual)
    claim = Claim(key, stated["says"], stated["paper"], finding, None, stated.get("headline", ""))
    if finding.verdict != NOT_RUN and not stated.get("theorem"):
        claim.stressed = apply_rule(stated["judge"], stressed)
        finding.note = f"{finding.note} {stated.get('stress', '')}".strip()
    return claim


def markdown(papers: Sequence[Paper]) -> str:
    """For each paper: a row for each claim, the figure of effects, and the notes."""
    links = (
        "[The headline tables](headlines.md) have the main numbers, and "
        f"[{effects.CSV.name}]({effects.CSV.as_posix()}) has every interval."
    )
    parts = ["# Claims", f"{INTRO} {links}"]
    columns = ["Id", "Claim", "Paper", "Ours", "Verdict", "Stress test"]
    for paper in papers:
        rows = [[c.id, c.says, c.paper, c.ours, c.finding.verdict, c.stress] for c in paper.claims]
        parts.append(Table.of(paper.title, columns, rows).markdown(aligned=False))
        if paper.effects:
            figure = effects.figure_path(paper.name).as_posix()
            parts.append(f"![Effects with 95% intervals]({figure})")
        noted = [claim for claim in paper.claims if claim.finding.note]
        parts.append("\n".join(f"- **{c.id}.** {escaped(c.finding.note)}" for c in noted))
    return "\n\n".join(filter(None, parts)) + "\n"
