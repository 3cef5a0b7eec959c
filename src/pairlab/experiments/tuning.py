"""Choose among the candidates under ``tune:``, on validation data only."""

import copy
import itertools
import math
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pairlab.common.errors import Diverged, PairlabError
from pairlab.data.dataset import Dataset
from pairlab.experiments import records
from pairlab.training import build
from pairlab.training.build import Settings
from pairlab.training.loop import threads, train


def tune(settings: Settings, pinned: Collection[str] = ()) -> dict[str, Any]:
    """The best candidate, as ``{dotted key: value}``. Keys in ``pinned`` are left as they are.

    Candidates train with seed 0, so every seed of a method shares one cached choice.
    """
    axes = {key: values for key, values in _axes(settings["tune"] or {}) if key not in pinned}
    choices = [dict(zip(axes, row, strict=True)) for row in itertools.product(*axes.values())]
    if len(choices) == 1:
        return choices[0]
    folder = Path(settings["out_dir"]) / "records" / "tuning"
    scores, failure = [], PairlabError("No candidate under `tune` has a validation score")
    for choice in choices:
        trial = apply(settings, {**choice, "seed": 0})
        data = build.dataset(trial)
        path = folder / f"{records.key(trial, data.fingerprint)}.json"
        try:
            scores.append(records.once(path, partial(_validate, trial, data))["val"])
        except Diverged as error:
            scores.append(-math.inf)
            failure = error
    if max(scores) == -math.inf:
        raise failure
    return choices[scores.index(max(scores))]


def apply(settings: Settings, values: dict[str, Any]) -> Settings:
    """A copy of ``settings`` with these dotted keys set. Each must exist."""
    settings = copy.deepcopy(settings)
    for key, value in values.items():
        *parents, leaf = key.split(".")
        node = settings
        for parent in parents:
            node = node.get(parent) or {}
        if leaf not in node:
            raise PairlabError(f"tune.{key} names no setting of this run")
        node[leaf] = value
    return settings


def _validate(settings: Settings, data: Dataset) -> records.Record:
    with threads(settings["threads"]):
        score = train(settings, data)[1]
    if score is None:
        raise PairlabError("`tune` needs a task with a `monitor`")
    return {"val": score, "settings": settings}


def _axes(node: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, value in node.items():
        if isinstance(value, dict):
            yield from _axes(value, f"{prefix}{key}.")
        elif isinstance(value, list) and value:
            yield prefix + key, value
        elif value is not None:
            raise PairlabError(f"tune.{prefix}{key} must list its candidates")
