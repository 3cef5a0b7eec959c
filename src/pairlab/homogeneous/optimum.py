"""The max-margin problem, min ½‖θ‖² subject to qᵢ(θ) ≥ 1, and how near a model is to solving it."""

import math
from typing import Any

import numpy as np
import torch
from scipy.optimize import nnls
from torch import Tensor, nn

from pairlab.homogeneous.degree import evaluating, weights
from pairlab.homogeneous.measure import flatten
from pairlab.metrics.margins import signed_margins, signs


def hard_margin(x: Tensor, labels: Any) -> float:
    """max over ‖w‖ = 1 of minᵢ yᵢ⟨w, xᵢ⟩, for ``x`` ``(n, ...)``: the SVM without a bias.

    NaN if no w separates the data. The margin is the distance from 0 to the convex hull of the
    yᵢxᵢ, which an active-set method finds exactly, with no gradient descent.

    >>> round(hard_margin(torch.tensor([[3.0, 1.0], [-3.0, 1.0]]), [1, -1]), 12)
    3.0
    """
    points = (x.detach().flatten(1).cpu().double() * signs(labels)[:, None]).numpy()
    radius = np.linalg.norm(points, axis=1).max() or 1.0
    system = np.vstack([points.T / radius, np.ones(len(points))])
    shares = nnls(system, np.r_[np.zeros(points.shape[1]), 1], maxiter=50 * len(points))[0]
    margin = float(np.linalg.norm(shares @ points) / shares.sum())
    return margin if margin > 1e-10 * radius else math.nan


def kkt_residual(model: nn.Module, x: Tensor, labels: Any, degree: float) -> float:
    """How far θ's direction is from a KKT point, from 0 to 1; NaN unless θ separates the data.

    It is the least √(ε² + δ²) over multipliers λ ≥ 0, with ε = ‖θ − Σ λᵢ∇qᵢ‖ / ‖θ‖ for
    stationarity and δ = L Σ λᵢ(qᵢ − min q) / ‖θ‖² for slackness. At a kink it tries autograd's
    subgradient only, so for ReLU it is an upper bound. Holds n gradients in memory.
    """
    theta, margins, gradients = list(weights(model).values()), [], []
    with evaluating(model), torch.enable_grad():
        for row, sign in zip(x.split(1), signs(labels).split(1), strict=True):
            q = signed_margins(model(row), sign)
            margins.append(q.detach())
            gradients.append(flatten(torch.autograd.grad(q, theta, materialize_grads=True)))
    q, flat = torch.cat(margins), flatten(theta).detach()
    if not q.min() > 0:
        return math.nan
    columns = torch.cat([torch.stack(gradients, 1), degree * (q - q.min())[None] / flat.norm()])
    target = torch.cat([flat, flat.new_zeros(1)])
    system = torch.cat([columns, target[:, None]], 1)
    # The QR factor poses the same problem with at most n + 1 rows.
    small = torch.linalg.qr(system / system.norm(dim=0), mode="r").R.cpu().numpy()
    return float(nnls(small[:, :-1], small[:, -1], maxiter=50 * len(q))[1])


def path_residual(theta: Tensor, earlier: Tensor) -> float:
    """The sine of the angle between the flat weights ``theta`` and their move from ``earlier``.

    Descent moves along Σ λᵢ∇qᵢ with λ ≥ 0, mixing the gradients on both sides of every kink that
    it follows. So for a short move at a small loss, this is the ε of :func:`kkt_residual` with
    the subgradients that training itself found. It is 1 for a move that does not lengthen θ.

    >>> round(path_residual(torch.tensor([4.0, 3.0]), earlier=torch.tensor([3.0, 3.0])), 6)
    0.6
    """
    move = theta - earlier
    along = theta @ move
    if not along > 0:
        return 1.0
    return float((theta - along / (move @ move) * move).norm() / theta.norm())
