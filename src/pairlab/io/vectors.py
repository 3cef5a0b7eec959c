"""Ids with their vectors: a table, word vectors as text, an ``.npz`` file, or arrays."""

import os
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing, quote
from pairlab.io.cells import as_text, key
from pairlab.io.header import is_data
from pairlab.io.limits import LIMITS, within
from pairlab.io.numbers import Numbers
from pairlab.io.reading import AS_FOUND, Reading
from pairlab.io.roles import vector_roles
from pairlab.io.table import Table
from pairlab.io.text import File

ID_NAMES = ("id", "item", "name")


@dataclass(frozen=True, eq=False)
class Vectors:
    """``matrix[i]``, in float32, belongs to ``ids[i]``. ``columns`` names its features."""

    ids: list[str]
    matrix: np.ndarray
    name: str
    columns: list[str] | None = None

    @cached_property
    def index(self) -> dict[str, int]:
        """The row of each id's :func:`key`."""
        return {key(name): row for row, name in enumerate(self.ids)}

    def checked(self, at: Callable[[int], str]) -> "Vectors":
        """Refuse an id that has two different vectors. ``at`` names a row's place."""
        if len(self.index) < len(self.ids):
            for row, name in enumerate(self.ids):
                last = self.index[key(name)]
                if last != row and (self.matrix[row] != self.matrix[last]).any():
                    raise PairlabError(
                        f"{at(last)}: the id {quote(name)} has another vector at {at(row)}"
                    )
        return self


def read_vectors(
    source: Any, columns: Sequence[str] | None = None, reading: Reading = AS_FOUND
) -> Vectors:
    """From a path, a DataFrame, a mapping from id to vector, or a tuple ``(ids, matrix)``.

    A model's feature ``columns`` are found by name. Of ``reading``, only ``features`` and
    ``charset`` apply: the other options speak of the table of pairs.
    """
    if isinstance(source, Vectors):
        return source
    if isinstance(source, Mapping):
        return _arrays(list(source), list(source.values()), "vectors")
    if isinstance(source, tuple) and len(source) == 2:
        return _arrays(*source, "vectors")
    if is_numpy(source):
        return _npz(Path(source))
    if not isinstance(source, str | os.PathLike | File) and not hasattr(source, "itertuples"):
        raise PairlabError("vectors must be a path, a DataFrame, a dict or a tuple (ids, matrix)")
    return _table(source, columns, reading)


def is_numpy(source: Any) -> bool:
    """Whether ``source`` is the path of a NumPy file."""
    is_path = isinstance(source, str | os.PathLike)
    return is_path and Path(source).suffix.lower() in (".npz", ".npy")


def _table(source: Any, wanted: Sequence[str] | None, reading: Reading) -> Vectors:
    def is_header(row: list[str]) -> bool:
        if len(row) < 2 or row[0] not in ID_NAMES:
            return False
        return not is_data(row) or "".join(row[1:]).isdigit()  # The word "name" has a vector too.

    table = Table(source, ID_NAMES, is_header, reading.charset, of_vectors=True)
    if table.guessed and is_data(table.header):
        table.no_header()
    roles = vector_roles(table, reading, wanted)
    ids, lines, numbers = [], [], Numbers(table, roles["features"])
    for line, cells in table:
        ids.append(table.text(line, cells, roles["id"][0]))
        lines.append(line)
        numbers.add(line, cells)
    matrix = numbers.finish()
    names = numbers.names if table.has_header and not numbers.has_lists else None
    return Vectors(ids, matrix, table.name, names).checked(lambda row: table.at(lines[row]))


def _npz(path: Path) -> Vectors:
    advice = "Write it with numpy.savez(path, ids=numpy.array(ids, dtype=str), vectors=matrix)"
    try:
        with path.open("rb") as file:
            if file.read(6) == b"\x93NUMPY":
                raise PairlabError(
                    f"{path} is a NumPy .npy file. That format is not supported, because it holds "
                    f"no ids. {advice}"
                )
            size = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
            within("numbers in all vectors", size // 8, path)
            file.seek(0)
            arrays = dict(np.load(file, allow_pickle=False))
    except PairlabError:
        raise
    except MemoryError:
        raise PairlabError(f"{path} does not fit in memory") from None
    except OSError as error:
        raise PairlabError(f"Cannot read {path}: {error.strerror or error}") from None
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        pickled = "pickle" in str(error)
        why = "holds Python objects, which are never loaded" if pickled else "is not a whole .npz"
        raise PairlabError(f"{path} {why}. {advice}") from None
    found = []
    for name, ndim in (("ids", 1), ("vectors", 2)):
        fitting = [arrays[name]] if name in arrays else arrays.values()
        found.append([array for array in fitting if np.ndim(array) == ndim])
    if [len(arrays) for arrays in found] != [1, 1]:
        raise PairlabError(f"{path} holds the arrays {listing(list(arrays))}. {advice}")
    return _arrays(found[0][0].tolist(), found[1][0], str(path))


def _arrays(ids: Any, values: Any, name: str) -> Vectors:
    ids = list(map(as_text, ids))
    try:
        with np.errstate(over="ignore"):
            matrix = np.ascontiguousarray(values, np.float32)
    except (ValueError, TypeError):
        raise PairlabError(f"{name}: the vectors must be numbers, all of one length") from None
    if matrix.ndim != 2 or len(matrix) != len(ids) or not matrix.size:
        raise PairlabError(f"{name} has {len(ids):,} ids, and vectors of shape {matrix.shape}")
    within("numbers in a vector", matrix.shape[1], name)
    within("numbers in all vectors", matrix.size, name)
    if "" in ids:
        raise PairlabError(f"{name}, row {ids.index('')}: the id is empty")
    for row, text in enumerate(ids):
        if len(text) > LIMITS["characters in a name"]:
            within("characters in a name", len(text), f"{name}, row {row}")
    if not (finite := np.isfinite(matrix.min(1)) & np.isfinite(matrix.max(1))).all():
        row = int(finite.argmin())
        raise PairlabError(f"{name}, row {row}: the vector of {quote(ids[row])} is not finite")
    return Vectors(ids, matrix, name).checked(lambda row: f"{name}, row {row}")
