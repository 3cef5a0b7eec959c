"""The contract of a head: encode sources, encode targets, combine."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

CHUNK = 1 << 20  # Elements in one block of an unfactorised head: about a processor's cache.
ROWS = 2048  # Items encoded at once, so that the layers' outputs stay in that cache.
LARGE = 1 << 23  # Elements from which a new tensor's memory comes fresh from the system.
SCORE_METHODS = {"encode", "encode_source", "encode_target", "roles", "combine", "link"}


class Head(nn.Module, ABC):
    """A score for an ordered pair. Lower is more related.

    ``symmetric`` promises d(x, y) = d(y, x) and ``nonnegative`` promises d ≥ 0, both for any
    weights and up to rounding. ``one_pass`` says that :meth:`encode` costs about as much as one
    role does, because the roles share their layers.
    """

    symmetric: bool = False
    nonnegative: bool = False
    one_pass: bool = False

    def __init_subclass__(cls, **options: Any) -> None:
        """A subclass that changes a role must not inherit the single pass for the old roles."""
        super().__init_subclass__(**options)
        if vars(cls).keys() & {"encode_source", "encode_target"} and "encode" not in vars(cls):
            cls.one_pass = False

    @abstractmethod
    def encode_source(self, x: Tensor) -> Tensor:
        """``(n, dim)`` → ``(n, w)``: all that :meth:`combine` needs of each source."""

    @abstractmethod
    def encode_target(self, y: Tensor) -> Tensor:
        """``(m, dim)`` → ``(m, w)``: all that :meth:`combine` needs of each target."""

    def encode(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """``(n, dim)`` → the encodings of the same items as sources and as targets."""
        return self.encode_source(x), self.encode_target(x)

    @abstractmethod
    def combine(self, sources: Tensor, targets: Tensor) -> Tensor:
        """Encodings ``(..., w)`` whose leading dimensions broadcast → scores ``(...)``."""

    def combine_all(self, sources: Tensor, targets: Tensor, chunk: int = CHUNK) -> Tensor:
        """Encodings ``(n, w)`` and ``(m, w)`` → scores ``(n, m)``, ``chunk`` elements at a time."""
        chunk *= 64 if sources.is_cuda else 1  # A GPU gains from large blocks, not from a cache.
        pairs = max(1, chunk // sources.shape[-1])
        columns = max(1, min(len(targets), pairs // 16))
        blocks = targets.split(columns)
        return torch.cat(
            [
                torch.cat([self.combine(rows[:, None], block[None]) for block in blocks], dim=1)
                for rows in sources.split(pairs // columns)
            ]
        )

    def combine_listed(self, sources: Tensor, targets: Tensor, pairs: Tensor) -> Tensor:
        """The cells ``(k,)`` of :meth:`combine_all` at ``pairs`` ``(2, k)``: rows, then columns."""
        return self.combine(sources.index_select(0, pairs[0]), targets.index_select(0, pairs[1]))

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        """Aligned rows ``(n, dim)`` and ``(n, dim)`` → scores ``(n,)``."""
        return self.combine(self.encode_source(x), self.encode_target(y))

    def matrix(self, x: Tensor, y: Tensor) -> Tensor:
        """``(n, dim)`` and ``(m, dim)`` → all scores ``(n, m)``. Each row is encoded once."""
        return self.combine_all(_encode(self.encode_source, x), _encode(self.encode_target, y))


class FactorisedHead(Head):
    """A head whose score is an increasing function of ⟨encode_source(x), encode_target(y)⟩.

    All pairs cost one matrix product, and the encodings suit an inner-product index. Such a
    product loses digits for close points far from the origin, so the distances among these heads
    have their own ``forward`` and ``matrix``.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        """A subclass that changes the score must not inherit our formulas for the old one."""
        super().__init_subclass__(**options)
        if vars(cls).keys() & SCORE_METHODS:
            for name in ("forward", "matrix"):
                if name not in vars(cls) and getattr(cls, name).__module__.startswith("pairlab."):
                    setattr(cls, name, getattr(Head, name))

    def link(self, inner: Tensor) -> Tensor:
        """The increasing function."""
        return inner

    def combine(self, sources: Tensor, targets: Tensor) -> Tensor:
        return self.link((sources * targets).sum(-1))

    def combine_all(self, sources: Tensor, targets: Tensor, chunk: int = CHUNK) -> Tensor:
        return self.link(inner_products(sources, targets))

    def combine_listed(self, sources: Tensor, targets: Tensor, pairs: Tensor) -> Tensor:
        # The whole matrix product costs less than gathering each pair's two rows.
        cells = pairs[0] * len(targets) + pairs[1]
        return self.combine_all(sources, targets).flatten().index_select(0, cells)


def inner_products(sources: Tensor, targets: Tensor) -> Tensor:
    """``(n, w)`` and ``(m, w)`` → ``(n, m)``."""
    n, m = len(sources), len(targets)
    plain = sources.is_cpu and sources.dtype == torch.float32 and not torch.is_grad_enabled()
    if not plain or n * m < LARGE:
        return sources @ targets.T
    # NumPy asks for huge pages. On torch's small ones, page faults take a third of the time.
    return torch.mm(sources, targets.T, out=torch.from_numpy(np.empty((n, m), np.float32)))


def _encode(encode: Callable[[Tensor], Tensor], items: Tensor) -> Tensor:
    if len(items) <= ROWS:
        return encode(items)
    return torch.cat([encode(rows) for rows in items.split(ROWS)])


def as_source(q: Tensor, a: Tensor) -> Tensor:
    """[q, a, 1], whose inner product with :func:`as_target` is a + b + ⟨q, k⟩."""
    return torch.cat([q, a[..., None], torch.ones_like(q[..., :1])], dim=-1)


def as_target(k: Tensor, b: Tensor) -> Tensor:
    """[k, 1, b]; see :func:`as_source`."""
    return torch.cat([k, torch.ones_like(k[..., :1]), b[..., None]], dim=-1)
