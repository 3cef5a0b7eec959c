"""What every encoder offers."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np


class Encoder(Protocol):
    """Maps n items, texts or image paths, to an ``(n, dim)`` float32 array.

    ``revision`` changes when that map does.
    """

    @property
    def revision(self) -> str: ...

    def __call__(self, items: Sequence[str], /) -> np.ndarray: ...
