"""A file or a DataFrame as numbered rows of cells."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import quote
from pairlab.io.cells import LISTS, Grid, Rows
from pairlab.io.delimited import lines_of, read_delimited
from pairlab.io.limits import within
from pairlab.io.packed import PARQUET, ZIP
from pairlab.io.text import File
from pairlab.io.word_vectors import read_word_vectors
from pairlab.io.xlsx import read_xlsx

JSON = (".jsonl", ".ndjson", ".json")
FRAME_INDEX = "__index_level_0__"
"""The name, as in Parquet, of a DataFrame's index of integers, which may or may not be ids."""


def file_grid(file: File, wanted: Collection[str], of_vectors: bool = False) -> Grid:
    """The format is told by content. ``wanted`` column names help to find the table."""
    if file.data.startswith(PARQUET):
        return _parquet(file, of_vectors)
    if file.data.startswith(ZIP):
        return read_xlsx(file, wanted)
    if file.suffix in (".xlsx", ".parquet") and file.data:
        raise PairlabError(f"{file.name} is not a {file.suffix[1:]} file, despite its name")
    start = "".join("".join(line[:200] for line in islice(file.lines(), 20)).split())
    if file.suffix in JSON or start.startswith(('{"', '[{"')):
        return _json(file, is_array=start.startswith("["))
    return (of_vectors and read_word_vectors(file)) or read_delimited(file, wanted)


def frame_grid(frame: Any, of_vectors: bool = False) -> Grid:
    """A DataFrame's index comes first, as it would in CSV."""
    within("rows in a table", len(frame), "the DataFrame")
    names = list(map(str, frame.columns))
    cells = frame.astype(object).where(frame.notna(), None)
    for level in reversed(range(frame.index.nlevels)):
        index = frame.index.get_level_values(level)
        name = _index_name(index.name, index.dtype.kind in "iu", names, of_vectors)
        if name is not None:
            names.insert(0, name)
            cells.insert(0, name, index.to_numpy(object), allow_duplicates=True)
    return Grid(enumerate(cells.to_numpy().tolist()), "row", names)


def pairs_grid(pairs: Any) -> Grid:
    """A Python list of pairs."""
    if not isinstance(pairs, Iterable) or isinstance(pairs, dict):
        raise PairlabError(f"Expected a path, a DataFrame or pairs, not {type(pairs).__name__}")
    rows = list(pairs)
    for number, row in enumerate(rows):
        if not isinstance(row, LISTS) or len(row) != 2:
            raise PairlabError(f"the list, row {number}: {quote(row)} is not a pair")
    return Grid(enumerate(rows), "row", ["source", "target"])


def _index_name(name: Any, integers: bool, columns: list[str], of_vectors: bool) -> str | None:
    """The column name of an index, or None if it is left out."""
    if name is not None:
        return None if str(name) in columns else str(name)
    if not integers:
        return ""
    return FRAME_INDEX if of_vectors else None


def _json(file: File, is_array: bool) -> Grid:
    unit = "record" if is_array else "line"

    def parse(text: str, first_line: int) -> Any:
        try:  # Numbers keep their spelling: 7 and 7.0 are two names.
            return json.loads(text, parse_int=str, parse_float=str)
        except json.JSONDecodeError as error:
            line, why = first_line + error.lineno - 1, error.msg
        except RecursionError:
            line, why = first_line, "nested too deeply"
        raise PairlabError(f"{file.name}, line {line}: not valid JSON ({why})")

    def values() -> Iterator[tuple[int, Any]]:
        if is_array:
            return enumerate(parse(file.text(), 1), 1)
        lines = enumerate(map(str.strip, lines_of(file)), 1)
        return ((number, parse(line, number)) for number, line in lines if line)

    names: dict[str, None] = {}
    for number, record in values():
        if not isinstance(record, dict):
            raise PairlabError(
                f'{file.name}, {unit} {number}: expected an object, such as {{"source": "dog", '
                '"target": "animal"}'
            )
        names.update(dict.fromkeys(record))
    rows = ((number, [record.get(name) for name in names]) for number, record in values())
    return Grid(rows, unit, list(names))


def _parquet(file: File, of_vectors: bool) -> Grid:
    """Read as :func:`frame_grid` reads the DataFrame that was saved, a batch at a time."""
    import pyarrow as pa
    from pyarrow import parquet

    @contextmanager
    def parsing() -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, KeyError, UnicodeError, json.JSONDecodeError) as error:
            raise PairlabError(f"{file.name} is not a whole Parquet file: {error}") from None

    with parsing():
        reader = parquet.ParquetFile(pa.BufferReader(file.data))
        schema, metadata = reader.schema_arrow, reader.metadata
        indexes = (schema.pandas_metadata or {}).get("index_columns", [])
    within("rows in a table", metadata.num_rows, file.name)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    within("bytes in a table", sum(group.total_byte_size for group in groups), file.name)
    stored = schema.names
    columns: list[tuple[str, int | range]] = [
        (name, position) for position, name in enumerate(stored) if name not in indexes
    ]
    for index in reversed(indexes):
        place: int | range
        if isinstance(index, dict):  # Of a RangeIndex, only the ends are stored.
            given, integers = index["name"], True
            place = range(index["start"], index["stop"], index["step"])
            if len(place) != metadata.num_rows:
                continue
        elif index in stored:
            given = None if index.startswith("__index_level_") else index
            place = stored.index(index)
            integers = pa.types.is_integer(schema.field(place).type)
        else:
            continue
        name = _index_name(given, integers, [name for name, _ in columns], of_vectors)
        if name is not None:
            columns.insert(0, (name, place))

    def rows() -> Rows:
        done = 0
        with parsing():
            for batch in reader.iter_batches(int(np.clip(1e6 // len(stored), 16, 1024))):
                values = [
                    at[done : done + len(batch)] if isinstance(at, range) else batch[at].to_pylist()
                    for _, at in columns
                ]
                yield from enumerate(zip(*values, strict=True), done + 1)
                done += len(batch)

    return Grid(rows(), "row", [name for name, _ in columns])
