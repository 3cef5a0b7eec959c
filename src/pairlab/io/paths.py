"""A path list: lines such as ``A > B > C``, ``id - A > B`` or ``id : A > B``, or such a column."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log, quote
from pairlab.io.cells import as_text, key
from pairlab.io.columns import Column, Roles, mention_ignored, named
from pairlab.io.headings import find, is_exactly, is_like
from pairlab.io.table import Table
from pairlab.io.term_table import other_texts, term_roles
from pairlab.io.terms import Draft, Taxonomy, TaxonomyKind, Term

SPACED = re.compile(r"(?<!\S)[-=>]?>(?!\S)")
WITH_ID = re.compile(r"(\S+)\s++[-:]\s++(.+)")
QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
HEADER = re.compile(r'[\t;,|]\s*"?(source|target|child|parent|category)\b', re.IGNORECASE)
MARKS = ("->", "=>", ">>", ">", "»", "›", "→", "::", "/", "|", "\\", ":")
SEPARATORS = [spelling for mark in MARKS for spelling in (f" {mark} ", mark)]


class Step(NamedTuple):
    """A term on a path."""

    name: str
    id: str = ""

    @property
    def key(self) -> str:
        return self.id or self.name


def entries(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The numbered lines that are no comments, without the quotes that a CSV writer adds."""
    for number, line in enumerate(map(str.strip, lines), 1):
        if quoted := QUOTED.fullmatch(line):
            line = quoted[1].replace('""', '"').strip()
        if line and not line.startswith("#"):
            yield number, line


def is_path_list(lines: Sequence[str]) -> bool:
    """Whether a file's first lines are paths, and not a table that has paths in its cells."""
    texts = [text for _, text in entries(lines)]
    if not any(">" in text for text in texts):
        return False
    if lists_its_parents(texts):
        return True
    rows = [line[:10_000] for line in lines if line.strip() and not line.startswith("#")]
    has_header = any(HEADER.search(row) for row in rows[:50] if ">" not in row)
    is_table = has_header or any(_has_columns(rows, delimiter) for delimiter in "\t;,|")
    return not is_table and 3 * sum(">" in text for text in texts) >= len(texts)


def lists_its_parents(texts: Sequence[str]) -> bool:
    """Whether most of these paths continue another one of them."""
    paths = {found[2] if (found := WITH_ID.fullmatch(text)) else text for text in texts}
    return 2 * sum(path.rpartition(">")[0].rstrip("-=> \t") in paths for path in paths) > len(paths)


def _has_columns(lines: Sequence[str], delimiter: str) -> bool:
    rows = [next(csv.reader([line], delimiter=delimiter), [""]) for line in lines] or [[""]]
    width, uses = Counter(map(len, rows)).most_common(1)[0]
    one_root = len({row[0] for row in rows}) == 1 and delimiter == ","  # "Food, Drink > Tea".
    return width > 1 and uses >= 0.8 * len(rows) and not one_root


def path_taxonomy(rows: Sequence[tuple[int, str]], name: str, at: Callable[[int], str]) -> Taxonomy:
    """Each path is a term, and so is each of its beginnings. ``rows`` holds place and text."""
    line, first = rows[0]
    is_heading = is_exactly(first, "path") and ">" not in first
    if is_heading and not any(text.startswith(first) for _, text in rows[1:]):
        log.warning(f"{at(line)}: read {quote(first)} as the column's name")
        rows = rows[1:]
    # Where the steps are " > ", a bare > belongs to a name, as in "Age >65".
    step = SPACED if any(SPACED.search(text) for _, text in rows) else re.compile(">")
    matches = [WITH_ID.fullmatch(text) for _, text in rows]
    numbered = {found[1] for found in matches if found}
    # A root called "Audio - Video" starts many lines, and an id starts one.
    has_ids = 2 * len(numbered) > max(2, len(rows))

    paths = []
    for (place, text), found in zip(rows, matches, strict=True):
        if has_ids and not found:
            raise PairlabError(f"{at(place)}: {quote(text)} has no id, though other lines do")
        id_, path = found.groups() if has_ids and found else ("", text)
        paths.append((place, _steps(step.split(path), id_, text, at(place))))
    return taxonomy_of_paths(paths, name, at)[0]


def _steps(parts: list[str], id_: str, text: str, place: str) -> list[Step]:
    *upper, own = names = [part.strip() for part in parts]
    if not all(names):
        raise PairlabError(f"{place}: {quote(text)} has a step with no name")
    return [*map(Step, upper), Step(own, id_)]


def path_roles(table: Table, columns: list[Column]) -> Roles | None:
    """The one column in which each row has its own ``path``, and the row's id, name and texts."""
    columns = [column for column in columns if column.texts]
    is_only = len(columns) == 1 and not table.delimiter
    found = [column for column in columns if _holds_paths(column, is_only)]
    if len(found) != 1:
        return None
    are_pairs = len(columns) == 2 and not set(columns[0].texts).isdisjoint(columns[1].texts)
    if are_pairs and not is_like(found[0].name, "path"):
        return None
    at = found[0].index
    roles = term_roles(["" if i == at else heading for i, heading in enumerate(table.header)])
    if find(table.header, "name") is None and not found[0].is_keys:
        roles.pop("name", None)  # A column such as "query" says less than the last step.
    ids = [c.index for c in columns if c.index != at and c.is_keys and not c.is_index]
    if "id" not in roles and len(columns) == 2 and ids:
        roles["id"] = ids
    return roles | {"path": [at]}


def parent_path_roles(table: Table, roles: Roles) -> Roles | None:
    """The roles of a table of terms whose parents are written as whole paths."""
    cells = list(map(as_text, table.cells(*roles["parent"])))
    separator = separator_of(cells)
    if "name" not in roles or not separator or "|" in separator:  # A bar lists several parents.
        return None
    names = table.texts(roles["name"][0])
    paths = {cell + separator + name for cell, name in zip(cells, names, strict=True)}
    longer = {cell for cell in cells if separator in cell}
    if 2 * len(longer & paths) <= len(longer):
        return None
    return {role.replace("parent", "parent path"): found for role, found in roles.items()}


def _holds_paths(column: Column, is_only: bool) -> bool:
    """They list their own parents, or have a plain separator where nothing else is likely."""
    separator = separator_of(column.texts)
    if separator is None or column.variety <= 0.5:
        return False
    is_named = is_like(column.name, "path") and "categor" not in column.name.lower()
    if (is_named or is_only) and separator.strip() not in "/:":
        return True
    return lists_its_parents([t.strip(separator).replace(separator, ">") for t in column.texts])


def separator_of(paths: Sequence[str]) -> str | None:
    """The first usual mark that parts many of these paths into steps."""
    paths = list(filter(None, dict.fromkeys(paths[:: 1 + len(paths) // 1000])))
    many = (s for s in SEPARATORS if 3 * sum(s in path[1:] for path in paths) >= len(paths))
    return next(many, None) if paths else None


def path_table_taxonomy(table: Table, roles: Roles) -> Taxonomy:
    """A column of names, if there is one, names the last step. The steps may then be ids."""
    names = table.texts(roles["name"][0]) if "name" in roles else []
    texts = table.texts((roles.get("path") or roles["parent path"])[0], required="path" in roles)
    mark = separator_of(texts) or ">"
    if "parent path" in roles:
        texts = [text + mark + n if text else n for text, n in zip(texts, names, strict=True)]
    whole = sorted({name for name in names if mark in name}, key=len, reverse=True)  # As "CD/DVD".
    whole = [] if 2 * len(whole) > len(names) else whole
    step = re.compile(f"(?s)({'|'.join([*map(re.escape, whole), '.*?'])}){re.escape(mark)}")
    ids = table.names(*roles["id"]).names if "id" in roles else [""] * len(texts)
    paths, at = {}, table.places()
    for row, text in enumerate(texts):
        parts = step.findall(text.removeprefix(mark).removesuffix(mark) + mark)
        paths[row] = _steps(parts, ids[row], text, at(row))
    return table_of_paths(table, roles, paths, TaxonomyKind.PATHS)


def table_of_paths(
    table: Table, roles: Roles, paths: dict[int, list[Step]], kind: TaxonomyKind
) -> Taxonomy:
    """From each row's path. Its last term gets the row's name, description and synonyms."""
    lines = [(table.lines[row], steps) for row, steps in paths.items()]
    taxonomy, ends = taxonomy_of_paths(lines, table.name, table.at)
    names = table.texts(roles["name"][0]) if "name" in roles else [""] * len(table.lines)
    if "path" in roles and names == table.texts(roles["path"][0]):
        names = [""] * len(names)
    given, terms = list(zip(names, *other_texts(table, roles), strict=True)), taxonomy.terms
    own: list[list[Any]] = [terms.names, terms.descriptions, terms.synonyms]
    for row, term in zip(reversed(paths), reversed(ends), strict=True):
        for texts, text in zip(own, given[row], strict=True):
            texts[term] = text or texts[term]
    mention_ignored(table, roles)
    return replace(taxonomy, kind=kind, columns=named(table, roles))


def taxonomy_of_paths(
    paths: Sequence[tuple[int, list[Step]]], name: str, at: Callable[[int], str]
) -> tuple[Taxonomy, list[int]]:
    """The taxonomy, and the term that each path ends in. An id on two paths has two parents."""
    coded = all(step.id for _, steps in paths for step in steps)  # Then names may repeat or lack.
    known: dict[str, tuple[Step, int]] = {}
    for place, steps in paths:
        for path, step in _beginnings(steps, coded):
            first, line = known.setdefault(key(path), (step, place))
            if step.id and first.id and step.id != first.id:
                raise PairlabError(
                    f"{at(place)}: this path has the id {quote(step.id)}, and {quote(first.id)} "
                    f"at {at(line)}"
                )
            if (step.id and not first.id) or (step.name and not first.name):
                known[key(path)] = step, place

    draft, ends = Draft(name, at), []
    ids: dict[str, str] = {}
    for _, steps in paths:
        parent, trail = "", ""
        for path, _ in _beginnings(steps, coded):
            step, line = known[key(path)]
            trail = f"{trail} > {step.name}" if trail else step.name
            if key(path) not in ids:
                id_ = ids[key(path)] = step.id or path
                draft.add_term(Term(id_, step.name or id_), line)
                draft.aliases[trail] = id_
                if parent and not (coded and parent == id_):
                    draft.add_edge(id_, parent, line)
            parent = ids[key(path)]
        ends.append(parent)
    unlisted = sorted(path for path, (step, _) in known.items() if not step.id)
    has_ids = len(unlisted) < len(known)
    if has_ids and unlisted:
        log.warning(
            f"{name}: no line gives an id to {count(len(unlisted), 'ancestor')}, such as "
            f"{quote(unlisted[0])}. The path serves as the id"
        )
    taxonomy = draft.finish(TaxonomyKind.PATHS, has_ids)
    rows = {key(id_): row for row, id_ in enumerate(taxonomy.terms.keys)}
    return taxonomy, [rows[key(id_)] for id_ in ends]


def _beginnings(steps: list[Step], coded: bool) -> Iterator[tuple[str, Step]]:
    path = ""
    for step in steps:
        own = step.id if coded else step.name
        path = f"{path} > {own}" if path else own
        yield path, step
