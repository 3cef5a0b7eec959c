"""What every encoder offers, and what it reads of each item."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np


class Encoder(Protocol):
    """Maps n items, texts or image paths, to an ``(n, dim)`` float32 array.

    ``revision`` changes when that map does.
    """

    @property
    def revision(self) -> str: ...

    def __call__(self, items: Sequence[str], /) -> np.ndarray: ...


class View(NamedTuple):
    """One text or image path for each item, and the encoder that reads it."""

    encoder: Encoder
    inputs: Sequence[str]


Views = tuple[View, ...]
"""An item's vector is that of each view, side by side."""
