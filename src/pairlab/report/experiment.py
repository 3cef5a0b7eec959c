"""One experiment's folder: its CSV files, and the tables and figures made from them."""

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
from pairlab.report import beside, figures, validation
from pairlab.report.latex import latex
from pairlab.report.summaries import full_table, paper_table
from pairlab.report.tables import Table, escaped, label
from pairlab.tasks import build
from pairlab.tasks.outside import leaves

DESCRIPTION = "experiment.json"
REQUIRED = ("data", "head", "seed", "changed", "status", "error", "note")
RENAMED = {"f1_without_rivals": "f1_without_competitors"}  # Stored runs keep their old names.


def read_csv(path: Path) -> pd.DataFrame:
    """One of an experiment's CSV files; an empty frame if there is none."""
    if not path.exists():
        return pd.DataFrame({"curve": []})
    notes = ("commit", "changed", "error", "note", "beside")
    text = dict.fromkeys(("data", "head", "method", "check", "record", "data_hash", *notes), str)
    try:
        # Only an empty cell is missing, since a head may be called NA.
        frame = pd.read_csv(
            path, dtype=text, keep_default_na=False, na_values=[""], low_memory=False
        )
    except ValueError as error:
        raise PairlabError(f"{path} cannot be read: {error}") from error
    frame = frame.rename(columns=RENAMED)
    return frame.fillna({column: "" for column in notes if column in frame})


def experiment_folders(folder: Path) -> dict[str, Path]:
    """By name: ``folder`` itself if it is one experiment's, or else the experiments in it."""
    own = (folder / "runs.csv").is_file()
    found = [folder.resolve()] if own else sorted(p.parent for p in folder.glob("*/runs.csv"))
    if not found:
        raise PairlabError(f"{folder} holds no experiment's runs.csv")
    return {path.name: path for path in found}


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
        runs = read_csv(path := folder / "runs.csv")
        if missing := [column for column in REQUIRED if column not in runs]:
            raise PairlabError(f"{path} is not pairlab's: it has no column '{missing[0]}'")
        if runs.empty:
            raise PairlabError(f"{path} has no runs")
        for metric in described["layout"]["metrics"]:
            if metric in runs and not pd.api.types.is_numeric_dtype(runs[metric]):
                raise PairlabError(
                    f"{path}: the column '{metric}' holds something that is no number"
                )
        runs = beside.kept_apart(runs)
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

    @property
    def tables(self) -> list[Table]:
        """A summary for each value of ``report.split``, then the further tables."""
        split = self.layout["split"]
        summaries = [
            full_table(title, runs, self._keys(runs, split), self.layout["metrics"])
            for title, runs in self._parts(split)
        ]
        return summaries + self._further_tables

    @property
    def latex(self) -> str:
        """The tables for a paper. In its summary the data sets stand side by side."""
        layout, name = self.layout, self.folder.name
        split = None if layout["split"] == "data" else layout["split"]
        sets = self.runs["data"].unique()
        only_data = sets[0] if layout["split"] == "data" and len(sets) == 1 else ""
        metrics, note = layout["metrics"], layout["note"] or ""
        summaries = [
            paper_table(title or only_data, runs, self._keys(runs, split), metrics, note)
            for title, runs in self._parts(split)
        ]
        return "".join(
            latex(table, str(layout["title"]), f"{name} {table.title}", layout.get("names") or {})
            + "\n"
            for table in summaries + self._further_tables
        )

    @property
    def figure_names(self) -> list[str]:
        """The PNG files that :meth:`write` draws, if it has their data."""
        return [*self.layout["figures"], "validation"]

    def write(self) -> str:
        """Write ``table.md``, ``table.tex`` and the figures, and return the Markdown."""
        parts = [
            f"# {escaped(str(self.layout['title']))}",
            escaped(self.layout["note"] or "", bold=True),
        ]
        text = "\n\n".join(filter(None, parts + [t.markdown() for t in self.tables])) + "\n"
        write_text(self.folder / "table.md", text)
        write_text(self.folder / "table.tex", self.latex)
        runs = figures.as_text(self.finished)
        curves, rounds = (
            figures.as_text(beside.kept_apart(read_csv(self.folder / name)))
            for name in ("curves.csv", "validation.csv")
        )
        for name, node in self.layout["figures"].items():
            figures.save(self.folder / f"{name}.png", partial(_figure, node, runs, curves))
        draw = partial(validation.curves, rounds, self._keys(self.runs))
        figures.save(self.folder / "validation.png", draw)
        return text

    @cached_property
    def _further_tables(self) -> list[Table]:
        """The new rows' differences from committed ones, if any, then the config's own tables."""
        if (runs := self.finished).empty:
            return []
        tables = [beside.new_minus_committed(runs, self._keys(runs), self.layout["metrics"])]
        tables += [build.instantiate(node, runs=runs) for node in self.layout["tables"]]
        return [table for table in tables if table is not None and len(table.cells)]

    def _parts(self, split: str | None) -> list[tuple[str, pd.DataFrame]]:
        groups = self.runs.groupby(split, sort=False) if split else [("", self.runs)]
        return [(label(title), runs) for title, runs in groups]

    def _keys(self, runs: pd.DataFrame, split: str | None = None) -> list[str]:
        """The columns that tell the rows of a table of ``runs`` apart."""
        varied = [c for c in ("data", "method", "head") if c in runs and runs[c].nunique() > 1]
        if "method" in varied and runs.groupby("method", dropna=False)["head"].nunique().max() == 1:
            varied = [column for column in varied if column != "head"]  # The method names it.
        columns = dict.fromkeys(self.layout.get("rows") or varied + self.axes)
        keys = [column for column in columns if column not in ("seed", split)] or ["head"]
        return keys + ["changed"] * (runs["changed"].nunique() > 1)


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
        *(
            str(text)
            for text in overrides or []
            if not str(text).startswith(("out_dir=", "dry_run="))
        ),
        *(f"--config-dir={os.path.relpath(folder)}" for folder in folders),
    ]


def _is_ours(node: Any) -> bool:
    drawing = ("pairlab.report.", "pairlab.papers.")
    return all(str(target).startswith(drawing) for target in leaves(node, "_target_"))
