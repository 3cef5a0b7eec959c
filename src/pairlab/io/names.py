"""A list of items, such as queries or candidates."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing, log, quote
from pairlab.io.limits import within
from pairlab.io.table import Table, as_text, suffix_of
from pairlab.io.text import load

HEADERS = ("source", "target", "query", "candidate", "id", "item", "name", "text")
TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".ndjson", ".json")


class Names(NamedTuple):
    """Items, and for messages the place that each one came from."""

    names: list[str]
    at: Callable[[int], str]


def read_names(source: Any, role: str) -> Names:
    """One item, a list of them, or the ``Path`` of a file with one a line.

    A table does too, if it has one column, or one named ``role``.
    """
    if isinstance(source, os.PathLike):
        path = Path(source)
        return _column(path, role) if suffix_of(path) in TABLES else _lines(path)
    if hasattr(source, "itertuples"):
        return _column(source, role)
    many = isinstance(source, Iterable) and not isinstance(source, str | bytes)
    names = [as_text(name) for name in (source if many else [source])]
    found = Names(names, lambda row: f"{role} {row}" if many else f"the {role}")
    if not names:
        raise PairlabError(f"There is no {role}")
    if "" in names:
        raise PairlabError(f"{found.at(names.index(''))} is empty")
    return _not_too_long(found)


def as_file(source: Any) -> Any:
    """A text that names an existing list or table means that file, not an item."""
    is_file = isinstance(source, str) and source.lower().endswith((".txt", *TABLES))
    return Path(source) if is_file and os.path.isfile(source) else source  # noqa: PTH113 - never raises


def _lines(path: Path) -> Names:
    name = "standard input" if str(path) == "-" else path
    lines = [line.strip() for line in load(path).lines()]
    numbers = [number for number, line in enumerate(lines, 1) if line]
    if not numbers:
        raise PairlabError(f"{name} is empty")
    names = list(filter(None, lines))
    return _not_too_long(Names(names, lambda row: f"{name}, line {numbers[row]}"))


def _not_too_long(found: Names) -> Names:
    longest = max(found.names, key=len)
    within("characters in a name", len(longest), found.at(found.names.index(longest)))
    return found


def _column(source: Any, role: str) -> Names:
    table = Table(source, HEADERS)
    used = [i for i, name in enumerate(table.header) if name]
    own = ("source", "query") if role == "source" else ("target", "candidate")
    named = [c for name in (*own, *HEADERS[4:]) if (c := table.column(name)) is not None]
    if len(used) != 1 and not named:
        raise PairlabError(
            f"{table.name} has the columns {listing(table.header)}. Name one of them "
            f"{quote(role)}, or give a .txt file with one item a line"
        )
    column = (named or used)[0]
    if table.guessed and table.header[column].lower() not in HEADERS:
        table.no_header()
    elif table.guessed and len(used) == 1:
        log.warning(f"{table.name}: read {quote(table.header[column])} as the column's name")
    rows = [(line, table.text(line, cells, column)) for line, cells in table]
    return Names([name for _, name in rows], lambda row: table.at(rows[row][0]))
