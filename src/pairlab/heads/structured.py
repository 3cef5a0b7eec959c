"""Structured ReLU networks (Zhou, Wang and Zhou, arXiv 2405.06415)."""

import torch
from torch import Tensor

from pairlab.common.errors import PairlabError
from pairlab.heads import relu
from pairlab.heads.base import CHUNK, FactorisedHead, as_source, as_target
from pairlab.heads.similarity import SimilarityHead

BOUND = 2.0  # M: each hᵢ is clipped to [−M, M], where φ is right.
EDGE = 0.98  # The log-odds are exact for η between 0.01 and 0.99.


class Structured(SimilarityHead):
    """t(x, y) = 1 − 2 Σᵢ φ(hᵢ(x), hᵢ(y)), with a ReLU network hᵢ for each class.

    φ is the sawtooth product of ``depth`` layers. The score is t, and the paper's d is
    ``head.metric(t)`` = F_a(t), which is flat outside [−a, a] and so can neither rank nor train.

    It computes the function of :func:`relu.product` in closed form, without running its layers.
    """

    def __init__(
        self,
        dim: int,
        classes: int,
        backbone: str = "mlp",
        hidden: int = 64,
        shared: bool = False,
        gain: float = 2.45,
        a: float = 0.3,
        depth: int = 6,
    ) -> None:
        super().__init__(dim, classes, 1, backbone, hidden, shared, gain, a)
        if not isinstance(depth, int) or depth < 1:
            raise PairlabError(f"depth is {depth!r}; it must be a whole number of at least 1")
        self.depth = depth

    def roles(self, outputs: Tensor) -> tuple[Tensor, Tensor]:
        # Two of φ's three squares depend on one item only: their sum is the last column.
        u = outputs.clamp(-BOUND, BOUND) / (2 * BOUND)
        squares = relu.square_closed_form(u, self.depth).sum(-1, keepdim=True)
        encoding = torch.cat([u, squares], -1)
        return encoding, encoding

    def combine(self, sources: Tensor, targets: Tensor) -> Tensor:
        return self._score((sources + targets).movedim(-1, 0))

    def combine_all(self, sources: Tensor, targets: Tensor, chunk: int = CHUNK) -> Tensor:
        # Classes first, for long inner loops; small blocks, as every operation rereads them.
        rows = max(1, chunk // 8 // max(1, targets.numel()))
        left, right = sources.T.contiguous()[:, :, None], targets.T.contiguous()[:, None]
        return torch.cat([self._score(block + right) for block in left.split(rows, 1)])

    def combine_listed(self, sources: Tensor, targets: Tensor, pairs: Tensor) -> Tensor:
        rows, columns = pairs[:, None].expand(2, sources.shape[1], -1)
        return self._score(sources.T.gather(1, rows) + targets.T.gather(1, columns))

    def log_odds(self, scores: Tensor) -> Tensor:
        """log((1 − η) / η) for η = Σᵢ φ = (1 − t) / 2, continued by its tangents near 0 and 1."""
        inside = scores.clamp(-EDGE, EDGE)
        return 2 * inside.atanh() + (scores - inside) * (2 / (1 - EDGE**2))

    def _score(self, sums: Tensor) -> Tensor:
        joint, own = sums.split([len(sums) - 1, 1])
        return 1 - 4 * BOUND**2 * (relu.square_closed_form(joint, self.depth).sum(0) - own[0])


class StructuredExact(FactorisedHead, Structured):
    """t(x, y) = 1 − 2 ⟨h(x), h(y)⟩: the exact product, so all pairs cost one matrix product."""

    def __init__(
        self,
        dim: int,
        classes: int,
        backbone: str = "mlp",
        hidden: int = 64,
        shared: bool = False,
        gain: float = 2.45,
        a: float = 0.3,
    ) -> None:
        super().__init__(dim, classes, backbone, hidden, shared, gain, a)

    def roles(self, outputs: Tensor) -> tuple[Tensor, Tensor]:
        h = outputs.clamp(-BOUND, BOUND)
        one = torch.ones_like(h[..., 0])
        return as_source(h, one), as_target(-2 * h, torch.zeros_like(one))
