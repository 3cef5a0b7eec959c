"""Code that a config names and that is not pairlab's: a researcher's head, reader or encoder."""

import ast
import marshal
import site
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from pairlab.common.files import digest, sha256
from pairlab.common.imports import locate

# Every run rests on these, and a record's key covers them in other ways.
FRAMEWORK = {"pairlab", "torch", "pytorch_lightning"}


def leaves(node: Any, key: str | None = None) -> Iterator[Any]:
    """The values at any depth of a config: all of them, or those under ``key``."""
    if isinstance(node, dict):
        for name, value in node.items():
            yield from [value] if name == key else leaves(value, key)
    elif isinstance(node, list):
        for value in node:
            yield from leaves(value, key)
    elif key is None:
        yield node


def outside_source(config: Any) -> dict[str, str]:
    """For each outside ``_target_`` in a config, a hash of the source behind it."""
    return {
        target: _source_hash(package, locate(target))
        for target in leaves(config, "_target_")
        if (package := target.partition(".")[0]) not in FRAMEWORK
    }


@cache
def _source_hash(package: str, _loaded: Any) -> str:
    """Covers the whole package, and whatever it imports that is no installed library.

    It is kept for each loaded object, since an edit changes nothing until the code is loaded again.
    """
    hashes, waiting = {}, [package]
    while waiting:
        name = waiting.pop()
        if name not in hashes:
            files = _files(name)
            hashes[name] = [*map(sha256, files), *_edited_since_import(files)]
            imported = {other for file in files if not _installed(file) for other in _imports(file)}
            waiting += [other for other in imported - FRAMEWORK if _is_local(other)]
    return digest(hashes)


def _edited_since_import(files: list[Path]) -> list[str]:
    """The functions in memory that their file no longer has, as after an edit in a notebook.

    What they compute must not be kept under the name of the edited source.
    """
    stale, own = [], {str(file) for file in files if not _installed(file)}
    for module in list(sys.modules.values()) if own else ():
        if (file := getattr(module, "__dict__", {}).get("__file__")) in own:
            written = set(
                _with_inner(compile(_parsed(Path(file)), file, "exec", dont_inherit=True))
            )
            classes = [value for value in vars(module).values() if isinstance(value, type)]
            for value in (value for owner in (module, *classes) for value in vars(owner).values()):
                code = value.__code__ if isinstance(value, FunctionType) else None
                if code and code.co_filename == file and code not in written:
                    stale.append(marshal.dumps(code).hex())
    return sorted(stale)


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _places(name: str) -> list[Path]:
    """A top-level package's folders, or a module's file."""
    spec = getattr(sys.modules[name], "__spec__", None) if name in sys.modules else find_spec(name)
    if spec is None:  # A script, or a module that is not there.
        script = getattr(sys.modules.get(name), "__file__", None)
        return [Path(script)] if script else []
    if spec.submodule_search_locations:
        return [Path(folder) for folder in spec.submodule_search_locations]
    return [Path(spec.origin)] if spec.has_location and spec.origin else []


def _files(name: str) -> list[Path]:
    return [
        file
        for place in _places(name)
        for file in (sorted(place.rglob("*.py")) if place.is_dir() else [place])
        if file.is_file()
    ]


def _is_local(name: str) -> bool:
    return name not in sys.stdlib_module_names and not all(map(_installed, _places(name)))


def _installed(path: Path) -> bool:
    folders = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    return any(path.is_relative_to(folder) for folder in folders)


def _parsed(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # A file that cannot be run defines and imports nothing.
        return ast.Module([], [])


def _imports(file: Path) -> Iterator[str]:
    for node in ast.walk(_parsed(file)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
