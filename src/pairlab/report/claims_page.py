"""``CLAIMS.md``: for each paper, a row a claim, the figure of effects, and the notes."""

from collections.abc import Sequence

import pandas as pd

from pairlab.report.effects import CSV, figure_path
from pairlab.report.judging import Paper
from pairlab.report.robustness import verdict_table
from pairlab.report.tables import Table, escaped

INTRO = (
    "`make report` computes every sentence and verdict from the `runs.csv` files. The figures show "
    "the numbers behind them, with 95% intervals. Those of differences are paired. An interval "
    'covers the seeds and, where a run records it, the sampling of test items. "Ahead" and '
    '"behind" mean that it excludes zero.'
)


def markdown(papers: Sequence[Paper]) -> str:
    """The whole page."""
    parts = ["# Claims", f"{INTRO} The same numbers are in [{CSV.name}]({CSV.as_posix()})."]
    for paper in papers:
        rows = [[c.id, c.says, c.paper, c.ours, c.finding.verdict] for c in paper.claims]
        cells = pd.DataFrame(rows, columns=["Id", "Claim", "Paper", "Ours", "Verdict"])
        parts.append(Table(paper.title, cells).markdown(aligned=False))
        if any(claim.finding.effects for claim in paper.claims):
            parts.append(f"![Effects with 95% intervals]({figure_path(paper).as_posix()})")
        notes = [f"- **{c.id}.** {escaped(c.note)}" for c in paper.claims if c.note]
        if notes:
            parts.append("\n".join(notes))
    repeated = verdict_table([c.recheck for paper in papers for c in paper.claims if c.recheck])
    if len(repeated.cells):
        parts += [repeated.markdown(), "The runs are in [robustness](robustness/table.md)."]
    return "\n\n".join(parts) + "\n"
