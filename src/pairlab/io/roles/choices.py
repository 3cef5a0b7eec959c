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


def all_chosen(table: Table, option: str | Sequence[str] | None) -> list[int]:
    """The columns that an option lists, as in ``a,b`` or ``first:last``."""
    found: list[int] = []
    for part in _parts(option, [table]):
        ends = sorted(chosen(table, end) for end in _ends(table, part))
        found += range(ends[0], ends[-1] + 1)
    return list(dict.fromkeys(found))


def shared_out(option: str | Sequence[str] | None, tables: Sequence[Table]) -> list[list[str]]:
    """Each table's share of the columns that one option lists for all of them."""
    shares: list[list[str]] = [[] for _ in tables]
    for part in _parts(option, tables):
        owners = [i for i, table in enumerate(tables) if all(map(table.has, _ends(table, part)))]
        for i in owners or range(len(tables)):  # A name that none has is refused by the first.
            shares[i].append(part)
    return shares


def _parts(option: str | Sequence[str] | None, tables: Sequence[Table]) -> list[str]:
    if not isinstance(option, str):
        return [str(name) for name in option or ()]
    is_one_name = option.strip() and any(table.has(option) for table in tables)
    return [option] if is_one_name else [part for part in option.split(",") if part.strip()]


def _ends(table: Table, part: str) -> list[str]:
    return part.split(":") if part.count(":") == 1 and not table.has(part) else [part]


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
