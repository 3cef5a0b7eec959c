"""A network on the concatenated pair."""

from torch import Tensor, nn

from pairlab.heads.base import Head


class MLP(Head):
    """d(x, y) = wᵀ relu(W [x; y] + b), with ``width`` hidden units.

    W is kept as its two halves, so that each item passes through it once.
    """

    def __init__(self, dim: int, width: int = 128) -> None:
        super().__init__()
        self.source: nn.Module = nn.Linear(dim, width)
        self.target: nn.Module = nn.Linear(dim, width, bias=False)
        self.out = nn.Linear(width, 1, bias=False)

    def encode_source(self, x: Tensor) -> Tensor:
        return self.source(x)

    def encode_target(self, y: Tensor) -> Tensor:
        return self.target(y)

    def combine(self, sources: Tensor, targets: Tensor) -> Tensor:
        return (sources + targets).relu_() @ self.out.weight[0]
