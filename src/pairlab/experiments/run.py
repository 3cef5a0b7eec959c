"""One run: tune, fit, select on validation, score the test split once."""

import os
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch

from pairlab.common.errors import PairlabError
from pairlab.data.dataset import Dataset
from pairlab.experiments import records, tuning
from pairlab.training import build
from pairlab.training.loop import threads, train


def run(settings: build.Settings, pinned: Collection[str] = ()) -> records.Record:
    """The run's record, from disk if it has finished before, with the choices under ``tuned``."""
    folder = Path(settings["out_dir"]) / "records"
    if settings["check"]:
        with threads(settings["threads"]):
            path = folder / f"{records.key(settings, '')}.json"
            return records.once(path, partial(_check, settings))
    tuned = tuning.tune(settings, pinned)
    settings = tuning.apply(settings, tuned)
    data = build.dataset(settings)
    path = folder / f"{records.key(settings, data.fingerprint)}.json"
    with threads(settings["threads"]):
        record = records.once(path, partial(_fit_and_test, settings, data, path))
    path.with_suffix(".ckpt").unlink(missing_ok=True)
    return {**record, "tuned": tuned}


def _check(settings: build.Settings) -> records.Record:
    start = time.perf_counter()
    torch.manual_seed(settings["seed"])
    return _record(settings, start, build.instantiate(settings["check"]))


def _fit_and_test(settings: build.Settings, data: Dataset, path: Path) -> records.Record:
    start = time.perf_counter()
    with _logger(settings, path) as logger:
        task, score = train(settings, data, logger, path.with_suffix(".ckpt"))
        with torch.no_grad():
            outcome = task.test()
        if logger:
            logger.log_metrics({f"test_{name}": v for name, v in outcome.metrics.items()})
    metrics = outcome.metrics | ({} if score is None else {f"val_{task.monitor}": score})
    metrics["params"] = sum(weight.numel() for weight in task.head.parameters())
    extras = {"curves": outcome.curves, "facts": data.facts, "note": data.note}
    return _record(settings, start, metrics) | extras


def _record(settings: build.Settings, start: float, metrics: dict[str, float]) -> records.Record:
    seconds = round(time.perf_counter() - start, 2)
    return {"metrics": metrics, "seconds": seconds, "commit": records.commit(), "config": settings}


@contextmanager
def _logger(settings: build.Settings, record: Path) -> Iterator[Any]:
    """The job's own logger. It is closed at the end, or W&B would merge a sweep's jobs."""
    if not settings["logger"]:
        yield False
        return
    os.environ.setdefault("WANDB_SILENT", "true")
    folder = record.parent / "logs" / record.stem
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PairlabError(f"Cannot write to {folder}: {error.strerror}") from error
    logger = build.instantiate(settings["logger"], save_dir=str(folder))
    logger.log_hyperparams({k: v for k, v in settings.items() if k not in records.BOOKKEEPING})
    try:
        yield logger
    finally:
        logger.finalize("success")
        getattr(logger.experiment, "finish", lambda: None)()
