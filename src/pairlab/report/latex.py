"""A table as LaTeX, ready for a paper that loads the booktabs package."""

import re

from pylatexenc.latexencode import unicode_to_latex

from pairlab.report.tables import Table

NUMBER = re.compile(r"[+-]?\d|–$|$")
MINUS = re.compile(r"(?<![\w}])-(?=\d)")


def latex(table: Table, subject: str, label: str, note: str = "") -> str:
    """The caption opens with ``subject``. ``note`` goes below the table, before its own notes."""
    cells = table.text
    aligned = "".join("r" if all(map(NUMBER.match, column)) else "l" for _, column in cells.items())
    rows = [
        [_cell(text, (row, column) in table.best) for column, text in values.items()]
        for row, values in cells.iterrows()
    ]
    caption = [f"{subject}: {table.title}." if table.title else f"{subject}.", table.legend]
    if table.best:
        caption.append("The best mean among the methods compared is in bold.")
    lines = [
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{_tex(' '.join(filter(None, caption)))}}}",
        rf"\label{{tab:{re.sub(r'[^A-Za-z0-9_]+', '-', label).strip('-')}}}",
        rf"\begin{{tabular}}{{{aligned}}}",
        r"\toprule",
        _row([_tex(str(column)) for column in cells]),
        r"\midrule",
        *map(_row, rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    if notes := " ".join([note, *table.notes]).replace("**", "").strip():
        lines.append(rf"\par\smallskip{{\footnotesize\raggedright {_tex(notes)}\par}}")
    return "\n".join([*lines, r"\end{table}"])


def _row(cells: list[str]) -> str:
    # A bracket or a star that opens a row would be read as part of the line break before it.
    guard = "{}" if cells[0].startswith(("[", "*")) else ""
    return guard + " & ".join(cells) + r" \\"


def _cell(text: str, best: bool) -> str:
    return rf"\textbf{{{_tex(text)}}}" if best else _tex(text)


def _tex(text: str) -> str:
    plain = " ".join(text.replace("`", "").split())
    return MINUS.sub("$-$", unicode_to_latex(plain, unknown_char_warning=False))
