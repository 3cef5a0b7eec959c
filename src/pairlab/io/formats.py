"""Each file format as numbered rows of cells."""

import csv
import io
import json
import warnings
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log, quote
from pairlab.io.limits import within
from pairlab.io.text import File

Rows = Iterator[tuple[int, Sequence[Any]]]


class Grid(NamedTuple):
    """Rows with their numbers. ``names`` is set where the format itself names the columns."""

    rows: Rows
    unit: str = "line"
    names: list[str] | None = None
    delimiter: str = ""


class Spoiled(NamedTuple):
    """A spreadsheet cell with no usable value. It is an error only in a column that is read."""

    why: str


def read_grid(data: bytes, name: str, suffix: str, wanted: Collection[str]) -> Grid:
    """The format is told by content. ``wanted`` column names help to find the table."""
    if data.startswith(b"PAR1"):
        return _parquet(data, name)
    if data.startswith(b"PK\x03\x04"):
        return _xlsx(data, name, wanted)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise PairlabError(f"{name} is an old or encrypted Excel file. Save it as xlsx or CSV")
    if suffix in (".xlsx", ".parquet") and data:
        raise PairlabError(f"{name} is not a {suffix[1:]} file, despite its name")
    encoding = File(Path(name), name, suffix, data)._encoding
    start = "".join(open_text(data, encoding).read(200).split())
    if suffix in (".jsonl", ".ndjson", ".json") or start.startswith(('{"', '[{"')):
        return _json(data, encoding, name, start.startswith("[{"))
    return _delimited(data, encoding, name, wanted)


def open_text(data: bytes, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data.removeprefix(b"\xef\xbb\xbf")), encoding, newline="")


def _delimited(data: bytes, encoding: str, name: str, wanted: Collection[str]) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), 1 << 24))
    within("rows in a table", data.count(b"\n") - 1, name)
    sample = list(islice(open_text(data, encoding), 200))
    if sample and sample[0].startswith("```"):
        raise PairlabError(f"{name}, line 1: remove the code fence around the table")
    hinted = bool(sample) and sample[0].lower().startswith("sep=")  # Excel's hint.

    def fitness(delimiter: str) -> tuple[bool, float]:
        rows = [row for row in csv.reader(sample, delimiter=delimiter) if "".join(row).strip()]
        named = any(len(r) > 1 and any(c.strip().lower() in wanted for c in r) for r in rows[:30])
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return named, max(widths.values(), default=0) / max(1, len(rows))

    delimiter = max("\t;,|", key=fitness)  # On a tie, commas are likelier to be inside cells.
    if not any(fitness(delimiter)):
        delimiter = "\t"

    def rows(quoting: Any = csv.QUOTE_MINIMAL) -> Rows:
        lines = open_text(data, encoding)
        options: dict[str, Any] = {"skipinitialspace": True, "strict": True, "quoting": quoting}
        reader, line = csv.reader(lines, delimiter=delimiter, **options), 1
        try:
            for cells in reader:
                if line > hinted:
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error:
            raise PairlabError(
                f"{name}, line {line}: a quote is not closed at the end of its cell. "
                'Put the cell in quotes, and write each quote inside it twice ("")'
            ) from None

    if delimiter == "\t" and b'"' in data:
        try:
            sum(1 for _ in rows())
        except PairlabError:  # Many TSV files quote nothing, and hold bare quotes.
            return Grid(rows(csv.QUOTE_NONE), delimiter=delimiter)
    return Grid(rows(), delimiter=delimiter)


def _json(data: bytes, encoding: str, name: str, is_array: bool) -> Grid:
    def parse(text: str, line: int) -> Any:
        try:  # Numbers keep their spelling: 7 and 7.0 are two names.
            return json.loads(text, parse_int=str, parse_float=str)
        except (json.JSONDecodeError, RecursionError) as error:
            line += (getattr(error, "lineno", 1) - 1) * is_array
            why = getattr(error, "msg", "nested too deeply")
            raise PairlabError(f"{name}, line {line}: not valid JSON ({why})") from None

    unit = "record" if is_array else "line"

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        file = open_text(data, encoding)
        lines = ((n, parse(text, n)) for n, text in enumerate(file, 1) if text.strip())
        for number, record in enumerate(parse(file.read(), 1), 1) if is_array else lines:
            if not isinstance(record, dict):
                raise PairlabError(
                    f'{name}, {unit} {number}: expected an object, such as {{"source": "dog", '
                    '"target": "animal"}'
                )
            yield number, record

    if not is_array:
        within("rows in a table", data.count(b"\n"), name)
    names = list(dict.fromkeys(key for _, record in records() for key in record))
    return Grid(((n, [record.get(key) for key in names]) for n, record in records()), unit, names)


def _parquet(data: bytes, name: str) -> Grid:
    import pyarrow as pa
    from pyarrow import parquet

    def rows() -> Iterator[Sequence[Any]]:
        try:
            file = parquet.ParquetFile(pa.BufferReader(data))
            within("rows in a table", file.metadata.num_rows, name)
            names = [n for n in file.schema_arrow.names if not n.startswith("__index_level_")]
            # pandas stores its index last, and an index that has a name is the id.
            index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
            names.sort(key=lambda column: column not in index)
            yield names
            for batch in file.iter_batches(4096, columns=names):
                yield from zip(*(batch[column].to_pylist() for column in names), strict=True)
        except (pa.ArrowException, OSError, KeyError) as error:
            raise PairlabError(f"{name} is not a whole Parquet file: {error}") from None

    found = rows()
    names = list(next(found))
    return Grid(enumerate(found, 1), "row", names)


def _xlsx(data: bytes, name: str, wanted: Collection[str]) -> Grid:
    import openpyxl

    def rows(sheet: Any) -> Rows:
        sheet.reset_dimensions()  # Some writers state them wrongly.
        try:
            for number, cells in enumerate(sheet.iter_rows(), 1):
                yield number, [_xlsx_value(cell) for cell in cells]
        except Exception as error:  # The XML and zip layers raise many kinds.
            raise PairlabError(f"{name} is not a whole xlsx file: {error}") from None

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        within("bytes in a table", unpacked, name)
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except PairlabError:
        raise
    except Exception as error:
        raise PairlabError(f"{name} is not a whole xlsx file: {error}") from None
    tables, named = [], []
    for sheet in book.worksheets:
        top = [[c for c in cells if c is not None] for _, cells in islice(rows(sheet), 50)]
        if sheet.sheet_state == "visible" and any(len(cells) > 1 for cells in top):
            tables.append(sheet)
            if any(str(cell).strip().lower() in wanted for cell in chain.from_iterable(top)):
                named.append(sheet)
    sheets = named or tables or book.worksheets[:1]
    if len(sheets) != 1:
        titles = " and ".join(quote(sheet.title) for sheet in sheets)
        raise PairlabError(f"{name} has tables on the sheets {titles}. Save one as its own file")
    if len(tables) > 1:
        log.warning(f"{name}: read only the sheet {quote(sheets[0].title)}")
    return Grid(rows(sheets[0]), "row")


def _xlsx_value(cell: Any) -> Any:
    value = cell.value
    if value is None:
        return None
    if cell.data_type == "e":
        return Spoiled(f"holds the error {value}")
    if cell.is_date:  # As happens to the gene SEPT2.
        return Spoiled(f"holds a date ({value}). Format the column as text, and enter it again")
    if type(value) is int and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))  # 7, shown as 007.
    return value
