"""A tuned encoder's files, which lie in a folder of their own inside the model's."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.common.files import digest, sha256

NAME = re.compile(r"encoder-[0-9a-f]{12}")
# Weights, settings and vocabularies. A model may come from a stranger: no code, and no pickle.
SUFFIXES = {".safetensors", ".json", ".txt", ".model", ".codes", ".jinja"}


def packed(description: Any, folders: dict[str, Path]) -> Any:
    """An encoder's description as a model keeps it. ``folders`` gains those to copy, by name."""

    def pack(place: str) -> str:
        if not Path(place).is_dir():
            raise PairlabError(f"The tuned encoder was in {place}, which is gone")
        folders[name := _name(Path(place))] = Path(place)
        return name

    return _with_places(description, pack)


def unpacked(description: Any, model: Path) -> Any:
    """The reverse of :func:`packed`, for the model in the folder ``model``."""

    def unpack(name: str) -> str:
        if not NAME.fullmatch(name) or not (model / name).is_dir():
            raise PairlabError(f"The model {model} is damaged: {name} is missing")
        if _name(model / name) != name:
            raise PairlabError(f"The model {model} is damaged: {name} is cut short or changed")
        return str((model / name).resolve())

    return _with_places(description, unpack)


def is_whole(folder: Path) -> bool:
    """Whether ``folder`` is there, and holds what its name says."""
    try:
        return _name(folder) == folder.name
    except (ValueError, LookupError, TypeError):
        return False


def _with_places(description: Any, move: Callable[[str], str]) -> Any:
    match description:
        case {"kind": "name_and_text", "names": names, "texts": texts}:
            first = _with_places(names, move)
            second = first if texts == names else _with_places(texts, move)
            return description | {"names": first, "texts": second}
        case {"tuned": True, "model": str(place)}:
            return description | {"model": move(place)}
    return description


def _name(folder: Path) -> str:
    """A name that the content decides. A folder that would run code when loaded has none."""
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("[!.]*")}
    files = {name: path for name, path in files.items() if path.is_file()}
    foreign = [name for name, path in files.items() if path.suffix not in SUFFIXES]
    for module in json.loads(files["modules.json"].read_bytes()) if "modules.json" in files else ():
        if not module["type"].startswith("sentence_transformers.") or not _is_inside(
            module["path"]
        ):
            foreign.append(module["type"])
    if foreign:
        raise PairlabError(
            f"The tuned encoder in {folder} holds {foreign[0]}, and a model may hold only weights "
            "and settings"
        )
    return f"encoder-{digest({name: sha256(files[name]) for name in sorted(files)})[:12]}"


def _is_inside(path: str) -> bool:
    return not Path(path).is_absolute() and ".." not in Path(path).parts
