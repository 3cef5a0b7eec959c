"""What every reader returns."""

import hashlib
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from pairlab.encoders import Views


@dataclass(frozen=True, eq=False)
class Naming:
    """What a saved model calls one side's items, and how it gets the vectors of new ones."""

    names: list[str]
    features: list[str] | None = None
    encoder: dict[str, Any] | str | None = None
    more: dict[str, Any] = field(default_factory=dict)
    """Other fields of the model's items, such as ``aliases``."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    """A data set in memory. One copy serves every run in a process, so nothing may change it.

    ``note`` is printed with every table made from it: say there if it is a subset or a stand-in.
    ``facts`` become columns of ``runs.csv``. ``naming`` is for ``save_models``, which without it
    names items by their texts or their numbers.
    """

    note: str = ""
    facts: dict[str, float | str] = field(default_factory=dict)
    naming: tuple[Naming, ...] = ()
    inputs: tuple[Views, ...] = field(default=(), metadata={"hashed": False})
    """For each kind of item, what the encoder read to make its vectors. ``finetune`` needs it."""

    def encoded(self, encoder: Any) -> Self:
        """The data set with its items turned into vectors, if they need it."""
        return self

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the whole content, features included."""
        state = hashlib.sha256()
        _feed(state, self)
        return state.hexdigest()[:20]


def _feed(state: Any, value: Any) -> None:
    if is_dataclass(value):
        for part in fields(value):
            if part.metadata.get("hashed", True):
                _feed(state, getattr(value, part.name))
    elif isinstance(value, np.memmap) and value.filename:
        state.update(Path(value.filename).parent.name.encode())  # Its folder is named by content.
    elif isinstance(value, np.ndarray) or hasattr(value, "numpy"):
        array = np.ascontiguousarray(value)
        state.update(f"{array.shape}{array.dtype}".encode())
        state.update(repr(array.tolist()).encode() if array.dtype == object else array.data)
    elif isinstance(value, dict):
        _feed(state, tuple(value.items()))
    elif isinstance(value, tuple | list) and not all(isinstance(v, str) for v in value):
        for part in value:
            _feed(state, part)
    else:
        state.update(repr(value).encode())
