"""A table of ordered pairs."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log, quote
from pairlab.io.cells import Names, key, mention_twins, refuse_images
from pairlab.io.columns import (
    Roles,
    columns_of,
    label_and_split,
    mention_ignored,
    named,
    named_ends,
    positions,
    remaining_ends,
)
from pairlab.io.headings import names_in
from pairlab.io.labels import LABELS, read_labels, read_splits, verdict_advice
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
        by_place = fitted and None in named_ends(table, reading, fitted)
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
    ends = named_ends(table, reading, fitted)
    extras = label_and_split(table, reading, taken=ends)
    columns = [column for column in columns_of(table, but=ends) if column.name]
    free = [column for column in columns if column.index not in positions(extras)]
    if len(free) < ends.count(None) and not reading.label:
        # With no other column to take, one called "label" that holds names is an end.
        for column in columns:
            holds_names = column.is_text and not all(word_of(t) in LABELS for t in column.texts)
            if holds_names and [column.index] == extras.get("label"):
                del extras["label"]
        free = [column for column in columns if column.index not in positions(extras)]
    source, target = remaining_ends(table, ends, free)
    return {"source": [source], "target": [target]} | extras


def pair_labels(table: Table, roles: Roles, reading: Reading, ask: bool) -> np.ndarray | None:
    """To ignore a column of labels is to train on the unrelated pairs too, so ``ask`` or warn."""
    if "label" in roles:
        return read_labels(table, roles["label"][0], reading)
    if reading.positive is not None:
        raise PairlabError(
            f"--positive needs labels. Name their column in {table.name} with --label"
        )
    for column in columns_of(table, but=positions(roles)):
        if reading.label is None and (advice := verdict_advice(table, column)):
            message = (
                f"{table.name}: the column {quote(column.name)} looks like labels. If it says "
                f"which pairs are related, {advice}. If all are related, pass --label none"
            )
            if ask:
                raise PairlabError(message)
            log.warning(message)
    return None
