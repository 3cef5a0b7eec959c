"""Taxonomies as plain lines: indented, with a code before each title, or in uneven rows."""

import re

from pairlab.io.cells import Grid, Rows
from pairlab.io.codes import parents_by_code
from pairlab.io.delimited import DELIMITERS, csv_rows, read_delimited
from pairlab.io.file import File

CODED = re.compile(r"([A-Z]{1,2}|[A-Z]*\d[\w.-]*)( [-–:] | )(\S.*)")


def read_outline(file: File, top: list[str]) -> Grid | None:
    """Such a file as a table, whose first lines are ``top``. None for any other file."""
    top = [line[:10_000] for line in top if line.strip()]
    if len(top) < 3:
        return None
    coded = [found for found in map(CODED.fullmatch, top) if found]
    codes = [found[1] for found in coded]
    if len(set(codes)) > 0.9 * len(top) and len(codes) == len(top) and parents_by_code(codes):
        mark = coded[0][2]
        rows = enumerate((line.split(mark, 1) for line in file.lines()), 1)
        return Grid(rows, names=["code", "title"], delimiter=mark, has_quotes=False)
    if indent := _indent(top):
        return _levels(_indented(file, indent), indent, has_quotes=False)
    for delimiter in DELIMITERS:
        paths = {tuple(cells) for _, cells in csv_rows(top[:200], delimiter)}
        is_uneven = len(next(csv_rows(top, delimiter))[1]) == 1
        if is_uneven and 2 * sum(path[:-1] in paths for path in paths) > len(paths):
            return _levels(read_delimited(file, ()).rows, delimiter, has_quotes=True)
    return None


def _indent(top: list[str]) -> str:
    """One step of indentation, if most lines have some and the first has none."""
    indents = [line.removesuffix(line.lstrip("\t ")) for line in top]
    uses = (sum(delimiter in line.strip() for line in top) for delimiter in DELIMITERS)
    is_table = max(uses) > 0.8 * len(top) or top[0][0] in "[{"
    if is_table or indents[0] or 2 * sum(map(bool, indents)) < len(top):
        return ""
    return min(filter(None, indents), key=len)


def _indented(file: File, indent: str) -> Rows:
    for number, line in enumerate(file.lines(), 1):
        yield number, [""] * line.removesuffix(line.lstrip()).count(indent) + [line]


def _levels(rows: Rows, delimiter: str, has_quotes: bool) -> Grid:
    found = list(rows)
    names = [f"Level {level}" for level in range(1, 1 + max(len(cells) for _, cells in found))]
    return Grid(iter(found), names=names, delimiter=delimiter, has_quotes=has_quotes)
