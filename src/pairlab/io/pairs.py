"""A table of ordered pairs."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing, log, quote
from pairlab.io.cells import Names, key, mention_twins, refuse_images
from pairlab.io.columns import Column, Roles, columns_of, mention_ignored, named, positions
from pairlab.io.headings import POSITION, mentions, names_in, usual_ends
from pairlab.io.labels import LABELS, label_and_split, read_labels, read_splits, verdict_advice
from pairlab.io.numbers import word_of
from pairlab.io.reading import AS_FOUND, Columns, Reading
from pairlab.io.table import Table


@dataclass(frozen=True, eq=False)
class Pairs:
    """The rows of a table, in order. ``splits`` holds 0, 1 or 2 for train, val or test."""

    sources: Names
    targets: Names
    name: str
    labels: np.ndarray | None = None
    splits: np.ndarray | None = None
    columns: Columns = field(default_factory=dict)

    @property
    def at(self) -> Callable[[int], str]:
        """Names the place of a row."""
        return self.sources.at


def read_pairs(
    data: Any,
    reading: Reading = AS_FOUND,
    *,
    by_id: bool = False,
    known: Container[str] | None = None,
    fitted: Columns | None = None,
) -> Pairs:
    """Pairs from a path, a DataFrame or a list. With ``by_id`` they name ids, and else texts.

    A model that is scoring passes the items that it has as ``known``, and the ``columns`` of its
    training pairs as ``fitted``. Labels and splits are then not read.
    """
    table = pair_table(data, reading, fitted, lambda name: key(name) in (known or ()))
    return pairs_of(table, reading, by_id=by_id, fitted=fitted, training=known is None)


def pair_table(
    data: Any,
    reading: Reading = AS_FOUND,
    fitted: Columns | None = None,
    known: Callable[[str], bool] = lambda name: False,
) -> Table:
    """The first half of :func:`read_pairs`: the table, with its header found."""
    before = [(fitted or {}).get(end) for end in ("source", "target")]
    chosen = names_in([reading.source, reading.target, reading.label], *before)
    return Table(data, {"source", "target", *chosen}, reading, known)


def pairs_of(
    table: Table,
    reading: Reading = AS_FOUND,
    *,
    by_id: bool = False,
    fitted: Columns | None = None,
    training: bool = True,
) -> Pairs:
    """The second half of :func:`read_pairs`."""
    if table.guessed:
        table.mention_header()
    roles = pair_roles(table, reading, fitted)
    (source,), (target,) = roles["source"], roles["target"]
    ends = [table.header[source], table.header[target]]
    is_chosen = bool(reading.source and reading.target)
    if not is_chosen and [name.lower() for name in ends] != ["source", "target"]:
        by_place = fitted and None in _named_ends(table, reading, fitted)
        say = log.warning if source > target or by_place else log.info
        say(f"{table.name}: the source is {quote(ends[0])}, and the target is {quote(ends[1])}")

    sources, targets = table.names(source), table.names(target)
    for side in (sources, targets):
        if not by_id:
            refuse_images(side)
        # Two stray quotes make one cell of all the lines between them.
        if table.delimiter and (rows := [r for r, name in enumerate(side.names) if "\n" in name]):
            log.warning(f"{side.at(rows[0])}: a quoted name runs over several lines")
    if not training:
        columns = named(table, {"source": [source], "target": [target]})
        return Pairs(sources, targets, table.name, columns=columns)

    # A model is also evaluated on its own output, in which a person has corrected the targets.
    labels = pair_labels(table, roles, reading, ask=fitted is None or ends[0].lower() != "source")
    if labels is None:
        roles.pop("label", None)
    mention_ignored(table, roles)
    items = [*sources.names, *targets.names]
    by_usual_name = table.delimiter and not (table.guessed or reading.source or reading.target)
    if by_usual_name and table.has_header and not set(ends).isdisjoint(items):
        table.mention_header()  # "item,category" may be a pair, if "item" is an item.
    mention_twins(items, "items", table.name)
    return Pairs(
        sources, targets, table.name, labels, read_splits(table, roles), named(table, roles)
    )


def pair_roles(table: Table, reading: Reading, fitted: Columns | None) -> Roles:
    """``source`` and ``target``, and any ``label`` and ``split``."""
    ends = _named_ends(table, reading, fitted)
    extras = label_and_split(table, reading, taken=ends)
    columns = [column for column in columns_of(table, but=ends) if column.name]
    for column in columns if len(columns) - len(extras) < ends.count(None) else ():
        # With no other column to take, one called "label" that holds names is an end.
        holds_names = column.is_text and not all(word_of(t) in LABELS for t in column.texts)
        if holds_names and [column.index] == extras.get("label") and not reading.label:
            del extras["label"]
    free = [column for column in columns if column.index not in positions(extras)]
    source, target = _remaining_ends(table, ends, free)
    return {"source": [source], "target": [target]} | extras


def _named_ends(table: Table, reading: Reading, fitted: Columns | None) -> list[int | None]:
    """The source and the target, as far as options or headings settle them."""
    ends = [table.chosen(name) if name else None for name in (reading.source, reading.target)]
    spellings = [["source", "target"]]
    before = [name for end in ("source", "target") for name in (fitted or {}).get(end, [])]
    # A file without a header is laid out as the model's training file was, if that had none.
    if len(before) == 2 and not table.is_list:
        by_place = any(map(POSITION.fullmatch, before))
        spellings = [before] * (not (by_place and table.has_header)) + spellings
    if ends == [None, None]:
        for names in spellings:
            if None not in (found := [table.column(name) for name in names]):
                return found
        if len(usual := usual_ends(table.header)) == 1:
            return list(usual[0])
    for names in spellings:
        for end, name in enumerate(names):
            if ends[end] is None and table.column(name) not in ends:
                ends[end] = table.column(name)
    return ends


def _remaining_ends(table: Table, ends: list[int | None], free: list[Column]) -> list[int]:
    """Fill the open ends with the only columns that are left."""
    needed = ends.count(None)
    if len(free) > needed:
        free = [column for column in free if not column.is_remark]
    if len(free) > needed:
        words = [column for column in free if not column.is_row_numbers]
        # Numbers beside row numbers may refer to them, as in id, name, parent.
        if all(column.is_text for column in words) or any(c.is_index for c in free):
            free = words
    if needed and len(free) != needed:
        raise _no_ends(table)
    if needed == 2:
        free = sorted(free, key=lambda c: mentions(c.name, "target") - mentions(c.name, "source"))
    left = (column.index for column in free)
    source, target = (next(left) if end is None else end for end in ends)
    if source == target:
        raise PairlabError(f"The source and the target are both {quote(table.header[source])}")
    return [source, target]


def _no_ends(table: Table) -> PairlabError:
    names = list(filter(None, table.header))
    advice = "Choose them with --source and --target"
    if len(names) == 1:
        advice = "Separate them with commas, semicolons or tabs" if table.delimiter else "Add one"
    elif not table.has_header:
        advice += ", and any labels with --label, by these names"
    elif table.has("label"):
        advice += ". For a table of labelled items, pass --task similarity"
    elif not table.guessed:
        advice += ". If each row is a term of a taxonomy, add a column 'parent'"
    else:
        advice += ". With --no-header, the columns are 'column 1', 'column 2' and so on"
    return PairlabError(
        f"{table.name} needs a 'source' and a 'target' column, and has "
        f"{listing(names) or 'none'}. {advice}"
    )


def pair_labels(
    table: Table, roles: Roles, reading: Reading, ask: bool, suspects: Container[int] = ()
) -> np.ndarray | None:
    """To ignore a column of labels is to train on the unrelated pairs too, so ``ask`` or warn."""
    if "label" in roles:
        return read_labels(table, roles["label"][0], reading)
    if reading.positive is not None:
        raise PairlabError(
            f"--positive needs labels. Name their column in {table.name} with --label"
        )
    rest = columns_of(table, but=positions(roles)) if reading.label is None else []
    found = [(a, c.name) for c in rest if (a := verdict_advice(table, c, c.index in suspects))]
    if found:  # Advice that starts with an option, and is short, is the easiest to follow.
        advice, name = min(found, key=lambda each: (each[0][:4] != "pass", "=" in each[0]))
        message = (
            f"{table.name}: the column {quote(name)} looks like labels. If it says which pairs "
            f"are related, {advice}. If all are related, pass --label none"
        )
        if ask:
            raise PairlabError(message)
        log.warning(message)
    return None
