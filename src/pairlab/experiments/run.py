"""One run: tune, fit, select on validation, score the test split once."""

import time
from collections.abc import Collection
from functools import partial
from pathlib import Path

import torch

from pairlab.common.files import lock
from pairlab.data.dataset import Dataset
from pairlab.experiments import logs, models, records, selections
from pairlab.experiments.tuning import Tuning, stressed
from pairlab.tasks import build
from pairlab.tasks.base import Outcome
from pairlab.tasks.callbacks import ended_by_budget
from pairlab.tasks.loop import threads, train
from pairlab.tasks.tuning import apply


def run(settings: build.Settings, pinned: Collection[str] = ()) -> records.Record:
    """The run's record, from disk if it has finished before, with the choices under ``tuned``."""
    folder = Path(settings["out_dir"]) / "records"
    if settings["check"]:
        with threads(settings["threads"]):
            path = folder / f"{records.key(settings, '')}.json"
            return records.once(path, partial(_check, settings))
    if settings["pipeline"]:
        return _once(settings, folder) | {"tuned": {}, "tried": []}
    tuning = Tuning(settings, pinned)

    def selected_on(metric: str | None, settings: build.Settings) -> records.Record:
        choice = tuning.best(metric)
        record = _once(stressed(apply(settings, choice)), folder)
        return record | {"tuned": choice, "tried": list(tuning.tried.values())}

    record = selected_on(tuning.monitor, settings)
    for metric, names in settings["tuning"]["select"].items():
        if names and metric != tuning.monitor and selections.has_a_choice(record, metric):
            again = apply(settings, {"task.monitor": metric, "save_models": False})
            other = selected_on(metric, again)
            record = selections.joined(record, tuning.monitor, other, metric, names)
    return record


def _once(settings: build.Settings, folder: Path) -> records.Record:
    data = build.dataset(settings)
    path = folder / f"{records.key(settings, data.fingerprint)}.json"
    model = Path(settings["out_dir"]) / "models" / path.stem
    work = _run_pipeline if settings["pipeline"] else _fit_and_test
    with lock(path), threads(settings["threads"]):
        record = records.load(path)
        # A record holds no weights, so a run that was not kept as a model is trained again.
        lacks_model = settings["save_models"] and not models.find(model)
        if record is None or (lacks_model and record["savable"]):
            record = records.write(path, work(settings, data, path, model))
        else:
            logs.replay(settings, path, record)
    path.with_suffix(".ckpt").unlink(missing_ok=True)
    if settings["save_models"] and (saved := models.find(model)):
        record["model"] = str(saved)
    return record


def _check(settings: build.Settings) -> records.Record:
    start = time.perf_counter()
    torch.manual_seed(settings["seed"])
    return _record(settings, start, build.instantiate(settings["check"]))


def _fit_and_test(
    settings: build.Settings, data: Dataset, path: Path, model: Path
) -> records.Record:
    start = time.perf_counter()
    with logs.logger_for(settings, path) as logger:
        task, score = train(settings, data, logger, path.with_suffix(".ckpt"))
        with torch.no_grad():
            outcome = task.test()
        logs.log_test(logger, outcome.metrics, task.history)
    metrics = outcome.metrics | ({} if score is None else {f"val_{task.monitor}": score})
    if task.monitor and task.history:
        metrics["budget_ended"] = int(ended_by_budget(task, settings["trainer"]["max_steps"]))
    metrics["params"] = sum(weight.numel() for weight in task.trained.parameters())
    record = _record(settings, start, metrics) | _details(outcome, data)
    if settings["save_models"]:
        models.save(task, data, settings, outcome.metrics, model)
    return record | {"history": task.history, "savable": True}


def _run_pipeline(
    settings: build.Settings, data: Dataset, path: Path, model: Path
) -> records.Record:
    """A method that is more than one training run, such as a judge over out-of-fold heads."""
    start = time.perf_counter()
    torch.manual_seed(settings["seed"])
    with logs.logger_for(settings, path) as logger:
        outcome = build.instantiate(settings["pipeline"], settings=settings, data=data)
        logs.log_test(logger, outcome.metrics, [])
    record = _record(settings, start, outcome.metrics) | _details(outcome, data)
    if settings["save_models"] and outcome.model:
        outcome.model.save(model, force=True)
    # Without save_models a pipeline may spare itself the model, so that says nothing.
    savable = bool(outcome.model) or not settings["save_models"]
    return record | {"history": [], "savable": savable}


def _details(outcome: Outcome, data: Dataset) -> records.Record:
    tested = list(outcome.metrics)
    details = {"tested": tested, "curves": outcome.curves, "parts": outcome.parts}
    return details | {"facts": data.facts, "note": data.note}


def _record(settings: build.Settings, start: float, metrics: dict[str, float]) -> records.Record:
    seconds = round(time.perf_counter() - start, 2)
    return {"metrics": metrics, "seconds": seconds, "commit": records.commit(), "config": settings}
