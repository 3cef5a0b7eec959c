"""Where things are kept, and how to write them so that no reader sees half a file."""

import gzip
import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from filelock import BaseFileLock, FileLock

from pairlab.common.errors import PairlabError

SCRATCH = re.compile(r"(?P<scratch>\.(?P<target>.+)\.[0-9a-f]{8}\.part)(?P<lock>\.lock)?")


def cache_dir() -> Path:
    """The folder for downloads and features: ``PAIRLAB_CACHE``, or the user's cache."""
    if folder := os.environ.get("PAIRLAB_CACHE"):
        return Path(folder).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pairlab"


def conf_dir() -> Path:
    """The Hydra configs: inside the package in a wheel, beside ``src`` in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "conf" if (package / "conf").is_dir() else package.parents[1] / "conf"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes ``path``, a file or a new folder, on success only."""
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _clear_scratch(path)
        with _owned(scratch):
            yield scratch
            scratch.replace(path)
    except OSError as error:
        raise PairlabError(f"Cannot write {path}: {error.strerror or error}") from error


def _clear_scratch(path: Path) -> None:
    """Remove what killed writers left in the folder of ``path``. A live one still holds its lock.

    A file with no lock beside it may be another program's, unless it is named after ``path``.
    """
    for entry in path.parent.glob(".*.part*"):
        found = SCRATCH.fullmatch(entry.name)
        if found and (found["lock"] or found["target"] == path.name):
            with suppress(OSError), _owned(entry.with_name(found["scratch"]), timeout=0):
                pass


@contextmanager
def _owned(scratch: Path, timeout: float = -1) -> Iterator[None]:
    """Hold the lock that says that ``scratch`` is in use, and remove both afterwards."""
    with passing_lock(scratch.with_name(f"{scratch.name}.lock"), timeout):
        try:
            yield
        finally:
            _remove(scratch)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    elif path.exists():
        path.unlink()


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def lock(path: Path) -> BaseFileLock:
    """A lock between processes. The system frees it when its holder dies."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PairlabError(f"Cannot write to {path.parent}: {error.strerror}") from error
    return FileLock(path.with_name(path.name + ".lock"))


@contextmanager
def passing_lock(path: Path, timeout: float = -1) -> Iterator[None]:
    """A lock whose file is gone afterwards, for folders that belong to the user.

    filelock notices when the file that it waited for has been removed, and takes a new one.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path, timeout):
        try:
            yield
        finally:
            with suppress(OSError):  # Windows refuses, and there filelock removes it itself.
                path.unlink()


def open_binary(path: Path) -> IO[bytes]:
    """Open a file that may be gzipped."""
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")  # type: ignore[return-value]


def read_text(path: Path) -> str:
    """Read a UTF-8 file that may be gzipped, with ``\\n`` for every line end."""
    with open_binary(path) as file:
        return file.read().decode("utf-8-sig").replace("\r\n", "\n")


def sha256(path: Path) -> str:
    """The hex digest of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: Any) -> str:
    """A short, stable name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]
