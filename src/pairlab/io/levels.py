"""A taxonomy with a column for each level, perhaps with a code beside each name."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from pairlab.common.errors import PairlabError
from pairlab.common.messages import quote
from pairlab.io.cells import as_text, key
from pairlab.io.columns import Column, Roles, is_remark, positions
from pairlab.io.headings import is_like, level_of, mentions, usual_ends, words
from pairlab.io.numbers import is_number
from pairlab.io.paths import Step, taxonomy_of_paths
from pairlab.io.table import Table
from pairlab.io.term_table import term_roles, with_texts
from pairlab.io.terms import Taxonomy, TaxonomyKind

MOSTLY = 0.8  # Names such as "Other" stand under several parents.
TEXTS = ("description", "synonyms")


def level_roles(table: Table, every: list[Column]) -> Roles | None:
    """``levels`` and ``codes`` from the top down, and a row's own ``id``, ``name`` and texts."""
    numbers = {c: number for c in every if (number := level_of(c.name)) is not None}
    numbered = sorted(numbers, key=numbers.__getitem__)
    others = [c for c in every if c not in numbers and c.texts and not is_remark(c)]
    others = [column for column in others if not mentions(column.name, "depth")]
    is_numbered = len(set(numbers.values())) > 1 and min(numbers.values()) < 2
    targets = [table.header[target] for _, target in usual_ends(table.header)]
    if not is_numbered and any("category" not in words(heading) for heading in targets):
        return None
    own = term_roles(["" if column in numbers else column.name for column in every])
    keys = [column for column in others + numbered if column.is_keys]
    codes = [column for column in keys if column.index or not column.distinct]
    names = numbered if is_numbered else others + numbered
    names = [column for column in names if not (column.is_keys or column.mostly(is_number))]
    titles = [column.index for column in others if column.is_names]

    if levels := _coded_levels(sorted(codes, key=lambda c: c.index), names):
        roles = {"levels": [n.index for _, n in levels], "codes": [c.index for c, _ in levels]}
    elif len(codes) > 1 and titles and _have_own_rows(codes):
        roles = {"codes": [column.index for column in codes], "name": own.get("name", titles[:1])}
    else:
        found = [c for c in names if not any(is_like(c.name, role) for role in TEXTS)]
        if not is_numbered:
            upper = _nested([column for column in found if column not in numbers])
            found = upper + [column for column in found if column in numbers]
        found = found or numbered
        if len(found) < 2 or not (len(found) > 2 or numbers or _is_outline(*found)):
            return None
        roles = {"levels": [column.index for column in found]}
        ids = [c.index for c in keys if c.distinct and not (c.is_index or c in found)]
        if ids and (ids[0] < found[0].index or ids[:1] == own.get("id")):
            roles["id"] = ids[:1]
    used = positions(roles)
    return roles | {role: own[role] for role in TEXTS if role in own and own[role][0] not in used}


def _is_outline(upper: Column, lower: Column) -> bool:
    """Two columns are pairs, unless each upper term is written once, or has a row of its own."""
    rows = zip(map(as_text, upper.cells), map(as_text, lower.cells), strict=True)
    alone = {first for first, second in rows if not second}
    return 3 * len(upper.texts) <= 2 * len(upper.cells) or alone >= set(upper.texts)


def _coded_levels(codes: list[Column], names: list[Column]) -> list[tuple[Column, Column]]:
    """Each column of codes with the first column that names them, if there are several such."""
    levels, free = [], list(names)
    for code in codes:
        for name in free:
            pairs = set(zip(map(as_text, code.cells), map(as_text, name.cells), strict=True))
            together = sum(bool(a) == bool(b) for a, b in pairs) >= MOSTLY * len(pairs)
            if together and len({a for a, _ in pairs}) >= MOSTLY * len(pairs):
                levels.append((code, name))
                free.remove(name)
                break
    is_nested = len(_nested([code for code, _ in levels])) == len(levels)
    return levels if len(levels) > 1 and is_nested else []


def _have_own_rows(codes: list[Column]) -> bool:
    """Whether each level is the deepest in some rows, so that one column can name them all."""
    rows = zip(*(column.cells for column in codes), strict=True)
    deepest = {max((i for i, cell in enumerate(row) if as_text(cell)), default=0) for row in rows}
    return len(deepest) == len(_nested(codes)) == len(codes)


def _nested(columns: list[Column]) -> list[Column]:
    """The first columns, as far as each one divides the one before it."""
    for depth, (upper, lower) in enumerate(pairwise(columns), 1):
        above, links = "", set()
        for first, second in zip(map(as_text, upper.cells), map(as_text, lower.cells), strict=True):
            above = first or above
            if second:
                links.add((above, second))
        parents, children = ({link[end] for link in links} for end in (0, 1))
        divides = len(links) > len(parents) or len(lower.texts) < len(lower.cells)
        # A column of attributes has a few values, which stand under any parent.
        is_finer = len(children) >= MOSTLY * len(links) or len(children) > len(set(upper.texts))
        if not (links and divides and is_finer) or "" in parents:
            return columns[:depth]
    return columns


def level_taxonomy(table: Table, roles: Roles) -> Taxonomy:
    """A row's term is its deepest cell."""
    keys = roles.get("codes") or roles["levels"]
    codes = [table.texts(i) for i in roles.get("codes", [])]
    names = [table.texts(i) for i in roles.get("levels", [])]
    ids, titles = (table.texts(roles[r][0]) if r in roles else None for r in ("id", "name"))
    repeats = [repeats_cells(table.cells(i)) for i in keys]
    paths, rows = [], []
    path: dict[int, Step] = {}
    for row, line in enumerate(table.lines):
        steps = {
            level: Step(names[level][row] if names else "", codes[level][row] if codes else "")
            for level in range(len(keys))
            if (codes or names)[level][row]
        }
        if not steps:
            continue
        path = _path(steps, path, repeats)
        if 0 not in path:
            raise PairlabError(f"{table.at(line)}: {quote(table.header[keys[0]])} is empty")
        *upper, own = path.values()
        own = Step(titles[row] if titles else own.name, ids[row] if ids else own.id)
        paths.append((line, [*upper, own]))
        rows.append(row)
    taxonomy, found = taxonomy_of_paths(paths, table.name, table.at)
    terms = dict(zip(rows, found, strict=True))
    return with_texts(replace(taxonomy, kind=TaxonomyKind.LEVELS), table, roles, terms)


def repeats_cells(cells: Sequence[object]) -> bool:
    """Whether a level's column is filled in again for the rows below it."""
    return any(a and a == b for a, b in pairwise(map(as_text, cells)))


def _path(steps: dict[int, Step], before: dict[int, Step], repeats: list[bool]) -> dict[int, Step]:
    """An empty cell above a filled one repeats the row before, or else its level is skipped."""
    path, is_same = {}, True
    for level in range(max(steps) + 1):
        if level in steps:
            path[level], old = steps[level], before.get(level, Step(""))
            is_same &= key(path[level].id or path[level].name) == key(old.id or old.name)
        elif is_same and level in before and (level < min(steps) or not repeats[level]):
            path[level] = before[level]
    return path
