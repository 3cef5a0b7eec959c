"""Choose among candidate settings, on validation data only."""

import copy
import itertools
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, TypeVar

from pairlab.common.errors import Diverged, PairlabError
from pairlab.tasks.build import Settings

Candidate = TypeVar("Candidate")
Result = TypeVar("Result")


def choose(
    candidates: Sequence[Candidate],
    attempt: Callable[[Candidate], tuple[float, Result]],
    perfect: float | None = None,
) -> Result:
    """The result with the highest validation score; the first, among equals.

    ``attempt`` trains a candidate, and returns its score and its result. A candidate that
    diverges is passed over, unless all do. The search ends at a ``perfect`` score.
    """
    best: tuple[float, Result] | None = None
    failure = PairlabError("No candidate has a validation score")
    for candidate in candidates:
        try:
            found = attempt(candidate)
        except Diverged as error:
            failure = error
            continue
        if found[0] > (best[0] if best else -math.inf):
            best = found
        if found[0] == perfect:
            break
    if best is None:
        raise failure
    return best[1]


def highest(scores: Sequence[float]) -> float:
    """The highest score that is a number, or −∞."""
    return max((score for score in scores if not math.isnan(score)), default=-math.inf)


def candidates(settings: Settings, pinned: Collection[str] = ()) -> list[dict[str, Any]]:
    """Every combination under ``tune:``, as ``{dotted key: value}``, less the ``pinned`` keys."""
    axes, present = {}, dict(dotted(settings))
    for key, values in dotted(settings["tune"] or {}):
        if values is not None and not (isinstance(values, list) and values):
            raise PairlabError(f"tune.{key} must list its candidates")
        is_absent = key in settings["tuning"]["optional"] and key not in present
        if values and key not in pinned and not is_absent:
            axes[key] = values
    return [dict(zip(axes, row, strict=True)) for row in itertools.product(*axes.values())]


def dotted(node: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value of a nested config, with its dotted key."""
    for key, value in node.items():
        if isinstance(value, dict):
            yield from dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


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
