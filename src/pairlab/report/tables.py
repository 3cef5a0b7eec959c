"""Tables of mean ± sd, and their Markdown."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from pairlab.metrics.intervals import Interval
from pairlab.report.stats import paired

# A code span, or a character that would start HTML, an entity, a link, emphasis or a formula.
MARKUP = re.compile(
    r"(?P<code>`[^`]+`)|(?P<bold>\*\*)|<(?=[A-Za-z/!?])|&(?=#?\w+;)|(?<=\])\(|(?<!\w)_|[*$\\`]"
)
METHOD_COLUMNS = ("method", "head")


@dataclass
class Table:
    """Cells of text or intervals, with a title above and notes below."""

    title: str
    cells: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    legend: str = ""
    """What the cells hold, for a caption."""
    best: set[tuple[Hashable, Hashable]] = field(default_factory=set)
    """The row and column of each value that a paper would set in bold."""
    widths: dict[Hashable, float] = field(default_factory=dict)
    """Columns of words that should wrap, each with its share of the line in LaTeX."""

    @classmethod
    def of(cls, title: str, columns: Sequence[str], rows: Iterable[list], *notes: str) -> "Table":
        """A table from its rows."""
        return cls(title, pd.DataFrame(list(rows), columns=list(columns)), list(notes))

    @property
    def text(self) -> pd.DataFrame:
        """The cells as they are printed."""
        return self.cells.map(cell_text)

    def markdown(self, aligned: bool = True) -> str:
        """Aligned columns read well in a terminal too, unless the cells hold sentences."""
        rows = [list(self.cells.columns), *self.text.to_numpy().tolist()]
        rows = [[escaped(str(cell)).replace("|", "\\|") for cell in row] for row in rows]
        widths = [max(3, *map(len, column)) if aligned else 3 for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        lines = ("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
        title = [f"## {escaped(self.title)}"] if self.title else []
        return "\n\n".join(
            [*title, "\n".join(lines), *(escaped(note, bold=True) for note in self.notes)]
        )


def escaped(text: str, bold: bool = False) -> str:
    """One line of Markdown that shows ``text`` as it is, but for `code`, and perhaps **bold**."""

    def escape(found: re.Match[str]) -> str:
        if found["code"] or (bold and found["bold"]):
            return found[0]
        if found["bold"]:
            return r"\*\*"
        return {"<": "&lt;", "&": "&amp;"}.get(found[0], f"\\{found[0]}")

    return MARKUP.sub(escape, " ".join(text.split()))


def cell_text(cell: object) -> str:
    """An interval from one seed is only its mean, and from none a gap."""
    if not isinstance(cell, Interval):
        return str(cell)
    if pd.isna(cell.low):
        return "–" if pd.isna(cell.mean) else f"{cell.mean:+.4f}"
    return f"{cell:+.4f}"


def label(value: object) -> str:
    """A setting as a table shows it."""
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:g}"
    return str(value)


def mean_sd(values: pd.Series, spec: str = ".3f") -> str:
    """``0.912 ± 0.004``. An undefined quantity shows as a gap."""
    values = values.dropna()
    if values.empty:
        return "–"
    mean = values.mean()
    spec = ".2e" if 0 < abs(mean) < 5e-4 or abs(mean) >= 1e5 else spec
    return f"{mean:{spec}}" + (f" ± {values.std():{spec}}" if len(values) > 1 else "")


def _spec(column: pd.Series) -> str:
    """A format that keeps the digits of a column of small numbers, and gives steps no decimals."""
    sizes = column.dropna().astype(float).abs()
    if 0 < sizes.max() < 0.005:
        return ".2e"
    return ".0f" if sizes.max() >= 100 and (sizes % 1 == 0).all() else ".3f"


def measured(runs: pd.DataFrame, metrics: Iterable[str]) -> list[str]:
    """Those of ``metrics`` that some run has."""
    return [metric for metric in metrics if metric in runs and runs[metric].notna().any()]


def summary(runs: pd.DataFrame, by: Sequence[str], metrics: Sequence[str]) -> pd.DataFrame:
    """One row for each value of ``by``: its metrics over seeds, and how many runs it has."""
    rows = []
    specs = {metric: _spec(runs[metric]) for metric in metrics if metric in runs}
    for values, group in runs.groupby(list(by), sort=False, dropna=False):
        failed = int((group["status"] != "ok").sum())
        count = f"{len(group) - failed}" + (f", {failed} failed" if failed else "")
        cells = ["failed" if failed == len(group) else mean_sd(group[m], specs[m]) for m in metrics]
        rows.append([*map(label, values), *cells, count])
    return pd.DataFrame(rows, columns=[*by, *metrics, "runs"])


def differences(
    runs: pd.DataFrame, column: str, first: str, second: str, by: Sequence[str], metrics: list[str]
) -> Table:
    """Paired intervals of ``first`` − ``second``, two values of ``column``, for each ``by``."""
    by, metrics, rows = [c for c in by if c in runs], [m for m in metrics if m in runs], []
    for values, group in runs.groupby([*by, "changed"], sort=False, dropna=False):
        a, b = (group[group[column] == side] for side in (first, second))
        if len(set(a["seed"]) & set(b["seed"])) > 1:
            rows.append([*map(label, values[:-1]), *(paired(a, b, m) for m in metrics)])
    return Table.of(f"{first} − {second}, with paired 95% intervals", [*by, *metrics], rows)
