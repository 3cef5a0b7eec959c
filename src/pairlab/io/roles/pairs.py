"""The source, the target and the label of a table of pairs."""

import shlex
from collections.abc import Sequence

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing, log, quote
from pairlab.io.labels import LABELS
from pairlab.io.reading import Columns, Reading
from pairlab.io.roles.choices import (
    POSITION,
    Roles,
    chosen,
    label_and_split,
    mention_ignored,
    positions,
)
from pairlab.io.roles.columns import Column, columns_of, words_of
from pairlab.io.table import Table, word_of

USUAL_ENDS = [  # The source's name, and the target's.
    ("source", "target"),
    ("child", "parent"),
    ("from", "to"),
    ("hyponym", "hypernym"),
    ("item", "category"),
    ("narrower", "broader"),
    ("premise", "hypothesis"),
    ("product", "category"),
    ("query", "document"),
    ("question", "answer"),
    ("sentence1", "sentence2"),
    ("specific", "general"),
    ("src", "dst"),
    ("subcategory", "category"),
    ("subclass", "superclass"),
    ("term", "broader"),
]
# One of these words in a name settles the direction of a table that has only two columns.
SOURCE_WORDS = {
    "source",
    "child",
    "children",
    "hyponym",
    "narrower",
    "subclass",
    "premise",
    "query",
}
TARGET_WORDS = {"target", "parent", "parents", "hypernym", "broader", "superclass", "hypothesis"}
FILLER_WORDS = {"id", "name", "term", "text", "node", "concept", "code", "word"}


def fitted_ends(fitted: Columns | None) -> list[tuple[str, str]]:
    """The source's and the target's name in a model's training file, if that had a header."""
    names = _fitted_names(fitted)
    return [names] if names and not any(map(POSITION.fullmatch, names)) else []


def _fitted_names(fitted: Columns | None) -> tuple[str, str] | None:
    sources, targets = ((fitted or {}).get(role, []) for role in ("source", "target"))
    return (sources[0], targets[0]) if len(sources) == len(targets) == 1 else None


def usual_ends(header: Sequence[str]) -> list[tuple[int, int]]:
    """Each source and target that a header names in a usual way, as in ``Child ID, Parent ID``."""
    places: dict[str, list[int]] = {}
    for i, words in enumerate(map(words_of, header)):
        stem = "".join(word for word in words if word not in FILLER_WORDS) or "".join(words)
        places.setdefault(stem, []).append(i)
    return [(i, j) for a, b in USUAL_ENDS for i in places.get(a, ()) for j in places.get(b, ())]


def pair_roles(table: Table, reading: Reading, fitted: Columns | None, training: bool) -> Roles:
    """``source`` and ``target``; for ``training``, also any ``label`` and ``split``."""
    given = [chosen(table, name) if name else None for name in (reading.source, reading.target)]
    source, target = _named_ends(table, given, fitted)
    extras = label_and_split(table, reading, taken={source, target})
    taken = {source, target, *positions(extras)}
    columns = columns_of(table)
    free = [column for column in columns if column.name and column.index not in taken]
    by_name = source is not None and target is not None
    if source is None or target is None:
        if len(free) < [source, target].count(None) and not reading.label:
            # With no other column to take, one called "label" that holds names is an end.
            spare = [c for c in columns if [c.index] == extras.get("label") and _holds_names(c)]
            if spare:
                free = sorted(free + spare, key=lambda column: column.index)
                del extras["label"]
        source, target = _remaining_ends(table, source, target, free)
    if source == target:
        raise PairlabError(f"The source and the target are both {quote(table.header[source])}")

    roles = {"source": [source], "target": [target]}
    ends = [table.header[source], table.header[target]]
    if None in given and [name.lower() for name in ends] != ["source", "target"]:
        say = log.warning if source > target or (fitted and not by_name) else log.info
        say(f"{table.name}: the source is {quote(ends[0])}, and the target is {quote(ends[1])}")
    if training:
        roles |= extras
        unused = [c for c in free if c.index not in (source, target) and not c.named_index]
        if "label" not in roles and reading.label is None:
            sure = None not in given or ends[0].lower() == "source"
            _mention_likely_labels(table, unused, refuse=not sure)
        mention_ignored(table, unused)
    return roles


def _named_ends(table: Table, given: list[int | None], fitted: Columns | None) -> list[int | None]:
    """The ends that options or names settle."""
    ends = list(given)
    spellings = [("source", "target")]
    if not table.is_list:
        spellings = fitted_ends(fitted) + spellings
    if ends == [None, None]:
        # A file without a header is laid out as the model's training file was, if that had none.
        places = [] if table.has_header else [_fitted_names(fitted)]
        for names in filter(None, [*places, *spellings]):
            if None not in (found := [table.column(name) for name in names]):
                return found
        if len(usual := usual_ends(table.header)) == 1:
            return list(usual[0])
    for names in spellings:
        for end, name in enumerate(names):
            if ends[end] is None and table.column(name) not in ends:
                ends[end] = table.column(name)
    return ends


def _remaining_ends(
    table: Table, source: int | None, target: int | None, free: list[Column]
) -> tuple[int, int]:
    """Fill the open ends with the only columns that are left."""
    needed = [source, target].count(None)
    if len(free) > needed:
        free = [column for column in free if not column.named_remark]
    if len(free) > needed:
        words = [column for column in free if not column.is_row_numbers]
        # Numbers beside row numbers may refer to them, as in id, name, parent.
        if all(column.is_text for column in words) or any(c.named_index for c in free):
            free = words
    if len(free) != needed:
        raise _no_ends(table)
    if source is not None:
        return source, free[0].index
    if target is not None:
        return free[0].index, target
    first, second = (set(words_of(column.name)) for column in free)
    forwards = len(first & SOURCE_WORDS) + len(second & TARGET_WORDS)
    backwards = len(first & TARGET_WORDS) + len(second & SOURCE_WORDS)
    i, j = (column.index for column in free)
    return (j, i) if backwards > forwards else (i, j)


def _no_ends(table: Table) -> PairlabError:
    names = list(filter(None, table.header))
    advice = "Choose them with --source and --target"
    if len(names) == 1:
        advice = "Separate them with commas, semicolons or tabs"
    elif not table.has_header:
        advice += ", and any labels with --label, by these names"
    elif table.has("label"):
        advice += ". For a table of labelled items, pass --task similarity"
    elif table.guessed:
        advice += ". With --no-header, the columns are 'column 1', 'column 2' and so on"
    return PairlabError(
        f"{table.name} needs a 'source' and a 'target' column, and has "
        f"{listing(names) or 'none'}. {advice}"
    )


def _holds_names(column: Column) -> bool:
    return column.is_text and not all(word_of(text) in LABELS for text in column.texts)


def _mention_likely_labels(table: Table, unused: list[Column], refuse: bool) -> None:
    """To ignore a column of labels is to train on the unrelated pairs too."""
    for column in unused:
        values = set(map(word_of, column.texts))
        is_binary = len(values) == 2 and values <= {*LABELS, "-1"}
        if is_binary or words_of(column.name)[-1:] == ["label"]:
            message = (
                f"{table.name}: if {quote(column.name)} says which pairs are related, pass "
                f"--label {shlex.quote(column.name)}. If all are related, pass --label none"
            )
            if refuse:
                raise PairlabError(message)
            log.warning(message)
