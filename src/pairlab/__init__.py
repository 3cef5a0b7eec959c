"""Learned pair scores. Everywhere in the package, a lower score means more related."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pairlab.common.errors import PairlabError

if TYPE_CHECKING:
    from pairlab import diagnostics as diagnostics
    from pairlab import encoders as encoders
    from pairlab import heads as heads
    from pairlab import homogeneous as homogeneous
    from pairlab import losses as losses
    from pairlab import metrics as metrics
    from pairlab import optim as optim
    from pairlab import rates as rates
    from pairlab.fitting.api import compare, fit
    from pairlab.fitting.duplicates import dedupe
    from pairlab.model.model import Model, load

__all__ = ["Model", "PairlabError", "compare", "dedupe", "fit", "load"]

# Imported on first use: `pairlab --help` needs no torch, and `load` no Lightning.
_LIBRARY = (
    "diagnostics",
    "encoders",
    "heads",
    "homogeneous",
    "losses",
    "metrics",
    "optim",
    "rates",
)
_HOMES = {
    "compare": "fitting.api",
    "dedupe": "fitting.duplicates",
    "fit": "fitting.api",
    "load": "model.model",
    "Model": "model.model",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"pairlab.{_HOMES[name]}"), name)
    if name in _LIBRARY:
        return import_module(f"pairlab.{name}")
    raise AttributeError(f"module 'pairlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, *_LIBRARY})
