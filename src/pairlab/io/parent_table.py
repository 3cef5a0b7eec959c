"""A table with one row a term. A column names its parents, or else its code or its level does."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import replace

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log, quote
from pairlab.io.cells import MISSING, as_text, find_id, is_list, key, split
from pairlab.io.codes import parents_by_code, parents_by_depth
from pairlab.io.columns import Column, Roles, columns_of, mention_ignored, named, positions
from pairlab.io.headings import is_like, level_of, mentions, usual_ends
from pairlab.io.labels import LABELS
from pairlab.io.reading import Reading
from pairlab.io.table import Table
from pairlab.io.term_table import term_roles, term_rows, with_names
from pairlab.io.terms import PREFIX, Draft, Taxonomy, TaxonomyKind, Term

# How exports write a root's parent. Each counts only where no term has it as its id.
NO_PARENT = {"0", "0.0", "-1", "-1.0", "nil", *MISSING}


def parent_roles(
    table: Table, columns: list[Column], reading: Reading, by_id: bool
) -> Roles | None:
    """``None`` for a table of pairs: one that has no root, and says nothing about its terms."""
    upward = [column for column in columns if mentions(column.name, "parent")]
    upward.sort(
        key=lambda c: (not mentions(c.name, "id") and not is_like(c.name, "code"), len(c.name))
    )
    upper = [columns[table.chosen(reading.target)]] if reading.target else upward
    if not (parent := upper[0] if upper else _referring(table, columns)):
        return None
    roles = term_roles(["" if column is parent else column.name for column in columns])
    if table.has("label") and reading.label is None:
        marks = {text.lower() for text in columns[table.chosen("label")].texts}
        if 2 * len(marks) <= len(table.lines) or marks <= LABELS.keys():
            return None  # Labels of pairs, not the names of terms.
    names = [c.index for c in upward if c is not parent and c.is_text and not c.is_keys]
    roles |= {"parent": [parent.index]} | (
        {"parent name": names[:1]} if names and parent.is_keys else {}
    )

    own = (
        columns[table.chosen(reading.source)]
        if reading.source
        else _referred(parent, columns, roles)
    )
    if own is parent:
        return None
    if own and reading.source:
        roles.pop("id", None)
    if own and [own.index] != roles.get("name"):
        roles = {role: found for role, found in roles.items() if found != [own.index]}
        roles["id" if own.is_keys or "name" in roles else "name"] = [own.index]
    if not by_id and ("id" in roles or "name" in roles):
        roles = with_names(roles, columns)
    roles = {role: roles[role] for role in ("id", "name") if role in roles} | roles
    described = [role for role in roles if not role.startswith("parent")]
    if not described or described[0] not in ("id", "name"):
        return None

    has_root = any(is_list(cell) or not as_text(cell) for cell in parent.cells)
    if has_root and (parent in upward or len(described) > 1 or not reading.target):
        return roles
    is_chosen = reading.source or reading.target
    if len(described) == 1 or (is_chosen and (by_id or table.has("split") or "id" not in roles)):
        return None
    ends = [columns[roles[role][0]] for role in described[:2]]
    pairs = set(zip(*(map(as_text, end.cells) for end in ends), strict=True))
    return roles if not is_chosen or len(dict(pairs)) == len(pairs) else None


def _referred(parent: Column, columns: list[Column], roles: Roles) -> Column | None:
    """The column that most parents stand in."""
    wanted = {text.removesuffix(".0") for text in parent.texts if text.lower() not in NO_PARENT}

    def share(column: Column) -> float:
        is_own = len(column.texts) == len(column.cells) and 2 * len(set(column.texts)) > len(
            column.texts
        )
        return len(wanted.intersection(column.texts)) / max(1, len(wanted)) if is_own else 0

    others = [c for c in columns if c is not parent and c.name and not mentions(c.name, "parent")]
    best = max(
        others, key=lambda c: (share(c), [c.index] == roles.get("id"), not c.is_index), default=None
    )
    return best if best and share(best) >= 0.5 else None


def _referring(table: Table, columns: list[Column]) -> Column | None:
    """Under any heading, a column that repeats the codes or the names of other rows."""
    for column in [] if usual_ends(table.header) else columns:
        if column.distinct or mentions(column.name, "depth") or level_of(column.name):
            continue
        if not ((own := _referred(column, columns, {})) and own.distinct):
            continue
        has_root = len(column.texts) < len(column.cells)
        # Any small number is some row's, and two columns without a root are pairs.
        is_clear = own.is_keys and not own.counts and len(columns) > 2
        is_loop = any(map(str.__eq__, map(as_text, column.cells), own.texts))
        if not is_loop and (is_clear or (has_root and len(columns) <= 3)):
            return column
    return None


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

    found: dict[str, str | None] = {}  # The key that each spelling stands for. None is no parent.
    unknown: dict[str, int] = {}
    spellings = {*listed, *by_name}
    for cells, name, line in zip(parents, names, table.lines, strict=True):
        for parent in cells:
            namesakes = by_name.get(key(parent)) or by_name.get(key(parent.strip("'")), set())
            if (row := find_id(parent, listed)) is not None:
                found[parent] = terms[row].key
            elif has_ids and parent.lower() in NO_PARENT:
                found[parent] = None
            elif len(namesakes) == 1:
                (found[parent],) = namesakes
            elif namesakes:
                raise _no_parent(table.at(line), parent, "the name of several terms")
            else:
                _refuse_a_list(parent, spellings, table.at(line))
                if has_ids and "name" in roles and not name and key(parent) not in outside:
                    unknown.setdefault(parent, line)
                else:
                    draft.add_term(Term(parent, name or parent), line)
                    found[parent] = parent
    has_root = not all(parents) or None in found.values()
    _settle_unknown(draft, unknown, [text for text in found if found[text]], has_root)
    for term, cells, line in zip(terms, parents, table.lines, strict=True):
        for parent_key in filter(None, (found.get(cell, cell) for cell in cells)):
            draft.add_edge(term.key, parent_key, line)
    return _finished(draft, TaxonomyKind.PARENTS, table, roles)


def _settle_unknown(
    draft: Draft, unknown: dict[str, int], known: list[str], has_root: bool
) -> None:
    """A parent with no row is a typing error, a category known by name, or outside the file."""
    shapes = set(map(_shape, known))
    for parent, line in unknown.items():
        is_usual = len(unknown) > max(1, len(known))
        if is_usual and not any(map(str.isdigit, _shape(parent))) and not PREFIX.match(parent):
            draft.add_term(Term(parent, parent), line)
        elif (is_usual and not known) or (has_root and _shape(parent) in shapes):
            raise _no_parent(draft.at(line), parent, "no row's id")


def _shape(text: str) -> str:
    """``ex:`` for ``ex:17``, ``a9`` for ``t17``, and ``a`` for any words."""
    if prefix := PREFIX.match(text):
        return prefix[0]
    return re.sub(r"\d[\d.]*", "9", re.sub(r"\D+", "a", text.replace(".", "")))


def _no_parent(place: str, parent: str, why: str) -> PairlabError:
    return PairlabError(
        f"{place}: the parent {quote(parent)} is {why}. Write the parent's id, or leave the cell "
        "empty for a root"
    )


def _refuse_a_list(parent: str, listed: Container[str], place: str) -> None:
    for separator in "|;,":
        parts = split(parent, separator)
        if len(parts) > 1 and all(key(part) in listed for part in parts):
            raise PairlabError(
                f"{place}: {quote(parent)} lists several parents. Pass --separator '{separator}'"
            )


def code_roles(table: Table, columns: list[Column]) -> tuple[Roles, list[int | None]] | None:
    """For a table with no column of parents: its roles, and the row of each row's parent."""
    own = term_roles(table.header)
    depths = [c for c in columns if mentions(c.name, "depth") and level_of(c.name) is None]
    depths = [
        c for c in depths if len(c.texts) == len(c.cells) and all(map(str.isdecimal, c.texts))
    ]
    outline = parents_by_depth(list(map(int, depths[0].texts))) if depths else None
    codes = [c for c in columns if c.is_keys and c not in depths and len(c.texts) == len(c.cells)]
    codes = [c for c in codes if 10 * len(set(c.texts)) >= 9 * len(c.texts) and not c.is_index]
    codes.sort(key=lambda c: (c.counts, not mentions(c.name, "code"), [c.index] != own.get("id")))
    own.pop("id", None)
    for column in [*codes, None]:
        roles = with_names(({"id": [column.index]} if column else {}) | own, columns)
        if "name" not in roles or len(set(positions(roles))) < len(roles):
            continue
        if outline:
            return roles | {"depth": [depths[0].index]}, outline
        if column and not _counts_with_gaps(column) and (found := parents_by_code(column.texts)):
            return roles, found
    return None


def _counts_with_gaps(column: Column) -> bool:
    """A database's ids of several lengths, in the order in which they were given out."""
    if not (is_like(column.name, "id") and all(map(str.isdecimal, column.texts))):
        return False
    numbers = list(map(int, column.texts))
    return numbers == sorted(numbers) and 3 * len(numbers) > numbers[-1] - numbers[0]


def code_taxonomy(table: Table, roles: Roles, parents: list[int | None]) -> Taxonomy:
    """``parents`` are rows. Without ids, a term is known by its path."""
    draft, terms = Draft(table.name, table.at), term_rows(table, roles)
    for row, (parent, line) in enumerate(zip(parents, table.lines, strict=True)):
        if "id" not in roles and parent is not None:
            terms[row] = terms[row]._replace(key=f"{terms[parent].key} > {terms[row].name}")
        draft.add_term(terms[row], line)
        if parent is not None:
            draft.add_edge(terms[row].key, terms[parent].key, line)
    taxonomy = _finished(draft, TaxonomyKind.CODES, table, roles)
    lower, upper = (quote(taxonomy.terms.keys[term]) for term in taxonomy.edges[-1])
    column = quote(table.header[roles.get("depth", roles.get("id", []))[0]])
    log.warning(f"{table.name}: took the parents from {column}, such as {upper} for {lower}")
    return taxonomy


def _finished(draft: Draft, kind: TaxonomyKind, table: Table, roles: Roles) -> Taxonomy:
    taxonomy = draft.finish(kind, has_ids="id" in roles)
    if len(alone := np.setdiff1d(np.arange(len(taxonomy.terms)), taxonomy.edges)):
        kept, first = count(len(alone), "term"), taxonomy.terms.at(alone[0])
        log.warning(f"Kept {kept} with no parent and no child (first: {first})")
    mention_ignored(table, [column for column in columns_of(table) if column.name], roles)
    return replace(taxonomy, columns=named(table, roles))
