"""Config → objects."""

import copy
import json
import os
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import hydra
import hydra.version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.utils import setup_globals
from hydra.errors import InstantiationException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict

from pairlab.common.errors import PairlabError
from pairlab.common.files import conf_dir, digest
from pairlab.common.imports import locate
from pairlab.encoders import encoding_on
from pairlab.tasks.outside import leaves, outside_source

if TYPE_CHECKING:
    from pairlab.data.dataset import Dataset
    from pairlab.tasks.base import Task

Settings = dict[str, Any]
"""A resolved config, as plain containers."""


def config_loader(config_dir: Path | None = None) -> ConfigLoaderImpl:
    """Hydra's loader of ``conf/`` and of a user's folder.

    Unlike ``hydra.initialize``, it also works inside another Hydra application.
    """
    hydra.version.setbase("1.3")
    setup_globals()
    search_path = create_config_search_path(str(conf_dir()))
    if config_dir:
        before = SearchPathQuery(provider="schema")
        search_path.prepend("command-line", f"file://{config_dir.resolve()}", before)
    return ConfigLoaderImpl(search_path)


def compose(overrides: Sequence[str] = (), with_hydra: bool = False) -> DictConfig:
    """The config that one run of ``run.py`` would get from these overrides."""
    config = config_loader().load_configuration("config", list(overrides), RunMode.RUN)
    if not with_hydra:
        with open_dict(config):
            del config["hydra"]
    return config


def resolve(cfg: DictConfig) -> Settings:
    """A config as plain containers, with its interpolations filled in."""
    return OmegaConf.to_container(cfg, resolve=True, throw_on_missing=True)  # type: ignore[return-value]


def settings_for(overrides: Sequence[str]) -> Settings:
    """:func:`resolve` of :func:`compose`. It is remembered, since composing is slow."""
    return copy.deepcopy(_settings_for(tuple(overrides)))


@lru_cache(maxsize=256)
def _settings_for(overrides: tuple[str, ...]) -> Settings:
    return resolve(compose(overrides))


def instantiate(node: Any, **extra: Any) -> Any:
    """Call a ``_target_``. ``extra`` is passed untouched, and errors arrive unwrapped."""
    make = _partial(node)
    return make if node.get("_partial_") and not extra else make(**extra)


def head_config(settings: Settings, task: "Task") -> Settings:
    """The ``_target_`` and the arguments, all worked out, that rebuild a task's head."""
    make, target = _partial(settings["head"]), settings["head"]["_target_"]
    if not isinstance(target, str):
        target = f"{target.__module__}.{target.__qualname__}"
    return {"_target_": target, **make.keywords, **task.data.head_args}  # type: ignore[union-attr, dict-item]


def _partial(node: Any) -> partial:
    arguments = {key: value for key, value in node.items() if key not in ("_target_", "_partial_")}
    if callable(target := node["_target_"]):  # A class from Python, which may have no import path.
        return partial(target, **arguments)
    # Hydra takes some 5 ms a call, a tenth of a short training in all. Most nodes need none of it.
    if not any(key.startswith("_") for key in arguments) and not any(leaves(arguments, "_target_")):
        return partial(locate(target), **copy.deepcopy(arguments))
    try:
        return hydra.utils.instantiate(node, _partial_=True, _convert_="all")
    except InstantiationException as error:
        cause = error.__cause__
        raise cause if isinstance(cause, PairlabError) else PairlabError(str(error)) from None


def device_of(settings: Settings) -> str:
    """``cpu``, ``cuda`` or ``cuda:N``: where the ``trainer`` of these settings runs."""
    trainer = settings["trainer"]
    if trainer["accelerator"] not in ("gpu", "cuda"):
        return "cpu"
    return f"cuda:{trainer['devices'][0]}" if isinstance(trainer["devices"], list) else "cuda"


def dataset(settings: Settings) -> "Dataset":
    """The data set, read and encoded. A process keeps the last few, until their sources change."""
    nodes = [settings["data"], settings["encoder"]]
    files = [path for value in leaves(settings["data"]) if (path := _as_file(value))]
    stamps = [(str(path.resolve()), path.stat().st_mtime_ns) for path in files]
    with encoding_on(device_of(settings)):
        return _dataset(json.dumps(nodes, sort_keys=True), digest([stamps, outside_source(nodes)]))


def _as_file(value: Any) -> Path | None:
    return Path(value) if isinstance(value, str) and os.path.isfile(value) else None  # noqa: PTH113 - never raises


@lru_cache(maxsize=8)
def _dataset(nodes: str, _stamp: str) -> "Dataset":
    from pairlab.encoders.spec import make_encoder

    data, encoder = map(instantiate, json.loads(nodes))
    return data.encoded(make_encoder(encoder))


def task(settings: Settings, data: "Dataset") -> "Task":
    """A fresh task, with its head seeded by ``seed``. Its datamodule is ``task.data``."""
    import torch

    from pairlab.tasks.finetune import unfreeze

    datamodule = instantiate(settings["datamodule"], dataset=data, seed=settings["seed"])
    if settings.get("finetune"):
        unfreeze(datamodule, data, instantiate(settings["finetune"]))
    torch.manual_seed(settings["seed"])
    return instantiate(
        settings["task"],
        head=instantiate(settings["head"], **datamodule.head_args),
        data=datamodule,
        loss=instantiate(settings["loss"]),
        optimizer=instantiate(settings["optimizer"]),
    )
