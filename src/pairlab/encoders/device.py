"""Where pretrained networks encode.

Encoders are made in many places, some inside a data set's reader. So a fit or a run says once
where all of them work, as ``torch.device`` does for tensors.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pairlab.common.errors import PairlabError

_DEVICE: ContextVar[str | None] = ContextVar("device", default=None)


@contextmanager
def encoding_on(device: object) -> Iterator[None]:
    """In this block, encoders run on ``cpu``, ``cuda`` or ``cuda:N``. ``gpu`` means ``cuda``."""
    token = _DEVICE.set(str(device).replace("gpu", "cuda"))
    try:
        yield
    finally:
        _DEVICE.reset(token)


def chosen_device(is_large: bool = False) -> str:
    """The device of :func:`encoding_on`. Outside one, a job that ``is_large`` takes any GPU."""
    import torch

    if (device := _DEVICE.get()) is None:
        return "cuda" if is_large and torch.cuda.is_available() else "cpu"
    if device != "cpu" and not torch.cuda.is_available():
        raise PairlabError(f"Cannot encode on {device}: PyTorch finds no GPU")
    return device
