"""Catch a mistyped key before it silently runs the defaults."""

import difflib
import inspect
from collections.abc import Collection

from pairlab.common.errors import PairlabError
from pairlab.common.imports import locate
from pairlab.common.messages import suggestion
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
KEYS = OBJECTS | BOOKKEEPING | {"seed", "threads", "tune", "tuning"}


def check_run(settings: Settings) -> None:
    """Refuse an unknown top-level key, and a wrong seed. This imports nothing."""
    for key in settings:
        if key in ("experiment", "method"):
            raise PairlabError(f"The {key} file must start with '# @package _global_'")
        if key not in KEYS:
            raise unknown(key, KEYS)
    if not isinstance(settings["seed"], int) or settings["seed"] < 0:
        raise PairlabError(f"seed is {settings['seed']!r}; it must be a whole number from 0")


def check(settings: Settings) -> None:
    """Refuse unknown keys, at the top and among the arguments of each ``_target_``."""
    check_run(settings)
    for group in sorted(OBJECTS):
        if not (node := settings[group]):
            continue
        if not isinstance(node, dict) or "_target_" not in node:
            raise PairlabError(f"'{group}' must be a config with a _target_, not {node!r}")
        parameters = inspect.signature(locate(node["_target_"])).parameters
        if all(p.kind is not p.VAR_KEYWORD for p in parameters.values()):
            for key in node:
                if key not in parameters and not key.startswith("_"):
                    raise unknown(f"{group}.{key}", [f"{group}.{name}" for name in parameters])


def unknown(key: str, known: Collection[str], advice: str = "") -> PairlabError:
    """The error for a key that is none of the ``known``. Only its neighbours are suggested."""
    parent, dot, leaf = key.rpartition(".")
    siblings = [name.rpartition(".")[2] for name in known if name.rpartition(".")[0] == parent]
    close = difflib.get_close_matches(leaf, siblings, 1)
    hint = f" Did you mean '{parent}{dot}{close[0]}'?" if close else ""
    if not close and parent:  # The mistake may be in the group's name.
        hint = suggestion(key, [name for name in known if name.endswith(f".{leaf}")])
    return PairlabError(f"Unknown setting '{key}'.{hint or advice}")
