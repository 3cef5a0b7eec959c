"""A table with one row a term, which names that term's parents: ``id, parent_id, name``."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import replace

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log, quote
from pairlab.io.cells import MISSING, as_text, find_id, is_list, key, split
from pairlab.io.columns import Roles, columns_of, mention_ignored, named, positions
from pairlab.io.headings import mentions, words
from pairlab.io.labels import LABELS
from pairlab.io.reading import Reading
from pairlab.io.table import Table
from pairlab.io.term_table import term_roles, term_rows
from pairlab.io.terms import Draft, Taxonomy, TaxonomyKind, Term

# How exports write a root's parent. Each counts only where no term has it as its id.
NO_PARENT = {"0", "0.0", "-1", "-1.0", "nil", *MISSING}


def parent_roles(table: Table, reading: Reading) -> Roles | None:
    """``None`` for a table of pairs: one that has no root, and says nothing about its terms."""
    headings = [" ".join(words(heading)) for heading in table.header]
    labelled = reading.label not in (None, "none") or reading.positive is not None
    if labelled or reading.header is False or {"source", "target"} <= set(headings):
        return None
    upward = [i for i, heading in enumerate(headings) if mentions(heading, "parent")]
    upward.sort(key=lambda i: (not headings[i].endswith(("id", "ids")), len(headings[i])))
    roles = term_roles(table.header)
    parent = table.chosen(reading.target) if reading.target else next(iter(upward), None)
    if parent not in upward and not {"id", "name"} <= roles.keys():
        return None
    if reading.source:
        roles.pop("id", None)
        if (own := [table.chosen(reading.source)]) != roles.get("name"):
            roles = {"id": own} | roles
    if parent is None or parent in positions(roles) or roles.keys().isdisjoint({"id", "name"}):
        return None

    rows = table.peek(100_000)
    if "label" in headings and reading.label is None:
        marks = {as_text(cells[headings.index("label")]).lower() for cells in rows}
        if 2 * len(marks) <= len(rows) or marks <= LABELS.keys():
            return None  # Labels of pairs, not the names of terms.
    no_pairs = any(is_list(row[parent]) or not as_text(row[parent]) for row in rows)
    if not no_pairs and (len(roles) == 1 or reading.source or reading.target):
        return None
    names = [i for i in upward if i != parent and headings[i].endswith("name")]
    return roles | {"parent": [parent]} | ({"parent name": names[:1]} if names else {})


def parent_taxonomy(
    table: Table, roles: Roles, separator: str | None, outside: Container[str] = ()
) -> Taxonomy:
    """A term may have several rows, one for each parent. A parent in ``outside`` needs no row."""
    draft, terms = Draft(table.name, table.at), term_rows(table, roles)
    has_ids = "id" in roles
    listed = {key(term.key): row for row, term in enumerate(terms)}
    by_name: dict[str, set[str]] = defaultdict(set)
    for term, line in zip(terms, table.lines, strict=True):
        draft.add_term(term, line)
        by_name[key(term.name)].add(term.key)
    parents = table.lists(*roles["parent"])
    if separator:
        parents = [[part for cell in row for part in split(cell, separator)] for row in parents]
    names = table.texts(roles["parent name"][0]) if "parent name" in roles else [""] * len(terms)

    for term, cells, name, line in zip(terms, parents, names, table.lines, strict=True):
        for parent in cells:
            if (row := find_id(parent, listed)) is not None:
                parent = terms[row].key
            elif has_ids and parent.lower() in NO_PARENT:
                continue
            elif len(by_name.get(key(parent), ())) == 1:
                (parent,) = by_name[key(parent)]
            else:
                _refuse_a_list(parent, listed, table.at(line))
                if has_ids and "name" in roles and not name and key(parent) not in outside:
                    why = "the name of several terms" if key(parent) in by_name else "no row's id"
                    raise PairlabError(
                        f"{table.at(line)}: the parent {quote(parent)} is {why}. Write the "
                        "parent's id, or leave the cell empty for a root"
                    )
                draft.add_term(Term(parent, name or parent), line)
            draft.add_edge(term.key, parent, line)

    taxonomy = draft.finish(TaxonomyKind.PARENTS, has_ids)
    if len(alone := np.setdiff1d(np.arange(len(taxonomy.terms)), taxonomy.edges)):
        kept, first = count(len(alone), "term"), taxonomy.terms.at(alone[0])
        log.warning(f"Kept {kept} with no parent and no child (first: {first})")
    mention_ignored(table, [column for column in columns_of(table) if column.name], roles)
    return replace(taxonomy, columns=named(table, roles))


def _refuse_a_list(parent: str, listed: Container[str], place: str) -> None:
    for separator in "|;,":
        parts = split(parent, separator)
        if len(parts) > 1 and all(key(part) in listed for part in parts):
            raise PairlabError(
                f"{place}: {quote(parent)} lists several parents. Pass --separator '{separator}'"
            )
