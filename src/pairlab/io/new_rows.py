"""The rows that put new terms into a table of any shape, or into a path list."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pairlab.common.messages import log
from pairlab.io.additions import Addition, Extended
from pairlab.io.cells import as_text, is_list, key
from pairlab.io.columns import Roles, positions
from pairlab.io.headings import find, level_of
from pairlab.io.labels import read_splits
from pairlab.io.levels import repeats_cells
from pairlab.io.outlines import CODED
from pairlab.io.paths import SPACED, WITH_ID, separator_of
from pairlab.io.table import Table
from pairlab.io.term_table import indents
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
        return found
    style = _RowStyle(table, roles, extended, found.headings, at_end)
    if taxonomy.kind is TaxonomyKind.PARENTS:
        found.rows[table.lines[-1]] = list(_with_parents(style, extended, separator))
        return found
    for line, paths in new_paths(extended).items():
        found.rows.setdefault(table.lines[-1] if at_end else line, []).extend(map(style.row, paths))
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
    step = next((f" {found[0]} " for found in map(SPACED.search, texts) if found), ">")
    numbered = [found for found in map(WITH_ID.fullmatch, texts) if found]

    def line(path: list[Term]) -> str:
        text = step.join(term.name for term in path)
        if not extended.taxonomy.terms.has_ids:
            return text
        last = numbered[-1]
        return path[-1].key + last.string[last.end(1) : last.start(2)] + text

    return {after: list(map(line, paths)) for after, paths in new_paths(extended).items()}


def _pairs(table: Table, roles: Roles, extended: Extended) -> Iterator[Row]:
    """A new pair is related, and for training, in the table's own words."""
    marks: Row = {}
    labels, splits = extended.taxonomy.labels, read_splits(table, roles)
    if labels is not None:
        place = extended.taxonomy.at(int(labels.argmax()))  # A row may give several edges.
        at = list(map(table.at, table.lines)).index(place)
        marks[roles["label"][0]] = table.texts(roles["label"][0])[at]
    if splits is not None:
        own = table.texts(roles["split"][0])[splits.argmin()]
        marks[roles["split"][0]] = "train" if splits.min() else own
    for term, parent in extended.edges():
        cells = {"source": term.key, "target": parent, "name": term.name}
        cells["parent name"] = extended.terms[parent].name
        row = {roles[role][0]: text for role, text in cells.items() if role in roles}
        yield _other_cells(table, roles, extended.additions[term.key]) | marks | row


def _other_cells(table: Table, roles: Roles, addition: Addition) -> Row:
    """What a new term came with, for the columns that have no role."""
    given = {table.chosen(h): cell for h, cell in addition.cells.items() if cell and table.has(h)}
    return {column: cell for column, cell in given.items() if column not in positions(roles)}


def _with_parents(style: "_RowStyle", extended: Extended, separator: str | None) -> Iterator[Row]:
    """Several parents go in a list, between separators, or in a row each, as the table has them."""
    table, roles, terms = style.table, style.roles, extended.terms
    (column,) = roles["parent"]
    names = Counter(key(term.name) for term in terms.values())
    written = [key(cell) for cells in table.lists(column) for cell in cells]
    known = set(names).difference(map(key, terms))
    by_name = 2 * sum(cell in known for cell in written) > len(written)
    has_lists = any(map(is_list, table.cells(column)))
    for addition in extended.additions.values():
        groups = [addition.parents] if has_lists or separator else [[p] for p in addition.parents]
        for parents in groups:
            row = style.row([*extended.path(parents[0]), addition.term])
            named = [terms[parent].name for parent in parents]
            cells = named if by_name and all(names[key(n)] == 1 for n in named) else parents
            row[column] = cells if has_lists else (separator or "").join(cells)
            if "parent name" in roles:
                row[roles["parent name"][0]] = (separator or "|").join(named)
            yield row


class _RowStyle:
    """Fills a row as the table's own are filled. A deeper level adds to ``headings``."""

    def __init__(
        self, table: Table, roles: Roles, extended: Extended, headings: list[str], at_end: bool
    ) -> None:
        self.table, self.roles, self.headings, self.at_end = table, roles, headings, at_end
        self.has_ids, self.additions = extended.taxonomy.terms.has_ids, extended.additions
        for role in ("depth", "path"):  # These are kept up even where they were not read.
            column = find(table.header, role)
            if column is not None and column not in positions(roles) and role not in roles:
                roles[role] = [column]
        self.depths: dict[int, int] = {}  # A file may count from 0, 1 or 2, or in steps of 2.
        if "depth" in roles:
            cells = dict(zip(table.lines, map(as_text, table.cells(*roles["depth"])), strict=True))
            rows = zip(extended.taxonomy.terms.keys, extended.taxonomy.lines, strict=True)
            found = ((len(extended.path(id_)), cells[line]) for id_, line in rows)
            self.depths = {depth: int(cell) for depth, cell in found if cell.isdecimal()}

    def row(self, path: list[Term]) -> Row:
        """The row of a path's last term."""
        term, roles, depth = path[-1], self.roles, len(path)
        cells: dict[str, Any] = {"id": term.key, "name": term.name, "description": term.description}
        if "indent" in roles:
            step = min(filter(None, indents(self._sample("name"))), key=len)
            cells["name"] = step * (depth - 1) + term.name
        if "synonyms" in roles and term.synonyms:
            mark = ";" if ";" in "".join(self._sample("synonyms")) else "|"
            has_lists = any(map(is_list, self.table.cells(*roles["synonyms"])))
            cells["synonyms"] = [*term.synonyms] if has_lists else mark.join(term.synonyms)
        if self.depths:
            deepest = max(self.depths)
            cells["depth"] = str(self.depths.get(depth, self.depths[deepest] + depth - deepest))
        for role, terms in (("path", path), ("parent path", path[:-1])):
            cells[role] = role in roles and self._path(role, terms)
        row = {roles[role][0]: cell for role, cell in cells.items() if role in roles and cell}
        return _other_cells(self.table, roles, self.additions[term.key]) | row | self._levels(path)

    def _sample(self, role: str) -> list[str]:
        """Cells from all over a column, which show how it is written."""
        cells = self.table.cells(self.roles[role][0])
        return list(map(as_text, cells[:: 1 + len(cells) // SAMPLE]))

    def _path(self, role: str, path: list[Term]) -> str:
        texts = self._sample(role)
        if not (mark := separator_of(texts)):
            return ""
        of_ids = "id" in self.roles and texts[-1].strip(mark).endswith(self._sample("id")[-1])
        steps = [term.key if of_ids else term.name for term in path]
        before, after = [""] * texts[-1].startswith(mark), [""] * texts[-1].endswith(mark)
        return mark.join(before + steps + after)

    def _levels(self, path: list[Term]) -> Row:
        groups = {role: self.roles[role] for role in ("levels", "codes") if role in self.roles}
        for role, columns in sorted(groups.items(), key=lambda item: item[1][-1]) * len(path):
            if len(columns) < len(path):
                header = [*self.table.header, *self.headings]
                self.headings.append(_next_heading(header[columns[-1]], len(columns) + 1, role))
                columns.append(len(header))
        row: Row = {}
        for role, columns in groups.items():
            top = self._sample(role)
            cells = [term.key if role == "codes" else term.name for term in path]
            if self.has_ids and len(groups) == 1 and "id" not in self.roles and role == "levels":
                mark = next((found[2] for found in map(CODED.fullmatch, top) if found), " ")
                cells = [term.key + mark + term.name for term in path]
            is_full = self.at_end or all(top) or repeats_cells(self.table.cells(columns[0]))
            row |= dict(list(zip(columns, cells, strict=False))[0 if is_full else -1 :])
        return row


def _next_heading(last: str, level: int, role: str) -> str:
    if (number := level_of(last)) is not None:
        return re.sub(str(number), str(number + 1), last, count=1)
    return f"Level {level} code" if role == "codes" else f"Level {level}"
