"""The items that a model knows, and the vectors of new ones."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log, quote, suggestion
from pairlab.encoders import Encoder, Views, spec, views
from pairlab.encoders.items import CachedVectors
from pairlab.io import (
    AS_FOUND,
    Columns,
    Names,
    Reading,
    Vectors,
    as_file,
    key,
    read_names,
    read_vectors,
    stray_id,
)

MORE = ("aliases", "probes", "columns", "prefixes", "obsolete", "named_by_id")
PROBES = 3  # Known items on which an encoder is tried.


class Found(NamedTuple):
    """Some items, as their ``ids`` under ``encoder``. A known item keeps its row as its id."""

    encoder: CachedVectors
    ids: np.ndarray


@dataclass(eq=False)
class Items:
    """Known items with their vectors. With an ``encoder`` they are texts, and else ids."""

    known: Vectors
    encoder: dict[str, Any] | str | None = None
    """What :func:`pairlab.encoders.spec.restore` rebuilds the encoder from."""
    aliases: dict[str, int] = field(default_factory=dict)
    """The rows of other names, such as an ontology's ids."""
    probes: list[tuple[str, str | None]] = field(default_factory=list)
    """The text, and any separate name, that the encoder read of the first few items."""
    columns: Columns = field(default_factory=dict)
    """The columns of the training file, by role. Later files are read by them."""
    prefixes: list[str] = field(default_factory=list)
    """How an ontology's ids start. With ``obsolete``, it tells a wrong id from a new text."""
    obsolete: dict[str, Sequence[str]] = field(default_factory=dict)
    named_by_id: bool = False
    """Whether the names are ids even though there is an encoder, as those of records are."""
    given_encoder: Encoder | None = None
    """An object that stands in for ``encoder``. It is not saved."""
    views: Views = ()
    """What the encoder read of each item, for fine-tuning. It is not saved."""
    frozen: "Items | None" = None
    """Under a tuned encoder, the same items before tuning. A judge reads those."""

    @classmethod
    def of(
        cls, names: Names, encoder: Any = None, vectors: Any = None, reading: Reading = AS_FOUND
    ) -> "Items":
        """Distinct items, with vectors from ``vectors`` or else from ``encoder``."""
        if vectors is not None:
            given = read_vectors(vectors, reading=reading)
            found = cls(given).find(names)
            return cls(Vectors(names.names, given.matrix[found.ids], "the model", given.columns))
        if all(text.replace(".", "").isdigit() for text in names.names):
            log.warning("Every item is a number, and is read as text. Ids need --vectors")
        return cls.encoded(names.names, encoder, list(map(key, names.names)))

    @classmethod
    def encoded(
        cls,
        shown: list[str],
        encoder: Any,
        texts: Sequence[str],
        names: Sequence[str] | None = None,
    ) -> "Items":
        """Items called ``shown``, of which the encoder reads ``texts``, and perhaps ``names``."""
        encoder = spec.make_encoder(encoder)
        log.info(f"Encoding {count(len(texts), 'item')} with {spec.label(encoder)}")
        # Later texts get `encoder` itself, so that their scores are the same on any processor.
        vectors = spec.encode(spec.for_bulk(encoder, len(texts)), texts, names)
        known = Vectors(shown, vectors, "the model")
        probes = [(text, names[i] if names else None) for i, text in enumerate(texts[:PROBES])]
        read = views(encoder, texts, names)
        return cls(known, spec.describe(encoder), probes=probes, given_encoder=encoder, views=read)

    def tuned(self, encoder: Encoder) -> "Items":
        """These items under ``encoder``, which is their own after fine-tuning."""
        *names, texts = (view.inputs for view in self.views)
        new = Items.encoded(self.known.ids, encoder, texts, *names)
        changes = {name: getattr(new, name) for name in ("known", "encoder", "given_encoder")}
        return replace(self, **changes, views=new.views, frozen=self)

    @property
    def dim(self) -> int:
        """The length of a vector."""
        return self.known.matrix.shape[1]

    @cached_property
    def index(self) -> dict[str, int]:
        """The row of each name and alias."""
        return self.aliases | self.known.index

    @property
    def more(self) -> dict[str, Any]:
        """What is saved beside the names, the vectors and the encoder."""
        return {name: getattr(self, name) for name in MORE}

    @property
    def by_id(self) -> bool:
        """Whether an item's name only stands for it, rather than being the text that is encoded."""
        is_image = isinstance(self.encoder, dict) and self.encoder["kind"] == "image"
        return self.named_by_id or is_image or not self.encoder

    def names(self, source: Any, role: str, reading: Reading = AS_FOUND) -> Names:
        """Items of this kind: one, a list, a table, or the path of a file of them."""
        hints: dict[str, Any] = {"by_id": self.by_id, "known": self.index, "fitted": self.columns}
        return read_names(as_file(source), role, reading, **hints)

    def everything(self) -> Found:
        """The known items."""
        return Found(CachedVectors(self.known.matrix), np.arange(len(self.known.ids)))

    def read(self, vectors: Any, reading: Reading = AS_FOUND) -> Vectors | None:
        """The vectors of new items, which must be like the known ones."""
        if vectors is None:
            return None
        given = read_vectors(vectors, self.known.columns, reading)
        if (dim := given.matrix.shape[1]) != self.dim:
            raise PairlabError(
                f"{given.name} has {count(dim, 'number')} an item; the model takes {self.dim}"
            )
        return given

    def find(self, names: Names, given: Vectors | None = None) -> Found:
        """Each item's vector: from ``given``, else from the known items, else from the encoder."""
        keys = list(map(key, names.names))
        matrices = [self.known.matrix]
        ids = np.fromiter((self.index.get(name, -1) for name in keys), np.int64, len(keys))
        if given:
            there = np.fromiter((given.index.get(name, -1) for name in keys), np.int64, len(keys))
            ids = np.where(there < 0, ids, there + len(self.known.matrix))
            matrices.append(given.matrix)
        if (missing := np.flatnonzero(ids < 0)).size:
            new: dict[str, int] = {}
            first = sum(map(len, matrices))
            ids[missing] = [first + new.setdefault(keys[i], len(new)) for i in missing]
            if self.named_by_id or not self.encoder:
                raise self._no_vector(names, int(missing[0]), len(new) - 1, given)
            for row in missing.tolist() if self.prefixes else ():
                if why := stray_id(keys[row], self.prefixes, self.obsolete):
                    raise PairlabError(f"{names.at(row)}: {quote(names.names[row])} {why}")
            matrices.append(self.encode(list(new)))
        return Found(CachedVectors(*matrices), ids)

    def encode(self, texts: Sequence[str], names: Sequence[str] | None = None) -> np.ndarray:
        """The vectors of new texts."""
        return spec.encode(self._checked_encoder, texts, names)

    @property
    def lacks_encoder(self) -> bool:
        """Whether the encoder's folder is gone, or it was an object, which is not saved."""
        if self.frozen:
            return self.frozen.lacks_encoder
        try:
            if self.encoder:
                spec.restore(self.encoder)
        except PairlabError:
            return True
        return False

    def use_encoder(self, encoder: Any) -> None:
        """Encode new items with this object, or with the model of this name or folder.

        A tuned encoder is part of the model, so only the one that it began as can be replaced.
        """
        if self.frozen:
            self.frozen.use_encoder(encoder)
        elif isinstance(encoder, str | os.PathLike):
            assert self.encoder
            self.encoder, self.given_encoder = spec.moved(self.encoder, encoder), None
        else:
            prompt = self.encoder.get("prompt") if isinstance(self.encoder, dict) else None
            self.given_encoder = spec.make_encoder(encoder, prompt)

    def _no_vector(self, names: Names, at: int, others: int, given: Vectors | None) -> PairlabError:
        name, places = names.names[at], [self.known, *filter(None, [given])]
        message = f"{names.at(at)}: {quote(name)} has no vector in "
        message += " or ".join(place.name for place in places)
        if others:
            message += f", nor have {count(others, 'other id')}"
        message += "." + suggestion(name, (id_ for place in places for id_ in place.ids[:20_000]))
        if given is None and not self.named_by_id and self.known.name == "the model":
            message += " Give it one with --vectors."
        return PairlabError(message)

    @cached_property
    def _checked_encoder(self) -> Encoder:
        """On another machine the name may mean other weights, so known texts are tried first."""
        assert self.encoder
        encoder = self.given_encoder or spec.restore(self.encoder)
        if isinstance(self.encoder, dict) and self.encoder["kind"] == "image":
            spec.check_probe(encoder, self.encoder)  # The known images need not be on this machine.
            return encoder
        probes = self.probes or [(key(name), None) for name in self.known.ids[:PROBES]]
        texts = [text for text, _ in probes]
        names = [name for _, name in probes if name is not None] or None
        now = spec.encode(encoder, texts, names)
        spec.check_vectors(encoder, now, self.known.matrix[: len(probes)])
        return encoder
