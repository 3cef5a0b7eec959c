"""Held-out quality, as a table and in plain words."""

import math
import textwrap
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pairlab.common.messages import aligned
from pairlab.metrics.intervals import Interval

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Quality:
    """What ``fit`` or ``compare`` found. Print it, or use :attr:`table`.

    ``head`` is the fitted or the recommended head. ``better`` says whether it beats the untrained
    baseline and every control on test data, by more than chance would explain. A directed
    model's ``placing`` says how well it chooses a term's parent.
    """

    head: str
    better: bool
    title: str
    rows: list[dict[str, Any]]
    findings: list[str] = field(default_factory=list)
    placing: "Quality | None" = None

    def __post_init__(self) -> None:
        if isinstance(self.placing, dict):  # As a saved model holds it.
            object.__setattr__(self, "placing", Quality(**self.placing))

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each head, baseline and control."""
        import pandas as pd

        return pd.DataFrame(self.rows)

    def __str__(self) -> str:
        columns = list(dict.fromkeys(name for row in self.rows for name in row))
        cells = [[_cell(row.get(name)) for name in columns] for row in self.rows]
        paragraphs = (textwrap.fill(text, 88, break_on_hyphens=False) for text in self.findings)
        title = textwrap.fill(self.title, 88)
        text = "\n".join([title, "", aligned([columns, *cells], left=(0, 1)), "", *paragraphs])
        return f"{text}\n\n{self.placing}" if self.placing else text

    __repr__ = __str__

    @classmethod
    def of_run(cls, head: str, metrics: dict[str, float], note: str = "") -> "Quality":
        """For a model that an experiment saved."""
        remark = "One run of an experiment, whose table compares it with its baselines."
        row = {"head": head, "kind": "model", **metrics}
        return cls(head, False, "The run's test:", [row], [*filter(None, [note]), remark])


def verdict(subject: str, other: str, metric: str, gain: Interval) -> str:
    """Whether ``subject`` beats ``other``, by the interval of its ``gain`` in ``metric``."""
    margin = f"{metric} {gain.mean:+.3f}"
    if not math.isnan(gain.high):  # A single test case has no interval.
        margin += f" ± {gain.high - gain.mean:.3f} (95% interval)"
    if gain.low > 0:
        return f"{subject} beats {other}: {margin}."
    if gain.high < 0:
        return f"{subject} is worse than {other}: {margin}."
    return f"{subject} is no better than {other}, as far as this test shows: {margin}."


def _cell(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else f"{value:.3f}"
