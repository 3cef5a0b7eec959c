"""Excel workbooks, in and out."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing, log, quote
from pairlab.io.cells import Grid, Rows, Spoiled
from pairlab.io.file import File
from pairlab.io.limits import LIMITS, within

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
ESCAPE = re.compile(r"(?<=_)(?=x[0-9A-Fa-f]{4}_)")  # Excel reads _x0041_ as A.
ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
# openpyxl streams a sheet without its width and merged ranges, and with formulas or their values.
FILLED = re.compile(r'<(?:\w+:)?c r="([A-Z]{1,2})\d+"[^>]*(?<!/)>')
MERGED = re.compile(r'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
FORMULA = re.compile(
    r"<(?:\w+:)?c (?P<attributes>[^>]*)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*<[^>]*>)"
    r"\s*(?:<(?:\w+:)?v>(?P<value>[^<]*))?"
)


def read_xlsx(file: File, wanted: Collection[str]) -> Grid:
    """The one sheet that holds a table, or the one whose top holds a ``wanted`` column name."""
    import openpyxl

    with _parsing(file), warnings.catch_warnings(action="ignore"):
        parts = zipfile.ZipFile(io.BytesIO(file.data)).infolist()
        within("bytes in a table", sum(part.file_size for part in parts), file.name)
        book = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True)
    filled, tables, named = [], [], []
    for sheet in book.worksheets:
        top = [[c for c in cells if c is not None] for _, cells in islice(_rows(file, sheet), 50)]
        if sheet.sheet_state != "visible" or not any(top):
            continue
        filled.append(sheet)
        if any(len(cells) > 1 for cells in top):
            tables.append(sheet)
            if any(str(cell).strip().lower() in wanted for cell in chain.from_iterable(top)):
                named.append(sheet)
    sheets = named or tables or filled[:1] or book.worksheets[:1]
    if len(sheets) != 1:
        titles = listing([sheet.title for sheet in sheets])
        raise PairlabError(f"{file.name} has tables on the sheets {titles}. Save one on its own")
    if len(tables or filled) > 1:
        log.warning(f"{file.name}: read only the sheet {quote(sheets[0].title)}")
    return Grid(_as_shown(file, sheets[0]), "row", sheet=sheets[0]._worksheet_path)


def _as_shown(file: File, sheet: Any) -> Rows:
    """A merged cell holds for each row that it spans, and ``_x000D_`` is a character."""
    from openpyxl.utils import column_index_from_string, range_boundaries

    with _parsing(file), zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        source = archive.read(sheet._worksheet_path).decode(errors="replace")
        parts = (
            n for n in archive.namelist() if re.search(r"(sharedStrings|workbook)\d*\.xml$", n)
        )
        shared = b"".join(map(archive.read, parts)).decode(errors="replace")
        merged = defaultdict(list)
        for column, top, _, bottom in map(range_boundaries, MERGED.findall(source)):
            merged[top].append((column - 1, bottom))
        missing = _uncomputed(source, never_opened='fullCalcOnLoad="1"' in shared)
    # openpyxl has undone the escape of an escape, so only the file tells which ones are real.
    escapes = {*ESCAPED.findall(source), *ESCAPED.findall(shared)}
    width = max(map(column_index_from_string, set(FILLED.findall(source))), default=0)
    del source, shared

    def character(found: re.Match[str]) -> str:
        return chr(int(found[1], 16)) if found[1] in escapes else found[0]

    spanning: dict[int, tuple[Any, int]] = {}
    for number, found in _rows(file, sheet):
        cells = [ESCAPED.sub(character, c) if escapes and isinstance(c, str) else c for c in found]
        cells += [None] * (width - len(cells))
        given = {i: cell for i, (cell, bottom) in spanning.items() if number <= bottom}
        for i, cell in (given | missing.get(number, {})).items():
            cells += [None] * (i + 1 - len(cells))
            cells[i] = cell
        spanning |= {i: (cells[i], end) for i, end in merged.get(number, ()) if i < len(cells)}
        yield number, cells


def _uncomputed(source: str, never_opened: bool) -> dict[int, dict[int, Spoiled]]:
    """By row and column, the formulas for which a program has saved no value, or a mere 0."""
    from openpyxl.utils import coordinate_to_tuple

    found: dict[int, dict[int, Spoiled]] = defaultdict(dict)
    for attributes, value in FORMULA.findall(source):
        lacks_value = never_opened if value == "0" else not value and 't="str"' not in attributes
        if lacks_value and (cell := re.search(r'\br="(\w+)"', attributes)):
            row, column = coordinate_to_tuple(cell[1])
            found[row][column - 1] = Spoiled(
                f"holds a formula that was never calculated (cell {cell[1]}). Open the workbook in "
                "a spreadsheet program, and save it"
            )
    return found


@contextmanager
def _parsing(file: File) -> Iterator[None]:
    try:
        yield
    except PairlabError:
        raise
    except Exception as error:  # The XML and zip layers raise many kinds.
        raise PairlabError(f"{file.name} is not a whole xlsx file: {quote(error)}") from None


def _rows(file: File, sheet: Any) -> Rows:
    sheet.reset_dimensions()  # Some writers state them wrongly.
    last = LIMITS["rows in an xlsx sheet"] + 1  # With the header.
    with _parsing(file):
        # openpyxl makes an empty row for every number that a sheet skips.
        for number, cells in enumerate(sheet.iter_rows(), 1):
            if number > last:
                raise PairlabError(f"{file.name} has a row past Excel's limit of {last:,} rows")
            if cells:
                yield number, [_value(cell) for cell in cells]


def _value(cell: Any) -> Any:
    value = cell.value
    if value is None:
        return None
    if cell.data_type == "e":
        return Spoiled(f"holds the error {value}", value)
    if cell.is_date:  # As happens to the gene SEPT2.
        why = f"holds a date ({value}). Format the column as text, and enter it again"
        return Spoiled(why, str(value).removesuffix(" 00:00:00"))
    if type(value) in (int, float) and (
        padded := re.fullmatch(r"00+(?:\.(0+))?", cell.number_format)
    ):
        decimals = len(padded[1] or "")
        if round(value, decimals) == value:  # A code: 7 shown as 007, or 1.1 as 01.10.
            return f"{value:0{len(padded[0])}.{decimals}f}"
    return value


def check_xlsx(texts: Iterable[str], rows: int, path: Path) -> None:
    """Refuse a table that a workbook cannot hold."""
    within("rows in an xlsx sheet", rows, path)
    for text in texts:
        within("characters in an xlsx cell", len(text), path)
        if found := NOT_XML.search(text):
            raise PairlabError(
                f"xlsx cannot hold the control character U+{ord(found[0]):04X} in {quote(text)}. "
                "Write CSV, JSON Lines or Parquet"
            )


def write_xlsx(rows: Iterable[Sequence[Any]], path: Path) -> None:
    """Write one sheet, in which no text is a formula, not even after an edit."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.rich_text import CellRichText

    book = Workbook(write_only=True)
    sheet = book.create_sheet("pairlab")

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        runs = ESCAPE.split(value)  # Parted in two runs, an escape is plain text to any reader.
        text = WriteOnlyCell(sheet, CellRichText(runs) if len(runs) > 1 else value)
        text.data_type, text.number_format = "s", "@"
        return text

    for row in rows:
        sheet.append([cell(value) for value in row])
    book.save(path)
