"""One run: tune, fit, select on validation, score the test split once."""

import time
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

import torch

from pairlab.common.errors import PairlabError
from pairlab.common.files import lock
from pairlab.data.dataset import Dataset
from pairlab.encoders import encoding_on
from pairlab.experiments import logs, models, records, selections
from pairlab.experiments.protocol import data_facts
from pairlab.experiments.records import Record
from pairlab.experiments.training import Training
from pairlab.experiments.tuning import Tuning, stressed
from pairlab.tasks import build
from pairlab.tasks.base import Outcome
from pairlab.tasks.loop import has_weights_to_train, threads
from pairlab.tasks.tuning import apply

Work = Callable[[build.Settings, Path], Record]
"""From a run's settings and the path of its record to that record's content."""


def run(
    settings: build.Settings,
    pinned: Collection[str] = (),
    on_tried: Callable[[int], object] | None = None,
) -> Record:
    """The run's record, from disk if it has finished before, with the choices under ``tuned``.

    ``pinned`` keys are not tuned. ``on_tried`` follows the tuning, as in :class:`Tuning`.
    """
    # Lightning checks this too, but a method or an encoder may never come to a Trainer.
    if build.device_of(settings) != "cpu" and not (
        settings["dry_run"] or torch.cuda.is_available()
    ):
        raise PairlabError("The trainer is to use a GPU, but PyTorch finds none. Use trainer=cpu")
    if settings["check"]:
        return _once(settings | {"logger": None}, "", _check)
    if settings["pipeline"]:
        data = build.dataset(settings)
        return _once(settings, data.fingerprint, partial(_run_pipeline, data))
    tuning, trainings = Tuning(settings, pinned, on_tried), []

    def selected_on(metric: str | None, is_main: bool) -> Record:
        choice = tuning.best(metric)
        trainings.append(training := Training(stressed(apply(settings, choice))))
        own = training.settings
        if not is_main:
            own = training.selected_on(metric) | {"save_models": False}
        record = _once(own, training.data.fingerprint, partial(_fit_and_test, training))
        return record | {"tuned": choice, "tried": list(tuning.tried.values())}

    record = selected_on(tuning.monitor, is_main=True)
    for metric, names in settings["tuning"]["select"].items():
        if names and metric != tuning.monitor and selections.has_a_choice(record, metric):
            other = selected_on(metric, is_main=False)
            record = selections.joined(record, tuning.monitor, other, metric, names)
    if not settings["dry_run"]:
        # The run with the tuning's own seed goes on from the winners.
        tuning.discard(keep_winners=settings["seed"] != tuning.base["seed"])
        for training in trainings:
            training.discard()
    return record


def _once(settings: build.Settings, fingerprint: str, work: Work) -> Record:
    """The run's record. If there is none, one process does the work while the others wait."""
    path = Path(settings["out_dir"], "records", f"{records.key(settings, fingerprint)}.json")
    if settings["dry_run"]:
        if record := _finished(settings, path):
            return record
        raise records.Pending
    with lock(path), threads(settings["threads"]), encoding_on(build.device_of(settings)):
        if record := _finished(settings, path):
            logs.replay(settings, path, record)
        else:
            record = records.write(path, work(settings, path))
    if settings["save_models"] and (saved := models.find(_model_of(path))):
        record["model"] = str(saved)
    return record | {"record": path.stem, "log": logs.find(path)}


def _finished(settings: build.Settings, path: Path) -> Record | None:
    record = records.load(path)
    # A record holds no weights, so a run that was not kept as a model is trained again.
    wants_model = record and settings["save_models"] and record.get("savable")
    return None if wants_model and not models.find(_model_of(path)) else record


def _model_of(record: Path) -> Path:
    return record.parents[1] / "models" / record.stem


def _check(settings: build.Settings, _: Path) -> Record:
    start = time.perf_counter()
    torch.manual_seed(settings["seed"])
    return _record(settings, start, build.instantiate(settings["check"]))


def _fit_and_test(training: Training, settings: build.Settings, path: Path) -> Record:
    start, monitor = time.perf_counter(), settings["task"].get("monitor")
    with logs.logger_for(settings, path) as logger:
        task, selection = training.advance(monitor, len(training.watched) > 1, logger=logger)
        with torch.no_grad():
            outcome = task.test()
        logs.log_test(logger, outcome.metrics, task.history)
    metrics, details = dict(outcome.metrics), _details(outcome, training.data)
    if monitor:
        metrics[f"val_{monitor}"] = selection.best(monitor)
    if monitor and has_weights_to_train(task):
        max_steps, scores = settings["trainer"]["max_steps"], selection.scores[monitor]
        metrics["budget_ended"] = int(selection.ended_by_budget(monitor, max_steps))
        steps, best = selection.steps[: len(scores)], selection.best(monitor)
        metrics["best_step"] = steps[scores.index(best)] if best in scores else 0
        details["validation"] = {"step": steps, "metric": monitor, "value": scores}
    metrics["params"] = sum(weight.numel() for weight in task.trained.parameters())
    record = _record(settings, start, metrics) | details
    if settings["save_models"]:
        models.save(task, training.data, settings, outcome.metrics, _model_of(path))
    return record | {"history": task.history, "savable": True}


def _run_pipeline(data: Dataset, settings: build.Settings, path: Path) -> Record:
    """A method that is more than one training run, such as a judge over out-of-fold heads."""
    start = time.perf_counter()
    torch.manual_seed(settings["seed"])
    with logs.logger_for(settings, path) as logger:
        outcome = build.instantiate(settings["pipeline"], settings=settings, data=data)
        logs.log_test(logger, outcome.metrics, [])
    record = _record(settings, start, outcome.metrics) | _details(outcome, data)
    if settings["save_models"] and outcome.model:
        outcome.model.save(_model_of(path), force=True)
    # Without save_models a pipeline may spare itself the model, so that says nothing.
    savable = bool(outcome.model) or not settings["save_models"]
    return record | {"history": [], "savable": savable}


def _details(outcome: Outcome, data: Dataset) -> Record:
    tested = list(outcome.metrics)
    details = {"tested": tested, "curves": outcome.curves, "parts": outcome.parts}
    return details | {"facts": data_facts(data), "note": data.note}


def _record(settings: build.Settings, start: float, metrics: dict[str, float]) -> Record:
    seconds = round(time.perf_counter() - start, 2)
    return {"metrics": metrics, "seconds": seconds, "commit": records.commit(), "config": settings}
