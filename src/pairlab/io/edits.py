"""Put new rows into a table's file, and leave every other byte, cell and type as it was."""

import csv
import io
import json
import re
import zipfile
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from html import escape
from numbers import Real
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.common.messages import quote
from pairlab.io.cells import as_text, is_list
from pairlab.io.delimited import csv_rows, guarded
from pairlab.io.file import File
from pairlab.io.new_rows import NewRows, Row
from pairlab.io.table import Table
from pairlab.io.xlsx import FORMULA, check_xlsx

REFERENCE = re.compile(r'(?<=\s)(?:r|ref|sqref)="[A-Z\d: $]+"(?=[^<>]*>)')  # To a row or to cells.
PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})")


def raw_lines(file: File) -> list[str]:
    """Each line with its own end, and with any byte-order mark."""
    return list(io.StringIO(file.data.decode(file.encoding), newline=""))


def with_lines(file: File, lines: list[str], new: Mapping[int, Iterable[str]]) -> bytes:
    """``lines`` in the file's encoding, with the ``new`` ones after each line number."""
    end = lines[0].removeprefix(lines[0].rstrip("\r\n")) or "\n"
    for after, added in new.items():
        if not lines[after - 1].endswith(("\n", "\r")):
            lines[after - 1] += end
        lines[after - 1] += "".join(line + end for line in added)
    return encoded(file, "".join(lines))


def encoded(file: File, text: str) -> bytes:
    try:
        return text.encode(file.encoding)
    except UnicodeEncodeError as error:
        word = text[max(0, error.start - 10) : error.end + 10]
        raise PairlabError(
            f"{file.name} is in {file.encoding}, which cannot hold {quote(word)}. Save it as UTF-8"
        ) from None


def edited_table(file: File, table: Table, new: NewRows) -> bytes:
    """The content of a table's file, with the new rows."""
    if table.delimiter:
        return _delimited(file, table, new)
    if table.sheet:
        return _workbook(file, table, new)
    return _json(file, table, new) if file.is_text else _parquet(file, table, new)


def _delimited(file: File, table: Table, new: NewRows) -> bytes:
    lines, width = raw_lines(file), len(table.header) + len(new.headings)

    def last_line(first: int) -> int:
        """A quoted cell may run over several lines."""
        rest = (lines[i] for i in range(first - 1, len(lines)))
        return first + next(csv_rows(rest, table.delimiter))[0] - 1 if table.has_quotes else first

    is_quoted = re.match(rf'".*"{re.escape(table.delimiter)}".*"\s*$', lines[table.lines[-1] - 1])
    quoting: Any = csv.QUOTE_ALL if is_quoted else csv.QUOTE_MINIMAL

    def text(cells: Iterable[Any]) -> str:
        if not table.has_quotes:
            return table.delimiter.join(map(guarded, cells)).rstrip()
        out = io.StringIO()
        csv.writer(out, delimiter=table.delimiter, quoting=quoting).writerow(map(guarded, cells))
        return out.getvalue().removesuffix("\r\n")

    added = {
        last_line(line): [text(row.get(i, "") for i in range(width)) for row in rows]
        for line, rows in new.rows.items()
    }
    for line in {table.header_line, *table.lines} if new.headings and table.header_line else ():
        is_header = table.has_header and line == table.header_line
        more = text(new.headings) if is_header else table.delimiter * (len(new.headings) - 1)
        at = last_line(line) - 1
        body = lines[at].rstrip("\r\n")
        lines[at] = body + table.delimiter + more + lines[at][len(body) :]
    return with_lines(file, lines, added)


def _typed(row: Row, numeric: Sequence[bool]) -> dict[int, Any]:
    """A whole number is written as one in a column of numbers."""

    def typed(cell: Any, as_number: bool) -> Any:
        if isinstance(cell, list):
            return [typed(each, as_number) for each in cell]
        return int(cell) if as_number and PLAIN_NUMBER.fullmatch(cell) else cell

    return {i: typed(cell, i < len(numeric) and numeric[i]) for i, cell in row.items()}


def _are_numbers(cells: Iterable[Any]) -> bool:
    flat = (one for cell in cells for one in (cell if is_list(cell) else [cell]))
    filled = [cell for cell in flat if as_text(cell)]
    return bool(filled) and all(isinstance(c, Real) and not isinstance(c, bool) for c in filled)


def _json(file: File, table: Table, new: NewRows) -> bytes:
    is_array, names = table.unit == "record", [*table.header, *new.headings]
    lines = filter(str.strip, file.lines())
    old = json.loads(file.text()) if is_array else list(map(json.loads, lines))
    if not isinstance(old, list) or (len(old) != table.lines[-1] and is_array):
        raise PairlabError(f"New terms cannot be added to the nested JSON of {file.name}")
    numeric = [_are_numbers(each.get(name) for each in old) for name in names]

    def record(row: Row) -> str:
        cells = {names[i]: cell for i, cell in sorted(_typed(row, numeric).items())}
        return json.dumps(cells, ensure_ascii=False)

    added = {line: list(map(record, rows)) for line, rows in new.rows.items()}
    if not is_array:
        return with_lines(file, raw_lines(file), added)
    text, parts, start = file.data.decode(file.encoding), [], 0
    at = text.index("[") + 1
    for number in range(1, len(old) + 1):
        opening = text.index("{", at)
        indent = text[at:opening].replace(",", "")
        _, at = json.JSONDecoder().raw_decode(text, opening)
        if number in added:
            parts += [text[start:at], *(f",{indent}{each}" for each in added[number])]
            start = at
    return encoded(file, "".join([*parts, text[start:]]))


def edited_frame(frame: Any, table: Table, new: NewRows, first_row: int = 0) -> Any:
    """A copy of a DataFrame with the new rows. An index of mere row numbers is made anew."""
    import pandas as pd

    levels = len(table.header) - frame.shape[1]
    flat = frame.reset_index(drop=not levels, allow_duplicates=True)
    kinds = list(flat.dtypes)
    numeric = [_are_numbers(table.cells(i)) for i in range(len(table.header))]
    rows = []
    for at, cells in enumerate(flat.to_numpy(object).tolist(), first_row):
        rows.append(dict(enumerate(cells)))
        rows += [_typed(row, numeric) for row in new.rows.get(at, ())]
    width = len(kinds) + len(new.headings)
    result = pd.DataFrame([[row.get(i) for i in range(width)] for row in rows], dtype=object)
    for i, kind in enumerate(kinds):
        column = result[i]
        if kind.kind == "b":
            column = column.map(lambda cell: str(cell).lower() == "true", na_action="ignore")
        if kind.kind in "iub" and column.isna().any():
            column = column.convert_dtypes()
        elif kind.name == "category":
            column = column.astype("category")
        elif kind.kind not in "iuf" or _are_numbers(column):
            column = column.astype(kind)
        result[i] = column
    result.columns = [*flat.columns, *new.headings]
    if levels:
        result = result.set_index(list(flat.columns[:levels])).rename_axis(frame.index.names)
    return result


def _parquet(file: File, table: Table, new: NewRows) -> bytes:
    import pyarrow as pa
    from pyarrow import parquet

    old = parquet.read_table(pa.BufferReader(file.data))
    frame = edited_frame(old.to_pandas(integer_object_nulls=True), table, new, first_row=1)
    result = pa.Table.from_pandas(frame)
    for field in old.schema:
        if field.name in result.column_names and not pa.types.is_null(field.type):
            at = result.column_names.index(field.name)
            with suppress(pa.ArrowException):  # A new id may be text where the others are numbers.
                result = result.set_column(at, field.name, result[at].cast(field.type))
    parquet.write_table(result, out := io.BytesIO())
    return out.getvalue()


def has_formulas(file: File) -> bool:
    """Whether moving a workbook's rows could change what its cells compute."""
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        sheets = (name for name in archive.namelist() if "worksheets/" in name)
        return any(FORMULA.search(archive.read(name).decode(errors="replace")) for name in sheets)


def _workbook(file: File, table: Table, new: NewRows) -> bytes:
    """The sheet's XML is edited, because openpyxl would drop charts and the formulas' values."""
    from openpyxl.utils import get_column_letter

    texts = [cell for rows in new.rows.values() for row in rows for cell in row.values()]
    check_xlsx(map(str, texts), table.lines[-1] + sum(map(len, new.rows.values())), file.path)
    numeric = [_are_numbers(table.cells(i)) for i in range(len(table.header))]
    follows = sorted(line for line, rows in new.rows.items() for _ in rows)
    archive = zipfile.ZipFile(io.BytesIO(file.data))
    source = archive.read(table.sheet).decode()
    space = found[1] if (found := re.search(r"<(\w+:)sheetData", source)) else ""

    def moved(number: int) -> int:
        return number + bisect_left(follows, number)

    def references(found: re.Match[str]) -> str:
        return re.sub(r"\d+", lambda number: str(moved(int(number[0]))), found[0])

    def cells(row: Mapping[int, Any], number: int) -> str:
        xml = ""
        for i, cell in sorted(row.items()):
            place = f'r="{get_column_letter(i + 1)}{number}"'
            if isinstance(cell, int):
                xml += f"<c {place}><v>{cell}</v></c>"
            else:
                text = escape(re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", cell), quote=False)
                xml += f'<c {place} t="inlineStr"><is><t>{text}</t></is></c>'
        return re.sub(r"<(/?)", rf"<\1{space}", xml)

    def edited(found: re.Match[str]) -> str:
        line, xml = int(found[1]), REFERENCE.sub(references, found[0])
        number, closing = moved(line), f"</{space}row>"
        if line == table.header_line and table.has_header:
            headings = dict(enumerate(new.headings, len(table.header)))
            xml = xml.replace(closing, cells(headings, number) + closing)
        for at, row in enumerate(new.rows.get(line, ()), number + 1):
            xml += f'<{space}row r="{at}">{cells(_typed(row, numeric), at)}{closing}'
        return xml

    head, body, foot = re.split(rf"(?=</?{space}sheetData>)", source)
    head = re.sub(rf"<{space}dimension [^>]*/>", "", head)
    body = re.sub(rf'(?s)<{space}row [^>]*?\br="(\d+)"[^>]*?(?:/>|>.*?</{space}row>)', edited, body)
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as result:
        for name in archive.namelist():
            content = archive.read(name)
            if name == table.sheet:
                content = (head + body + REFERENCE.sub(references, foot)).encode()
            result.writestr(name, content)
    return out.getvalue()
