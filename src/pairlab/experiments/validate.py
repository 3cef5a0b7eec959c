"""Catch a mistyped key before it silently runs the defaults."""

import difflib
import inspect
from collections.abc import Iterable
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.common.imports import locate
from pairlab.experiments.records import BOOKKEEPING
from pairlab.tasks.build import Settings

OBJECTS = {
    "data",
    "encoder",
    "datamodule",
    "head",
    "loss",
    "optimizer",
    "task",
    "trainer",
    "check",
    "pipeline",
    "finetune",
}
KEYS = OBJECTS | BOOKKEEPING | {"seed", "threads", "tune", "tuning", "repeat"}


def check_keys(keys: Iterable[Any]) -> None:
    """Refuse an unknown top-level key."""
    for key in keys:
        if key in ("experiment", "method"):
            raise PairlabError(f"The {key} file must start with '# @package _global_'")
        if key not in KEYS:
            raise _unknown(key, KEYS)


def check(settings: Settings) -> None:
    """Refuse unknown keys, at the top and among the arguments of each ``_target_``."""
    check_keys(settings)
    if not isinstance(settings["seed"], int) or settings["seed"] < 0:
        raise PairlabError(f"seed is {settings['seed']!r}; it must be a whole number from 0")
    for group in sorted(OBJECTS):
        if not (node := settings[group]):
            continue
        if not isinstance(node, dict) or "_target_" not in node:
            raise PairlabError(f"'{group}' must be a config with a _target_, not {node!r}")
        parameters = inspect.signature(locate(node["_target_"])).parameters
        if all(p.kind is not p.VAR_KEYWORD for p in parameters.values()):
            for key in node:
                if key not in parameters and not key.startswith("_"):
                    raise _unknown(key, parameters, f"{group}.")


def _unknown(key: str, known: Iterable[str], prefix: str = "") -> PairlabError:
    close = difflib.get_close_matches(key, list(known), 1)
    hint = f" Did you mean '{prefix}{close[0]}'?" if close else ""
    return PairlabError(f"Unknown setting '{prefix}{key}'.{hint}")
