"""Tune a run, and keep each candidate's validation scores as a record."""

import math
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from pairlab.common.errors import Diverged, PairlabError
from pairlab.common.files import lock
from pairlab.common.validation import at_least
from pairlab.experiments import records
from pairlab.experiments.training import Training
from pairlab.tasks import build
from pairlab.tasks.loop import has_weights_to_train
from pairlab.tasks.tuning import apply, candidates, choose, dotted, highest

Choice = dict[str, Any]
"""A candidate, as ``{dotted key: value}``."""


class Tuning:
    """The candidates under ``tune:``, less the ``pinned`` keys, and what each scored.

    Candidates train with seed 0, so every seed of a method shares one cached choice. ``on_tried``
    is told the number of each candidate that has a score. A ``dry_run`` raises
    :class:`records.Pending` where it would have to train.
    """

    def __init__(
        self,
        settings: build.Settings,
        pinned: Collection[str] = (),
        on_tried: Callable[[int], object] | None = None,
    ) -> None:
        self.plan, self.on_tried = settings["tuning"], on_tried
        # One fold's validation items are test items of the others, so each tunes for itself.
        seed = settings["seed"] % (len(getattr(build.dataset(settings), "folds", ())) or 1)
        self.base = apply(settings, {"seed": seed, **dict(dotted(self.plan["shared"]))})
        self.monitor = self.base["task"].get("monitor")
        self.choices = candidates(settings, pinned)
        self.folder = Path(settings["out_dir"]) / "records" / "tuning"
        self.tried: dict[int, dict[str, Any]] = {}
        """Each candidate's choice, ``steps``, ``seconds`` and validation scores, by its number."""
        self.winners: set[int] = set()

    @cached_property
    def trainings(self) -> list[Training]:
        """One for each candidate; none where there is nothing to choose."""
        if len(self.choices) == 1:
            return []
        return [Training(apply(self.base, choice)) for choice in self.choices]

    def best(self, metric: str | None) -> Choice:
        """The candidate with the best validation ``metric``."""
        if not self.trainings:
            return self.choices[0]
        if metric is None:
            raise PairlabError("`tune` needs a task with a `monitor`")
        attempt = partial(self._attempt, metric)
        winner = choose(self._finalists(metric), attempt, self.plan["perfect"])
        self.winners.add(winner)
        return self.choices[winner]

    def record_of(self, training: Training) -> Path:
        """Where a candidate's scores are kept."""
        return self.folder / f"{training.key}.json"

    def discard(self, keep_winners: bool) -> None:
        """Remove the candidates' checkpoints."""
        for number, training in enumerate(self.trainings):
            if not (keep_winners and number in self.winners):
                training.discard()

    def _finalists(self, metric: str) -> list[int]:
        """The candidates that score best in a trial, best first. Without trials, all of them."""
        numbers = list(range(len(self.choices)))
        share, finalists = self.plan["trial_share"], self.plan["finalists"]
        if not share or len(numbers) <= at_least(1, finalists=finalists):
            return numbers
        if not 0 < share <= 1:
            raise PairlabError(f"tuning.trial_share is {share}; it must lie above 0 and up to 1")
        scores = [-math.inf] * len(numbers)
        for number, training in enumerate(self.trainings):
            steps = share * training.settings["trainer"]["max_steps"]
            rounds = max(1, round(steps / training.settings["datamodule"]["round_steps"]))
            with suppress(Diverged):
                scores[number] = self._attempt(metric, number, rounds)[0]
            if scores[number] == self.plan["perfect"]:
                break
        return sorted(numbers, key=lambda number: -scores[number])[:finalists]

    def _attempt(self, metric: str, number: int, rounds: int | None = None) -> tuple[float, int]:
        """A candidate's best score in its first ``rounds``, or in all."""
        training = self.trainings[number]
        path = self.record_of(training)
        if not _answers(record := records.load(path) or {}, metric, rounds):
            if self.base["dry_run"]:
                raise records.Pending
            with lock(path):  # Another process may have trained it meanwhile.
                if not _answers(record := records.load(path) or {}, metric, rounds):
                    record = records.write(path, _advanced(record, training, metric, rounds))
        end = None if rounds is None else rounds + 1
        scores = {name: highest(values[:end]) for name, values in record["scores"].items()}
        self._note(number, record, scores)
        if not _has_scores(record, metric, rounds):
            raise Diverged(record["diverged"])
        return scores.get(metric, -math.inf), number

    def _note(self, number: int, record: records.Record, scores: dict[str, float]) -> None:
        row = self.tried.setdefault(number, dict(self.choices[number]))
        row |= {"steps": record["steps"], "seconds": record["seconds"]}
        row |= {"val": row.get("val"), "record": self.trainings[number].key[:10]}
        for name, score in scores.items():
            column = "val" if name == self.monitor else f"val_{name}"
            # A finalist for one metric may be only a trial for the next.
            row[column] = score if row.get(column) is None else max(score, row[column])
        if self.on_tried:
            self.on_tried(number)


def stressed(settings: build.Settings) -> build.Settings:
    """The settings with ``tuning.rate_factor`` and ``tuning.step_factor`` applied."""
    rate, steps = (settings["tuning"][key] for key in ("rate_factor", "step_factor"))
    if rate <= 0 or steps <= 0:
        raise PairlabError("tuning.rate_factor and tuning.step_factor must lie above 0")
    changes: dict[str, Any] = {}
    if rate != 1:
        changes["optimizer.lr"] = rate * settings["optimizer"]["lr"]
    if steps != 1:
        changes["trainer.max_steps"] = math.ceil(steps * settings["trainer"]["max_steps"])
        # A run that its patience ended would otherwise end at the same step again.
        if patience := settings["task"].get("patience"):
            changes["task.patience"] = math.ceil(steps * patience)
    return apply(settings, changes)


def _answers(record: records.Record, metric: str, rounds: int | None) -> bool:
    return bool(record) and (_has_scores(record, metric, rounds) or "diverged" in record)


def _has_scores(record: records.Record, metric: str, rounds: int | None) -> bool:
    is_long_enough = rounds is not None and len(record["scores"].get(metric, [])) > rounds
    return is_long_enough or metric in record["finished"]


def _advanced(
    record: records.Record, training: Training, metric: str, rounds: int | None
) -> records.Record:
    """A candidate's record after a further stage. ``finished`` lists the metrics that are final."""
    start, settings = time.perf_counter(), training.settings
    record = record or {"scores": {}, "finished": [], "steps": None, "seconds": 0}
    try:
        task, selection = training.advance(metric, keep=True, rounds=rounds)
    except Diverged as error:
        record["diverged"] = str(error)
    else:
        steps = selection.steps[-1]
        is_over = not has_weights_to_train(task) or steps >= settings["trainer"]["max_steps"] >= 0
        finished = [
            name
            for name in training.watched
            if is_over or name not in selection.scores or selection.has_settled(name, task)
        ]
        record |= {"scores": selection.scores, "finished": finished, "steps": steps}
        if rounds is None and metric not in finished:  # The trainer had a limit of its own.
            finished.append(metric)
    seconds = round(record["seconds"] + time.perf_counter() - start, 2)
    return record | {"seconds": seconds, "settings": settings}
