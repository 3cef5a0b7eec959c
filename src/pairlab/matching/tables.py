"""A user's two tables and their known matches, read and checked."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log
from pairlab.data.splits import TEST, TRAIN
from pairlab.data.two_tables import (
    Answers,
    TwoTables,
    encoded_kind,
    entities,
    pair_fields,
)
from pairlab.io import (
    AS_FOUND,
    FieldKind,
    Matches,
    Names,
    Reading,
    Records,
    as_text,
    find_records,
    id_columns,
    read_matches,
    read_records,
    with_zeros,
)

LEAST_MATCHES = 10
LEAST_TRAINED = 8


def read_tables(
    tables: Sequence[Any],
    matches: Any,
    columns: str | Mapping[str, str] | None = None,
    id: str | None = None,
    reading: Reading = AS_FOUND,
    answers: Any = None,
) -> TwoTables:
    """Everything but the vectors, so that a fault is found before the slow work."""
    if len(tables) != 2:
        raise PairlabError("--matches takes two tables: the sources, then the targets")
    sources, targets = (
        read_records(table, column, reading.charset)
        for table, column in zip(tables, id_columns(id), strict=True)
    )
    if sources.name == targets.name:  # Two DataFrames.
        sources = replace(sources, name="the first table")
        targets = replace(targets, name="the second table")
    if sources.ids == targets.ids and sources.digests == targets.digests:
        log.warning(
            "Both tables hold the same records, so each one's closest candidate is itself. "
            "To find duplicates within one table, use `pairlab dedupe`"
        )
    fields = pair_fields(sources, targets, _columns(columns))
    are_images = all(records.fields(FieldKind.IMAGE) for records in (sources, targets))
    if matches is None and not fields and not are_images:
        raise PairlabError(
            f"The tables share no field: {sources.name} has {listing(list(sources.cells))}, and "
            f"{targets.name} has {listing(list(targets.cells))}. Pair columns with --columns, as "
            "in name=title, or give known matches with --matches"
        )
    for records, paired in (
        (sources, [f.source for f in fields]),
        (targets, [f.target for f in fields]),
    ):
        _check_fields(records, paired)
    given = read_answers(answers, sources, targets)
    known = Matches("no file", np.zeros((0, 2), np.int64), np.zeros(0, np.int64))
    if matches is not None:
        known = given.overrule(read_matches(matches, sources, targets, reading))
    paths = _path(tables[0]), _path(tables[1])
    return TwoTables(
        sources=sources, targets=targets, fields=fields, known=known, answers=given, paths=paths
    )


def read_answers(answers: Any, sources: Records, targets: Records) -> Answers:
    """From the columns ``source`` and ``target`` (ids), ``label`` (1 or 0), and any ``random``.

    A column ``place`` says where each row came from, for a message. ``answers`` may also be a
    function that gives such a table from the two tables of records.
    """
    if callable(answers):
        answers = answers(sources, targets)
    if answers is None or answers.empty:
        return Answers()
    places = list(answers.get("place", ["The answers"] * len(answers)))
    first, second = (
        Names(with_zeros(map(as_text, answers[end]), records.ids), places.__getitem__)
        for end, records in (("source", sources), ("target", targets))
    )
    pairs = np.c_[find_records(first, sources, targets), find_records(second, targets, sources)]
    random = answers["random"] if "random" in answers else np.zeros(len(pairs))
    return Answers(pairs, answers["label"].to_numpy(np.int64), np.array(random, bool))


def _path(table: Any) -> str | None:
    is_path = isinstance(table, str | os.PathLike) and os.fspath(table) != "-"
    return str(Path(table).absolute()) if is_path else None


def checked_parts(data: TwoTables, seed: int) -> np.ndarray:
    """The part of each known pair, if there are enough matches to train on and to test."""
    known = data.known
    groups = entities(known.positives, len(data.sources), len(data.targets))[0]

    def distinct(matches: np.ndarray) -> int:
        return len(np.unique(groups[matches[:, 0]]))

    if (found := distinct(known.positives)) < LEAST_MATCHES:
        listed = count(len(known.positives), "match", "matches")
        if found < len(known.positives):
            listed += f", which join their records into {count(found, 'group')}"
        raise PairlabError(
            f"{known.name} has too few matches: {listed}. At least {LEAST_MATCHES} separate ones "
            "are needed, and a few hundred give figures that can be trusted. Or leave out --matches"
        )
    parts = data.split(seed)
    for part, name, least in ((TRAIN, "training", LEAST_TRAINED), (TEST, "test", 1)):
        if (found := distinct(known[parts == part].positives)) < least:
            raise PairlabError(
                f"{known.name} has too few matches in its {name} part: {found}, and needs {least}. "
                "Move some there, or remove the column 'split'"
            )
    return parts


def _columns(option: str | Mapping[str, str] | None) -> Mapping[str, str]:
    if not isinstance(option, str):
        return option or {}
    pairs = [part.split("=") for part in option.split(",")]
    if any(len(pair) != 2 for pair in pairs):
        raise PairlabError(
            f"--columns is {option!r}; it must pair a column of the first table with one of the "
            "second, as in name=title,cost=price"
        )
    return dict(pairs)


def _check_fields(records: Records, paired: list[str]) -> None:
    if len(set(records.digests)) == 1:
        raise PairlabError(
            f"{records.name} has nothing to compare: its records do not differ in "
            f"{listing(list(records.cells))}"
        )
    alone = [name for name in records.cells if name not in paired]
    if texts := [name for name in alone if records.kinds[name] == FieldKind.TEXT]:
        log.warning(
            f"{records.name}: the other table has no column like {listing(texts)}, which counts "
            "only in the record's whole text. Pair columns with --columns, as in name=title"
        )
    numbers = [name for name in alone if records.kinds[name] == FieldKind.NUMBER]
    if numbers and encoded_kind(records) != FieldKind.NUMBER:
        log.warning(
            f"{records.name}: ignored {listing(numbers)}, since the other table has no such "
            "numbers. Pair columns with --columns, as in cost=price"
        )
