"""A product and a sign, made of linear maps and ReLUs alone: what defines the structured head."""

from torch import Tensor


def clip(t: Tensor, bound: float) -> Tensor:
    """relu(t + M) − relu(t − M) − M with M = ``bound``: t clamped to [−M, M], elementwise."""
    # The same function, nested so that a large t cannot cancel against itself.
    return bound - (2 * bound - (t + bound).relu()).relu()


def sign(t: Tensor, a: float) -> Tensor:
    """F_a(t) = (relu(t + a) − relu(t − a) − a) / a, elementwise: sgn(t) outside [−a, a]."""
    return clip(t, a) / a


def square(t: Tensor, depth: int) -> Tensor:
    """f_s(|t|) = |t| − Σ_{k≤s} tentᵏ(|t|) / 4ᵏ with s = ``depth``, elementwise.

    On [−1, 1] it exceeds t² by at most 4⁻ˢ / 4.
    """
    total = tooth = t.relu().mul(2).sub_(t)
    for k in range(1, depth + 1):
        tooth = tooth.sub((tooth - 2.0**-k).relu_(), alpha=2)  # tentᵏ / 2ᵏ
        total = total.sub(tooth, alpha=2.0**-k)
    return total


def square_closed_form(t: Tensor, depth: int) -> Tensor:
    """:func:`square` on [−1, 1], at the same cost for any ``depth``.

    That function joins the points of t² at the multiples of 2⁻ˢ by straight lines.
    """
    gap = 2.0**-depth
    left = t.detach().div(gap).floor_().mul_(gap)
    right = left + gap
    return t * (left + right) - left * right


def product(u: Tensor, v: Tensor, depth: int, bound: float = 1.0) -> Tensor:
    """φ(u, v) = 2M² [f_s(|u + v| / 2M) − f_s(|u| / 2M) − f_s(|v| / 2M)], elementwise.

    It is within M² · 4⁻ˢ of uv on [−M, M]², where M = ``bound``, and wrong outside.

    >>> import torch
    >>> product(torch.tensor(0.5), torch.tensor(-0.25), depth=3)
    tensor(-0.1250)
    """
    u, v = u / (2 * bound), v / (2 * bound)
    return 2 * bound**2 * (square(u + v, depth) - (square(u, depth) + square(v, depth)))
