"""Where a model may be written or read. The shell checks that before it loads torch."""

import json
import os
from pathlib import Path

from pairlab.common.errors import PairlabError

MANIFEST = "model.json"


def check_is_model(folder: Path) -> None:
    """Refuse a path at which no model was saved."""
    if not (folder / MANIFEST).is_file():
        why = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise PairlabError(f"{folder} is not a model: {why}. `pairlab fit` makes one")


def check_writable(folder: Path) -> None:
    """Refuse a folder that cannot be made or written to."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir():
        raise PairlabError(f"Cannot write to {folder}: {existing} is not a folder")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise PairlabError(f"Cannot write to {folder}: {existing} is read-only")


def check_destination(folder: Path, force: bool) -> None:
    """Allow a new or empty folder, and with ``force`` a model. Never anything else."""
    check_writable(folder)
    if _is_model(folder):
        if not force:
            raise PairlabError(f"There is a model in {folder} already. Replace it with --force")
    elif folder.exists() and any(folder.glob("[!.]*")):
        raise PairlabError(f"{folder} holds other files than a model. Choose a new folder")


def _is_model(folder: Path) -> bool:
    if any(folder.glob("tensors-????????????.safetensors")):
        return True
    try:
        return {"format", "head", "files"} <= set(json.loads((folder / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return False
