"""Where training runs, and what to say when it does not fit there."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pairlab.common.errors import PairlabError

if TYPE_CHECKING:
    import torch


class OutOfMemory(PairlabError):
    """An allocation failed, on a GPU or in main memory."""


def trainer_on(device: "str | torch.device") -> dict[str, Any]:
    """The ``trainer`` settings for ``cpu``, ``cuda`` or ``cuda:N``, which must be here."""
    if str(device) == "cpu":
        return {"accelerator": "cpu", "devices": 1}
    named = re.fullmatch(r"(?:cuda|gpu)(?::(\d+))?", str(device))
    if not named:
        why = "Apple's GPUs have no float64, which pairlab needs. " if str(device) == "mps" else ""
        raise PairlabError(f"--device is '{device}'. {why}Choose cpu, cuda, or cuda:N for GPU N")
    import torch  # Only now, so that a wrong name is refused at once.

    number, present = int(named[1] or 0), torch.cuda.device_count()
    if not present:
        why = (
            "finds no GPU" if torch.version.cuda or torch.version.hip else "was built without CUDA"
        )
        raise PairlabError(f"--device is '{device}', but PyTorch {why}. Use --device cpu")
    if number >= present:
        raise PairlabError(
            f"--device is '{device}', but this machine's last GPU is cuda:{present - 1}. Use that"
        )
    precision = "bf16-mixed" if torch.cuda.is_bf16_supported(False) else "32-true"
    return {"accelerator": "cuda", "devices": [number], "precision": precision}


@contextmanager
def if_out_of_memory(advice: str) -> Iterator[None]:
    """Turn a failed allocation in this block into an error that gives ``advice``."""
    import torch

    try:
        yield
    except (MemoryError, RuntimeError, OutOfMemory) as error:
        is_named = isinstance(error, MemoryError | OutOfMemory | torch.OutOfMemoryError)
        # For main memory torch raises a plain RuntimeError, which only its text tells apart.
        if not is_named and "DefaultCPUAllocator" not in str(error):
            raise
        raise OutOfMemory(f"Training ran out of memory. {advice}") from error
