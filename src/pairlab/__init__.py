"""Learned pair scores. Everywhere in the package, a lower score means more related."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pairlab.common.errors import PairlabError

if TYPE_CHECKING:
    from pairlab.fitting.api import compare, fit
    from pairlab.model.model import Model, load

__all__ = ["Model", "PairlabError", "compare", "fit", "load"]

# Imported on first use: `pairlab --help` needs no torch, and `load` no Lightning.
_MODULES = {
    "compare": "fitting.api",
    "fit": "fitting.api",
    "load": "model.model",
    "Model": "model.model",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'pairlab' has no attribute {name!r}")
    return getattr(import_module(f"pairlab.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
