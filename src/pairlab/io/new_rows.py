"""The rows that put new terms into a table of any shape, or into a path list."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pairlab.common.messages import log
from pairlab.io.additions import Extended
from pairlab.io.cells import as_text, is_list, key
from pairlab.io.columns import Roles
from pairlab.io.headings import find, level_of
from pairlab.io.labels import read_splits
from pairlab.io.levels import repeats_cells
from pairlab.io.paths import SPACED, WITH_ID, separator_of
from pairlab.io.table import Table
from pairlab.io.terms import TaxonomyKind, Term

Row = dict[int, str | list[str]]
"""The filled cells of a new row, by column."""
SAMPLE = 500


@dataclass
class NewRows:
    """``rows`` go after the row on each line, and ``headings`` after the last column."""

    rows: dict[int, list[Row]] = field(default_factory=dict)
    headings: list[str] = field(default_factory=list)


def new_rows(table: Table, extended: Extended, separator: str | None, at_end: bool) -> NewRows:
    """Where order shows the tree, a row follows its parent's branch, or else goes ``at_end``."""
    taxonomy, found = extended.taxonomy, NewRows()
    roles = {role: list(map(table.chosen, names)) for role, names in taxonomy.columns.items()}
    for role in ("description", "synonyms"):
        if role not in roles and any(getattr(a.term, role) for a in extended.additions.values()):
            log.warning(f"{table.name} has no column for the {role} of the new terms")
    if taxonomy.kind is TaxonomyKind.PAIRS:
        found.rows[table.lines[-1]] = list(_pairs(table, roles, extended))
    elif taxonomy.kind is TaxonomyKind.PARENTS:
        found.rows[table.lines[-1]] = list(_with_parents(table, roles, extended, separator))
    else:
        for line, paths in new_paths(extended).items():
            for path in paths:
                row = _own_cells(table, roles, path[-1], len(path))
                if taxonomy.kind is TaxonomyKind.PATHS:
                    row[roles["path"][0]] = _path_cell(table, roles, path)
                elif taxonomy.kind is TaxonomyKind.LEVELS:
                    row |= _level_cells(table, roles, path, found.headings, at_end)
                found.rows.setdefault(table.lines[-1] if at_end else line, []).append(row)
    return found


def new_paths(extended: Extended) -> dict[int, list[list[Term]]]:
    """The path of each new edge, in an outline's order, by the last line of its parent's branch."""
    taxonomy = extended.taxonomy
    ends: dict[str, int] = defaultdict(int)
    for id_, line in zip(taxonomy.terms.keys, taxonomy.lines, strict=True):
        for term in extended.path(id_):
            ends[term.key] = max(ends[term.key], line)
    rank = {id_: at for at, id_ in enumerate(extended.additions)}

    def order(path: list[Term]) -> list[int]:
        """After one line, a deeper branch is ended first, and a new term precedes its children."""
        return [-1 if term.key in ends else rank[term.key] for term in path]

    found = defaultdict(list)
    for path in sorted(([*extended.path(up), term] for term, up in extended.edges()), key=order):
        found[next(ends[term.key] for term in path[-2::-1] if term.key in ends)].append(path)
    return found


def path_lines(extended: Extended, texts: list[str]) -> dict[int, list[str]]:
    """New lines for a path list, whose own are ``texts``, by the line that they follow."""
    step = " > " if any(map(SPACED.search, texts)) else ">"
    numbered = [found for found in map(WITH_ID.fullmatch, texts) if found]

    def line(path: list[Term]) -> str:
        text = step.join(term.name for term in path)
        if not extended.taxonomy.terms.has_ids:
            return text
        last = numbered[-1]
        return path[-1].key + last.string[last.end(1) : last.start(2)] + text

    return {after: list(map(line, paths)) for after, paths in new_paths(extended).items()}


def _sample(table: Table, column: int) -> list[Any]:
    """Cells from all over a column, which show how it is written."""
    cells = table.cells(column)
    return cells[:: 1 + len(cells) // SAMPLE]


def _own_cells(table: Table, roles: Roles, term: Term, depth: int) -> Row:
    cells = {"id": term.key, "name": term.name, "description": term.description}
    row: Row = {roles[role][0]: text for role, text in cells.items() if role in roles and text}
    if "synonyms" in roles and term.synonyms:
        (at,) = roles["synonyms"]
        others = _sample(table, at)
        mark = ";" if any(";" in as_text(cell) for cell in others) else "|"
        row[at] = [*term.synonyms] if any(map(is_list, others)) else mark.join(term.synonyms)
    column = roles.get("depth", [find(table.header, "depth")])[0]
    if column is not None and column not in row and "levels" not in roles:
        first = as_text(table.cells(column)[0])
        if first.isdecimal():  # A root has the level 0 or 1.
            row[column] = str(min(int(first), 1) + depth - 1)
    return row


def _pairs(table: Table, roles: Roles, extended: Extended) -> Iterator[Row]:
    """A new pair is related, and for training, in the table's own words."""
    marks: Row = {}
    labels, splits = extended.taxonomy.labels, read_splits(table, roles)
    if labels is not None:
        place = extended.taxonomy.at(int(labels.argmax()))  # A row may give several edges.
        row = list(map(table.at, table.lines)).index(place)
        marks[roles["label"][0]] = table.texts(roles["label"][0])[row]
    if splits is not None:
        own = table.texts(roles["split"][0])[splits.argmin()]
        marks[roles["split"][0]] = "train" if splits.min() else own
    for term, parent in extended.edges():
        cells = {"source": term.key, "target": parent, "name": term.name}
        cells["parent name"] = extended.terms[parent].name
        yield marks | {roles[role][0]: text for role, text in cells.items() if role in roles}


def _with_parents(
    table: Table, roles: Roles, extended: Extended, separator: str | None
) -> Iterator[Row]:
    """Several parents go in a list, between separators, or in a row each, as the table has them."""
    (column,), terms = roles["parent"], extended.terms
    names = Counter(key(term.name) for term in terms.values())
    written = [key(cell) for cells in table.lists(column) for cell in cells]
    known = set(names).difference(map(key, terms))
    by_name = 2 * sum(cell in known for cell in written) > len(written)
    has_lists = any(map(is_list, table.cells(column)))
    for addition in extended.additions.values():
        depth = len(extended.path(addition.term.key))
        groups = [addition.parents] if has_lists or separator else [[p] for p in addition.parents]
        for parents in groups:
            row = _own_cells(table, roles, addition.term, depth)
            named = [terms[parent].name for parent in parents]
            cells = named if by_name and all(names[key(n)] == 1 for n in named) else parents
            row[column] = cells if has_lists else (separator or "").join(cells)
            if "parent name" in roles:
                row[roles["parent name"][0]] = (separator or "|").join(named)
            yield row


def _path_cell(table: Table, roles: Roles, path: list[Term]) -> str:
    texts = list(map(as_text, _sample(table, *roles["path"])))
    separator = separator_of(texts) or " > "
    ids = _sample(table, *roles["id"]) if "id" in roles else []
    of_ids = ids and texts[-1].strip(separator).endswith(as_text(ids[-1]))
    steps = [term.key if of_ids else term.name for term in path]
    before, after = [""] * texts[-1].startswith(separator), [""] * texts[-1].endswith(separator)
    return separator.join(before + steps + after)


def _level_cells(
    table: Table, roles: Roles, path: list[Term], headings: list[str], at_end: bool
) -> Row:
    """A path that is deeper than the table gets new columns, whose names join ``headings``."""
    groups = [roles[role] for role in ("levels", "codes") if role in roles]
    while len(groups[0]) < len(path):
        for columns in sorted(groups, key=lambda columns: columns[-1]):
            last = [*table.header, *headings][columns[-1]]
            headings.append(_next_heading(last, len(columns) + 1, columns is roles.get("codes")))
            columns.append(len(table.header) + len(headings) - 1)
    top = table.cells(groups[-1][0])[:SAMPLE]
    is_full = at_end or all(map(as_text, top)) or repeats_cells(top)
    row: Row = {}
    for level, term in list(enumerate(path))[0 if is_full else -1 :]:
        if "levels" in roles:
            row[roles["levels"][level]] = term.name
        if "codes" in roles:
            row[roles["codes"][level]] = term.key
    return row


def _next_heading(last: str, level: int, of_codes: bool) -> str:
    if (number := level_of(last)) is not None:
        return re.sub(str(number), str(number + 1), last, count=1)
    return f"Level {level} code" if of_codes else f"Level {level}"
