"""Results to standard output or to a file. Every name stays the text that it is."""

import csv
import sys
from pathlib import Path
from typing import IO, TYPE_CHECKING

from pairlab.common.errors import PairlabError
from pairlab.common.files import atomic
from pairlab.common.messages import quote
from pairlab.io.limits import within

if TYPE_CHECKING:
    import pandas as pd

KINDS = (".csv", ".tsv", ".txt", ".jsonl", ".parquet", ".xlsx")


def check_output(path: Path | None) -> None:
    """Refuse, before the work, a path that :func:`write_table` could not use."""
    if path and (path.is_dir() or path.suffix.lower() not in KINDS):
        raise PairlabError(f"--out is {path}; it must be a file that ends in {', '.join(KINDS)}")


def write_table(frame: "pd.DataFrame", path: Path | None = None) -> None:
    """Write CSV to standard output, or to ``path`` atomically, in the format that it names."""
    if path is None:
        return _delimited(frame, sys.stdout, ",")
    check_output(path)
    kind = path.suffix.lower()
    with atomic(path) as scratch:
        if kind == ".xlsx":
            _xlsx(frame, scratch, path)
        elif kind == ".parquet":
            frame.to_parquet(scratch, index=False)
        elif kind == ".jsonl":
            frame.to_json(scratch, orient="records", lines=True, force_ascii=False)
        else:
            with scratch.open("w", encoding="utf-8", newline="") as file:
                _delimited(frame, file, "\t" if kind == ".tsv" else ",")


def _delimited(frame: "pd.DataFrame", file: IO[str], delimiter: str) -> None:
    # With "\n" as the line end, Python before 3.13 leaves a lone "\r" unquoted.
    texts = frame.select_dtypes(exclude="number")
    has_return = any(texts[name].str.contains("\r", regex=False).any() for name in texts)
    quoting = csv.QUOTE_ALL if has_return else csv.QUOTE_MINIMAL
    options = {"float_format": "%.8g", "lineterminator": "\n", "quoting": quoting}
    frame.to_csv(file, sep=delimiter, index=False, **options)


def _xlsx(frame: "pd.DataFrame", scratch: Path, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    within("rows in an xlsx sheet", len(frame), path)
    for text in set(frame.select_dtypes(exclude="number").to_numpy().ravel()):
        within("characters in an xlsx cell", len(text), path)
        if ILLEGAL_CHARACTERS_RE.search(text):
            raise PairlabError(f"xlsx cannot hold the control character in {quote(text)}. Use CSV")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("pairlab")

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value if value == value else None
        text = WriteOnlyCell(sheet, value)
        text.data_type, text.number_format = "s", "@"  # Never a formula, even after an edit.
        return text

    sheet.append(list(frame.columns))
    for row in frame.itertuples(index=False):
        sheet.append([cell(value) for value in row])
    book.save(scratch)
