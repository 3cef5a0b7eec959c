"""Tune a run, and keep each candidate's validation score as a record."""

import math
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pairlab.common.errors import Diverged, PairlabError
from pairlab.common.validation import at_least
from pairlab.data.dataset import Dataset
from pairlab.experiments import records
from pairlab.training import build
from pairlab.training.loop import threads, train
from pairlab.training.tuning import apply, candidates, choose, dotted


class Tuned(NamedTuple):
    """The best candidate as ``{dotted key: value}``, and each one's ``steps`` and ``val`` score."""

    choice: dict[str, Any]
    tried: list[dict[str, Any]]


def tune(settings: build.Settings, pinned: Collection[str] = ()) -> Tuned:
    """Choose among the candidates under ``tune:``. Keys in ``pinned`` are left as they are.

    Candidates train with seed 0, so every seed of a method shares one cached choice.
    """
    choices, tried = candidates(settings, pinned), []
    if len(choices) == 1:
        return Tuned(choices[0], [])
    plan, folder = settings["tuning"], Path(settings["out_dir"]) / "records" / "tuning"
    base = apply(settings, {"seed": 0, **dict(dotted(plan["shared"]))})

    def attempt(choice: dict[str, Any], share: float = 1.0) -> tuple[float, dict[str, Any]]:
        trial = _shortened(apply(base, choice), share)
        data = build.dataset(trial)
        path = folder / f"{records.key(trial, data.fingerprint)}.json"
        tried.append(row := choice | {"steps": trial["trainer"]["max_steps"], "val": None})
        row["val"] = score = records.once(path, partial(_validate, trial, data))["val"]
        return score, choice

    if plan["trial_share"] and len(choices) > at_least(1, finalists=plan["finalists"]):
        scores = [-math.inf] * len(choices)
        for number, choice in enumerate(choices):
            with suppress(Diverged):
                scores[number] = attempt(choice, plan["trial_share"])[0]
        best_first = sorted(range(len(choices)), key=lambda number: -scores[number])
        choices = [choices[number] for number in best_first[: plan["finalists"]]]
    return Tuned(choose(choices, attempt, plan["perfect"]), tried)


def _shortened(settings: build.Settings, share: float) -> build.Settings:
    if not 0 < share <= 1:
        raise PairlabError(f"tuning.trial_share is {share}; it must lie above 0 and up to 1")
    if share == 1:
        return settings
    steps = math.ceil(share * settings["trainer"]["max_steps"])
    round_steps = min(steps, settings["datamodule"]["round_steps"])
    return apply(settings, {"trainer.max_steps": steps, "datamodule.round_steps": round_steps})


def _validate(settings: build.Settings, data: Dataset) -> records.Record:
    with threads(settings["threads"]):
        score = train(settings, data)[1]
    if score is None:
        raise PairlabError("`tune` needs a task with a `monitor`")
    return {"val": score, "settings": settings}
