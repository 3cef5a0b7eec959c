"""A review as a file. The workbook is laid out for a person who answers row by row."""

import os
import re
import tempfile
import textwrap
from copy import copy
from pathlib import Path
from typing import Any

import pandas as pd

from pairlab.common.errors import PairlabError
from pairlab.common.files import atomic
from pairlab.io import Table, as_text, check_output, write_table

SIDES = (" (source)", " (target)")  # The endings of two columns that show the same field.
WIDEST, TALLEST = 56, 8  # Characters in a line, and lines in a row.
FONT, SIZE = "Calibri", 11
CENTRED = ("label", "confidence", "accepted")
# A word with the spaces after it. Excel reads _x0041_ as an escape, so _ ends a word.
WORD = re.compile(r"[^\s_]+_?\s*|[\s_]+")
MOST_ROWS = 1_000_000
PROMPT = "yes if the pair is right, no if it is wrong. Leave it empty if you cannot tell."


def check_review_path(path: str | os.PathLike[str] | None) -> None:
    """Refuse, before the work, to write over anything but a review that has no answers."""
    check_output(None if path is None else Path(path))
    if path is None or not Path(path).is_file() or not Path(path).stat().st_size:
        return
    table = Table(path, ["label"])
    if (label := table.column("label")) is None:
        raise PairlabError(f"{path} exists, and is no review. Write the review to another file")
    if any(as_text(row[label]) for row in table.peek(MOST_ROWS)):
        raise PairlabError(f"{path} holds answers already. Write the review to another file")


def write_review(review: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write ``review`` in the format that ``path`` names."""
    if (path := Path(path)).suffix.lower() != ".xlsx":
        # Without a byte-order mark, Excel takes UTF-8 for the machine's own code page.
        return write_table(review, path, marked=not review.to_csv().isascii())
    from openpyxl import load_workbook

    with tempfile.TemporaryDirectory() as folder, atomic(path) as scratch:
        write_table(review, plain := Path(folder, path.name))
        book = load_workbook(plain, rich_text=True)
        _lay_out(book.active, review)
        _mark_differences(book.active, review)
        book.save(scratch)


def _lay_out(sheet: Any, review: pd.DataFrame) -> None:
    from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
    from openpyxl.worksheet.datavalidation import DataValidation

    sheet.title, sheet.freeze_panes = "review", "D2"  # The ids and the label stay in view.
    sheet.auto_filter.ref = sheet.dimensions
    line = Border(bottom=Side("thin", color="BFBFBF"))
    for (name, values), (heading, *cells) in zip(review.items(), sheet.columns, strict=True):
        longest = 5 if name == "confidence" else values.astype(str).str.len().max()
        width = min(max(len(str(name)) + 2, 0 if review.empty else longest), WIDEST) + 3
        sheet.column_dimensions[heading.column_letter].width = width
        heading.font, heading.fill = (
            Font(FONT, SIZE, bold=True),
            PatternFill("solid", fgColor="DDE3EA"),
        )
        heading.alignment = Alignment(
            "center" if name in CENTRED else "left", "top", wrap_text=True
        )
        for cell in cells:
            cell.alignment, cell.border = copy(heading.alignment), line
            if name == "confidence":
                cell.number_format = "0.00"
            elif name == "label":
                cell.value, cell.fill = None, PatternFill("solid", fgColor="FFF6D5")
    for number, row in enumerate(review.astype(str).to_numpy(), 2):  # Not every program fits them.
        lines = max(len(textwrap.wrap(text, WIDEST)) for text in row)
        sheet.row_dimensions[number].height = 15 * min(lines, TALLEST) + 2
    choices = DataValidation("list", '"yes,no"', allow_blank=True, showErrorMessage=True)
    choices.prompt, choices.error, choices.showInputMessage = PROMPT, PROMPT, True
    choices.add(f"C2:C{max(2, len(review) + 1)}")
    sheet.add_data_validation(choices)


def _mark_differences(sheet: Any, review: pd.DataFrame) -> None:
    names = list(map(str, review.columns))
    for left, name in enumerate(names[:-1]):
        if name.endswith(SIDES[0]) and names[left + 1].endswith(SIDES[1]):
            for row, (a, b) in enumerate(review.iloc[:, left : left + 2].to_numpy(), 2):
                if a and b and a != b:
                    sheet.cell(row, left + 1).value = _marked(a, b)
                    sheet.cell(row, left + 2).value = _marked(b, a)


def _marked(text: str, other: str) -> Any:
    """``text``, with the words that ``other`` lacks in bold red."""
    from openpyxl.cell.rich_text import CellRichText, TextBlock
    from openpyxl.cell.text import InlineFont

    def bare(word: str) -> str:
        return word.strip().strip(".,;:()_").casefold()

    shared = {"", *map(bare, WORD.findall(other))}
    usual, marked = InlineFont(FONT, sz=SIZE), InlineFont(FONT, sz=SIZE, b=True, color="C00000")
    words = WORD.findall(text)
    return CellRichText([TextBlock(usual if bare(w) in shared else marked, w) for w in words])
