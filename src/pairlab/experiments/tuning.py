"""Tune a run, and keep each candidate's validation scores as a record."""

import math
import time
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pairlab.common.errors import Diverged, PairlabError
from pairlab.common.validation import at_least
from pairlab.data.dataset import Dataset
from pairlab.experiments import records
from pairlab.tasks import build
from pairlab.tasks.callbacks import Selection
from pairlab.tasks.loop import threads, train
from pairlab.tasks.tuning import apply, candidates, choose, dotted

Choice = dict[str, Any]
"""A candidate, as ``{dotted key: value}``."""


class Tuning:
    """The candidates under ``tune:``, less the ``pinned`` keys, and what each scored.

    Candidates train with seed 0, so every seed of a method shares one cached choice. One training
    serves ``task.monitor`` and every metric under ``tuning.select``.
    """

    def __init__(self, settings: build.Settings, pinned: Collection[str] = ()) -> None:
        self.plan = settings["tuning"]
        self.base = apply(settings, {"seed": 0, **dict(dotted(self.plan["shared"]))})
        self.monitor = self.base["task"].get("monitor")
        self.choices = candidates(settings, pinned)
        self.folder = Path(settings["out_dir"]) / "records" / "tuning"
        self.tried: dict[str, dict[str, Any]] = {}
        """Each training's choice, ``steps``, ``seconds`` and validation scores, by its record."""

    def best(self, metric: str | None) -> Choice:
        """The candidate with the best validation ``metric``."""
        choices = self.choices
        if len(choices) == 1:
            return choices[0]
        if metric is None:
            raise PairlabError("`tune` needs a task with a `monitor`")
        share, finalists = self.plan["trial_share"], self.plan["finalists"]
        if share and len(choices) > at_least(1, finalists=finalists):
            scores = [-math.inf] * len(choices)
            for number, choice in enumerate(choices):
                with suppress(Diverged):
                    scores[number] = self._attempt(metric, choice, share)[0]
            best_first = sorted(range(len(choices)), key=lambda number: -scores[number])
            choices = [choices[number] for number in best_first[:finalists]]
        return choose(choices, partial(self._attempt, metric), self.plan["perfect"])

    def _attempt(self, metric: str, choice: Choice, share: float = 1.0) -> tuple[float, Choice]:
        trial = _shortened(apply(self.base, choice), share)
        data, watched = build.dataset(trial), sorted({self.monitor, *self.plan["select"]})
        # Runs that watch the same metrics share the record, whichever of them comes first.
        key = records.key(apply(trial, {"task.monitor": watched}), data.fingerprint)
        row = choice | {"steps": trial["trainer"]["max_steps"], "seconds": None, "val": None}
        self.tried[key] = row
        record = records.once(self.folder / f"{key}.json", partial(_validate, trial, data, watched))
        scores = record["scores"]
        row |= {"seconds": record["seconds"], "val": scores.get(self.monitor), "record": key[:10]}
        row |= {f"val_{name}": score for name, score in scores.items() if name != self.monitor}
        return scores.get(metric, -math.inf), choice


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


def _shortened(settings: build.Settings, share: float) -> build.Settings:
    if not 0 < share <= 1:
        raise PairlabError(f"tuning.trial_share is {share}; it must lie above 0 and up to 1")
    if share == 1:
        return settings
    steps = math.ceil(share * settings["trainer"]["max_steps"])
    round_steps = min(steps, settings["datamodule"]["round_steps"])
    return apply(settings, {"trainer.max_steps": steps, "datamodule.round_steps": round_steps})


def _validate(settings: build.Settings, data: Dataset, watched: list[str]) -> records.Record:
    start, selection = time.perf_counter(), Selection(watched)
    with threads(settings["threads"]):
        train(settings, data, selection=selection)
    seconds = round(time.perf_counter() - start, 2)
    return {"scores": selection.highest, "seconds": seconds, "settings": settings}
