"""A table as LaTeX, ready for a paper that loads the booktabs package."""

import itertools
import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import pandas as pd
from omegaconf import OmegaConf
from pylatexenc.latexencode import unicode_to_latex

from pairlab.metrics.intervals import Interval
from pairlab.report.tables import Table, cell_text

NUMBER = r"[+-]?\d+(?:\.\d+)?(?:e[+-]\d+)?"
# A number, then perhaps its sd or its interval, then perhaps a dagger.
ESTIMATE = re.compile(rf"({NUMBER})(?: (± {NUMBER}|\[{NUMBER}, {NUMBER}\]))?(†?)")
# In a sentence: code, a word with an underscore or before a colon, or either side of "a − b".
NAME = re.compile(r"`([^`]+)`|(\w+_\w+|\w+(?= − |: )|(?<= − )\w+)")
# With graphicx, a table that is wider than the line shrinks to fit it.
FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
# Unlike \raggedright, this leaves the command that ends a row as it is.
RAGGED = r"\rightskip0pt plus 3em\relax "


class Names:
    """Display names: those of ``names.yaml``, and an experiment's ``own``, which come first."""

    def __init__(self, own: Mapping[str, Any]) -> None:
        own = {str(key): str(name) for key, name in own.items()}
        self.columns, self.values = (_usual_names()[kind] | own for kind in ("columns", "values"))

    def of_value(self, value: str) -> str:
        """A data set, head or method."""
        return self.values.get(value, value)

    def of_column(self, column: str) -> str:
        """A metric or a setting, or else a data set or head that has a column."""
        return self.columns.get(column) or self.of_value(column)

    def of_cells(self, cells: pd.Series) -> list[str]:
        """A column's cells. Two names that would read the same stay as they are."""
        name = self.of_column if cells.name == "metric" else self.of_value
        uses = Counter(map(name, set(cells)))
        return [name(cell) if uses[name(cell)] == 1 else cell for cell in cells]

    def within(self, text: str) -> str:
        """``text`` with the names in it replaced."""

        def replace(found: re.Match[str]) -> str:
            code, word = found.groups()
            if code:  # `auc` is the metric, and "auc − hinge" is about the loss.
                return found[0] if self.of_column(code) == code else self.of_column(code)
            return self.of_column(word) if "_" in word else self.of_value(word)

        return NAME.sub(replace, text)


@cache
def _usual_names() -> Any:
    text = files(__package__).joinpath("names.yaml").read_text("utf-8")
    return OmegaConf.to_container(OmegaConf.create(text))


def latex(table: Table, subject: str, label: str, own_names: Mapping[str, Any] = {}) -> str:
    """The caption opens with ``subject``. A column ``(group, name)`` is set under its group."""
    names = Names(own_names)
    cells = table.cells.apply(lambda column: names.of_cells(_rounded(column)))
    rows = [
        [
            RAGGED * (column in table.widths) + _cell(text, (row, column) in table.best)
            for column, text in line.items()
        ]
        for row, line in cells.iterrows()
    ]
    title = names.within(names.of_value(table.title))
    caption = [f"{subject}." if title in subject else f"{subject}: {title}.", table.legend]
    if table.best:
        caption.append("The best mean among the methods compared is in bold.")
    aligned = [_alignment(list(column), table.widths.get(name)) for name, column in cells.items()]
    lines = [
        r"\begin{table}",
        r"\centering\small\frenchspacing\setlength{\tabcolsep}{4pt}",
        r"\providecommand{\resizebox}[3]{#3}",
        rf"\caption{{{_tex(' '.join(filter(None, caption)))}}}",
        rf"\label{{tab:{re.sub(r'[^A-Za-z0-9_]+', '-', label).strip('-')}}}\smallskip",
        FIT,
        rf"\begin{{tabular}}{{{''.join(aligned)}}}",
        r"\toprule",
        *_header(list(cells), names),
        r"\midrule",
        *(_row(row) + r" \addlinespace" * bool(table.widths) for row in rows),
        r"\bottomrule",
        r"\end{tabular}}",
    ]
    if notes := names.within(" ".join(table.notes)).replace("**", "").strip():
        lines.append(rf"\par\smallskip{{\footnotesize\raggedright {_tex(notes)}\par}}")
    return "\n".join([*lines, r"\end{table}"])


def _header(columns: list[Any], names: Names) -> list[str]:
    pairs = [column if isinstance(column, tuple) else ("", str(column)) for column in columns]
    headings = [names.of_column(name) for _, name in pairs]
    below = _row([_tex(heading) for heading in headings])
    above, rules, first = [], "", 1
    for group, members in itertools.groupby(group for group, _ in pairs):
        width = len(list(members))
        above.append(rf"\multicolumn{{{width}}}{{c}}{{{_tex(names.of_value(group))}}}")
        if group:
            rules += rf"\cmidrule(lr){{{first}-{first + width - 1}}}"
        first += width
    return [_row(above), rules, below] if rules else [below]


def _rounded(column: pd.Series) -> pd.Series:
    """A column of intervals that are all wider than 0.01 needs only three decimals."""
    is_wide = all(isinstance(cell, Interval) and cell.high - cell.low > 0.01 for cell in column)
    return column.map("{:+.3f}".format if is_wide else cell_text)


def _alignment(column: list[str], width: float | None) -> str:
    """Bare numbers go right. Means go left, where they line up with or without an sd."""
    if width:
        return rf"p{{{width}\linewidth}}"
    return "r" if all(re.fullmatch(rf"{NUMBER}|–|", cell) for cell in column) else "l"


def _row(cells: list[str]) -> str:
    # A bracket or a star that opens a row would be read as part of the line break before it.
    guard = "{}" if cells[0].startswith(("[", "*")) else ""
    return guard + " & ".join(cells) + r" \\"


def _cell(text: str, best: bool) -> str:
    if not (found := ESTIMATE.fullmatch(text)):
        return _tex(text)
    mean, spread, dagger = found.groups()
    mean = rf"\textbf{{{_numbers(mean)}}}" if best else _numbers(mean)
    spread = rf"{{\scriptsize\,{_numbers(spread)}}}" if spread else ""
    return mean + spread + (r"$^\dagger$" if dagger else "")


def _numbers(text: str) -> str:
    text = re.sub(r"\b0\.0+e\+00", "0", text)
    text = re.sub(r"(?<!e)([+-])", r"$\1$", text).replace("± ", r"$\pm$")
    return re.sub(r"e([+-]\d+)", lambda found: rf"${{\times}}10^{{{int(found[1])}}}$", text)


def _tex(text: str) -> str:
    """Text as it is, with `code` in typewriter type."""
    parts = re.split(r"`([^`]+)`", " ".join(text.split()))
    encoded = [unicode_to_latex(part, unknown_char_warning=False) for part in parts]
    encoded[1::2] = [r"\texttt{" + code.replace("--", "-{}-") + "}" for code in encoded[1::2]]
    return "".join(encoded)
