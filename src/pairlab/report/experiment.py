"""One experiment's folder: its two CSV files, and the table and figures made from them."""

import json
import os
import shlex
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd
from omegaconf import DictConfig, OmegaConf

from pairlab.common.errors import PairlabError
from pairlab.common.files import conf_dir, write_text
from pairlab.report import figures
from pairlab.report.latex import latex
from pairlab.report.summaries import summary_table
from pairlab.report.tables import Table, escaped, label
from pairlab.tasks import build
from pairlab.tasks.outside import leaves

DESCRIPTION = "experiment.json"
RENAMED = {"f1_without_rivals": "f1_without_competitors"}  # Stored runs keep their old names.


def read_csv(path: Path) -> pd.DataFrame:
    """``runs.csv`` or ``curves.csv``; an empty frame if there is none."""
    if not path.exists():
        return pd.DataFrame({"curve": []})
    notes = ("commit", "changed", "error", "note")
    text = dict.fromkeys(("data", "head", "method", "check", "record", *notes), str)
    try:
        # Only an empty cell is missing, since a head may be called NA.
        frame = pd.read_csv(
            path, dtype=text, keep_default_na=False, na_values=[""], low_memory=False
        )
    except ValueError as error:
        raise PairlabError(f"{path} cannot be read: {error}") from error
    frame = frame.rename(columns=RENAMED)
    return frame.fillna({column: "" for column in notes if column in frame})


@dataclass
class Experiment:
    """``layout`` is the config's ``report`` block; ``axes`` are the keys that its grid varies."""

    folder: Path
    layout: dict[str, Any]
    axes: list[str]
    runs: pd.DataFrame
    arguments: list[str] = field(default_factory=list)
    """Those of the command that made the runs."""
    complete: bool = True
    """Whether ``layout`` has all the tables and figures that the command asked for."""

    @classmethod
    def of_sweep(cls, folder: Path, config: DictConfig) -> "Experiment":
        """The experiment that ``config``, with its ``hydra`` node, has just run into ``folder``.

        What the folder's name does not tell of the command is kept in it, for :meth:`load`.
        """
        layout, axes = _layout_and_axes(config)
        described = {"arguments": _arguments(config), "axes": axes, "layout": layout}
        usual = _usual(folder.name)
        own = {name: value for name, value in described.items() if value != usual[name]}
        if own:
            write_text(folder / DESCRIPTION, json.dumps({"format": 1, **own}, indent=1) + "\n")
        else:
            (folder / DESCRIPTION).unlink(missing_ok=True)
        return cls._described(folder, described)

    @classmethod
    def load(cls, folder: Path) -> "Experiment":
        """An experiment from its folder. A file there cannot make us import outside code."""
        described, path = _usual(folder.name), folder / DESCRIPTION
        try:
            described |= json.loads(path.read_bytes()) if path.exists() else {}
        except ValueError as error:
            raise PairlabError(f"{path} cannot be read: {error}") from error
        experiment = cls._described(folder, described)
        layout = experiment.layout
        if not _is_ours(layout):
            layout["tables"] = list(filter(_is_ours, layout["tables"]))
            experiment.complete = False
        return experiment

    @classmethod
    def _described(cls, folder: Path, described: dict[str, Any]) -> "Experiment":
        runs = read_csv(folder / "runs.csv")
        axes = [key if key in runs else key.rpartition(".")[2] for key in described["axes"]]
        axes = [axis for axis in axes if axis in runs]
        return cls(folder, described["layout"], axes, runs, described["arguments"])

    @property
    def finished(self) -> pd.DataFrame:
        """The runs that did not fail."""
        return self.runs[self.runs["status"] == "ok"]

    @property
    def command(self) -> str:
        """The command that makes these runs again."""
        return shlex.join(["python", "run.py", *self.arguments])

    @cached_property
    def tables(self) -> list[Table]:
        """A summary for each value of ``report.split``, then the config's own tables."""
        split = self.layout["split"]
        parts = self.runs.groupby(split, sort=False) if split else [("", self.runs)]
        tables = [self._summary(label(title), part) for title, part in parts]
        if len(self.finished):
            tables += [build.instantiate(n, runs=self.finished) for n in self.layout["tables"]]
        return [table for table in tables if table is not None and len(table.cells)]

    def write(self) -> str:
        """Write ``table.md``, ``table.tex`` and the figures, and return the Markdown."""
        parts = [
            f"# {escaped(str(self.layout['title']))}",
            escaped(self.layout["note"] or "", bold=True),
        ]
        text = "\n\n".join(filter(None, parts + [t.markdown() for t in self.tables])) + "\n"
        write_text(self.folder / "table.md", text)
        write_text(self.folder / "table.tex", "".join(f"{self.latex(t)}\n" for t in self.tables))
        runs, curves = map(figures.as_text, (self.finished, read_csv(self.folder / "curves.csv")))
        for name, node in self.layout["figures"].items():
            figures.save(self.folder / f"{name}.png", partial(_figure, node, runs, curves))
        return text

    def latex(self, table: Table) -> str:
        """One of :attr:`tables`, labelled by the experiment's name and its own title."""
        name = f"{self.folder.name} {table.title}"
        return latex(table, str(self.layout["title"]), name, self.layout["note"] or "")

    def _summary(self, title: str, runs: pd.DataFrame) -> Table:
        varied = [c for c in ("data", "method", "head") if c in runs and runs[c].nunique() > 1]
        if "method" in varied:  # A method names its head.
            varied = [column for column in varied if column != "head"]
        columns = dict.fromkeys(self.layout.get("rows") or varied + self.axes)
        by = [column for column in columns if column not in ("seed", self.layout["split"])]
        return summary_table(title, runs, by or ["head"], self.layout["metrics"])


def _figure(node: Any, runs: pd.DataFrame, curves: pd.DataFrame) -> Any:
    return build.instantiate(node, runs=runs, curves=curves) if node and len(runs) else None


def _usual(name: str) -> dict[str, Any]:
    """The description of a folder that its experiment's plain command wrote."""
    known = (conf_dir() / "experiment" / f"{name}.yaml").exists()
    arguments = [f"+experiment={name}"] if known else []
    layout, axes = _layout_and_axes(build.compose(arguments, with_hydra=True))
    return {"arguments": arguments, "axes": axes, "layout": layout}


def _layout_and_axes(config: DictConfig) -> tuple[Any, list[str]]:
    axes = [key.lstrip("+") for key in config.hydra.sweeper.get("params") or {}]
    return OmegaConf.to_container(config.report, resolve=True), axes


def _arguments(config: DictConfig) -> list[str]:
    """The command's arguments, less those that say where and how it ran."""
    sources = config.hydra.runtime.config_sources
    folders = [source.path for source in sources if source.provider == "command-line"]
    overrides = OmegaConf.to_container(config.hydra.overrides.task)
    return [
        *(str(text) for text in overrides or [] if not str(text).startswith("out_dir=")),
        *(f"--config-dir={os.path.relpath(folder)}" for folder in folders),
    ]


def _is_ours(node: Any) -> bool:
    drawing = ("pairlab.report.", "pairlab.papers.")
    return all(str(target).startswith(drawing) for target in leaves(node, "_target_"))
