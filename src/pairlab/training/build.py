"""Config → objects."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import InstantiationException
from omegaconf import DictConfig, OmegaConf

from pairlab.common.errors import PairlabError
from pairlab.common.files import conf_dir

if TYPE_CHECKING:
    from pairlab.data.dataset import Dataset
    from pairlab.tasks.base import Task

Settings = dict[str, Any]
"""A resolved config, as plain containers."""


def compose(overrides: Sequence[str] = (), with_hydra: bool = False) -> DictConfig:
    """The config that ``run.py`` would get from these overrides."""
    if GlobalHydra.instance().is_initialized():  # Inside a Hydra application, maybe the user's.
        outer = GlobalHydra.instance().hydra
        GlobalHydra.instance().clear()
        try:
            return compose(overrides, with_hydra)
        finally:
            GlobalHydra.instance().hydra = outer
    with hydra.initialize_config_dir(str(conf_dir()), version_base="1.3"):
        return hydra.compose("config", list(overrides), return_hydra_config=with_hydra)


def resolve(cfg: DictConfig) -> Settings:
    """A config as plain containers, with its interpolations filled in."""
    return OmegaConf.to_container(cfg, resolve=True, throw_on_missing=True)  # type: ignore[return-value]


def instantiate(node: Any, **extra: Any) -> Any:
    """Call a ``_target_``. ``extra`` is passed untouched, and errors arrive unwrapped."""
    try:
        make = hydra.utils.instantiate(node, _partial_=True, _convert_="all")
    except InstantiationException as error:
        cause = error.__cause__
        raise cause if isinstance(cause, PairlabError) else PairlabError(str(error)) from None
    return make if node.get("_partial_") and not extra else make(**extra)


def dataset(settings: Settings) -> "Dataset":
    """The data set, read and encoded. A process keeps the last few."""
    return _dataset(json.dumps([settings["data"], settings["encoder"]], sort_keys=True))


@lru_cache(maxsize=8)
def _dataset(nodes: str) -> "Dataset":
    data, encoder = json.loads(nodes)
    return instantiate(data).encoded(instantiate(encoder))


def task(settings: Settings, data: "Dataset") -> "Task":
    """A fresh task, with its head seeded by ``seed``. Its datamodule is ``task.data``."""
    import torch

    datamodule = instantiate(settings["datamodule"], dataset=data, seed=settings["seed"])
    torch.manual_seed(settings["seed"])
    return instantiate(
        settings["task"],
        head=instantiate(settings["head"], **datamodule.head_args),
        data=datamodule,
        loss=instantiate(settings["loss"]),
        optimizer=instantiate(settings["optimizer"]),
    )
