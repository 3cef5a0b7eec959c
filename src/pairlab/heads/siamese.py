"""The distance-based baseline for similarity learning."""

import torch
from torch import Tensor, nn

from pairlab.heads.base import FactorisedHead, as_source, as_target
from pairlab.heads.offset import far_centre, squared_distances
from pairlab.heads.similarity import SimilarityHead


class Siamese(FactorisedHead, SimilarityHead):
    """d(x, y) = ‖f(x) − f(y)‖² − b, with b learned.

    f is the structured head's network, but with ``width`` outputs a class instead of one.
    """

    def __init__(
        self,
        dim: int,
        classes: int,
        backbone: str = "mlp",
        hidden: int = 64,
        shared: bool = False,
        gain: float = 1.0,
        a: float = 0.3,
        width: int = 8,
    ) -> None:
        super().__init__(dim, classes, width, backbone, hidden, shared, gain, a)
        self.bias = nn.Parameter(torch.ones(()))

    def roles(self, outputs: Tensor) -> tuple[Tensor, Tensor]:
        norm = outputs.square().sum(-1)
        return as_source(outputs, norm - self.bias), as_target(-2 * outputs, norm)

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return (self.network(x).to(x.dtype) - self.network(y)).square().sum(-1) - self.bias

    def matrix(self, x: Tensor, y: Tensor) -> Tensor:
        centre = far_centre(self.network, self.network, x, y)
        if centre is None:
            return super().matrix(x, y)
        return squared_distances(self.network(x) - centre, self.network(y) - centre) - self.bias
