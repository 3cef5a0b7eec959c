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


def number_vectors(records: Records, usual: Records) -> np.ndarray:
    """The number fields as they are. An empty cell gets its field's median in ``usual``."""
    columns = []
    for name in records.fields(FieldKind.NUMBER):
        values = amounts(records.cells[name])
        if np.isnan(values).any():
            values[np.isnan(values)] = np.nanmedian(amounts(usual.cells[name]))
        columns.append(values.clip(-1e18, 1e18))  # Their squares must fit in float32.
    return np.stack(columns, 1).astype(np.float32)


def entities(matches: np.ndarray, sources: int, targets: int) -> tuple[np.ndarray, np.ndarray]:
    """A number for each source and each target, which records share if matches connect them."""
    size = sources + targets
    edges = np.ones(len(matches)), (matches[:, 0], sources + matches[:, 1])
    found = connected_components(sparse.coo_array(edges, (size, size)), directed=False)[1]
    return found[:sources], found[sources:]


@dataclass(frozen=True, kw_only=True, eq=False)
class TwoTables(Dataset):
    """``x`` and ``y`` are the records' vectors; with ``shared_space``, one encoder made both.

    ``hold_out`` is ``pairs``, for the parts that ``known`` gives, or ``records``. ``truth`` holds
    every true match, where that is known; it serves to measure, and never to train.
    """

    sources: Records
    targets: Records
    fields: list[Field]
    known: Matches
    hold_out: str = "pairs"
    val_share: float = 0.0
    test_share: float = 0.2
    truth: np.ndarray | None = None
    x: Any = None
    y: Any = None
    shared_space: bool = False
    encoders: tuple[Any, Any] = field(default=(None, None), metadata={"hashed": False})
    """What encodes further records of each table."""

    def __post_init__(self) -> None:
        if self.hold_out not in ("pairs", "records"):
            raise PairlabError(f"hold_out is '{self.hold_out}'; it must be pairs or records")

    def encoded(self, encoder: Any, target_encoder: Any = None) -> Self:
        """With vectors. The targets use ``encoder`` too, unless they have their own."""
        vectors, spaces = [], []
        encoders = encoder, target_encoder or encoder
        for records, own in zip((self.sources, self.targets), encoders, strict=True):
            if encoded_kind(records) == FieldKind.NUMBER:
                vectors.append(number_vectors(records, records))
            else:
                vectors.append(own(encoder_inputs(records)))
                spaces.append(own)
        shared = len(spaces) == 2 and _same_encoder(*spaces)
        return replace(self, x=vectors[0], y=vectors[1], shared_space=shared, encoders=encoders)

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
