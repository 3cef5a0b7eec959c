"""Models that the first release saved."""

import re
from typing import Any

import numpy as np
from torch import Tensor

from pairlab.common.messages import log, quote
from pairlab.io import Pairs, key, prefixes_of
from pairlab.model.parts import Parts


def migrate(
    manifest: dict[str, Any], sides: list[Any], tensors: dict[str, Tensor]
) -> tuple[dict[str, Any], dict[str, Any], dict[str, Tensor]]:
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


def was_fitted_reversed(model: Parts, table: Pairs) -> bool:
    """Whether ``model`` learned to go from what ``table`` calls the target to its source.

    That release read a header such as ``parent,child`` by position, and did not keep it. So the
    training pairs are asked which way round they hold the table's items.
    """
    if model.task != "directed" or model.sources.columns or model.sources.aliases:
        return False
    if not table.turned:
        return False
    index, size = model.sources.index, len(model.sources.known.ids)
    first, second = (
        np.array([index.get(key(name), -size) for name in side.names])
        for side in (table.sources, table.targets)
    )

    def support(sources: np.ndarray, targets: np.ndarray) -> tuple[int, int]:
        pairs = np.isin(sources * size + targets, model.pairs @ [size, 1]) & (targets >= 0)
        roles = np.r_[np.isin(sources, model.pairs[:, 0]), np.isin(targets, model.pairs[:, 1])]
        return int(pairs.sum()), int(roles.sum())

    if support(second, first) <= support(first, second):
        return False
    log.warning(
        f"{table.name}: the model was fitted the other way round, so the source is "
        f"{quote(table.columns['target'][0])} after all. --source and --target overrule that"
    )
    return True
