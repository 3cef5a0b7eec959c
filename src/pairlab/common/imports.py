"""Import what a user names by its dotted path."""

import pkgutil
from typing import Any

from pairlab.common.errors import PairlabError


def locate(path: str) -> Any:
    """The object at ``package.module.name``."""
    module, _, name = path.rpartition(".")
    try:
        # With a colon, an error inside the module is raised rather than taken for a missing name.
        try:
            return pkgutil.resolve_name(f"{module}:{name}")
        except ModuleNotFoundError as error:
            if error.name != module or "." not in module:
                raise
            return pkgutil.resolve_name(path)  # A class inside a class, or a method.
    except Exception as error:  # Importing runs the user's code, which may raise anything.
        advice = ""
        if isinstance(error, ModuleNotFoundError):
            advice = ". Install its package, or put the package's folder on PYTHONPATH"
        raise PairlabError(
            f"Cannot import '{path}': {type(error).__name__}: {error}{advice}"
        ) from error
