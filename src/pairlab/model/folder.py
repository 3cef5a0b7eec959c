"""The model folder: ``model.json``, which names a JSON file, a safetensors file, and the folder of
any tuned encoder.

Those are named by their content, and ``model.json`` is written last. So one rename replaces a
model, and a process that dies sooner leaves the old one whole. Writers take turns under a lock.
Readers take none, so that a read-only folder opens: they start again if the model was replaced.
"""

import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from safetensors import SafetensorError
from safetensors.torch import save_file
from torch import Tensor

from pairlab.common.errors import PairlabError
from pairlab.common.files import atomic, passing_lock, sha256, write_text
from pairlab.model import encoder_folders
from pairlab.model.destination import MANIFEST, check_destination, check_is_model

PART = re.compile(r"(?:items|tensors)-([0-9a-f]{12})\.(?:json|safetensors)")
SCRATCH = ".saving.part"

Result = TypeVar("Result")


class Content(NamedTuple):
    """What a model folder holds. ``encoders`` are folders to copy in, by their new names."""

    manifest: dict[str, Any]
    items: Any
    tensors: dict[str, Tensor]
    encoders: dict[str, Path]


def write(folder: Path, content: Content, force: bool) -> None:
    """Make ``folder`` a model. Only ``force`` replaces one that is there."""
    try:
        if not folder.exists():
            check_destination(folder, force)
            with passing_lock(folder.with_name(f".{folder.name}.lock")):
                if not folder.exists():
                    with atomic(folder) as scratch:
                        scratch.mkdir()
                        return _replace(scratch, content)
        check_destination(folder, force)
        with passing_lock(folder / ".lock"):
            check_destination(folder, force)  # Another writer may have come first.
            _replace(folder, content)
    except (OSError, SafetensorError) as error:
        raise PairlabError(f"Cannot write {folder}: {error}") from error


def _replace(folder: Path, content: Content) -> None:
    manifest, items, tensors, encoders = content
    scratch, files = folder / SCRATCH, {}
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        paths = scratch / "items.json", scratch / "tensors.safetensors"
        paths[0].write_text(json.dumps(items), encoding="utf-8")
        save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, paths[1])
        shutil.copymode(*paths)  # safetensors makes its file private.
        for path in paths:
            files[path.stem] = f"{path.stem}-{sha256(path)[:12]}{path.suffix}"
            path.replace(folder / files[path.stem])
        for name, source in encoders.items():
            if not encoder_folders.is_whole(folder / name):
                shutil.copytree(source, scratch / name, copy_function=shutil.copyfile)
                shutil.rmtree(folder / name, ignore_errors=True)
                (scratch / name).rename(folder / name)
        write_text(folder / MANIFEST, json.dumps(manifest | {"files": files}, indent=1) + "\n")
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    for path in list(folder.iterdir()):
        if PART.fullmatch(path.name) and path.name not in files.values():
            path.unlink()
        elif encoder_folders.NAME.fullmatch(path.name) and path.name not in encoders:
            shutil.rmtree(path)


def read(folder: Path, use: Callable[[dict[str, Any]], Result]) -> Result:
    """``use(manifest)``, tried again for as long as it fails because the model was replaced."""
    check_is_model(folder)
    while True:
        version = _version(folder)
        try:
            return use(json.loads((folder / MANIFEST).read_text(encoding="utf-8-sig")))
        except Exception as error:  # Any key or shape can be wrong in an edited file.
            if _version(folder) != version:
                continue
            if isinstance(error, PairlabError | MemoryError):
                raise
            raise PairlabError(f"The model {folder} is damaged: {error!r}") from error


def part(folder: Path, manifest: dict[str, Any], kind: str) -> Path:
    """The model's ``items`` or ``tensors`` file, checked against the hash in its name."""
    name = manifest["files"][kind]
    found = PART.fullmatch(name)
    if not found or not (folder / name).is_file():
        raise PairlabError(f"The model {folder} is damaged: {name} is missing")
    if not sha256(folder / name).startswith(found[1]):
        raise PairlabError(f"The model {folder} is damaged: {name} is cut short or changed")
    return folder / name


def _version(folder: Path) -> tuple[int, int]:
    status = (folder / MANIFEST).stat()
    return status.st_ino, status.st_mtime_ns
