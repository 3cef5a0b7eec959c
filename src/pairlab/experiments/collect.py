"""The rows that a sweep's jobs left → ``runs.csv`` and ``curves.csv``."""

import json
import platform
from collections import Counter
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import pandas as pd

from pairlab.common.files import write_text

PACKAGES = (
    "torch torchvision pytorch-lightning hydra-core omegaconf numpy pandas scipy scikit-learn "
    "scikit-image sentence-transformers transformers timm nltk ogb"
)
LAST = ["params", "seconds", "commit", "changed", "status", "error", "note"]


def read_rows(sweep: Path) -> list[dict[str, Any]]:
    """Every job's row, in the grid's order."""
    paths = sorted(sweep.glob("*.row"), key=lambda path: int(path.stem))
    rows = (json.loads(path.read_bytes()) for path in paths)
    return [row for row in rows if not row.get("excluded")]


def write_csvs(rows: list[dict[str, Any]], folder: Path, curve_seeds: int | None) -> None:
    """Curves are kept for the seeds below ``curve_seeds``, or for all."""
    records = [row.get("record", {}) for row in rows]
    settings = pd.DataFrame(
        row["settings"] | record.get("tuned", {}) for row, record in zip(rows, records, strict=True)
    )
    settings = settings.map(lambda value: json.dumps(value) if isinstance(value, list) else value)
    measured = pd.DataFrame(_measured(record) for record in records)
    has_models = any("model" in record for record in records)
    taken = [*measured, "model"] if has_models else list(measured)
    settings = settings.rename(columns=_short_names(list(settings), taken))
    about = pd.DataFrame(
        {name: record.get(name) for name in ("seconds", "commit", "note")}
        | {"changed": row["changed"], "status": "failed" if "error" in row else "ok"}
        | {"error": row.get("error")}
        for row, record in zip(rows, records, strict=True)
    )
    runs = pd.concat([settings, measured, about], axis=1)
    runs = runs.reindex(columns=[column for column in runs if column not in LAST] + LAST)
    if has_models:
        runs["model"] = [record.get("model") for record in records]
    write_text(folder / "runs.csv", runs.to_csv(index=False, float_format="%.10g"))

    curves = [
        pd.DataFrame({**settings.iloc[index], "curve": name, **columns})
        for index, record in enumerate(records)
        for name, columns in record.get("curves", {}).items()
        if curve_seeds is None or settings["seed"][index] < curve_seeds
    ]
    if curves:
        text = pd.concat(curves).to_csv(index=False, float_format="%.7g")
        write_text(folder / "curves.csv", text)
    else:
        (folder / "curves.csv").unlink(missing_ok=True)
    _write_tuning(rows, folder / "tuning.csv")
    write_text(folder / "versions.txt", _versions())


def _measured(record: dict[str, Any]) -> dict[str, Any]:
    parts = {
        f"{metric}_parts": " ".join(f"{part:.3g}" for part in values)
        for metric, values in record.get("parts", {}).items()
    }
    return record.get("metrics", {}) | record.get("facts", {}) | parts


def _write_tuning(rows: list[dict[str, Any]], path: Path) -> None:
    """Every candidate's validation score, once for all the seeds that share it."""
    tried = [
        {key: value for key, value in row["settings"].items() if key != "seed"} | candidate
        for row in rows
        for candidate in row.get("record", {}).get("tried", [])
    ]
    if tried:
        frame = pd.DataFrame(tried)
        frame = frame[~frame.astype(str).duplicated()]
        write_text(path, frame.to_csv(index=False, float_format="%.7g"))
    else:
        path.unlink(missing_ok=True)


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
