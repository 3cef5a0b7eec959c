"""Axes that stand for other overrides: ``+repeat``, and those under ``variants``."""

from collections.abc import Iterable

from omegaconf import DictConfig, open_dict

from pairlab.common.errors import PairlabError
from pairlab.tasks import build


def repeated(cell: str, overrides: Iterable[str]) -> tuple[DictConfig, DictConfig]:
    """The config of ``cell`` as its own experiment composes it, and that config's ``hydra`` node.

    ``overrides`` are the job's, such as its seed. They apply to the cell too.
    """
    experiment, *axes = cell.split()
    kept = [text for text in overrides if not text.startswith(("+experiment=", "+repeat="))]
    own = [f"+experiment={experiment}", *axes, *kept]
    return with_variants(_composed(own)[0], own)


def with_variants(cfg: DictConfig, overrides: Iterable[str]) -> tuple[DictConfig, DictConfig]:
    """The same for a job's variants. Their overrides come first, so the job's own win."""
    named, own = [], []
    for text in overrides:
        axis, _, name = text.lstrip("+").partition("=")
        if axis not in cfg.variants:
            own.append(text)
        elif name in cfg.variants[axis]:
            named += cfg.variants[axis][name].split()
        else:
            raise PairlabError(f"{axis} is '{name}'; choose from {', '.join(cfg.variants[axis])}")
    return _composed([*named, *own])


def _composed(overrides: list[str]) -> tuple[DictConfig, DictConfig]:
    config = build.compose(overrides, with_hydra=True)
    with open_dict(config):
        hydra = config.pop("hydra")
    return config, hydra
