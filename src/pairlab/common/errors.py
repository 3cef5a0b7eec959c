"""The error that the command line shows as a message, without a traceback."""

import os
import traceback
import zipfile
import zlib

# What parsers raise on a damaged file.
DAMAGE = (ValueError, LookupError, EOFError, OSError, zlib.error, zipfile.BadZipFile)


class PairlabError(ValueError):
    """Bad input, a bad setting or a failed run. The message names the cause."""


class Diverged(PairlabError):
    """Training reached a loss or weights that are not finite."""


class Terminated(SystemExit):
    """SIGTERM arrived. Uncaught, it ends the process with the usual status for that."""

    def __init__(self, status: int = 143) -> None:
        super().__init__(status)


def describe(error: Exception) -> str:
    """An error in a few words. With ``PAIRLAB_TRACEBACK=1`` its traceback is printed too."""
    if os.environ.get("PAIRLAB_TRACEBACK") == "1":
        traceback.print_exception(error)
    if isinstance(error, PairlabError):
        return str(error)
    return f"{type(error).__name__}: {str(error).strip()}"
