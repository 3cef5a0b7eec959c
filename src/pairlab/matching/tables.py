"""A user's two tables and their known matches, read, held_out and encoded."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log
from pairlab.data.splits import TEST, TRAIN
from pairlab.data.two_tables import TwoTables, encoded_kind, encoder_inputs, entities, pair_fields
from pairlab.encoders import Encoder, ImageEncoder, spec
from pairlab.io import (
    AS_FOUND,
    FieldKind,
    Reading,
    Records,
    Vectors,
    id_columns,
    read_matches,
    read_records,
)
from pairlab.scoring.known_items import PROBES, Items

LEAST_MATCHES = 10
LEAST_TRAINED = 8


def read_tables(
    tables: Sequence[Any],
    matches: Any,
    columns: str | Mapping[str, str] | None = None,
    id: str | None = None,
    reading: Reading = AS_FOUND,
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
            "To find duplicates within one table, use --task similarity"
        )
    fields = pair_fields(sources, targets, _columns(columns))
    for records, paired in (
        (sources, [f.source for f in fields]),
        (targets, [f.target for f in fields]),
    ):
        _check_fields(records, paired)
    known = read_matches(matches, sources, targets, reading)
    return TwoTables(sources=sources, targets=targets, fields=fields, known=known)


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
            "are needed, and a few hundred give thresholds that can be trusted"
        )
    parts = data.split(seed)
    for part, name, least in ((TRAIN, "training", LEAST_TRAINED), (TEST, "test", 1)):
        if (found := distinct(known[parts == part].positives)) < least:
            raise PairlabError(
                f"{known.name} has too few matches in its {name} part: {found}, and needs {least}. "
                "Move some there, or remove the column 'split'"
            )
    return parts


def encode(
    data: TwoTables, encoder: Any = None, target_encoder: Any = None, prompt: str | None = None
) -> TwoTables:
    """The tables with their vectors."""
    first = _encoder(data.sources, encoder, prompt, "--encoder")
    if target_encoder is not None:
        second = _encoder(data.targets, target_encoder, prompt, "--target-encoder")
    elif encoded_kind(data.targets) == encoded_kind(data.sources):
        second = first
    else:  # --encoder serves the second table only if the first has no use for it.
        second = _encoder(data.targets, None if first else encoder, prompt, "--encoder")
    size = len(data.sources) + len(data.targets)
    data = data.encoded(spec.for_bulk(first, size), spec.for_bulk(second, size))
    return replace(data, encoders=(first, second))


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


def _encoder(records: Records, given: Any, prompt: str | None, flag: str) -> Encoder | None:
    kind = encoded_kind(records)
    if kind == FieldKind.NUMBER:
        return None
    is_image = kind == FieldKind.IMAGE
    encoder = spec.make_encoder(given, None if is_image else prompt, images=is_image)
    if isinstance(encoder, ImageEncoder) and not is_image:
        raise PairlabError(
            f"{flag} is {spec.label(encoder)}, which reads images, and {records.name} holds none. "
            "--encoder is for the first table, and --target-encoder for the second"
        )
    log.info(f"Encoding {records.name} with {spec.label(encoder)}")
    return encoder


def items_of(records: Records, vectors: np.ndarray, encoder: Encoder | None) -> Items:
    """A table as a model's items. ``encoder`` made the ``vectors``, unless they are its numbers."""
    known = Vectors(records.ids, vectors, "the model")
    if encoder is None or encoded_kind(records) == FieldKind.NUMBER:
        return Items(known, named_by_id=True)
    probes: list[tuple[str, str | None]] = []
    if not isinstance(encoder, ImageEncoder):
        probes = [(str(text), None) for text in encoder_inputs(records)[:PROBES]]
    described = spec.describe(encoder)
    return Items(known, described, records.aliases, probes, given_encoder=encoder, named_by_id=True)
