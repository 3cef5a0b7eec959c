"""``report.html``: one file with the claims, and every table and figure."""

import base64
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from importlib.resources import files
from pathlib import Path

from markdown_it import MarkdownIt

from pairlab.report import headlines
from pairlab.report.claims import INTRO, Claim, Paper
from pairlab.report.effects import figure_path
from pairlab.report.experiment import Experiment
from pairlab.report.tables import Table
from pairlab.report.times import times
from pairlab.report.verdicts import INCONCLUSIVE, NOT_REPRODUCED, NOT_RUN, PARTLY, REPRODUCED

SECTIONS = {
    "similarity": "Structured ReLU similarity networks",
    "divergence": "Role-aware divergence heads",
    "crossmodal": "Cross-modal metric learning for AUC",
    "margin": "Margins of homogeneous networks",
    "robustness": "The stress test",
    "best": "Beyond the papers",
    None: "Other runs",
}
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "emphasis"])


def page(papers: Sequence[Paper], experiments: Sequence[Experiment], folder: Path) -> str:
    """The whole document. It loads nothing from anywhere."""
    checked = [p for p in papers if any(c.finding.verdict != NOT_RUN for c in p.claims)]
    sections = {"claims": ("Claims", _claims(checked, folder))} if checked else {}
    for paper, title in SECTIONS.items():
        if members := [e for e in experiments if _section(e) == paper]:
            sections[paper or "other"] = title, "".join(map(_experiment, members))
    if spent := times(experiments):
        sections["times"] = "Time to reproduce", "".join(map(_table, spent))
    if (benchmarks := folder / "benchmarks.md").exists():
        text = benchmarks.read_text("utf-8").partition("\n")[2]
        body = MARKDOWN.render(text.replace("\n## ", "\n### "))
        sections["benchmarks"] = "Benchmarks", f'<div class="scroll prose">{body}</div>'
    links = "".join(f'<a href="#{name}">{title}</a>' for name, (title, _) in sections.items())
    body = "".join(
        f'<h2 id="{name}">{title}</h2>{html}' for name, (title, html) in sections.items()
    )
    style = files(__package__).joinpath("page.css").read_text("utf-8")
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>pairlab report</title><style>{style}</style>\n"
        f"<main><h1>pairlab report</h1><nav>{links}</nav>\n{body}</main></html>\n"
    )


def _section(experiment: Experiment) -> str | None:
    paper = experiment.layout["paper"]
    return paper if paper in SECTIONS else None


def _claims(papers: Sequence[Paper], folder: Path) -> str:
    counts = Counter(claim.finding.verdict for paper in papers for claim in paper.claims)
    order = (REPRODUCED, PARTLY, INCONCLUSIVE, NOT_REPRODUCED, NOT_RUN)
    parts = ["<p>", *(_badge(v, f"{counts[v]} {v}") for v in order if counts[v]), "</p>"]
    parts.append(MARKDOWN.render(INTRO.replace("**", "")))
    for paper in papers:
        numbers = _table(replace(headlines.table(paper), title=""))
        parts += [f"<h3>{escape(paper.title)}</h3>", numbers, *map(_claim, paper.claims)]
        parts.append(_figure(folder / figure_path(paper.name), f"{paper.title}: effects"))
    return "\n".join(parts)


def _claim(claim: Claim) -> str:
    found = claim.finding
    details = "".join(
        f"<dt>{name}</dt><dd>{MARKDOWN.renderInline(text)}</dd>"
        for name, text in (("Paper", claim.paper), ("Ours", claim.ours), ("Notes", found.note))
        if text
    )
    badges = _badge(found.verdict, found.verdict)
    if claim.stress:
        badges += _badge(claim.stress, f"stress test: {claim.stress}")
    return (
        f'<article><header><b>{claim.id}</b><span class="says">{MARKDOWN.renderInline(claim.says)}'
        f"</span>{badges}</header><dl>{details}</dl></article>"
    )


def _badge(verdict: str, text: str) -> str:
    return f'<span class="badge {verdict.replace(" ", "-")}">{text}</span>'


def _experiment(experiment: Experiment) -> str:
    parts = [
        f"<h3>{escape(str(experiment.layout['title']))}</h3>",
        f"<pre>{escape(experiment.command)}</pre>",
        MARKDOWN.render(experiment.layout["note"] or ""),
        *map(_table, experiment.tables),
        f"<details><summary>LaTeX</summary><pre>{escape(experiment.latex)}</pre></details>",
    ]
    for name in experiment.figure_names:
        alt = f"{experiment.layout['title']}: {name}"
        parts.append(_figure(experiment.folder / f"{name}.png", alt))
    return "\n".join(parts)


def _figure(path: Path, alt: str) -> str:
    if not path.exists():
        return ""
    data = base64.b64encode(path.read_bytes()).decode()
    return f'<figure><img alt="{escape(alt)}" src="data:image/png;base64,{data}"></figure>'


def _table(table: Table) -> str:
    title = f"<h4>{escape(table.title)}</h4>" if table.title else ""
    cells = table.text.to_html(index=False, border=0, justify="left").replace("`", "")
    notes = "".join(f'<p class="note">{MARKDOWN.renderInline(note)}</p>' for note in table.notes)
    style = "prose" if table.widths else "scroll"
    return f'{title}<div class="{style}">{cells}</div>{notes}'
