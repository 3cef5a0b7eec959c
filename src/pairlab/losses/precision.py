"""The precision in which every loss is computed and returned."""

import torch
from torch import Tensor


def widened(scores: Tensor) -> Tensor:
    """In float32 or better. A sum overflows in float16, and bfloat16 has only three digits."""
    return scores.to(torch.promote_types(scores.dtype, torch.float32))
