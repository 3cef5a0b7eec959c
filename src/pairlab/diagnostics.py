"""Why a Bregman head prefers one direction."""

from typing import NamedTuple

import torch
from torch import Tensor

from pairlab.heads import Bregman, Head


class GapParts(NamedTuple):
    """Two ``(n,)`` tensors that sum to the directional gap."""

    roles: Tensor
    """What the two projections add. Zero when P_s = P_t."""
    curvature: Tensor
    """What the divergence's own asymmetry adds. Zero when φ is quadratic."""


def directional_gap(head: Head, x: Tensor, y: Tensor) -> Tensor:
    """d(x, y) − d(y, x) for aligned rows ``(n, dim)`` → ``(n,)``. Negative prefers x → y."""
    return head(x, y) - head(y, x)


def gap_parts(head: Bregman, x: Tensor, y: Tensor) -> GapParts:
    """Split the gap of aligned rows ``(n, dim)`` by its two causes.

    The divergence's symmetric part is S(u, v) = ½⟨∇φ(u) − ∇φ(v), u − v⟩. Then
    ``roles`` = S(P_s x, P_t y) − S(P_s y, P_t x), and ``curvature`` is the rest.
    """

    def symmetric_part(source: Tensor, target: Tensor) -> Tensor:
        u, v = head.source(source), head.target(target)
        slopes = [head.potential.value_and_gradient(point)[1] for point in (u, v)]
        return ((slopes[0] - slopes[1]) * (u - v)).sum(-1) / 2

    roles = symmetric_part(x, y) - symmetric_part(y, x)
    return GapParts(roles, directional_gap(head, x, y) - roles)


def hessian(head: Bregman, y: Tensor) -> Tensor:
    """∇²φ(P_t y), ``(n, dim)`` → ``(n, w, w)``. Near v = P_t y, D ≈ ½ (u − v)ᵀ ∇²φ(v) (u − v)."""
    root = head.potential.hessian_root(head.target(y))
    identity = torch.eye(root.shape[-1], dtype=root.dtype, device=root.device)
    return root.mT @ root + 2 * head.potential.quadratic * identity


def hessian_trace(head: Bregman, y: Tensor) -> Tensor:
    """tr ∇²φ(P_t y), ``(n, dim)`` → ``(n,)``: how sharply the score rises around each target."""
    v = head.target(y)
    traces = [head.potential.hessian_root(part).square().sum((1, 2)) for part in v.split(16)]
    return torch.cat(traces) + 2 * head.potential.quadratic * v.shape[-1]


def least_eigenvalue(head: Bregman, y: Tensor) -> Tensor:
    """The least eigenvalue of ∇²φ(P_t y), ``(n, dim)`` → ``(n,)``. At least 2λ."""
    return torch.cat([torch.linalg.eigvalsh(hessian(head, part))[:, 0] for part in y.split(16)])
