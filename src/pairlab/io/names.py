"""A list of items, such as queries or candidates: one a line, or a column of a table."""

import os
import re
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing, log, quote
from pairlab.io.cells import SPREADSHEET_ERROR, Names, as_text, key, refuse_images
from pairlab.io.columns import all_chosen, columns_of, only_text
from pairlab.io.file import File, load, suffix_of
from pairlab.io.headings import HEADINGS, is_heading, is_like, names_in, usual_ends
from pairlab.io.layout import is_rule
from pairlab.io.limits import within
from pairlab.io.reading import AS_FOUND, Columns, Reading
from pairlab.io.table import TABLES, Table


def read_names(
    source: Any,
    role: str,
    reading: Reading = AS_FOUND,
    *,
    by_id: bool = False,
    known: Container[str] | None = None,
    fitted: Columns | None = None,
) -> Names:
    """One item, a list of them, a table, or the ``Path`` of a file with one a line.

    ``role`` is ``source`` for queries. With ``by_id`` the items are ids, and else texts. A model
    passes the items that it has as ``known``, and the columns that it was ``fitted`` on.
    """
    if isinstance(source, os.PathLike | File):
        source = load(source, reading.charset)
    if isinstance(source, File) and not is_table(source):
        found = _lines(source)
    elif isinstance(source, File) or hasattr(source, "itertuples"):
        chosen = names_in(reading.text, [reading.source, reading.target], *(fitted or {}).values())
        table = Table(source, {*HEADINGS["list"], *chosen}, reading)
        if table.header_line and table.has_header and (table.guessed or len(table.header) == 1):
            table.mention_header()
        end = "source" if role == "source" else "target"
        found = table.names(*_columns(table, end, reading, by_id, known or (), fitted or {}))
    else:
        found = _listed(source, role)
    longest = max(found.names, key=len)
    within("characters in a name", len(longest), found.at(found.names.index(longest)))
    if not by_id:
        refuse_images(found)
    return found


def as_file(source: Any) -> Any:
    """A text that names an existing list or table means that file, not an item."""
    # Unlike Path.is_file, os.path.isfile takes a text of any length.
    is_file = isinstance(source, str) and os.path.isfile(source)  # noqa: PTH113
    return Path(source) if is_file and is_file_name(source) else source


def is_file_name(text: str) -> bool:
    """Whether a text ends as the name of a list or a table does."""
    return suffix_of(text) in (".txt", *TABLES) or text.lower().endswith(".zip")


def is_table(file: File) -> bool:
    """By its suffix, or, as for standard input, by a first line that only a table has."""
    if file.suffix in TABLES or not file.is_text:
        return True
    first = next(filter(str.strip, file.lines()), "")[:1000]
    return first.startswith('{"') or sum(map(is_heading, set(re.split("[\t,;|]", first)))) > 1


def _listed(source: Any, role: str) -> Names:
    many = isinstance(source, Iterable) and not isinstance(source, str | bytes)
    names = [as_text(name) for name in (source if many else [source])]
    found = Names(names, lambda row: f"{role} {row}" if many else f"the {role}")
    if not names:
        raise PairlabError(f"There is no {role}")
    if "" in names:
        raise PairlabError(f"{found.at(names.index(''))} is empty")
    return found


def _lines(file: File) -> Names:
    names, numbers = [], []
    for number, line in enumerate(map(str.strip, file.lines()), 1):
        if SPREADSHEET_ERROR.fullmatch(line):
            raise PairlabError(f"{file.name}, line {number}: holds the error {line}")
        if is_rule([line], ""):
            log.warning(f"{file.name}, line {number}: skipped a row of dashes")
        elif line:
            names.append(line)
            numbers.append(number)
    if not names:
        raise PairlabError(f"{file.name} is empty")
    name = file.name  # The file's bytes need not outlive this call.
    return Names(names, lambda row: f"{name}, line {numbers[row]}")


def _columns(
    table: Table, end: str, reading: Reading, by_id: bool, known: Container[str], fitted: Columns
) -> list[int]:
    """The columns that name the queries (``end`` is ``source``) or the candidates."""
    columns = [column for column in columns_of(table) if column.name]
    if len(columns) == 1:
        return [columns[0].index]

    def having(*names: str) -> list[int]:
        return [found for name in names if (found := table.column(name)) is not None]

    own = having(end, "query" if end == "source" else "candidate")[:1]
    if option := getattr(reading, end):
        return [table.chosen(option)]
    if reading.text:
        try:
            return all_chosen(table, reading.text)
        except PairlabError:
            if not own:  # Else the option is meant for the command's other file.
                raise
    for names in (fitted.get(end), fitted.get("id" if by_id else "text")):
        if names and len(having(*names)) == len(names):
            return having(*names)
    if own:
        return own
    if len(usual := usual_ends(table.header)) == 1:
        return [usual[0][end == "target"]]

    ids = [column for column in columns if is_like(column.name, "id")]
    # Known ids, such as an ontology's, say more than names. Numbers are known only by chance.
    familiar = [c.index for c in ids if c.is_text and all(key(id_) in known for id_ in c.texts)]
    if by_id:
        found = having("id", "item", "name", "text") or [column.index for column in ids]
    else:
        found = having("text") or familiar or having("name", "item")
        texts = [c for c in columns if c.is_text and not (c in ids or c.is_remark)]
        if not found and texts and not table.guessed:
            found = [only_text(table, texts).index]
        found = found or having("id")
    if not found:
        raise PairlabError(
            f"{table.name} has the columns {listing([c.name for c in columns])}. Choose one with "
            "--text, or give a .txt file with one item a line"
        )
    log.info(f"{table.name}: read the column {quote(table.header[found[0]])}")
    return found[:1]
