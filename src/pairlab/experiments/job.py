"""One Hydra job: run it, and leave its row where the sweep will find it."""

import json
import sys
import warnings
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig

from pairlab.common.errors import describe
from pairlab.common.files import write_text
from pairlab.common.temporary import attribute
from pairlab.experiments import validate
from pairlab.experiments.records import BOOKKEEPING
from pairlab.experiments.repeat import repeated, with_variants
from pairlab.tasks import build

NAMED = ("data", "head", "method", "check")


def job(cfg: DictConfig) -> None:
    """A failure becomes a row too, because Hydra would hide the rest of the grid behind it."""
    hydra = HydraConfig.get()
    # A worker on a cluster starts in a folder of its own, and paths are relative to the driver's.
    driver = Path(hydra.runtime.cwd)
    with chdir(driver if driver.is_dir() else "."), redirect_stdout(sys.stderr):
        write_text(Path(hydra.sweep.dir) / f"{hydra.job.num}.row", json.dumps(_row(cfg, hydra)))


def _row(cfg: DictConfig, hydra: Any) -> dict[str, Any]:
    from pairlab.experiments.run import run

    given, changed = _overrides(hydra)
    if "repeat" in cfg:
        cfg, hydra = repeated(cfg.repeat, hydra.overrides.task)
        axes = (text.lstrip("+").partition("=") for text in given["repeat"].split()[1:])
        own = _overrides(hydra)[0]
        given["experiment"] = hydra.runtime.choices.experiment
        given |= {key: own.get(key, value) for key, _, value in axes}
    elif any(axis in cfg for axis in cfg.variants):
        cfg, hydra = with_variants(cfg, hydra.overrides.task)
    choices = hydra.runtime.choices
    names = {group: choices.get(group) for group in NAMED if choices.get(group)}
    if "check" in names:
        names |= {"data": "generated", "head": "various"}
    row: dict[str, Any] = {"settings": {**names, "seed": cfg.seed, **given}, "changed": changed}
    try:
        settings = build.resolve(cfg)
        validate.check(settings)
        if method := (settings["pipeline"] or {}).get("method"):
            row["settings"].setdefault("method", method)
        if any(_matches(rule, row["settings"]) for rule in settings["exclude"]):
            row["excluded"] = True
        else:
            with attribute(warnings, "formatwarning", _plain_warning):
                row["record"] = run(settings, pinned=given)
    except Exception as error:
        row["error"] = describe(error)
    return row


def _plain_warning(message: object, *_: object) -> str:
    return f"warning: {message}\n"


def _overrides(hydra: Any) -> tuple[dict[str, Any], str]:
    """The job's own settings, and the text of those that are no axis of the experiment."""
    axes = {key.lstrip("+") for key in hydra.sweeper.get("params") or {}} | {*NAMED, "seed"}
    given, changed = {}, []
    for override in OverridesParser.create().parse_overrides(list(hydra.overrides.task)):
        key = override.key_or_group
        if key.split(".")[0] not in BOOKKEEPING | {"experiment"}:
            value = override.value()
            plain = not isinstance(value, list | dict) and value is not None
            value = getattr(value, "text", value) if plain else json.dumps(value, default=str)
            if key.split(".")[0] != "tune":  # What tuning chose gets the column.
                given[key] = value
            if key not in axes:
                changed.append(f"{key}={value}")
    return given, " ".join(changed)


def _matches(rule: dict[str, list[Any]], settings: dict[str, Any]) -> bool:
    return all(settings.get(key) in values for key, values in rule.items())
