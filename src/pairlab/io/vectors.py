"""Ids with their vectors: a table whose first column is the id, or an ``.npz`` file."""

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
from pairlab.io.limits import within
from pairlab.io.numbers import Numbers, is_number, without_remarks
from pairlab.io.table import Table, as_text, key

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


def read_vectors(source: Any, columns: Sequence[str] | None = None) -> Vectors:
    """From a path, a DataFrame, a mapping from id to vector, or a tuple ``(ids, matrix)``.

    A table that has all of a model's ``columns`` is read by those names, in that order.
    """
    if isinstance(source, Vectors):
        return source
    if isinstance(source, Mapping):
        return _arrays(list(source), list(source.values()), "vectors")
    if isinstance(source, tuple) and len(source) == 2:
        return _arrays(*source, "vectors")
    if isinstance(source, str | os.PathLike):
        if Path(source).suffix.lower() in (".npz", ".npy"):
            return _npz(Path(source))
    elif not hasattr(source, "itertuples"):
        raise PairlabError("vectors must be a path, a DataFrame, a dict or a tuple (ids, matrix)")
    elif source.index.name is None and source.index.dtype.kind not in "iu":
        source = source.rename_axis("id") if "id" not in source else source
    return _table(Table(source, ID_NAMES, lambda row: len(row) > 1 and row[0] in ID_NAMES), columns)


def _table(table: Table, wanted: Sequence[str] | None) -> Vectors:
    named = not (table.guessed and is_data(table.header))
    if not named:
        table.no_header()
    used = [i for i, name in enumerate(table.header) if name]
    id_column = table.column("id")
    if id_column is None:
        unnamed = used[0] - 1 if used else 0  # As pandas writes an index.
        has_index = unnamed >= 0 and any(as_text(row[unnamed]) for row in table.peek(5))
        id_column = unnamed if has_index else used[0]
    found = [table.column(name) for name in wanted or () if named]
    if any(column is not None for column in found):
        columns = [table.require(name) for name in wanted or ()]
        if id_column in columns:
            raise PairlabError(f"{table.name} has no ids. Put them in a first column, 'id'")
    else:
        others = (id_column, table.column("label"), table.column("split"))
        columns = without_remarks(table, [column for column in used if column not in others])
    if not columns:
        raise PairlabError(f"{table.name} needs an id column, followed by columns of numbers")
    ids, lines, numbers = [], [], Numbers(table, columns)
    for line, cells in table:
        ids.append(table.text(line, cells, id_column))
        lines.append(line)
        numbers.add(line, cells)
    matrix = numbers.finish()
    names = numbers.names if named and not numbers.has_lists else None
    return Vectors(ids, matrix, table.name, names).checked(lambda row: table.at(lines[row]))


def is_data(first: list[str]) -> bool:
    """A first row of numbers is data, unless it only counts the columns."""
    cells = [cell for cell in first[1:] if cell]
    counting = any(cells == [str(n + i) for i in range(len(cells))] for n in (0, 1))
    is_count = counting and (len(cells) > 2 or not first[0])
    return not is_count and 2 * sum(map(is_number, cells)) > len(cells)


def _npz(path: Path) -> Vectors:
    advice = "Write it with numpy.savez(path, ids=numpy.array(ids, dtype=str), vectors=matrix)"
    try:
        with path.open("rb") as file:
            size = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
            within("numbers in all vectors", size // 8, path)
            file.seek(0)
            arrays = dict(np.load(file, allow_pickle=False))
    except PairlabError:
        raise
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
    if not (finite := np.isfinite(matrix.min(1)) & np.isfinite(matrix.max(1))).all():
        row = int(finite.argmin())
        raise PairlabError(f"{name}, row {row}: the vector of {quote(ids[row])} is not finite")
    return Vectors(ids, matrix, name).checked(lambda row: f"{name}, row {row}")
