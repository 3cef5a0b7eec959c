"""The checks that every metric makes of its input."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from pairlab.common.errors import PairlabError


def as_tensor(values: Any, name: str) -> Tensor:
    """A tensor, an array or nested lists as a tensor. Python's floats keep their 64 bits."""
    if isinstance(values, Tensor):
        return values
    try:
        return torch.from_numpy(np.require(values, requirements=("C", "W")))
    except (TypeError, ValueError):
        raise PairlabError(f"The {name} must be numbers, in rows of one length") from None


def as_scores(values: Any, name: str = "scores") -> Tensor:
    """A detached tensor in float32 or better. Refuses empty and non-finite input."""
    scores = as_tensor(values, name).detach()
    if scores.dtype != torch.float32:
        scores = scores.double()
    if not scores.numel():
        raise PairlabError(f"There are no {name} to measure")
    # One fast pass: NaN and infinities reach the extremes.
    if not all(extreme.isfinite() for extreme in scores.aminmax()):
        raise PairlabError(f"The {name} hold NaN or infinity; check the features and the weights")
    return scores
