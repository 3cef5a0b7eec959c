"""One table for each paper, with its figures beside ours: ``headlines.md`` and ``.tex``."""

from collections.abc import Sequence
from pathlib import Path

from pairlab.common.files import write_text
from pairlab.report.claims import Claim, Paper
from pairlab.report.latex import latex
from pairlab.report.tables import Table

COLUMNS = ["Claim", "Measure", "Paper", "Ours", "Verdict", "Under stress", "Stress test"]
WIDTHS = {"Measure": 0.32, "Paper": 0.18, "Ours": 0.18, "Verdict": 0.15, "Under stress": 0.18}
INTRO = "Means over seeds. [CLAIMS.md](CLAIMS.md) has every claim, its rule and its intervals."


def table(paper: Paper) -> Table:
    """A row for each of the paper's claims that names a ``headline``."""
    rows = [_row(claim) for claim in paper.claims if claim.headline]
    found = Table.of(paper.title, COLUMNS, rows, *filter(None, [paper.caveat]))
    found.widths.update(WIDTHS)
    return found


def write(papers: Sequence[Paper], folder: Path) -> None:
    """Write both files into ``folder``."""
    tables = {paper.name: table(paper) for paper in papers}
    parts = ["# The four papers in numbers", INTRO, *map(Table.markdown, tables.values())]
    write_text(folder / "headlines.md", "\n\n".join(parts) + "\n")
    parts = [latex(found, found.title, f"headline {name}") for name, found in tables.items()]
    write_text(folder / "headlines.tex", "\n".join(parts) + "\n")


def _row(claim: Claim) -> list[str]:
    found, stressed = claim.finding, claim.stressed.figure if claim.stressed else ""
    about = [claim.id, claim.headline, claim.paper]
    return [*about, found.figure, found.verdict, stressed, claim.stress]
