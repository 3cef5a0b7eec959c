"""Encoder → scaler → head, as the one module that a run trains, selects, tests and saves."""

import copy
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pairlab.common.progress import progress
from pairlab.encoders.items import ItemEncoder
from pairlab.heads import Cosine, FactorisedHead, Head
from pairlab.heads.similarity import SimilarityHead
from pairlab.metrics.scores import as_scores

CHUNK = 2048  # Items or pairs encoded at once.


class Mix(NamedTuple):
    """The score is ``head`` · d(x, y) + ``cosine`` · (1 − the cosine of the encoder's vectors)."""

    head: float = 1.0
    cosine: float = 0.0


HEAD_ALONE = Mix(1.0, 0.0)
COSINE_ALONE = Mix(0.0, 1.0)


class Tower(nn.Module):
    """One side's encoder and scaler: ids ``(n,)`` → the head's inputs ``(n, width)``."""

    _scaled: Tensor | None

    def __init__(self, encoder: ItemEncoder, scaler: nn.Module) -> None:
        super().__init__()
        self.encoder, self.scaler = encoder, scaler
        self.register_buffer("_scaled", None, persistent=False)

    def forward(self, ids: np.ndarray) -> Tensor:
        if self._scaled is not None:
            return self._scaled[ids]
        return self.scaler(self.encoder(ids))

    def scale_once(self, parts: Sequence[np.ndarray]) -> None:
        """Keep the inputs of these ids, if they cannot change. No other id may be asked for.

        That pays where the scaler costs more than the head, as a PCA of pixels does.
        """
        if any(weight.requires_grad for weight in self.parameters()):
            return
        scaled = torch.cat([self(ids) for ids in parts])
        self._scaled = scaled.new_full((self.encoder.size, scaled.shape[1]), torch.nan)
        self._scaled[np.concatenate(parts)] = scaled


class Scorer(nn.Module):
    """Scores items by their ids. Lower is more related.

    Where sources and targets are the same kind of item, one tower serves both. In a mix with the
    cosine, a factorised head's d is its inner product, so that the sum is one too.
    """

    def __init__(self, source: Tower, target: Tower, head: Head, mix: Mix = HEAD_ALONE) -> None:
        super().__init__()
        self.source, self.target, self.head, self.mix = source, target, head, mix
        self.cosine = Cosine(source.encoder.dim)
        self.symmetric = head.symmetric
        self.factorised = isinstance(head, FactorisedHead)
        self.training = head.training

    def over(self, sources: ItemEncoder, targets: ItemEncoder) -> "Scorer":
        """The same weights, for other items."""
        like = next(self.source.buffers())
        towers = [
            Tower(encoder.matched_to(like), tower.scaler)
            for encoder, tower in ((sources, self.source), (targets, self.target))
        ]
        return Scorer(towers[0], towers[1], self.head, self.mix)

    def mixed(self, mix: Mix) -> "Scorer":
        """The same weights, in another mix."""
        return Scorer(self.source, self.target, self.head, mix)

    def cosine_alone(self) -> "Scorer":
        """The cosine distance of the encoder's vectors, as a scorer of its own."""
        return untrained(self.source.encoder, self.target.encoder)

    def exact(self) -> "Scorer":
        """A frozen copy in float64, where a small gap or a negative sign is not rounding."""
        plain = self.over(self.source.encoder.frozen(), self.target.encoder.frozen())
        return copy.deepcopy(plain).double().eval().requires_grad_(False)

    def forward(self, sources: np.ndarray, targets: np.ndarray) -> Tensor:
        """Aligned ids ``(n,)`` and ``(n,)`` → scores ``(n,)``."""
        return self.combine(self.encode_source(sources), self.encode_target(targets))

    @torch.no_grad()
    def pairs(self, pairs: np.ndarray) -> Tensor:
        """:meth:`forward` for any number of pairs ``(n, 2)``. Pairs of equal inputs tie."""
        if not len(pairs):
            return torch.empty(0)
        sources = pairs[self.source.encoder.first_equal(pairs[:, 0]), 0].astype(np.int64)
        targets = pairs[self.target.encoder.first_equal(pairs[:, 1]), 1]
        keys, position = np.unique(
            sources * self.target.encoder.size + targets, return_inverse=True
        )
        scores = []
        for start in progress("Scoring", None, iterable=range(0, len(keys), CHUNK), unit="block"):
            x, y = np.divmod(keys[start : start + CHUNK], self.target.encoder.size)
            encoded = _once_each(self.encode_source, x), _once_each(self.encode_target, y)
            scores.append(self.combine(*encoded))
        return as_scores(torch.cat(scores))[position]

    @torch.no_grad()
    def matrix(self, sources: np.ndarray, targets: np.ndarray) -> Tensor:
        """Ids ``(n,)`` and ``(m,)`` → all scores ``(n, m)``. Equal inputs tie."""
        scores = self.combine_all(self.all_sources(sources), self.all_targets(targets))
        tie_columns_(scores, self.target.encoder.first_equal(targets))
        tie_columns_(scores.T, self.source.encoder.first_equal(sources))
        return scores

    def encode_source(self, ids: np.ndarray) -> Tensor:
        """``(n,)`` → ``(n, w)``: all that :meth:`combine` needs of each source."""
        if not self.mix.cosine:
            return self.head.encode_source(self.source(ids))
        x = self.source.encoder(ids)
        own = self.head.encode_source(self.source.scaler(x))
        if self.factorised:
            own = own * self.mix.head
        return torch.cat([own, self.cosine.encode_source(x) * self.mix.cosine], -1)

    def encode_target(self, ids: np.ndarray) -> Tensor:
        """``(m,)`` → ``(m, w)``: all that :meth:`combine` needs of each target."""
        if not self.mix.cosine:
            return self.head.encode_target(self.target(ids))
        y = self.target.encoder(ids)
        own = self.head.encode_target(self.target.scaler(y))
        return torch.cat([own, self.cosine.encode_target(y)], -1)

    def encode_both(self, ids: np.ndarray) -> tuple[Tensor, Tensor]:
        """Items of one kind in both roles, in float32 or better, from one pass where possible."""
        if isinstance(self.head, SimilarityHead) and not self.mix.cosine:
            return self.head.encode(self.source(ids))
        sources, targets = self.encode_source(ids), self.encode_target(ids)
        dtype = torch.promote_types(sources.dtype, torch.float32)
        return sources.to(dtype), targets.to(dtype)

    def all_sources(self, ids: np.ndarray) -> Tensor:
        """:meth:`encode_source` for any number of items, without gradients."""
        return encode_in_chunks(lambda rows: self.encode_source(ids[rows]), len(ids))

    def all_targets(self, ids: np.ndarray) -> Tensor:
        """:meth:`encode_target` for any number of items, without gradients."""
        return encode_in_chunks(lambda rows: self.encode_target(ids[rows]), len(ids))

    def combine(self, sources: Tensor, targets: Tensor) -> Tensor:
        """Encodings ``(..., w)`` whose leading dimensions broadcast → scores ``(...)``."""
        if not self.mix.cosine:
            return self.head.combine(sources, targets)
        if self.factorised:
            return (sources * targets).sum(-1)
        (x, u), (y, v) = self._head_and_cosine(sources), self._head_and_cosine(targets)
        return self.mix.head * self.head.combine(x, y) + (u * v).sum(-1)

    def combine_all(self, sources: Tensor, targets: Tensor) -> Tensor:
        """Encodings ``(n, w)`` and ``(m, w)`` → scores ``(n, m)``."""
        if self.mix.cosine:
            return self.order(sources, targets)
        return self.head.combine_all(sources, targets)

    def order(self, sources: Tensor, targets: Tensor, out: Tensor | None = None) -> Tensor:
        """:meth:`combine_all`, less a last step that keeps the order. It may write to ``out``."""
        if self.factorised:
            return torch.mm(sources, targets.T, out=out)
        if not self.mix.cosine:
            return self.head.combine_all(sources, targets)
        (x, u), (y, v) = self._head_and_cosine(sources), self._head_and_cosine(targets)
        return torch.addmm(self.head.combine_all(x, y), u, v.T, beta=self.mix.head)

    def _head_and_cosine(self, encodings: Tensor) -> tuple[Tensor, Tensor]:
        width = self.source.encoder.dim + 1
        return encodings[..., :-width], encodings[..., -width:]


def untrained(sources: ItemEncoder, targets: ItemEncoder) -> Scorer:
    """The cosine distance of the encoders' vectors."""
    towers = Tower(sources, nn.Identity()), Tower(targets, nn.Identity())
    return Scorer(*towers, Cosine(sources.dim))


def tie_columns_(scores: Tensor, first_equal: np.ndarray) -> None:
    """Give each column of ``scores`` the values of the first column with an equal input."""
    copies = np.flatnonzero(first_equal != np.arange(len(first_equal)))
    if copies.size:
        scores[:, copies] = scores[:, first_equal[copies]]


@torch.no_grad()
def encode_in_chunks(encode: Callable[[slice], Tensor], count: int, chunk: int = CHUNK) -> Tensor:
    """Stack ``encode(rows)`` over ``count`` rows, with no second copy of the result."""
    result = torch.empty(0)
    for start in range(0, count, chunk):
        part = as_scores(encode(slice(start, start + chunk)), "encoded items")
        if not start:
            result = part.new_empty(count, part.shape[1])
        result[start : start + chunk] = part
    return result


def _once_each(encode: Callable[[np.ndarray], Tensor], ids: np.ndarray) -> Tensor:
    distinct, position = np.unique(ids, return_inverse=True)
    return encode(distinct)[position]
