"""The maps from an item's features to a head's own space."""

import copy

from torch import Tensor, nn


class Residual(nn.Module):
    """u = Wx + V gelu(Ux + b) + c, with ``expand`` hidden units.

    W starts orthogonal and V at zero, so training begins from the encoder's own geometry.
    """

    def __init__(self, dim: int, width: int, expand: int) -> None:
        super().__init__()
        self.linear = nn.Linear(dim, width, bias=False)
        self.up, self.down = nn.Linear(dim, expand), nn.Linear(expand, width)
        # The gain gives standardised inputs a variance of 1 in every output.
        nn.init.orthogonal_(self.linear.weight, gain=max(1.0, width / dim) ** 0.5)
        nn.init.zeros_(self.down.weight)
        nn.init.zeros_(self.down.bias)

    def forward(self, x: Tensor) -> Tensor:
        return self.linear(x) + self.down(nn.functional.gelu(self.up(x)))


def projection(dim: int, width: int, expand: int, bias: bool = False) -> nn.Module:
    """A linear map, or with ``expand`` > 0 a :class:`Residual` one."""
    return Residual(dim, width, expand) if expand else nn.Linear(dim, width, bias=bias)


def role_projections(
    dim: int, width: int, expand: int, equal_start: bool = False
) -> tuple[nn.Module, nn.Module]:
    """One :func:`projection` for sources and one for targets.

    With ``equal_start`` they begin as the same map, so that similar items begin close. Residual
    ones always do.
    """
    source, target = projection(dim, width, expand), projection(dim, width, expand)
    if isinstance(source, Residual):
        target.linear = copy.deepcopy(source.linear)
    elif equal_start:
        target = copy.deepcopy(source)
    return source, target
