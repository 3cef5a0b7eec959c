"""Keeping the digits of points that lie close together, far from the origin.

There ‖u‖² + ‖v‖² − 2⟨u, v⟩ is a small difference of large numbers. Aligned pairs avoid it by
subtracting first, and a matrix by moving the origin to the points.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from pairlab.heads.base import as_source, as_target, inner_products

Map = Callable[[Tensor], Tensor]
SAMPLE = 8  # Rows of each side that show where the points lie.
FAR = 1000  # A squared offset of this many variances costs three of float32's seven digits.


def difference(source: Map, target: Map, x: Tensor, y: Tensor) -> Tensor:
    """source(x) − target(y). One linear map for both is applied after subtracting."""
    if source is target and isinstance(source, nn.Linear) and source.bias is None:
        return source(x - y)
    return source(x) - target(y)


@torch.no_grad()
def far_centre(source: Map, target: Map, x: Tensor, y: Tensor) -> Tensor | None:
    """The centre ``(1, w)`` of source(x) and target(y), if it is far out for their spread."""
    if not len(x) or not len(y):
        return None
    points = torch.cat([source(_sample(x)), target(_sample(y))])
    centre = points.mean(0, keepdim=True)
    return centre if centre.norm() > (FAR / len(points)) ** 0.5 * (points - centre).norm() else None


def squared_distances(u: Tensor, v: Tensor) -> Tensor:
    """``(n, w)`` and ``(m, w)`` → ‖uᵢ − vⱼ‖², ``(n, m)``."""
    return inner_products(as_source(u, u.square().sum(-1)), as_target(-2 * v, v.square().sum(-1)))


def _sample(rows: Tensor) -> Tensor:
    return rows[:: max(1, len(rows) // SAMPLE)]
