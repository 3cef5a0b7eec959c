"""A table with one row a term, which names that term's parents: ``id, parent_id, name``."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote
from pairlab.io.draft import Draft
from pairlab.io.reading import Reading
from pairlab.io.table import Table, as_text, key
from pairlab.io.term_table import UPWARD, TermColumns, split, values, words
from pairlab.io.terms import Taxonomy, TaxonomyKind

# How exports write a root's parent. Each counts only where no term has it as its id.
NO_PARENT = {"0", "-1", "-", "null", "none", "nil", "nan", "na", "n/a", "\\n"}


class ParentColumns(NamedTuple):
    """The positions of a term's own columns, and of its parent's."""

    term: TermColumns
    parent: int
    parent_name: int | None


def parent_columns(table: Table, reading: Reading) -> ParentColumns | None:
    """``None`` for a table of pairs: one that has no root, and says nothing about its terms."""
    headings = [words(heading) for heading in table.header]
    labelled = reading.label not in (None, "none") or reading.positive is not None
    if labelled or reading.header is False or {"source", "target"} <= set(headings):
        return None
    upward = [i for i, heading in enumerate(headings) if UPWARD & set(heading.split())]
    upward.sort(key=lambda i: (not headings[i].endswith(("id", "ids")), len(headings[i])))
    term = TermColumns.of(table.header)
    if reading.source or reading.target:
        parent = table.column(reading.target) if reading.target else next(iter(upward), None)
        if parent not in upward and None in (term.id, term.name):
            return None
        if reading.source:
            if (own := table.column(reading.source)) is None:
                return None
            term = term._replace(id=None if own == term.name else own)
    else:
        parent = next(iter(upward), None)
    if parent is None or parent in term or (term.id is None and term.name is None):
        return None

    rows = table.peek(100_000)
    if "label" in headings and reading.label is None:
        marks = {as_text(cells[headings.index("label")]).lower() for cells in rows}
        if 2 * len(marks) <= len(rows) or marks <= {"0", "1", "true", "false", "yes", "no"}:
            return None  # Labels of pairs, not the names of terms.
    cells = [row[parent] for row in rows]
    no_pairs = any(isinstance(c, list | np.ndarray) or not as_text(c) for c in cells)
    describes = sum(column is not None for column in term) > 1
    if not no_pairs and (not describes or reading.source or reading.target):
        return None
    names = (i for i in upward if i != parent and headings[i].endswith("name"))
    return ParentColumns(term, parent, next(names, None))


def parent_taxonomy(
    table: Table, columns: ParentColumns, separator: str | None, outside: Container[str] = ()
) -> Taxonomy:
    """A term may have several rows, one for each parent. A parent in ``outside`` needs no row."""
    draft = Draft(table.name, table.at)
    has_ids = columns.term.id is not None
    listed: set[str] = set()
    by_name: dict[str, set[str]] = defaultdict(set)
    links, roots = [], {}
    for line, cells in table:
        id_, name, description, synonyms = columns.term.read(table, line, cells)
        draft.add_term(id_, name, line, description, synonyms)
        listed.add(key(id_))
        by_name[key(name)].add(id_)
        parents = values(table, line, cells, columns.parent)
        if separator:
            parents = [parent for cell in parents for parent in split(cell, separator)]
        parent_name = "".join(values(table, line, cells, columns.parent_name))
        links += [(id_, parent, parent_name, line) for parent in parents]
        if not parents:
            roots[key(id_)] = line

    for child, parent, parent_name, line in links:
        if has_ids and key(parent) not in listed:
            parent = re.sub(r"^(-?\d+)\.0$", r"\1", parent)  # An empty cell makes pandas write 7.0.
        if key(parent) in listed:
            pass
        elif has_ids and parent.lower() in NO_PARENT:
            continue
        elif len(by_name.get(key(parent), ())) == 1:
            (parent,) = by_name[key(parent)]
        elif not has_ids or columns.term.name is None or parent_name or key(parent) in outside:
            _refuse_a_list(parent, listed, table.at(line))
            draft.add_term(parent, parent_name or parent, line)
        else:
            _refuse_a_list(parent, listed, table.at(line))
            why = "the name of several terms" if key(parent) in by_name else "no row's id"
            raise PairlabError(
                f"{table.at(line)}: the parent {quote(parent)} is {why}. Write the parent's id, "
                "or leave the cell empty for a root"
            )
        draft.add_edge(child, parent, line)

    taxonomy = draft.finish(TaxonomyKind.PARENTS, has_ids)
    linked = {key(taxonomy.terms.keys[row]) for row in np.unique(taxonomy.edges)}
    if alone := [line for id_, line in roots.items() if id_ not in linked]:
        terms = count(len(alone), "term")
        log.warning(f"Kept {terms} with no parent and no child (first: {table.at(alone[0])})")
    used = {*columns.term, columns.parent, columns.parent_name}
    if ignored := [name for i, name in enumerate(table.header) if name and i not in used]:
        log.warning(f"{table.name}: ignored {count(len(ignored), 'column')}: {listing(ignored)}")
    parent_column = {"parent": [table.header[columns.parent]]}
    return replace(taxonomy, columns=columns.term.used(table) | parent_column)


def _refuse_a_list(parent: str, listed: set[str], place: str) -> None:
    for separator in "|;,":
        parts = split(parent, separator)
        if len(parts) > 1 and all(key(part) in listed for part in parts):
            raise PairlabError(
                f"{place}: {quote(parent)} lists several parents. Pass --separator '{separator}'"
            )
