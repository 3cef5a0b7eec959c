"""A taxonomy with a column for each level, perhaps with a code beside each name."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from pairlab.common.errors import PairlabError
from pairlab.common.messages import quote
from pairlab.io.cells import as_text, key
from pairlab.io.columns import Column, Roles, columns_of, is_remark
from pairlab.io.headings import is_like, level_of, mentions, usual_ends, words
from pairlab.io.numbers import is_number
from pairlab.io.paths import Step, taxonomy_of_paths
from pairlab.io.table import Table
from pairlab.io.term_table import term_roles, with_texts
from pairlab.io.terms import Taxonomy, TaxonomyKind

MOSTLY = 0.8  # Names such as "Other" stand under several parents.


def level_roles(table: Table) -> Roles | None:
    """``levels`` and ``codes`` from the top down, and a row's own ``id``, ``name`` and texts."""
    columns = [
        c
        for c in columns_of(table, whole=True)
        if (c.texts and not mentions(c.name, "depth")) or level_of(c.name) is not None
    ]
    numbered = sorted(
        (c for c in columns if level_of(c.name) is not None), key=lambda c: level_of(c.name) or 0
    )
    is_numbered = len({level_of(c.name) for c in numbered}) > 1
    ends = [table.header[j] for _, j in usual_ends(table.header)]
    if not is_numbered and any("category" not in words(heading) for heading in ends):
        return None
    own = term_roles(["" if is_numbered and level_of(h) is not None else h for h in table.header])
    usable = numbered if is_numbered else [c for c in columns if not is_remark(c)]
    codes = [c for c in usable if c.is_keys and not (c is columns[0] and c.distinct)]
    names = [c for c in usable if not (c.is_keys or c.mostly(is_number))]

    levels = _coded_levels(codes, names)
    if levels:
        roles = {
            "levels": [name.index for _, name in levels],
            "codes": [c.index for c, _ in levels],
        }
    elif (
        len(codes) > 1
        and len(named := [c for c in columns if c.is_names])
        and _fills(codes, named[0])
    ):
        roles = {
            "codes": [column.index for column in codes],
            "name": own.get("name", [named[0].index]),
        }
    else:
        texts = [
            c for c in names if not (is_like(c.name, "description") or is_like(c.name, "synonyms"))
        ]
        found = (texts or numbered) if is_numbered else _nested(texts)
        has_gaps = ends and any(len(c.texts) < len(c.cells) for c in found)
        if len(found) < (2 if is_numbered or has_gaps else 3):
            return None
        roles = {"levels": [column.index for column in found]}
        ids = [
            c.index for c in columns if c.is_keys and c.distinct and not (c.is_index or c in found)
        ]
        if ids and (ids[0] == columns[0].index or [ids[0]] == own.get("id")):
            roles["id"] = ids[:1]
    used = {i for found in roles.values() for i in found}
    return roles | {
        r: own[r] for r in ("description", "synonyms") if r in own and own[r][0] not in used
    }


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
    return (
        levels
        if len(levels) > 1 and len(_nested([code for code, _ in levels])) == len(levels)
        else []
    )


def _fills(codes: list[Column], name: Column) -> bool:
    """Whether each level has rows of its own, which one column names."""
    deepest = {
        max(i for i, cell in enumerate([1, *row]) if as_text(cell))
        for row in zip(*(c.cells for c in codes), strict=True)
    }
    return deepest - {0} == set(range(1, len(codes) + 1)) and len(_nested(codes)) == len(codes)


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
    taxonomy, found = taxonomy_of_paths(_whole_codes(paths), table.name, table.at)
    return with_texts(
        replace(taxonomy, kind=TaxonomyKind.LEVELS),
        table,
        roles,
        dict(zip(rows, found, strict=True)),
    )


def _whole_codes(paths: list[tuple[int, list[Step]]]) -> list[tuple[int, list[Step]]]:
    """Where each level numbers from 1 again, a code is an id only after those above it."""
    named = {step for _, steps in paths for step in steps if step.id and step.name}
    is_coded = all(step.id for _, steps in paths for step in steps)
    if not is_coded or len({step.id for step in named}) >= MOSTLY * len(named):
        return paths
    return [
        (
            line,
            [Step(s.name, ".".join(up.id for up in steps[: i + 1])) for i, s in enumerate(steps)],
        )
        for line, steps in paths
    ]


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
