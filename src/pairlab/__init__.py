"""Learned pair scores. Everywhere in the package, a lower score means more related."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pairlab.errors import PairlabError

if TYPE_CHECKING:
    from pairlab.model.fitting import compare, fit
    from pairlab.model.model import Model, load

__all__ = ["Model", "PairlabError", "compare", "fit", "load"]

# Imported on first use: `pairlab --help` needs no torch, and `load` no Lightning.
_MODULES = {"compare": "fitting", "fit": "fitting", "load": "model", "Model": "model"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'pairlab' has no attribute {name!r}")
    return getattr(import_module(f"pairlab.model.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
