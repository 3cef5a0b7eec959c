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
from pairlab.io.columns import Column, Roles, determines, mention_ignored, named, positions
from pairlab.io.headings import is_like, level_of, mentions, usual_ends
from pairlab.io.labels import LABELS
from pairlab.io.paths import MARKS
from pairlab.io.reading import Reading
from pairlab.io.table import Table
from pairlab.io.term_table import indents, term_roles, term_rows, with_names
from pairlab.io.terms import PREFIX, Draft, Taxonomy, TaxonomyKind, Term

# How exports write a root's parent. Each counts only where no term has it as its id.
NO_PARENT = {"0", "0.0", "-1", "-1.0", "nil", *MISSING}


def parent_roles(
    table: Table, columns: list[Column], reading: Reading, by_id: bool
) -> Roles | None:
    """``None`` for a table of pairs: one that has no root, and says nothing about its terms."""
    upward = [column for column in columns if mentions(column.name, "parent")]
    upward.sort(key=lambda c: (not (mentions(c.name, "id") or c.is_keys), len(c.name)))
    chosen = [columns[table.chosen(reading.target)]] if reading.target else upward
    parent = chosen[0] if chosen else _referring(table, columns)
    if parent is None or (reading.label is None and _has_labels(table, columns)):
        return None
    parent_name = _parent_name(parent, columns, upward, is_chosen=bool(reading.target))
    roles = _own_roles(table, columns, parent, reading.source, hidden=parent_name)
    tiers = [c for c in columns if level_of(c.name) is not None and c not in upward]
    tiers = sorted((c for c in tiers if not c.is_keys), key=lambda column: column.name)
    if "id" in roles and len(tiers) > 1 and tiers[0].is_text:
        roles["levels"] = [column.index for column in tiers]
    elif not by_id and not roles.keys().isdisjoint({"id", "name"}):
        roles = with_names(roles, [c for c in columns if c not in (parent, parent_name)])
    own: Roles = {role: roles[role] for role in ("id", "name") if role in roles}
    if not own or parent.index in positions(own):
        return None

    _refuse_dittos(table, parent, own)
    has_root = not parent.is_full or any(map(is_list, parent.cells))
    if has_root:
        is_table = parent in upward or len(roles) > 1 or not reading.target
    elif reading.source or reading.target:
        has_names = len(own) == 2 and determines(*(columns[i] for i in positions(own)))
        is_table = has_names and not (by_id or table.has("split"))
    else:
        is_table = len(roles) > 1
    roles = own | roles | {"parent": [parent.index]}
    if parent_name:
        roles["parent name"] = [parent_name.index]
    return roles if is_table else None


def _parent_name(
    parent: Column, columns: list[Column], upward: list[Column], is_chosen: bool
) -> Column | None:
    """The titles beside a column of parents' codes. Parents with no rows have no other names."""
    if not (parent.is_keys or is_like(parent.name, "id")):
        return None
    if is_chosen and len(upward) < 2 and parent.variety < 1 and not _referred(parent, columns, {}):
        upward = [column for column in columns if determines(parent, column)]
    names = [c for c in upward if c is not parent and c.is_text and not c.is_keys]
    names = [column for column in names if column.variety >= parent.variety / 2]
    return max(names, key=lambda column: column.variety, default=None)


def _refuse_dittos(table: Table, parent: Column, own: Roles) -> None:
    """A sheet may name each parent once, before its first child, where empty cells are no roots."""
    is_once = parent.variety == 1 and 2 < len(parent.texts) <= 0.6 * len(parent.cells)
    if is_once and as_text(parent.cells[0]) and parent.index < min(positions(own)):
        raise PairlabError(
            f"{table.name}: an empty {quote(parent.name)} may mark a root, or repeat the cell "
            "above. Fill in each parent, or put a root in the first row"
        )


def _has_labels(table: Table, columns: list[Column]) -> bool:
    """Whether a column called ``label`` holds the labels of pairs, and not the names of terms."""
    if not table.has("label"):
        return False
    marks = {text.lower() for text in columns[table.chosen("label")].texts}
    return 2 * len(marks) <= len(table.lines) or marks <= LABELS.keys()


def _own_roles(
    table: Table, columns: list[Column], parent: Column, source: str | None, hidden: Column | None
) -> Roles:
    """By their headings, but a term is known by what ``source`` or its children refer to."""
    roles = term_roles(["" if column in (parent, hidden) else column.name for column in columns])
    own = columns[table.chosen(source)] if source else _referred(parent, columns, roles)
    if source:
        roles.pop("id", None)
    if own and [own.index] != roles.get("name"):
        roles = {role: found for role, found in roles.items() if found != [own.index]}
        roles["id" if own.is_keys or "name" in roles else "name"] = [own.index]
    return roles


def _referred(parent: Column, columns: list[Column], roles: Roles) -> Column | None:
    """The column that most parents stand in."""
    wanted = {text.removesuffix(".0") for text in parent.texts if text.lower() not in NO_PARENT}
    hits = {
        column: len(wanted.intersection(column.texts))
        for column in columns
        if column is not parent and column.name and not mentions(column.name, "parent")
    }
    found = [c for c in hits if 2 * hits[c] >= len(wanted) > 0 and c.is_full and c.variety > 0.5]
    found.sort(key=lambda c: (-hits[c], [c.index] != roles.get("id"), c.is_index))
    return found[0] if found else None


def _referring(table: Table, columns: list[Column]) -> Column | None:
    """Under any heading, a column that repeats the codes or the names of other rows."""
    for column in [] if usual_ends(table.header) else columns:
        if column.distinct or mentions(column.name, "depth") or level_of(column.name):
            continue
        if not ((own := _referred(column, columns, {})) and own.distinct):
            continue
        # Any small number is some row's, and two columns without a root are pairs.
        is_clear = own.is_keys and not own.counts and len(columns) > 2
        is_loop = any(map(str.__eq__, map(as_text, column.cells), own.texts))
        if not is_loop and (is_clear or (not column.is_full and len(columns) <= 3)):
            return column
    return None


def parent_taxonomy(
    table: Table, roles: Roles, separator: str | None, outside: Container[str] = ()
) -> Taxonomy:
    """A term may have several rows, one for each parent. A parent in ``outside`` needs no row."""
    draft, terms = Draft(table.name, table.at), term_rows(table, roles)
    has_ids, has_names = "id" in roles, "name" in roles or "levels" in roles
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
    spellings = listed.keys() | by_name
    for cells, name, line in zip(parents, names, table.lines, strict=True):
        for parent in cells:
            if parent in found:
                continue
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
                if has_ids and has_names and not name and key(parent) not in outside:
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
    if usual_ends(table.header):
        return None
    own = term_roles(table.header)
    full = [column for column in columns if column.is_full and not column.is_index]
    depths = [c for c in full if mentions(c.name, "depth") and level_of(c.name) is None]
    depths = [column for column in depths if all(map(str.isdecimal, column.texts))]
    outline = parents_by_depth(list(map(int, depths[0].texts))) if depths else None
    codes = [c for c in full if c.is_keys and c.variety >= 0.9 and c not in depths]
    codes.sort(key=lambda c: (c.counts, not mentions(c.name, "code"), [c.index] != own.get("id")))
    own.pop("id", None)
    for column in [*codes, None]:
        roles = with_names(({"id": [column.index]} if column else {}) | own, columns)
        if "name" not in roles or columns[roles["name"][0]].is_keys:
            continue
        dashes = [len(re.findall(r"\S", text)) for text in indents(columns[roles["name"][0]].texts)]
        if outline and not any(dashes):
            return roles | {"depth": [depths[0].index]}, outline
        if column and not _counts_with_gaps(column) and (found := parents_by_code(column.texts)):
            return roles, found
        if any(dashes) and len(dashes) == len(table.lines) and (found := parents_by_depth(dashes)):
            return roles | {"indent": roles["name"]}, found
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
    column = quote(table.header[(roles.get("depth") or roles.get("indent") or roles["id"])[0]])
    log.warning(f"{table.name}: took the parents from {column}, such as {upper} for {lower}")
    return taxonomy


def _finished(draft: Draft, kind: TaxonomyKind, table: Table, roles: Roles) -> Taxonomy:
    taxonomy = draft.finish(kind, has_ids="id" in roles)
    if "name" in roles:
        _shorten_paths(taxonomy)
    if len(alone := np.setdiff1d(np.arange(len(taxonomy.terms)), taxonomy.edges)):
        kept, first = count(len(alone), "term"), taxonomy.terms.at(alone[0])
        log.warning(f"Kept {kept} with no parent and no child (first: {first})")
    mention_ignored(table, roles)
    return replace(taxonomy, columns=named(table, roles))


def _shorten_paths(taxonomy: Taxonomy) -> None:
    """A name that is a whole path would give its parent away, so only its last step is kept."""
    names = taxonomy.terms.names
    rests = {
        child: names[child].removeprefix(names[parent]).strip()
        for child, parent in taxonomy.edges.tolist()
        if names[child].startswith(names[parent])
    }
    for mark in MARKS:
        steps = {row: rest for row, rest in rests.items() if rest.startswith(mark)}
        if 2 * len(steps) > len(taxonomy.edges):
            for row, rest in steps.items():
                names[row] = rest.removeprefix(mark).strip() or names[row]
            return
