"""The one check that every metric makes of its input."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from pairlab.common.errors import PairlabError


def as_scores(values: Any, name: str = "scores") -> Tensor:
    """A detached tensor in float32 or better. Refuses empty and non-finite input."""
    if not isinstance(values, Tensor):
        values = torch.from_numpy(np.require(values, requirements=("C", "W")))
    scores = values.detach()
    if scores.dtype != torch.float32:
        scores = scores.double()
    if not scores.numel():
        raise PairlabError(f"There are no {name} to measure")
    # One fast pass: NaN and infinities reach the extremes.
    if not all(extreme.isfinite() for extreme in scores.aminmax()):
        raise PairlabError(f"The {name} hold NaN or infinity; check the features and the weights")
    return scores
