"""A network on the concatenated pair."""

from torch import Tensor, nn

from pairlab.heads.base import Head
from pairlab.heads.projection import role_projections


class MLP(Head):
    """d(x, y) = wᵀ relu(W [x; y] + b), with ``width`` hidden units.

    W is kept as its two halves, so that each item passes through it once. With ``equal_start``
    or ``expand`` it begins as a distance, like the other heads: Σ relu(Wx − Wy) / 10.
    """

    def __init__(
        self, dim: int, width: int = 128, expand: int = 0, equal_start: bool = False
    ) -> None:
        super().__init__()
        self.source: nn.Module
        self.target: nn.Module
        if expand:
            self.source, self.target = role_projections(dim, width, expand)
        else:
            self.source, self.target = nn.Linear(dim, width), nn.Linear(dim, width, bias=False)
        self.out = nn.Linear(width, 1, bias=False)
        if expand or equal_start:
            name = "linear.weight" if expand else "weight"
            self.target.get_parameter(name).data.copy_(-self.source.get_parameter(name).data)
            nn.init.constant_(self.out.weight, 0.1)

    def encode_source(self, x: Tensor) -> Tensor:
        return self.source(x)

    def encode_target(self, y: Tensor) -> Tensor:
        return self.target(y)

    def combine(self, sources: Tensor, targets: Tensor) -> Tensor:
        return (sources + targets).relu_() @ self.out.weight[0]
