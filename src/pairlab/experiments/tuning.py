"""Tune a run, and keep each candidate's validation score as a record."""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.data.dataset import Dataset
from pairlab.experiments import records
from pairlab.training import build
from pairlab.training.loop import threads, train
from pairlab.training.tuning import apply, candidates, choose


def tune(settings: build.Settings, pinned: Collection[str] = ()) -> dict[str, Any]:
    """The best candidate, as ``{dotted key: value}``. Keys in ``pinned`` are left as they are.

    Candidates train with seed 0, so every seed of a method shares one cached choice.
    """
    choices = candidates(settings, pinned)
    if len(choices) == 1:
        return choices[0]
    folder = Path(settings["out_dir"]) / "records" / "tuning"

    def attempt(choice: dict[str, Any]) -> tuple[float, dict[str, Any]]:
        trial = apply(settings, {**choice, "seed": 0})
        data = build.dataset(trial)
        path = folder / f"{records.key(trial, data.fingerprint)}.json"
        return records.once(path, partial(_validate, trial, data))["val"], choice

    return choose(choices, attempt)


def _validate(settings: build.Settings, data: Dataset) -> records.Record:
    with threads(settings["threads"]):
        score = train(settings, data)[1]
    if score is None:
        raise PairlabError("`tune` needs a task with a `monitor`")
    return {"val": score, "settings": settings}
