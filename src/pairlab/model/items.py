"""The items that a model knows, and the vectors of new ones."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log, quote, suggestion
from pairlab.encoders import HashingEncoder, SentenceEncoder, TextEncoder
from pairlab.io.names import Names
from pairlab.io.table import key
from pairlab.io.vectors import Vectors, read_vectors

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def encoder_name(name: Any) -> str:
    """The spelling that a model records: ``hashing``, a hub name, or an absolute path."""
    name = str(name or "minilm")
    if name.lower() in ("hashing", "minilm"):
        return "hashing" if name.lower() == "hashing" else MINILM
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def make_encoder(name: str) -> TextEncoder:
    """The encoder of an :func:`encoder_name`."""
    return HashingEncoder() if name == "hashing" else SentenceEncoder(name)


@dataclass(frozen=True)
class Rows:
    """Vectors picked from several matrices, and copied only a slice at a time."""

    matrices: list[np.ndarray]
    origin: np.ndarray
    row: np.ndarray

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, picked: slice | np.ndarray) -> Tensor:
        origin, row = self.origin[picked], self.row[picked]
        result = np.empty((len(row), self.matrices[0].shape[1]), np.float32)
        for number, matrix in enumerate(self.matrices):
            result[origin == number] = matrix[row[origin == number]]
        return torch.from_numpy(result)


@dataclass(eq=False)
class Items:
    """Known items with their vectors. With an ``encoder`` they are texts, and else ids.

    ``aliases`` gives other names, such as an ontology's ids, a row.
    """

    known: Vectors
    encoder: str | None = None
    aliases: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, names: Names, encoder: Any = None, vectors: Any = None) -> "Items":
        """Distinct items, with vectors from ``vectors`` or else from ``encoder``."""
        if vectors is None:
            name = encoder_name(encoder)
            if all(text.replace(".", "").isdigit() for text in names.names):
                log.warning("Every item is a number, and is read as text. Ids need --vectors")
            log.info(f"Encoding {count(len(names.names), 'text')} with {Path(name).name}")
            matrix = make_encoder(name)(list(map(key, names.names)))
            return cls(Vectors(names.names, matrix, "the model"), name)
        given = read_vectors(vectors)
        matrix = cls(given).find(names)[:].numpy()
        return cls(Vectors(names.names, matrix, "the model", given.columns))

    @property
    def dim(self) -> int:
        """The length of a vector."""
        return self.known.matrix.shape[1]

    @cached_property
    def index(self) -> dict[str, int]:
        """The row of each name and alias."""
        return self.aliases | self.known.index

    def everything(self) -> Rows:
        """The known items' vectors."""
        size = len(self.known.ids)
        return Rows([self.known.matrix], np.zeros(size, np.int8), np.arange(size))

    def read(self, vectors: Any) -> Vectors | None:
        """The vectors of new items, which must be like the known ones."""
        if vectors is None:
            return None
        given = read_vectors(vectors, self.known.columns)
        if (dim := given.matrix.shape[1]) != self.dim:
            raise PairlabError(
                f"{given.name} has {count(dim, 'number')} an item; the model takes {self.dim}"
            )
        return given

    def find(self, names: Names, given: Vectors | None = None) -> Rows:
        """Each item's vector: from ``given``, else from the known items, else from the encoder."""
        keys = list(map(key, names.names))
        matrices = [self.known.matrix]
        row = np.fromiter((self.index.get(name, -1) for name in keys), np.int64, len(keys))
        origin = np.zeros(len(keys), np.int8)
        if given:
            there = np.fromiter((given.index.get(name, -1) for name in keys), np.int64, len(keys))
            row, origin = np.where(there < 0, row, there), (there >= 0).astype(np.int8)
            matrices.append(given.matrix)
        if (missing := np.flatnonzero(row < 0)).size:
            new: dict[str, int] = {}
            row[missing] = [new.setdefault(keys[i], len(new)) for i in missing]
            if not self.encoder:
                raise self._no_vector(names, int(missing[0]), len(new) - 1, given)
            origin[missing] = len(matrices)
            matrices.append(self._encoder(list(new)))
        return Rows(matrices, origin, row)

    def _no_vector(self, names: Names, at: int, others: int, given: Vectors | None) -> PairlabError:
        name, places = names.names[at], [self.known, *filter(None, [given])]
        more = f", nor have {count(others, 'other id')}" if others else ""
        hint = suggestion(name, (id_ for place in places for id_ in place.ids[:20_000]))
        advice = " Give it one with --vectors." * (
            len(places) == 1 and self.known.name == "the model"
        )
        where = " or ".join(place.name for place in places)
        return PairlabError(
            f"{names.at(at)}: {quote(name)} has no vector in {where}{more}.{hint}{advice}"
        )

    @cached_property
    def _encoder(self) -> TextEncoder:
        """On another machine the name may mean other weights, so known texts are tried first."""
        assert self.encoder
        if Path(self.encoder).is_absolute() and not Path(self.encoder).is_dir():
            raise PairlabError(
                f"The model's encoder was in {self.encoder}, which is gone. "
                "Say where it is now with --encoder"
            )
        encoder = make_encoder(self.encoder)
        then, now = self.known.matrix[:3], encoder(list(map(key, self.known.ids[:3])))
        if now.shape != then.shape or np.abs(now - then).max() > 0.02 * np.abs(then).max():
            raise PairlabError(
                f"The encoder '{self.encoder}' gives other vectors than it did when the model was "
                "fitted. Name the original with --encoder, or fit again"
            )
        return encoder
