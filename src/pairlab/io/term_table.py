"""A table of terms: an id, a name, a description, synonyms, and whatever else it has."""

import os
import re
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote
from pairlab.io.cells import MISSING, as_text, key, split
from pairlab.io.columns import Column, Roles, columns_of, named, positions
from pairlab.io.file import File, load
from pairlab.io.headings import HEADINGS, find, is_exactly, mentions, words
from pairlab.io.names import is_file_name, is_table, read_names
from pairlab.io.table import Table
from pairlab.io.terms import Taxonomy, TaxonomyKind, Term, Terms

WANTED = {heading for role in ("code", "name", "other name", "list") for heading in HEADINGS[role]}
DASHES = re.compile(r"(?:[-–—]+ +)*")  # Many classifications indent their titles so.


def read_terms(data: Any, charset: str | None = None) -> Terms:
    """A table of terms, a file with one name a line, a list of names, or one name.

    The terms keep the input's order, and its repeats.
    """
    # A mistyped path must not become a term.
    if isinstance(data, os.PathLike) or (isinstance(data, str) and is_file_name(data)):
        data = load(data, charset)
    if not (hasattr(data, "itertuples") or (isinstance(data, File) and is_table(data))):
        return Terms.named(*read_names(data, "term", by_id=True))
    table = Table(data, WANTED)
    roles = term_roles(table.header)
    if "name" not in roles and table.has_header and "id" not in roles:
        codes = [c.index for c in columns_of(table)[:1] if c.is_keys and c.distinct and c.name]
        roles = ({"id": codes} if codes else {}) | roles
    filled = [i for i, heading in enumerate(table.header) if heading]
    if len(filled) == 1:
        roles, heading = {"name": filled}, table.header[filled[0]]
        if table.header_line and heading.lower() in WANTED - {"id", "name", "term"}:
            log.warning(f"{table.name}: read {quote(heading)} as the column's name")
    elif "name" not in roles and len(filled) == 2 and "id" in roles:
        roles = {"id": roles["id"], "name": [i for i in filled if [i] != roles["id"]]}
    elif "id" in roles:
        roles = with_names(roles, columns_of(table))
    if "name" not in roles and not {"id", "description"} <= roles.keys():
        raise PairlabError(
            f"{table.name} has the columns {listing(table.header)}. Call the one with the terms "
            "'name', and any others 'id', 'description' and 'synonyms'"
        )
    has_ids = "id" in roles and any(table.texts(roles["id"][0]))
    terms = Terms.of(term_rows(table, roles, needs_ids=False), table.places(), has_ids)
    rest = (i for i in filled if [i] not in (roles.get("id"), roles.get("name")))
    others = {table.header[i]: list(map(as_text, table.cells(i))) for i in rest}
    return replace(terms, others=others, columns=named(table, roles))


def term_roles(header: list[str]) -> Roles:
    """The columns of a term's own ``id``, ``name``, ``description`` and ``synonyms``."""
    own = ["" if mentions(heading, "parent") else heading for heading in header]
    name = find(own, "name")
    if name is None:
        name = find([heading * is_exactly(heading, "other name") for heading in own], "other name")
    found = {"id": find(own, "id", "code"), "name": name}
    found |= {role: find(own, role) for role in ("description", "synonyms")}
    return {role: [column] for role, column in found.items() if column is not None}


def with_names(roles: Roles, columns: list[Column]) -> Roles:
    """Terms are never known by their codes alone while a column of words could name them."""
    named_by = [c for c in columns if [c.index] == roles.get("name")]
    if named_by and not named_by[0].is_keys:
        return roles
    taken = positions({role: found for role, found in roles.items() if role != "description"})
    free = [
        c for c in columns if c.index not in taken and c.is_names and not mentions(c.name, "parent")
    ]

    def rank(column: Column) -> tuple[bool, ...]:
        ends = words(column.name)[:1] + words(column.name)[-1:]
        is_english = not {"en", "eng", "english"}.isdisjoint(ends)
        is_name = mentions(column.name, "name") or "label" in words(column.name)
        return is_name, is_english, mentions(column.name, "description")

    if not free:
        return roles
    name = [max(free, key=rank).index]
    rest = {role: found for role, found in roles.items() if found != name}
    return ({"id": roles["name"]} if named_by else {}) | rest | {"name": name}


def term_rows(table: Table, roles: Roles, needs_ids: bool = True) -> list[Term]:
    """Each row's term. An id and a name stand in for each other."""
    names = table.names(*roles.get("name") or roles["id"]).names
    ids = table.texts(roles["id"][0], needs_ids) if "id" in roles else [""] * len(names)
    for column in [] if "name" in roles else roles.get("levels", []):  # The deepest names it.
        cells = zip(table.texts(column), names, strict=True)
        names = [above if cell.lower() in MISSING else cell for cell, above in cells]
    if "id" in roles or "indent" in roles:
        names = list(map(str.removeprefix, names, indents(names)))
    keys = [id_ or name for id_, name in zip(ids, names, strict=True)]
    return list(map(Term, keys, names, *other_texts(table, roles)))


def indents(names: list[str]) -> list[str]:
    """The dashes before each name, if many have some."""
    is_indented = 4 * sum(name[0] in "-–—" for name in names) > len(names)
    return [DASHES.findall(name)[0] if is_indented else "" for name in names]


def other_texts(table: Table, roles: Roles) -> tuple[list[str], list[tuple[str, ...]]]:
    """Each row's description and synonyms."""
    none: list[list[str]] = [[]] * len(table.lines)
    descriptions, synonyms = (
        table.lists(*roles[role]) if role in roles else none for role in ("description", "synonyms")
    )
    synonyms = [split(s[0], "|" if "|" in s[0] else ";") if len(s) == 1 else s for s in synonyms]
    return list(map("".join, descriptions)), list(map(tuple, synonyms))


def described(taxonomy: Taxonomy, items: Terms) -> Taxonomy:
    """Terms get the texts of their ``--items``. An item that is in no edge becomes a term too."""
    terms, given = taxonomy.terms, items.rows()
    rows = _distinct(items)
    found = _item_of_each_term(taxonomy, items, rows)
    _refuse_a_mismatch(taxonomy, items, found)
    extra = sorted(set(rows.values()) - set(found))
    if extra:
        log.warning(f"Kept {count(len(extra), 'item')} with no edge (first: {items.at(extra[0])})")
    used = {name for names in items.columns.values() for name in names}
    if ignored := [name for name in items.others if name not in used]:
        log.warning(f"--items: ignored {count(len(ignored), 'column')}: {listing(ignored)}")

    joined = [
        term if item is None else _joined(term, given[item])
        for term, item in zip(terms.rows(), found, strict=True)
    ]
    joined += [given[item] for item in extra]
    found += extra
    order = list(range(len(joined)))
    if taxonomy.kind is TaxonomyKind.PAIRS:
        order.sort(key=lambda row: key(joined[row].key))
    moved = np.argsort(order)

    def at(row: int) -> str:
        item = found[order[row]]
        return terms.at(order[row]) if item is None else items.at(item)

    by_path = taxonomy.kind in (TaxonomyKind.PATHS, TaxonomyKind.LEVELS)
    has_ids = terms.has_ids or (items.has_ids and not by_path)
    return replace(
        taxonomy,
        terms=Terms.of((joined[row] for row in order), at, has_ids),
        edges=moved[taxonomy.edges],
        aliases={alias: int(moved[term]) for alias, term in taxonomy.aliases.items()},
        columns=taxonomy.columns | {f"item {role}": used for role, used in items.columns.items()},
    )


def _joined(term: Term, item: Term) -> Term:
    """Where both give a name or a description, the item's is used."""
    name = term.name if item.name == item.key else item.name
    synonyms = tuple(dict.fromkeys(term.synonyms + item.synonyms))
    return Term(term.key, name, item.description or term.description, synonyms)


def _refuse_a_mismatch(taxonomy: Taxonomy, items: Terms, found: list[int | None]) -> None:
    terms = taxonomy.terms
    only_ids = items.has_ids and terms.names == terms.keys
    if only_ids and None in found:
        row = found.index(None)
        raise PairlabError(
            f"{terms.at(row)}: {quote(terms.keys[row])} is not among the ids of --items, which "
            f"start with {quote(items.keys[0])} ({items.at(0)}). Add a row for it there"
        )
    if all(item is None for item in found):
        raise PairlabError(
            f"No item, such as {quote(items.keys[0])} ({items.at(0)}), is a term of "
            f"{taxonomy.name}, such as {quote(terms.keys[0])}"
        )


def _distinct(items: Terms) -> dict[str, int]:
    """The row of each key. A key may stand twice only with the same texts."""
    rows: dict[str, int] = {}
    for row, item in enumerate(items.keys):
        first = rows.setdefault(key(item), row)
        if any(texts[row] != texts[first] for texts in (items.names, items.descriptions)):
            raise PairlabError(
                f"{items.at(row)}: {quote(item)} also stands at {items.at(first)}, with another "
                "text. Give each item an 'id' of its own"
            )
    return rows


def _item_of_each_term(taxonomy: Taxonomy, items: Terms, rows: dict[str, int]) -> list[int | None]:
    """By key or alias. Items with no ids are found by name too, if one term alone has it."""
    terms = taxonomy.terms
    found = [rows.get(key(term)) for term in terms.keys]
    for alias, row in taxonomy.aliases.items():
        if found[row] is None:
            found[row] = rows.get(key(alias))
    if items.has_ids:
        return found
    uses = Counter(map(key, terms.names))
    taken = set(found)
    for row, name in enumerate(map(key, terms.names)):
        if name in rows and rows[name] not in taken:
            if uses[name] > 1:
                raise PairlabError(
                    f"{items.at(rows[name])}: several terms are called {quote(name)}. Put the "
                    f"one that is meant, such as {quote(terms.keys[row])}, in a column 'id'"
                )
            found[row] = rows[name]
    return found
