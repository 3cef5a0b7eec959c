"""Results to standard output or to a file. Text stays text, and numbers keep their digits."""

import csv
import json
import math
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.files import atomic
from pairlab.common.messages import quote
from pairlab.io.cells import is_unicode
from pairlab.io.delimited import FORMULA, guarded
from pairlab.io.frames import frame_rows
from pairlab.io.xlsx import check_xlsx, write_xlsx

if TYPE_CHECKING:
    import pandas as pd

KINDS = (".csv", ".tsv", ".txt", ".jsonl", ".parquet", ".xlsx")
# JSON allows these in a string, but many readers of JSON Lines take them for line ends.
LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def check_output(path: Path | None) -> None:
    """Refuse, before the work, a path that :func:`write_table` could not use."""
    if path and (path.is_dir() or path.suffix.lower() not in KINDS):
        raise PairlabError(f"--out is {path}; it must be a file that ends in {', '.join(KINDS)}")


def write_table(frame: "pd.DataFrame", path: Path | None = None, marked: bool = False) -> None:
    """Write CSV to standard output, or to ``path`` atomically, in the format that it names.

    A ``marked`` CSV file starts with the byte-order mark by which Excel knows UTF-8.
    """
    check_output(path)
    texts = _texts(frame)
    if path is None:
        return _delimited(frame, texts, sys.stdout, ",")
    kind = path.suffix.lower()
    if kind == ".xlsx":
        check_xlsx(texts, len(frame), path)
    with atomic(path) as scratch:
        if kind == ".xlsx":
            write_xlsx(chain([list(map(str, frame.columns))], _rows(frame)), scratch)
        elif kind == ".parquet":
            frame.to_parquet(scratch, index=False)
        elif kind == ".jsonl":
            with scratch.open("w", encoding="utf-8", newline="") as file:
                _json_lines(frame, file)
        else:
            with scratch.open("w", encoding="utf-8-sig" if marked else "utf-8", newline="") as file:
                _delimited(frame, texts, file, "\t" if kind == ".tsv" else ",")


def _texts(frame: "pd.DataFrame") -> set[str]:
    """Every distinct text, with the columns' names."""
    columns = (column.tolist() for _, column in frame.select_dtypes(exclude="number").items())
    texts = {cell for cell in chain(frame.columns, *columns) if isinstance(cell, str)}
    for text in texts:
        if not is_unicode(text):
            raise PairlabError(f"{quote(text)} holds half of a character, which no file can")
    return texts


def _rows(frame: "pd.DataFrame") -> Iterator[list[Any]]:
    """Rows of plain Python values, with None for a missing one."""
    return ([_plain(cell) for cell in row] for row in frame_rows(frame))


def _plain(cell: Any) -> Any:
    if isinstance(cell, np.generic):
        cell = cell.item()
    if isinstance(cell, float) and math.isinf(cell):
        return str(cell)  # Neither JSON nor xlsx has such a number.
    return cell if cell is None or isinstance(cell, str | int | float) else str(cell)


def _json_lines(frame: "pd.DataFrame", file: IO[str]) -> None:
    """pandas' own writer rounds to a number of decimals, which makes 0.0 of 3e-12."""
    names = list(map(str, frame.columns))
    for row in _rows(frame):
        line = json.dumps(
            dict(zip(names, row, strict=True)), ensure_ascii=False, separators=(",", ":")
        )
        file.write((line if line.isascii() else line.translate(LINE_ENDS)) + "\n")


def _delimited(frame: "pd.DataFrame", texts: set[str], file: IO[str], delimiter: str) -> None:
    # With "\n" as the line end, Python before 3.13 leaves a lone "\r" unquoted.
    quoting = csv.QUOTE_ALL if any("\r" in text for text in texts) else csv.QUOTE_MINIMAL
    options = {"float_format": "%.8g", "lineterminator": "\n", "quoting": quoting}
    if any(map(FORMULA.match, texts)):
        frame = frame.rename(columns=guarded)
        for i, (_, column) in enumerate(frame.items()):
            if column.dtype.kind not in "biuf":
                frame.isetitem(i, np.array([*map(guarded, column), None], object)[:-1])
    frame.to_csv(file, sep=delimiter, index=False, **options)
