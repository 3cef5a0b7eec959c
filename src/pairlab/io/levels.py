"""A taxonomy with a column for each level, perhaps with a code beside each name."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from pairlab.common.errors import PairlabError
from pairlab.common.messages import quote
from pairlab.io.cells import MISSING, as_text, key
from pairlab.io.codes import parents_by_code
from pairlab.io.columns import Column, Roles, beside, positions
from pairlab.io.headings import is_like, level_of, mentions, usual_ends, words
from pairlab.io.numbers import is_number
from pairlab.io.outlines import CODED
from pairlab.io.paths import Step, table_of_paths
from pairlab.io.table import Table
from pairlab.io.term_table import term_roles
from pairlab.io.terms import Taxonomy, TaxonomyKind

MOSTLY = 0.8  # Names such as "Other" stand under several parents.
TEXTS = ("description", "synonyms")


def level_roles(table: Table, every: list[Column]) -> Roles | None:
    """``levels`` and ``codes`` from the top down, and a row's own ``id``, ``name`` and texts."""
    every = every[:1] + [_without_marks(column) for column in every[1:]]
    numbers = {c: number for c in every if (number := level_of(c.name)) is not None}
    numbered = sorted(numbers, key=numbers.__getitem__)
    others = [c for c in every if c not in numbers and c.texts and not c.is_remark]
    others = [column for column in others if not mentions(column.name, "depth")]
    is_numbered = len(set(numbers.values())) > 1 and min(numbers.values()) < 2
    targets = [table.header[target] for _, target in usual_ends(table.header)]
    if not is_numbered and any("category" not in words(heading) for heading in targets):
        return None
    own = term_roles(["" if column in numbers else column.name for column in every])
    keys = [column for column in every if column in others + numbered and column.is_keys]
    codes = [column for column in keys if column.index or not column.distinct]
    names = numbered if is_numbered else others + numbered
    names = [column for column in names if not (column.is_keys or column.mostly(is_number))]
    titles = [column.index for column in others if column.is_names]

    shortest_first = sorted(keys, key=lambda column: (len(column.texts[0]), column.variety))
    if levels := _coded_levels(codes, names) or _coded_levels(shortest_first, names):
        roles = {"levels": [n.index for _, n in levels], "codes": [c.index for c, _ in levels]}
    elif len(codes) > 1 and titles and _have_own_rows(codes):
        roles = {"codes": [column.index for column in codes], "name": own.get("name", titles[:1])}
    else:
        found = [c for c in names if not any(is_like(c.name, role) for role in TEXTS)]
        if not is_numbered:
            upper = _nested([column for column in found if column not in numbers])
            found = upper + [column for column in found if column in numbers]
        found = found or numbered
        if len(found) < 2 or not (len(found) > 2 or numbers or _is_outline(table, *found)):
            return None
        roles = {"levels": [column.index for column in found]}
        ids = [c.index for c in keys if c.distinct and not (c.is_index or c in found)]
        if ids and (ids[0] < found[0].index or ids[:1] == own.get("id")):
            roles["id"] = ids[:1]
    used = positions(roles)
    return roles | {role: own[role] for role in TEXTS if role in own and own[role][0] not in used}


def _without_marks(column: Column) -> Column:
    """Exports fill the levels that a row does not use with ``-`` or ``NA``."""
    return replace(column, cells=["" if as_text(c).lower() in MISSING else c for c in column.cells])


def _is_outline(table: Table, upper: Column, lower: Column) -> bool:
    """Two columns are pairs, unless the first holds groups: by its heading, or by empty cells."""
    if mentions(upper.name, "group") and lower.variety > MOSTLY and not usual_ends(table.header):
        return True
    alone = {first for first, second in beside(upper, lower) if not second}
    return 3 * len(upper.texts) <= 2 * len(upper.cells) or alone >= set(upper.texts)


def _coded_levels(codes: list[Column], names: list[Column]) -> list[tuple[Column, Column]]:
    """Each column of codes with the column that names them, if there are several such."""

    def is_named(code: Column, name: Column) -> bool:
        pairs = set(beside(code, name))
        together = sum(bool(a) == bool(b) for a, b in pairs) >= MOSTLY * len(pairs)
        return together and len({a for a, _ in pairs}) >= MOSTLY * len(pairs)

    levels, free = [], sorted(names, key=lambda column: mentions(column.name, "description"))
    for code in codes:
        if fitting := [name for name in free if is_named(code, name)]:
            levels.append((code, fitting[0]))
            free.remove(fitting[0])
    depth = len(_nested([code for code, _ in levels]))  # Coded attributes may follow.
    return levels[:depth] if depth > 2 or depth == len(levels) == 2 else []


def _have_own_rows(codes: list[Column]) -> bool:
    """Whether each level is the deepest in some rows, so that one column can name them all."""
    rows = zip(*(column.cells for column in codes), strict=True)
    deepest = {max((i for i, cell in enumerate(row) if as_text(cell)), default=0) for row in rows}
    return len(deepest) == len(_nested(codes)) == len(codes)


def _nested(columns: list[Column]) -> list[Column]:
    """The first columns, as far as each one divides the one before it."""
    for depth, (upper, lower) in enumerate(pairwise(columns), 1):
        above, links = "", set()
        for first, second in beside(upper, lower):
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
    repeats = [repeats_cells(table.cells(i)) for i in keys]
    ids, titles = (table.texts(roles[r][0]) if r in roles else None for r in ("id", "name"))
    paths, path = {}, dict[int, Step]()
    for row, cells in enumerate(zip(*_steps(table, roles), strict=True)):
        steps = {level: step for level, step in enumerate(cells) if step.key.strip("-")}
        # A short path may be filled up with NA, or with its last name again.
        while (last := max(steps, default=0)) and (
            steps[last].key.lower() in MISSING or steps[last] == steps.get(last - 1)
        ):
            del steps[last]
        if not steps:
            continue
        path = _path(steps, path, repeats)
        if 0 not in path:
            raise PairlabError(f"{table.places()(row)}: {quote(table.header[keys[0]])} is empty")
        *upper, own = path.values()
        own = Step(titles[row] if titles else own.name, ids[row] if ids else own.id)
        paths[row] = [*upper, own]
    if "levels" not in roles:
        _nest_tops(paths)
    return table_of_paths(table, roles, paths, TaxonomyKind.LEVELS)


def _nest_tops(paths: dict[int, list[Step]]) -> None:
    """The first column may hold two levels, as chapters and headings: ``01`` and ``01.01``."""
    tops = list(dict.fromkeys(path[0].id for path in paths.values()))
    above = dict(zip(tops, parents_by_code(tops) or (), strict=False))
    for path in paths.values() if len(set(map(len, tops))) > 1 else ():
        while (parent := above.get(path[0].id)) is not None:
            path.insert(0, Step("", tops[parent]))


def _steps(table: Table, roles: Roles) -> list[list[Step]]:
    """Each level's cells. A code stands in a column of its own, or as in ``11 - Managers``."""
    names = [table.texts(i) for i in roles.get("levels", [])]
    if codes := [table.texts(i) for i in roles.get("codes", [])]:
        names = names or [[""] * len(table.lines)] * len(codes)
        return [list(map(Step, *level)) for level in zip(names, codes, strict=True)]
    found = {name: CODED.fullmatch(name) for level in names for name in level if name}
    coded = {name: Step(match[3], match[1]) for name, match in found.items() if match}
    if len({step.id for step in coded.values()}) < len(found):
        coded = {}
    return [[coded.get(name) or Step(name) for name in level] for level in names]


def repeats_cells(cells: Sequence[object]) -> bool:
    """Whether a level's column is filled in again for the rows below it."""
    return any(a and a == b for a, b in pairwise(map(as_text, cells)))


def _path(steps: dict[int, Step], before: dict[int, Step], repeats: list[bool]) -> dict[int, Step]:
    """An empty cell above a filled one repeats the row before, or else its level is skipped."""
    path, is_same = {}, True
    for level in range(max(steps) + 1):
        if level in steps:
            path[level] = steps[level]
            is_same &= key(steps[level].key) == key(before.get(level, Step("")).key)
        elif is_same and level in before and (level < min(steps) or not repeats[level]):
            path[level] = before[level]
    return path
