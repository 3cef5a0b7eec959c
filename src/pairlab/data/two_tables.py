"""Two tables of records, some pairs that are known to match or not, and their splits."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing, quote, suggestion
from pairlab.data.dataset import Dataset
from pairlab.data.splits import TEST, TRAIN, VAL
from pairlab.encoders.spec import describe
from pairlab.io import FieldKind, Matches, Records, amounts

WORDS = 20  # The encoder reads this much of each field. The signals read all of it.


class Field(NamedTuple):
    """A column of the first table and one of the second that say the same thing."""

    source: str
    target: str
    kind: FieldKind


def pair_fields(
    sources: Records, targets: Records, columns: Mapping[str, str] | None = None
) -> list[Field]:
    """The pairs in ``columns``, then the other columns whose names agree in any letter case."""
    named = [(_field(sources, a), _field(targets, b)) for a, b in (columns or {}).items()]
    free = {b.lower(): b for b in targets.cells if all(b != taken for _, taken in named)}
    same = [(a, free[a.lower()]) for a in sources.cells if a.lower() in free]
    partners, fields = dict(same) | dict(named), []
    for a, b in ((a, partners[a]) for a in sources.cells if a in partners):
        kinds = {sources.kinds[a], targets.kinds[b]}
        if FieldKind.IMAGE not in kinds:  # The encoder compares images.
            fields.append(
                Field(a, b, FieldKind.TEXT if FieldKind.TEXT in kinds else FieldKind.NUMBER)
            )
    return fields


def _field(records: Records, name: str) -> str:
    for column in records.cells:
        if column.lower() == name.strip().lower():
            return column
    raise PairlabError(
        f"--columns: {records.name} has no field {quote(name)}. Its fields are "
        f"{listing(list(records.cells))}.{suggestion(name, records.cells)}"
    )


def encoded_kind(records: Records) -> FieldKind:
    """What a record's vector is made of: an image, else texts, unless it is mostly numbers."""
    if records.fields(FieldKind.IMAGE):
        return FieldKind.IMAGE
    texts, numbers = (len(records.fields(kind)) for kind in (FieldKind.TEXT, FieldKind.NUMBER))
    return FieldKind.NUMBER if numbers > 8 * texts else FieldKind.TEXT


def encoder_inputs(records: Records) -> list[Any]:
    """What an encoder reads of each record: the path of its image, or the start of each text."""
    if encoded_kind(records) == FieldKind.IMAGE:
        return list(map(Path, records.cells[records.fields(FieldKind.IMAGE)[0]]))
    rows = zip(*(records.cells[name] for name in records.fields(FieldKind.TEXT)), strict=True)
    return [", ".join(" ".join(cell.split()[:WORDS]) for cell in row if cell) for row in rows]


def medians(records: Records) -> list[float]:
    """The median of each number field."""
    names = records.fields(FieldKind.NUMBER)
    return [float(np.nanmedian(amounts(records.cells[name]))) for name in names]


def number_vectors(records: Records, usual: list[float] | None = None) -> np.ndarray:
    """The number fields as they are. An empty cell gets its field's ``usual`` value or median."""
    values = np.stack([amounts(records.cells[n]) for n in records.fields(FieldKind.NUMBER)], 1)
    values = np.where(np.isnan(values), usual or medians(records), values)
    return values.clip(-1e18, 1e18).astype(np.float32)  # Their squares must fit in float32.


def entities(matches: np.ndarray, sources: int, targets: int) -> tuple[np.ndarray, np.ndarray]:
    """A number for each source and each target, which records share if matches connect them."""
    size = sources + targets
    edges = np.ones(len(matches)), (matches[:, 0], sources + matches[:, 1])
    found = connected_components(sparse.coo_array(edges, (size, size)), directed=False)[1]
    return found[:sources], found[sources:]


@dataclass(frozen=True, eq=False)
class Answers:
    """Pairs whose label a person has given. They stand in the result, and measure nothing.

    ``random`` marks those that were drawn at random. A model chose the others.
    """

    pairs: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    labels: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    random: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))

    def overrule(self, known: Matches) -> Matches:
        """``known``, less the pairs that these answer otherwise."""
        answered = dict(zip(map(tuple, self.pairs.tolist()), self.labels.tolist(), strict=True))
        listed = zip(map(tuple, known.pairs.tolist()), known.labels.tolist(), strict=True)
        return known[np.array([answered.get(p, label) == label for p, label in listed], bool)]

    def before(self, known: Matches) -> "Answers":
        """For one table: these, and then the ``known`` pairs that they do not overrule."""
        mine = replace(self, pairs=np.sort(self.pairs, axis=1))
        known = mine.overrule(replace(known, pairs=np.sort(known.pairs, axis=1)))
        pairs, labels = np.r_[mine.pairs, known.pairs], np.r_[self.labels, known.labels]
        return Answers(pairs, labels, np.pad(self.random, (0, len(known))))


NO_ANSWERS = Answers()


@dataclass(frozen=True, kw_only=True, eq=False)
class TwoTables(Dataset):
    """``x`` and ``y`` are the records' vectors, if they have been encoded.

    ``hold_out`` is ``pairs``, for the parts that ``known`` gives, or ``records``. ``truth`` holds
    every true match, where that is known; it serves to measure, and never to train.
    """

    sources: Records
    targets: Records
    fields: list[Field]
    known: Matches
    answers: Answers = NO_ANSWERS
    hold_out: str = "pairs"
    val_share: float = 0.0
    test_share: float = 0.2
    truth: np.ndarray | None = None
    x: Any = None
    y: Any = None
    encoders: tuple[Any, Any] = field(default=(None, None), metadata={"hashed": False})
    """What encodes further records of each table."""
    paths: tuple[str | None, str | None] = field(default=(None, None), metadata={"hashed": False})
    """Where each table was read from, if it is a file or a folder."""

    def __post_init__(self) -> None:
        if self.hold_out not in ("pairs", "records"):
            raise PairlabError(f"hold_out is '{self.hold_out}'; it must be pairs or records")

    def encoded(self, encoder: Any, target_encoder: Any = None) -> Self:
        """With vectors. The targets use ``encoder`` too, unless they have their own."""
        encoders, tables = (encoder, target_encoder or encoder), (self.sources, self.targets)
        x, y = (
            number_vectors(records)
            if encoded_kind(records) == FieldKind.NUMBER
            else own(encoder_inputs(records))
            for records, own in zip(tables, encoders, strict=True)
        )
        return replace(self, x=x, y=y, encoders=encoders)

    @property
    def shared_space(self) -> bool:
        """Whether one encoder reads both tables, so that two records' cosine has a meaning."""
        if FieldKind.NUMBER in map(encoded_kind, (self.sources, self.targets)):
            return False
        return None not in self.encoders and _same_encoder(*self.encoders)

    def split(self, seed: int) -> np.ndarray:
        """The part of each known pair. Where no test part is given, one is drawn by record."""
        parts = self.known.parts
        if parts is None or self.hold_out == "records":
            parts = self._drawn(np.full(len(self.known), TRAIN), VAL, self.val_share, seed)
            return self._drawn(parts, TEST, self.test_share / (1 - self.val_share), seed)
        return parts if (parts == TEST).any() else self._drawn(parts, TEST, self.test_share, seed)

    def _drawn(self, parts: np.ndarray, part: int, share: float, seed: int) -> np.ndarray:
        """Move a share of the training sources to ``part``, each with all that it matches."""
        groups = entities(self.known.positives, len(self.sources), len(self.targets))[0]
        groups, free = groups[self.known.pairs[:, 0]], parts == TRAIN
        matched = np.unique(groups[free & (self.known.labels == 1)])
        rng, parts = np.random.default_rng([part, seed]), parts.copy()
        for stratum in (matched, np.setdiff1d(groups[free], matched)):
            chosen = rng.permutation(stratum)[: round(share * len(stratum))]
            parts[free & np.isin(groups, chosen)] = part
        return parts


def _same_encoder(first: Any, second: Any) -> bool:
    described = describe(first)
    return first is second or (described["kind"] != "outside" and described == describe(second))


@dataclass(frozen=True, kw_only=True, eq=False)
class OneTable(Dataset):
    """A table with duplicates. ``truth`` numbers each record's group, and only measures."""

    records: Records
    truth: np.ndarray
