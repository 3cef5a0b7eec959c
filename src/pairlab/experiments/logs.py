"""A run's logger: CSV files or Weights & Biases."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.common.temporary import environment
from pairlab.experiments import records
from pairlab.tasks import build

CSV = "pytorch_lightning.loggers.CSVLogger"


@contextmanager
def logger_for(settings: build.Settings, record: Path) -> Iterator[Any]:
    """The job's own logger. It is closed at the end, or W&B would merge a sweep's jobs."""
    if not settings["logger"]:
        yield False
        return
    folder = _folder(record)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PairlabError(f"Cannot write to {folder}: {error.strerror}") from error
    node = settings["logger"]
    node, variables = _for_wandb(node) if node["_target_"].endswith(".WandbLogger") else (node, {})
    with environment(**variables):
        logger = build.instantiate(node, save_dir=str(folder))
        logger.log_hyperparams({k: v for k, v in settings.items() if k not in records.BOOKKEEPING})
        try:
            yield logger
        finally:
            logger.finalize("success")
            getattr(logger.experiment, "finish", lambda: None)()


def log_test(logger: Any, metrics: dict[str, float], history: list[dict[str, Any]]) -> None:
    """Log a run's test metrics, if there is a logger."""
    if logger:
        step = history[-1]["step"] if history else 0
        logger.log_metrics({f"test_{name}": value for name, value in metrics.items()}, step)


def replay(settings: build.Settings, path: Path, record: records.Record) -> None:
    """Log a run that finished earlier, as it was logged or would have been then."""
    if not settings["logger"]:
        return
    if settings["logger"]["_target_"] == CSV and any(_folder(path).glob("**/metrics.csv")):
        return  # That would only copy the file.
    with logger_for(settings, path) as logger:
        for row in record["history"]:
            logger.log_metrics({k: v for k, v in row.items() if k != "step"}, row["step"])
        tested = {name: record["metrics"][name] for name in record["tested"]}
        log_test(logger, tested, record["history"])


def find(record: Path) -> str | None:
    """A run's latest ``metrics.csv``; or else the folder of its logs, if it has one."""
    folder = _folder(record)
    tables = folder.glob("*/metrics.csv")
    return str(max(tables, key=os.path.getmtime, default=folder)) if folder.exists() else None


def _for_wandb(node: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """Its config and its environment. Offline, W&B would still send reports of its own errors."""
    variables = {"WANDB_SILENT": os.environ.get("WANDB_SILENT", "true")}
    mode = node.get("mode") or os.environ.get("WANDB_MODE")
    is_forbidden = os.environ.get("PAIRLAB_OFFLINE", "0") not in ("", "0")
    if is_forbidden or node.get("offline") or mode in ("offline", "dryrun", "disabled"):
        node = node | {"mode": "disabled" if mode == "disabled" else "offline"}
        variables["WANDB_ERROR_REPORTING"] = "false"
    return node, variables


def _folder(record: Path) -> Path:
    return record.parent / "logs" / record.stem
