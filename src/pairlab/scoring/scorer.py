"""From raw vectors to scores: scaling, a head, and a share of the untrained cosine distance."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from pairlab.encoders.scaling import Scaler
from pairlab.heads import Cosine, FactorisedHead, Head


class Mix(NamedTuple):
    """The score is ``head`` · d(x, y) + ``cosine`` · (1 − cos(x, y))."""

    head: float = 1.0
    cosine: float = 0.0


UNTRAINED = Mix(0.0, 1.0)


class Scorer(Head):
    """A head that takes unscaled vectors. ``config`` holds the arguments that rebuild ``head``.

    In a mix, a factorised head's d is its inner product, so that the sum is one too.
    """

    def __init__(
        self,
        head: Head,
        config: dict[str, Any],
        scalers: tuple[nn.Module, nn.Module],
        dim: int,
        mix: Mix = Mix(),  # noqa: B008 - a tuple
    ) -> None:
        super().__init__()
        self.head, self.config, self.mix = head, config, mix
        self.source_scaler, self.target_scaler = scalers
        self.cosine, self.dim = Cosine(dim), dim
        self.symmetric = head.symmetric
        self.factorised = isinstance(head, FactorisedHead)
        self.eval().requires_grad_(False)

    def mixed(self, mix: Mix) -> "Scorer":
        """The same weights in another mix."""
        scalers = self.source_scaler, self.target_scaler
        return Scorer(self.head, self.config, scalers, self.dim, mix)

    def encode_source(self, x: Tensor) -> Tensor:
        own = self.head.encode_source(self.source_scaler(x))
        if not self.mix.cosine:
            return own
        own = own * self.mix.head if self.factorised else own
        return torch.cat([own, self.cosine.encode_source(x) * self.mix.cosine], -1)

    def encode_target(self, y: Tensor) -> Tensor:
        own = self.head.encode_target(self.target_scaler(y))
        return torch.cat([own, self.cosine.encode_target(y)], -1) if self.mix.cosine else own

    def combine(self, sources: Tensor, targets: Tensor) -> Tensor:
        if not self.mix.cosine:
            return self.head.combine(sources, targets)
        if self.factorised:
            return (sources * targets).sum(-1)
        (x, u), (y, v) = self._parts(sources), self._parts(targets)
        return self.mix.head * self.head.combine(x, y) + (u * v).sum(-1)

    def combine_all(self, sources: Tensor, targets: Tensor, chunk: int = 0) -> Tensor:
        return (
            self.order(sources, targets)
            if self.mix.cosine
            else self.head.combine_all(sources, targets)
        )

    def order(self, sources: Tensor, targets: Tensor) -> Tensor:
        """:meth:`combine_all`, short of a last step that keeps the order."""
        if self.factorised:
            return sources @ targets.T
        if not self.mix.cosine:
            return self.head.combine_all(sources, targets)
        (x, u), (y, v) = self._parts(sources), self._parts(targets)
        return torch.addmm(self.head.combine_all(x, y), u, v.T, beta=self.mix.head)

    def _parts(self, encodings: Tensor) -> tuple[Tensor, Tensor]:
        return encodings[..., : -self.dim - 1], encodings[..., -self.dim - 1 :]


def untrained_scorer(dim: int) -> Scorer:
    """The cosine distance of raw vectors."""
    return Scorer(Cosine(dim), {}, (Scaler(dim, "none"), Scaler(dim, "none")), dim)
