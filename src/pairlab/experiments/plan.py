"""A command's overrides → the runs of its grid, each with its resolved settings."""

import itertools
import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import ConfigCompositionException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing
from pairlab.experiments import validate
from pairlab.experiments.records import BOOKKEEPING
from pairlab.tasks import build
from pairlab.tasks.tuning import candidates, dotted

NAMED = ("data", "head", "method", "check")
TEXTS = ("name", "out_dir", "beside")


@dataclass
class Run:
    """One row of a sweep's table, before it has run."""

    labels: dict[str, Any]
    """What its row says of it: its data, head and seed, and each setting that was given."""
    changed: str
    """Its overrides that are no axis of the experiment."""
    settings: build.Settings

    @property
    def name(self) -> str:
        """The run, as a message calls it."""
        return f"{self.cell} seed={self.labels['seed']}"

    @property
    def cell(self) -> str:
        """What the runs of all its seeds have in common."""
        return " ".join(f"{key}={value}" for key, value in self.labels.items() if key != "seed")

    @property
    def candidates(self) -> int:
        """How many settings tuning tries for its cell; 0 if there is nothing to choose."""
        is_tuned = not self.settings["check"] and not self.settings["pipeline"]
        count = len(candidates(self.settings, self.labels)) if is_tuned else 0
        return count if count > 1 else 0


class Plan:
    """``config`` has what the whole sweep shares, such as its report and its launcher."""

    def __init__(self, overrides: Sequence[str], config_dir: Path | None = None) -> None:
        self.loader = build.config_loader(config_dir)
        self._composed: dict[tuple[str, ...], DictConfig] = {}
        parse = OverridesParser.create(self.loader).parse_overrides
        own = [text for text in overrides if not _parsed(_as_text(text)).is_hydra_override()]
        self._for_hydra = [text for text in overrides if text not in own]
        texts = [_as_text(text) for text in own]
        self.config = self._compose([*self._for_hydra, *filter(_shapes_the_sweep, texts)], True)
        self.config.hydra.overrides.task = own
        params = self.config.hydra.sweeper.get("params") or {}
        self._axes = {key.lstrip("+") for key in params} | {*NAMED, "seed"}
        self._grid = _grid(parse([f"{k}={values}" for k, values in params.items()]), parse(texts))
        for key in self._grid.keys() & {"repeat", "+repeat"}:
            self._grid[key] = [one for text in self._grid[key] for one in _repeats(text, parse)]
        cells = itertools.product(*self._grid.values())
        runs = filter(None, map(self._run, cells))
        # A value that is listed twice, as in seed=0,0,1, is one run.
        self.runs = list({(*run.labels.items(), run.changed): run for run in runs}.values())
        if not self.runs:
            raise PairlabError("The experiment's `exclude` rules leave no run of this grid")

    @property
    def folder(self) -> Path:
        """Where the sweep's table goes."""
        return Path(str(self.config.out_dir), str(self.config.name))

    def _run(self, cell: Sequence[str]) -> Run | None:
        """The run of one combination of values, unless the experiment excludes it."""
        cell = self._for_its_data(cell)
        given, config = _given(cell), self.config
        changed = " ".join(f"{k}={v}" for k, v in given.items() if k not in self._axes)
        if "repeat" in given:
            experiment, *axes = given["repeat"].split()
            kept = [text for text in cell if _key(text) not in ("experiment", "repeat")]
            cell = [f"+experiment={experiment}", *axes, *kept]
            given |= {"experiment": experiment, **_given(cell)}
            config = self._config_of(cell[:1])
        # What tuning chose gets the column.
        given = {key: value for key, value in given.items() if key.split(".")[0] != "tune"}
        if _is_excluded(given, [*self.config.exclude, *config.exclude]):
            return None
        config = self._config_of(_with_file(_with_variants(cell, config.variants)))
        settings = {key: _resolved(config, key) for key in map(str, config) if key != "hydra"}
        validate.check_run(settings)
        choices = config.hydra.runtime.choices
        labels = {group: choices.get(group) for group in NAMED if choices.get(group)}
        if "check" in labels:
            labels |= {"data": "generated", "head": "various"}
        labels |= {"seed": settings["seed"], **given}
        if method := (settings["pipeline"] or {}).get("method"):
            labels.setdefault("method", method)
        if _is_excluded(labels, settings["exclude"]):
            return None
        if labels.get("pipeline.method") == labels.get("method"):  # One column is enough.
            labels.pop("pipeline.method", None)
        settings |= {"out_dir": str(self.config.out_dir), "name": str(self.config.name)}
        return Run(labels, changed, settings)

    def _for_its_data(self, cell: Sequence[str]) -> list[str]:
        """Where files run beside public sets, the keys under ``data`` describe the files alone."""
        files = [
            text
            for text in self._grid.get("data", [])
            if text == "data=file" or _names_a_file(text)
        ]
        is_public = files and not set(files) & set(cell)
        return [text for text in cell if not (is_public and _key(text).startswith("data."))]

    def _config_of(self, cell: list[str]) -> DictConfig:
        """Composing is slow, so cells that differ only in swept numbers share one config."""
        swept = {key.lstrip("+") for key, texts in self._grid.items() if len(texts) > 1}
        last = {_key(text): text for text in cell if "." in _key(text) or _key(text) == "seed"}
        numbers = {
            key: _value(text)
            for key, text in last.items()
            if key in swept and isinstance(_value(text), int | float)
        }
        shared = tuple(_key(text) if _key(text) in numbers else text for text in cell)
        if shared not in self._composed:
            self._composed[shared] = self._compose([*self._for_hydra, *cell])
        for key, number in numbers.items():
            OmegaConf.update(self._composed[shared], key, number)
        return self._composed[shared]

    def _compose(self, overrides: Sequence[str], sweeps: bool = False) -> DictConfig:
        mode = RunMode.MULTIRUN if sweeps else RunMode.RUN
        try:
            return self.loader.load_configuration("config", list(overrides), mode)
        except ConfigCompositionException as error:
            if not (found := re.match("Could not override '(.+?)'.\nTo append", str(error))):
                raise
            config = self._compose([text for text in overrides if _key(text) != found[1]], sweeps)
            known = [key for key, _ in dotted(OmegaConf.to_container(config))]  # type: ignore[arg-type]
            advice = f" To add a key that the config lacks, write +{found[1]}"
            raise validate.unknown(found[1], known, advice) from error


def _grid(params: list[Override], own: list[Override]) -> dict[str, list[str]]:
    """Each key's overrides, one for each value. The command's ``own`` replace the experiment's."""
    grid: dict[str, list[str]] = {}
    axes = {override.key_or_group: override.get_key_element() for override in params}
    for override in [*params, *own]:
        key = override.get_key_element()
        if override.is_delete() and override.key_or_group in axes:
            grid.pop(axes[override.key_or_group], None)
        elif override.is_discrete_sweep():
            grid[key] = [f"{key}={value}" for value in override.sweep_string_iterator()]
        elif override.is_sweep_override():
            raise PairlabError(f"'{override.input_line}' must list its values")
        else:
            grid[key] = [str(override.input_line)]
    return grid


def _repeats(text: str, parse: Callable[[list[str]], list[Override]]) -> list[str]:
    """``+repeat='sick head=mlp,order'`` stands for a repeat of each of those cells."""
    experiment, *axes = _value(text).split()
    cells = itertools.product(*_grid([], parse(axes)).values())
    key = text.partition("=")[0]
    return [f"{key}={_quoted(' '.join([experiment, *cell]))}" for cell in cells]


def _with_variants(cell: list[str], variants: DictConfig) -> list[str]:
    """Each variant as the overrides that it stands for. They come first, so the others win."""
    named = []
    for text in cell:
        if (axis := _key(text)) in variants:
            if (name := _value(text)) not in variants[axis]:
                raise PairlabError(
                    f"{axis} is '{name}'; choose from {listing(list(variants[axis]))}"
                )
            named += variants[axis][name].split()
    return [*named, *(text for text in cell if _key(text) not in variants)]


def _with_file(cell: list[str]) -> list[str]:
    """``data=pairs.csv`` is short for ``data=file data.path=pairs.csv``."""
    for text in filter(_names_a_file, cell):
        others = [other for other in cell if other != text]
        return ["data=file", f"data.path={_quoted(_value(text))}", *others]
    return cell


def _names_a_file(text: str) -> bool:
    return _key(text) == "data" and "." in text


def _given(cell: Iterable[str]) -> dict[str, Any]:
    """The values of those overrides that can change a number."""
    ignored = BOOKKEEPING | {"experiment"}
    return {_key(text): _value(text) for text in cell if _key(text).split(".")[0] not in ignored}


def _is_excluded(labels: dict[str, Any], rules: Iterable[dict[str, Any]]) -> bool:
    return any(all(labels.get(key) in values for key, values in rule.items()) for rule in rules)


def _shapes_the_sweep(text: str) -> bool:
    """A key such as ``head.width`` may exist only once a run's own head is known."""
    top, _, rest = _key(text).partition(".")
    return top in BOOKKEEPING or not (rest or _names_a_file(text))


def _resolved(config: DictConfig, key: str) -> Any:
    value = config[key]
    return build.resolve(value) if OmegaConf.is_config(value) else value


def _as_text(text: str) -> str:
    """Hydra would read ``name=2024.10`` as a number, and refuse a folder with a comma."""
    key, _, value = text.partition("=")
    is_bare = value not in ("", "null") and not value.startswith(("'", '"'))
    return f"{key}={_quoted(value)}" if key.lstrip("+") in TEXTS and is_bare else text


def _quoted(value: str) -> str:
    return QuotedString(value, Quote.single).with_quotes()


@cache
def _parsed(text: str) -> Override:
    return OverridesParser.create().parse_overrides([text])[0]


def _key(text: str) -> str:
    return _parsed(text).key_or_group


def _value(text: str) -> Any:
    """An override's value as a cell of a table: a number, or text."""
    value = _parsed(text).value()
    return json.dumps(value, default=str) if isinstance(value, list | dict | None) else value
