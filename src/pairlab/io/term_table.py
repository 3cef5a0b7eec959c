"""A table of terms: an id, a name, a description, synonyms, and whatever else it has."""

import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing, log, quote
from pairlab.io.names import HEADERS, TABLES, as_file, read_names
from pairlab.io.packed import PARQUET, ZIP
from pairlab.io.reading import Columns
from pairlab.io.table import Table, as_text
from pairlab.io.terms import Terms
from pairlab.io.text import File, load

# Each role's headings, the likeliest first.
IDS = ("id", "code", "uri", "iri")
NAMES = (
    "name",
    "term",
    "title",
    "pref label",
    "preferred label",
    "child",
    "text",
    "query",
    "label",
    "item",
    "category",
    "source",
)
DESCRIPTIONS = ("description", "definition", "def", "desc", "gloss")
SYNONYMS = ("synonyms", "synonym", "aliases", "alt labels", "alt label")
UPWARD = {"parent", "parents", "broader"}


class TermColumns(NamedTuple):
    """The position of each role's column."""

    id: int | None
    name: int | None
    description: int | None
    synonyms: int | None

    @classmethod
    def of(cls, header: Sequence[str]) -> "TermColumns":
        """By heading: ``name``, or else the only one such as ``category_name``."""
        own = {i: words(h) for i, h in enumerate(header) if not UPWARD & set(words(h).split())}

        def find(headings: Sequence[str], endings: Sequence[str]) -> int | None:
            exact = [i for wanted in headings for i, heading in own.items() if heading == wanted]
            longer = [i for i, heading in own.items() if heading.rpartition(" ")[2] in endings]
            return exact[0] if exact else longer[0] if len(longer) == 1 else None

        name = find(NAMES[:5], ["name", "title"])
        return cls(
            find(IDS, ["id"]),
            find(NAMES, []) if name is None else name,
            find(DESCRIPTIONS, DESCRIPTIONS[:2]),
            find(SYNONYMS, SYNONYMS[:1]),
        )

    def used(self, table: Table) -> Columns:
        return {role: [table.header[i]] for role, i in self._asdict().items() if i is not None}

    def read(
        self, table: Table, line: int, cells: Sequence[Any]
    ) -> tuple[str, str, str, tuple[str, ...]]:
        """A row's key, name, description and synonyms. An id and a name stand in for each other."""
        ends = [table.text(line, cells, i) for i in (self.id, self.name) if i is not None]
        description = "".join(values(table, line, cells, self.description))
        synonyms = values(table, line, cells, self.synonyms)
        if len(synonyms) == 1:
            synonyms = split(synonyms[0], "|" if "|" in synonyms[0] else ";")
        return ends[0], ends[-1], description, tuple(synonyms)


def words(heading: str) -> str:
    """``parentId``, ``PARENT_ID`` and ``parentid`` are all ``parent id``."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?i:(?<=^parent)(?=id))", " ", heading)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def values(table: Table, line: int, cells: Sequence[Any], column: int | None) -> list[str]:
    """What a cell holds: nothing, one text, or in JSON, Parquet or a DataFrame a list of them."""
    if column is None:
        return []
    if isinstance(cells[column], list | np.ndarray) or type(cells[column]) is tuple:
        return [text for text in map(as_text, cells[column]) if text]
    return [table.text(line, cells, column)] if as_text(cells[column]) else []


def split(text: str, separator: str) -> list[str]:
    return [part.strip() for part in text.split(separator) if part.strip()]


def read_terms(data: Any, charset: str | None = None) -> Terms:
    """A table of terms, a file with one name a line, a list of names, or one name.

    The terms keep the input's order, and its repeats.
    """
    data = as_file(data)
    names_a_file = isinstance(data, str) and data.lower().endswith((".txt", *TABLES))
    if names_a_file or isinstance(data, os.PathLike):  # A mistyped path must not become a term.
        data = load(data, charset)
    if hasattr(data, "itertuples") or (isinstance(data, File) and _is_table(data)):
        return _from_table(Table(data, (*IDS, *NAMES), _is_header))
    return Terms.named(*read_names(data, "term", by_id=True))


def _is_table(file: File) -> bool:
    if file.suffix in TABLES or file.data.startswith((ZIP, PARQUET)):
        return True
    first = next((line for line in file.lines() if line.strip()), "")
    return first.startswith('{"') or _is_header(re.split(r"[\t;,|]", first))


def _is_header(row: list[str]) -> bool:
    return sum(column is not None for column in TermColumns.of(row)) > 1


def _from_table(table: Table) -> Terms:
    columns = TermColumns.of(table.header)
    named = [i for i, heading in enumerate(table.header) if heading]
    if len(named) == 1:
        _settle_only_heading(table, named[0])
        columns = TermColumns(None, named[0], None, None)
    elif columns.name is None and len(named) == 2 and columns.id is not None:
        columns = TermColumns(columns.id, sum(named) - columns.id, None, None)
    elif columns.name is None and (columns.id is None or columns.description is None):
        raise PairlabError(
            f"{table.name} has the columns {listing(table.header)}. Call the one with the terms "
            "'name', and any others 'id', 'description' and 'synonyms'"
        )
    rows = list(table)
    read = [columns.read(table, line, cells) for line, cells in rows]
    keys, names, descriptions, synonyms = map(list, zip(*read, strict=True))
    others = {
        table.header[i]: [as_text(cells[i]) for _, cells in rows]
        for i in named
        if i not in (columns.id, columns.name)
    }
    lines = [line for line, _ in rows]
    return Terms(
        keys,
        names,
        descriptions,
        synonyms,
        at=lambda row: table.at(lines[row]),
        has_ids=columns.id is not None,
        others=others,
        columns=columns.used(table),
    )


def _settle_only_heading(table: Table, column: int) -> None:
    """A file's only column may start with a heading, or with its first term."""
    heading = table.header[column]
    has_index = column > 0 and any(as_text(row[0]) for row in table.peek(1))
    if not table.guessed or has_index or words(heading) in ("id", "name", "term"):
        return
    if words(heading) in (*IDS, *NAMES, *HEADERS):
        log.warning(f"{table.name}: read {quote(heading)} as the column's name")
    else:
        table.no_header()
