"""Columns that an option chooses, and how the roles are put to the user."""

import re
import shlex
from collections.abc import Container, Sequence

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log
from pairlab.io.reading import Columns, Reading
from pairlab.io.roles.columns import Column
from pairlab.io.table import Table

Roles = dict[str, list[int]]
"""The positions of each role's columns. A role that no column plays is absent."""

POSITION = re.compile(r"column (\d{1,6})", re.IGNORECASE)
WIDE = 8  # So many columns of numbers are vectors, whatever text stands beside them.


def chosen(table: Table, name: object) -> int:
    """The column that an option names. Any column is also ``column 1``, ``column 2`` and on."""
    name = str(name)
    numbered = POSITION.fullmatch(name.strip())
    if not numbered or table.has(name):
        return table.require(name)
    if not 1 <= int(numbered[1]) <= len(table.header):
        raise PairlabError(f"{table.name} has {count(len(table.header), 'column')}, so no {name}")
    return int(numbered[1]) - 1


def all_chosen(table: Table, names: str | Sequence[str] | None) -> list[int]:
    """The columns that an option lists, as in ``a,b`` or ``first:last``."""
    if isinstance(names, str) and not table.has(names):
        names = [name for name in names.split(",") if name.strip()]
    found: list[int] = []
    for name in map(str, [names] if isinstance(names, str) else names or ()):
        if name.count(":") == 1 and not table.has(name):
            first, last = sorted(chosen(table, end) for end in name.split(":"))
            found += range(first, last + 1)
        else:
            found.append(chosen(table, name))
    return list(dict.fromkeys(found))


def names_in(*options: object) -> set[str]:
    """The names that options expect in a header, in lower case. A text may be a list of them."""
    names = []
    for option in options:
        if isinstance(option, str):
            names += [option, *re.split("[,:]", option)]
        elif isinstance(option, Sequence):
            names += [str(name) for name in option if name is not None]
    return {name.strip().lower() for name in names if not POSITION.fullmatch(name.strip())} - {""}


def label_and_split(table: Table, reading: Reading, taken: Container[int | None]) -> Roles:
    """Those two roles, for columns that are not ``taken``."""
    roles = {}
    label = None if reading.label is None else str(reading.label).strip()
    if label is None:
        if (found := table.column("label")) is not None and found not in taken:
            roles["label"] = [found]
    elif label and (label.lower() != "none" or table.has(label)):
        roles["label"] = [chosen(table, label)]
    split = table.column("split")
    if split is not None and split not in taken and [split] != roles.get("label"):
        roles["split"] = [split]
    return roles


def positions(roles: Roles) -> list[int]:
    """Every column that has a role."""
    return [position for found in roles.values() for position in found]


def named(table: Table, roles: Roles) -> Columns:
    """The roles by the columns' names, for a report and for a model to remember."""
    return {
        role: [table.header[i] or f"column {i + 1}" for i in found] for role, found in roles.items()
    }


def argument(names: Sequence[str]) -> str:
    """Column names as they would be typed after an option."""
    return shlex.quote(",".join(name[:100] for name in names))


def mention_ignored(table: Table, columns: list[Column]) -> None:
    """Note the columns that have no role."""
    if names := [column.name or f"column {column.index + 1}" for column in columns]:
        log.warning(f"{table.name}: ignored {count(len(names), 'column')}: {listing(names)}")
