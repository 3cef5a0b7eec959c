"""A path list: lines such as ``A > B > C``, ``id - A > B`` or ``id : A > B``."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log, quote
from pairlab.io.cells import key
from pairlab.io.headings import is_exactly
from pairlab.io.terms import Draft, Taxonomy, TaxonomyKind, Term

SPACED = re.compile(r"(?<!\S)>(?!\S)")
WITH_ID = re.compile(r"(\S+)\s++[-:]\s++(.+)")
QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
HEADER = re.compile(r'[\t;,|]\s*"?(source|target|child|parent|category)\b', re.IGNORECASE)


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
    return 2 * sum(path.rpartition(">")[0].strip() in paths for path in paths) > len(paths)


def _has_columns(lines: Sequence[str], delimiter: str) -> bool:
    rows = [next(csv.reader([line], delimiter=delimiter), [""]) for line in lines] or [[""]]
    width, uses = Counter(map(len, rows)).most_common(1)[0]
    one_root = len({row[0] for row in rows}) == 1 and delimiter == ","  # "Food, Drink > Tea".
    return width > 1 and uses >= 0.8 * len(rows) and not one_root


def path_taxonomy(rows: Sequence[tuple[int, str]], name: str, at: Callable[[int], str]) -> Taxonomy:
    """Each path is a term, and so is each of its beginnings. ``rows`` holds place and text."""
    if (
        is_exactly(rows[0][1], "path")
        and ">" not in rows[0][1]
        and not any(t.startswith(rows[0][1]) for _, t in rows[1:])
    ):
        log.warning(f"{at(rows[0][0])}: read {quote(rows[0][1])} as the column's name")
        rows = rows[1:]
    # Where the steps are " > ", a bare > belongs to a name, as in "Age >65".
    step = SPACED if any(SPACED.search(text) for _, text in rows) else re.compile(">")
    matches = [WITH_ID.fullmatch(text) for _, text in rows]
    numbered = {found[1] for found in matches if found}
    # A root called "Audio - Video" starts many lines, and an id starts one.
    has_ids = 2 * len(numbered) > max(2, len(rows))

    paths: list[tuple[int, list[str]]] = []
    ids: dict[str, tuple[str, int]] = {}
    for (place, text), found in zip(rows, matches, strict=True):
        if has_ids and not found:
            raise PairlabError(f"{at(place)}: {quote(text)} has no id, though other lines do")
        steps = [part.strip() for part in step.split(found[2] if has_ids and found else text)]
        if not all(steps):
            raise PairlabError(f"{at(place)}: {quote(text)} has a step with no name")
        paths.append((place, steps))
        if has_ids and found:
            id_, first = ids.setdefault(key(" > ".join(steps)), (found[1], place))
            if id_ != found[1]:
                raise PairlabError(
                    f"{at(place)}: this path has the id {quote(found[1])}, and {quote(id_)} at "
                    f"{at(first)}"
                )
    return _draft(paths, ids, Draft(name, at)).finish(TaxonomyKind.PATHS, has_ids)


def _draft(
    paths: list[tuple[int, list[str]]], ids: dict[str, tuple[str, int]], draft: Draft
) -> Draft:
    """``ids`` maps a path to its id and place. An id on two paths is a term with two parents."""
    seen: set[str] = set()
    for place, steps in paths:
        path = parent = ""
        for own_name in steps:
            path = f"{path} > {own_name}" if path else own_name
            id_, own_place = ids.get(key(path), (path, place))
            if key(path) not in seen:
                seen.add(key(path))
                draft.add_term(Term(id_, own_name), own_place)
                draft.aliases[path] = id_
                if parent:
                    draft.add_edge(id_, parent, own_place)
            parent = id_
    if ids and (unlisted := sorted(seen - ids.keys())):
        log.warning(
            f"{draft.name}: no line gives an id to {count(len(unlisted), 'ancestor')}, such as "
            f"{quote(unlisted[0])}. The path serves as the id"
        )
    return draft
