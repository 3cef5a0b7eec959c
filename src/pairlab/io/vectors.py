"""Ids with their vectors: a table, word vectors as text, an ``.npz`` file, or arrays."""

import os
import shlex
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing, quote
from pairlab.io.cells import as_text, key
from pairlab.io.columns import (
    Column,
    Roles,
    all_chosen,
    argument,
    columns_of,
    id_column,
    mention_ignored,
    positions,
)
from pairlab.io.features import read_features
from pairlab.io.file import File
from pairlab.io.frames import FRAME_INDEX
from pairlab.io.headings import POSITION
from pairlab.io.labels import label_and_split
from pairlab.io.limits import LIMITS, within
from pairlab.io.reading import AS_FOUND, Reading
from pairlab.io.table import Table

WIDE = 8  # So many columns of numbers are vectors, whatever text stands beside them.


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
    table = Table(source, ("id", "item", "name"), Reading(charset=reading.charset), of_vectors=True)
    roles = _roles(table, reading, wanted)
    matrix, names = read_features(table, roles["features"])
    ids = table.names(*roles["id"])
    return Vectors(ids.names, matrix, table.name, names).checked(ids.at)


def _roles(table: Table, reading: Reading, wanted: Sequence[str] | None) -> Roles:
    """``id`` and ``features``. ``wanted`` are a model's features, which are found by name."""
    features = all_chosen(table, reading.features)
    if not features or {table.header[i] for i in features} == set(wanted or ()):
        features = _fitted_features(table, wanted) or features
    extras = label_and_split(table, AS_FOUND, taken=set(features))
    free = columns_of(table, but=features + positions(extras))
    if not free:
        raise PairlabError(f"{table.name} has no ids. Put them in a first column, 'id'")
    roles = {"id": [id_of_vectors(table, free).index], "features": features}
    if not features:
        rest = [c for c in free if [c.index] != roles["id"] and c.name != FRAME_INDEX]
        numbers = [c for c in rest if not (c.has_no_numbers or c.is_id_or_index)]
        numbers = [column for column in numbers if not column.is_row_numbers] or numbers
        if not numbers:
            raise PairlabError(f"{table.name} needs an id column, followed by columns of numbers")
        roles["features"] = [column.index for column in numbers]
        mention_ignored(table, roles | extras)
    return roles


def id_of_vectors(table: Table, free: list[Column]) -> Column:
    """Vectors need ids, so where no column looks like them, the first that is no feature serves."""
    if found := id_column(table, free):
        return found
    first, index = free[0], [column for column in free if column.is_index]
    is_typed = first.name.isdigit() or any(isinstance(cell, float) for cell in first.cells)
    if first.fractional or first.is_list or (index and is_typed):
        return ([c for c in free if c.is_text and c.distinct] or index or [first])[0]
    return first


def _fitted_features(table: Table, wanted: Sequence[str] | None) -> list[int]:
    """A model's features in a table, or nothing if either side only numbers its columns."""
    if not wanted or not table.has_header:
        return []
    if any(table.has(name) for name in wanted):
        return [table.chosen(name) for name in wanted]
    others = [c for c in columns_of(table)[1:] if not (c.is_text or c.is_id_or_index)]
    names = [column.name for column in others if column.name.lower() not in ("label", "split")]
    if _are_numbered(wanted) or _are_numbered(names) or any(c.is_list for c in others):
        return []
    every = argument(names) if len(names) <= WIDE else shlex.quote(f"{names[0]}:{names[-1]}")
    raise PairlabError(
        f"{table.name} has the columns {listing(names)}, but the model was fitted on "
        f"{listing(wanted)}. If they are the same features, in order, pass --features {every}"
    )


def _are_numbered(names: Iterable[str]) -> bool:
    return all(name.isdigit() or POSITION.fullmatch(name) for name in names)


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
