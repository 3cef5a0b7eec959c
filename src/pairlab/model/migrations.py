"""Bring what an earlier release saved up to today's format, one step at a time."""

import re
from collections.abc import Callable
from typing import Any

from torch import Tensor

from pairlab.io import prefixes_of
from pairlab.matching.format_2 import Format2Matcher

Saved = tuple[dict[str, Any], Any, dict[str, Tensor]]
"""A model's manifest, items and tensors."""


def _from_1(manifest: dict[str, Any], sides: list[Any], tensors: dict[str, Tensor]) -> Saved:
    """Format 1 had no judge, knew less of its items, and named the scalers' weights otherwise."""
    renamed = {
        re.sub(r"^scorer\.(source|target)_scaler\.", r"scorer.\1.scaler.", name): tensor
        for name, tensor in tensors.items()
    }
    converted = [
        {
            "names": side["names"],
            "features": side["columns"],
            "aliases": side["aliases"],
            "prefixes": prefixes_of(side["aliases"]) if manifest["task"] == "directed" else [],
        }
        for side in sides
    ]
    return manifest | {"judge": None}, {"sides": converted}, renamed


def _from_2(manifest: dict[str, Any], items: dict[str, Any], tensors: dict[str, Tensor]) -> Saved:
    """In format 2, a placing judge had a setting that was always true, and a matcher its tables."""
    if manifest["judge"] == "placing":
        del items["judge"]["judge"]["exclusive"]
    if manifest["judge"] == "matching":
        manifest = manifest | {"judge": Format2Matcher.kind}
    return manifest, items, tensors


STEPS: list[Callable[..., Saved]] = [_from_1, _from_2]
FORMAT = len(STEPS) + 1


def migrate(manifest: dict[str, Any], items: Any, tensors: dict[str, Tensor]) -> Saved:
    """The same model in format ``FORMAT``."""
    for step in STEPS[manifest["format"] - 1 :]:
        manifest, items, tensors = step(manifest, items, tensors)
    return manifest, items, tensors
