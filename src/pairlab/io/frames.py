"""The formats that name their own columns: DataFrames, Parquet, JSON, and Python's lists."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.common.messages import quote
from pairlab.io.cells import Grid, is_list
from pairlab.io.file import File
from pairlab.io.limits import within

# An array, an object that is not whole on its first line, or a lone one that holds objects.
DOCUMENT = re.compile(r'\[|\{(.*[\[{,])?\n|\{.*":\s*\[\s*\{.*$')
FRAME_INDEX = "__index_level_0__"
"""The name, as in Parquet, of a DataFrame's index of integers, which may or may not be ids."""


def read_frame(frame: Any, keep_index: bool = False, first_row: int = 0) -> Grid:
    """An index comes first, as it would in CSV. One of unnamed integers needs ``keep_index``."""
    within("rows in a table", len(frame), "the DataFrame")
    frame = frame.set_axis(list(map(str, frame.columns)), axis=1)
    for level in reversed(range(frame.index.nlevels)):
        index = frame.index.get_level_values(level)
        name = "" if index.name is None else str(index.name)
        if not name and index.dtype.kind in "iu":
            if keep_index:
                frame.insert(frame.shape[1], FRAME_INDEX, index, allow_duplicates=True)
        elif not name or name not in frame.columns:
            frame.insert(0, name, index, allow_duplicates=True)
    return Grid(enumerate(frame_rows(frame), first_row), "row", list(frame.columns))


def frame_rows(frame: Any) -> Iterator[list[Any]]:
    """Each row, with None for a missing value. Only a block at a time becomes Python objects."""
    step = max(100, 1_000_000 // max(1, frame.shape[1]))
    for start in range(0, len(frame), step):
        block = frame.iloc[start : start + step]
        yield from block.astype(object).where(block.notna(), None).to_numpy().tolist()


def read_parquet(file: File, keep_index: bool) -> Grid:
    """As the DataFrame that was saved."""
    import pyarrow as pa
    from pyarrow import parquet

    try:
        reader = parquet.ParquetFile(pa.BufferReader(file.data))
        within("rows in a table", reader.metadata.num_rows, file.name)
        groups = map(reader.metadata.row_group, range(reader.num_row_groups))
        within("bytes in a table", sum(group.total_byte_size for group in groups), file.name)
        frame = reader.read().to_pandas(integer_object_nulls=True, timestamp_as_object=True)
    except (pa.ArrowException, OSError, KeyError, UnicodeError, json.JSONDecodeError) as error:
        raise PairlabError(f"{file.name} is not a whole Parquet file: {error}") from None
    return read_frame(frame, keep_index, first_row=1)


def read_json(file: File) -> Grid:
    """JSON Lines, or one document with a list of objects. pandas would make 7 of 7.0."""
    top = islice(filter(None, map(str.strip, file.lines())), 2)
    unit = "record" if DOCUMENT.match("\n".join(top)) else "line"

    def parse(text: str, first_line: int) -> Any:
        try:
            return json.loads(text, parse_int=str, parse_float=str)
        except json.JSONDecodeError as error:
            line, why = first_line + error.lineno - 1, error.msg
        except RecursionError:
            line, why = first_line, "nested too deeply"
        raise PairlabError(f"{file.name}, line {line}: not valid JSON ({why})")

    def values() -> Iterator[tuple[int, Any]]:
        if unit == "record":
            return enumerate(_records(parse(file.text(), 1)), 1)
        lines = enumerate(map(str.strip, file.table_lines()), 1)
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


def _records(document: Any) -> Iterator[Any]:
    """The objects of an array, or of the one array in an object such as ``{"results": [...]}``."""
    if isinstance(document, dict):
        lists = [value for value in document.values() if _are_objects(value)]
        document = lists[0] if len(lists) == 1 and not _own_key(document) else [document]
    waiting = document[::-1] if isinstance(document, list) else [document]
    while waiting:
        record = waiting.pop()
        if isinstance(record, dict) and _are_objects(record.get("children")) and _own_key(record):
            waiting += [{"parent": _own_key(record)} | c for c in record.pop("children")[::-1]]
        yield record


def _are_objects(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(isinstance(v, dict) for v in value)


def _own_key(record: dict[str, Any]) -> Any:
    return record.get("id") or record.get("code") or record.get("name")


def read_list(pairs: Any) -> Grid:
    """A Python list of pairs."""
    if not isinstance(pairs, Iterable) or isinstance(pairs, dict):
        raise PairlabError(f"Expected a path, a DataFrame or pairs, not {type(pairs).__name__}")
    rows = list(pairs)
    for number, row in enumerate(rows):
        if not is_list(row) or len(row) != 2:
            raise PairlabError(f"the list, row {number}: {quote(row)} is not a pair")
    return Grid(enumerate(rows), "row", ["source", "target"])
