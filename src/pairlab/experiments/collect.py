"""The rows that a sweep's jobs left → its CSV files."""

import json
import platform
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import pandas as pd

from pairlab.common.files import write_text
from pairlab.experiments.job import Row
from pairlab.experiments.plan import Run
from pairlab.experiments.stored import Stored, read_text_table

PACKAGES = (
    "torch torchvision pytorch-lightning hydra-core omegaconf numpy pandas scipy scikit-learn "
    "scikit-image sentence-transformers transformers timm nltk ogb"
)
LAST = ["params", "seconds", "commit", "changed", "status", "error", "note", "record", "log"]
FORMATS = {"runs": "%.10g", "curves": "%.7g", "validation": "%.5g", "tuning": "%.7g"}


def write_csvs(
    runs: Sequence[Run],
    rows: Sequence[Row],
    folder: Path,
    curve_seeds: int | None,
    beside: Stored | None = None,
) -> None:
    """Curves are kept for the seeds below ``curve_seeds``, or for all. ``beside``'s rows lead."""
    records = [row.get("record", {}) for row in rows]
    settings = pd.DataFrame(
        run.labels | record.get("tuned", {}) for run, record in zip(runs, records, strict=True)
    )
    settings = settings.map(lambda value: json.dumps(value) if isinstance(value, list) else value)
    measured = pd.DataFrame(_measured(record) for record in records)
    has_models = any("model" in record for record in records)
    names = _short_names(list(settings), [*measured, "model"] if has_models else list(measured))
    if beside:  # A setting goes under the name that it has there.
        names = {key: name for key, name in names.items() if key not in beside.runs}
    settings = settings.rename(columns=names)
    about = pd.DataFrame(
        {name: record.get(name) for name in ("seconds", "commit", "note", "record", "log")}
        | {"changed": run.changed, "status": "failed" if "error" in row else "ok"}
        | {name: row[name] for name in ("error", "log") if name in row}
        | ({"model": record.get("model")} if has_models else {})
        for run, row, record in zip(runs, rows, records, strict=True)
    )
    table = pd.concat([settings, measured, about], axis=1)
    labels = [{names.get(key, key): value for key, value in run.labels.items()} for run in runs]
    parts = {
        "runs": [table.reindex(columns=[*table, *(name for name in LAST if name not in table)])],
        "curves": [
            pd.DataFrame({**settings.iloc[index], "curve": name, **columns})
            for index, record in enumerate(records)
            for name, columns in record.get("curves", {}).items()
            if curve_seeds is None or settings["seed"][index] < curve_seeds
        ],
        "validation": [
            pd.DataFrame(own | {"changed": run.changed} | record["validation"])
            for run, own, record in zip(runs, labels, records, strict=True)
            if "validation" in record
        ],
        "tuning": _candidates(runs, records),
    }
    for name, frames in parts.items():
        _write(frames, folder / f"{name}.csv", beside)
    write_text(folder / "versions.txt", _versions())


def _write(frames: list[pd.DataFrame], path: Path, beside: Stored | None) -> None:
    """The rows of ``beside`` are copied as text, so that no digit of them changes."""
    tables = []
    if beside and (beside.folder / path.name).exists():
        tables.append(read_text_table(beside.folder / path.name).assign(beside=beside.name))
    if frames:
        text = pd.concat(frames).to_csv(index=False, float_format=FORMATS[path.stem])
        tables.append(read_text_table(text))
    if not tables:
        path.unlink(missing_ok=True)
        return
    table = pd.concat(tables)
    if path.stem == "runs":
        last = [name for name in (*LAST, "model", "beside") if name in table]
        table = table[[*(name for name in table if name not in last), *last]]
    write_text(path, table.to_csv(index=False))


def _measured(record: dict[str, Any]) -> dict[str, Any]:
    parts = {
        f"{metric}_parts": " ".join(f"{part:.3g}" for part in values)
        for metric, values in record.get("parts", {}).items()
    }
    return record.get("metrics", {}) | record.get("facts", {}) | parts


def _candidates(runs: Sequence[Run], records: Sequence[dict[str, Any]]) -> list[pd.DataFrame]:
    """Every candidate's validation scores, once for all the seeds that share it."""
    tried: dict[tuple[str, str], dict[str, Any]] = {}
    for run, record in zip(runs, records, strict=True):
        labels = {key: value for key, value in run.labels.items() if key != "seed"}
        for candidate in record.get("tried", []):
            seen = tried.setdefault((run.cell, candidate["record"]), labels | candidate)
            if candidate["seconds"] > seen["seconds"]:  # This run had it train on.
                seen |= candidate
    return [pd.DataFrame(list(tried.values()))] if tried else []


def _short_names(keys: list[str], taken: list[str]) -> dict[str, str]:
    """``optimizer.lr`` becomes ``lr``, unless that name would be ambiguous."""
    leaves = {key: key.rpartition(".")[2] for key in keys}
    uses = Counter([*leaves.values(), *taken, *LAST])
    return {key: leaf for key, leaf in leaves.items() if uses[leaf] == 1}


def _versions() -> str:
    lines = [f"# Python {platform.python_version()}"]
    for name in PACKAGES.split():
        with suppress(PackageNotFoundError):
            lines.append(f"{name}=={version(name)}")
    return "\n".join(lines) + "\n"
