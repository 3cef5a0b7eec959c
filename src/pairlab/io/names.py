"""A list of items, such as queries or candidates."""

import os
import re
import unicodedata
from collections.abc import Callable, Container, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log, quote
from pairlab.io.cells import SPREADSHEET_ERROR, as_text, key
from pairlab.io.header import is_rule
from pairlab.io.images import refuse_images
from pairlab.io.limits import within
from pairlab.io.packed import PARQUET, ZIP, suffix_of
from pairlab.io.reading import AS_FOUND, Columns, Reading
from pairlab.io.roles import list_roles, names_in, usual_ends
from pairlab.io.table import Table
from pairlab.io.text import File, load

HEADERS = {"source", "target", "query", "candidate", "id", "item", "name", "text"}
HEADERS |= {"queries", "candidates", "items", "names", "sentence"}
TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".ndjson", ".json")


class Names(NamedTuple):
    """Items, and for messages the place that each one came from."""

    names: list[str]
    at: Callable[[int], str]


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
    if isinstance(source, File) and not _is_table(source):
        found = _lines(source)
    elif isinstance(source, File) or hasattr(source, "itertuples"):
        found = _column(source, role, reading, by_id, known or (), fitted)
    else:
        found = _listed(source, role)
    longest = max(found.names, key=len)
    within("characters in a name", len(longest), found.at(found.names.index(longest)))
    if not by_id:
        refuse_images(found)
    return found


def mention_twins(names: Iterable[str], kind: str, where: str) -> None:
    """Note two names that count as different, though they are probably one typed in two ways."""
    seen: dict[str, str] = {}
    short = (name for name in dict.fromkeys(names) if len(name) <= 60)  # A note shows them whole.
    for name in map(key, short):
        plain = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        if seen.setdefault(plain, name) != name:
            log.warning(
                f"{where}: {quote(seen[plain])} and {quote(name)} count as two {kind}. "
                "If they are one, spell them alike"
            )
            return


def as_file(source: Any) -> Any:
    """A text that names an existing list or table means that file, not an item."""
    # Unlike Path.is_file, os.path.isfile takes a text of any length.
    is_file = isinstance(source, str) and os.path.isfile(source)  # noqa: PTH113
    return Path(source) if is_file and suffix_of(Path(source)) in (".txt", *TABLES) else source


def _is_table(file: File) -> bool:
    """By its suffix, or, as for standard input, by a first line that only a table has."""
    if file.suffix in TABLES or file.data.startswith((ZIP, PARQUET)):
        return True
    first = next(filter(str.strip, file.lines()), "")[:1000]
    names = {name.strip(' "').lower() for name in re.split("[\t,;]", first)}
    return first.startswith('{"') or len(names & HEADERS) > 1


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


def _column(
    source: Any,
    role: str,
    reading: Reading,
    by_id: bool,
    known: Container[str],
    fitted: Columns | None,
) -> Names:
    spoken_of = names_in(reading.text, [reading.source, reading.target], *(fitted or {}).values())
    headers = HEADERS | spoken_of

    def is_header(row: list[str]) -> bool:
        if reading.header is False or sum(map(bool, row)) < 2:
            return False
        return not headers.isdisjoint(row) or bool(usual_ends(row))

    table = Table(source, headers, is_header, reading.charset)
    first = list(filter(None, table.header))
    if reading.header is False:
        table.no_header()
    elif table.guessed and len(first) == 1:
        has_index = not table.header[0] and any(as_text(row[0]) for row in table.peek(1))
        if first[0].lower() in headers or has_index or reading.header:
            table.mention_header()
        else:
            table.no_header()
    elif table.guessed:
        table.mention_header()
    columns = list_roles(table, role, reading, by_id, known, fitted)
    rows = [(line, table.joined(line, cells, columns)) for line, cells in table]
    return Names([name for _, name in rows], lambda row: table.at(rows[row][0]))
