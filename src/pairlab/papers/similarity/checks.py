"""The true metric's properties, against minimisers that a linear program finds."""

import numpy as np
import torch
from scipy import sparse, stats
from scipy.optimize import linprog


def true_metric(points: int = 30) -> dict[str, float]:
    """The minimiser over all tables d(x, x'), symmetric or not, is sgn(1 − 2η), and symmetric."""
    chances = _chances(points)
    best = _minimiser(chances)
    error = np.maximum(np.abs(best - np.sign(1 - 2 * chances @ chances.T)), np.abs(best - best.T))
    return {"error_max": float(error.max()), "cases": best.size}


def bias_shift(points: int = 20, biases: int = 4) -> dict[str, float]:
    """The minimiser of E(1 + τ(d − b))₊ is that of E(1 + τd)₊, plus b."""
    chances = _chances(points)
    plain = _minimiser(chances)
    shifts = (3 * torch.randn(biases)).tolist()
    error = max(np.abs(_minimiser(chances, b) - b - plain).max() for b in shifts)
    return {"error_max": float(error), "cases": biases * plain.size}


def continuous_labels(points: int = 20) -> dict[str, float]:
    """A Gaussian label cut into ever finer bins: η falls to 0 and the minimiser becomes 1.

    η is at most the bin width times the largest density. Two bins must still give both answers,
    or the check would be empty.
    """
    label = stats.norm(torch.randn(points, 1).numpy(), 0.2 + torch.rand(points, 1).numpy())
    peak, errors = label.pdf(label.mean()).max(), []
    for bins in (2, 256, 1024):
        chances = np.diff(label.cdf(np.linspace(-16, 16, bins + 1)))
        best = _minimiser(chances)
        errors.append(np.abs(best - 1).max() if bins > 2 else abs(np.ptp(best) - 2))
        errors.append((chances @ chances.T).max() - peak * 32 / bins)
    return {"error_max": float(max(errors)), "cases": 3 * points**2}


def self_distance(points: int = 30) -> dict[str, float]:
    """P_x = (3/5, 1/5, 1/5) is nearer to (1, 0, 0) than to itself.

    That cannot happen to an x with ‖P_x‖² > ½, nor where all P_x have one length.
    """
    example = _minimiser(np.array([[0.6, 0.2, 0.2], [1.0, 0.0, 0.0]]))
    errors = [np.abs(example[0] - [1, -1])]
    chances = _chances(points)
    shuffled = np.array([row[torch.randperm(3).numpy()] for row in np.tile(chances[0], (6, 1))])
    for table, rows in ((chances, (chances**2).sum(1) > 0.5), (shuffled, slice(None))):
        best = _minimiser(table)
        errors.append((best.diagonal() - best.min(1))[rows])
    error = np.concatenate(errors)
    return {"error_max": float(error.max()), "cases": len(error)}


def _chances(points: int) -> np.ndarray:
    return (2 * torch.randn(points, 3, dtype=torch.float64)).softmax(1).numpy()


def _minimiser(chances: np.ndarray, bias: float = 0.0) -> np.ndarray:
    """P_x ``(n, m)`` → the table d ``(n, n)`` with the least E(1 + τ(d − bias))₊.

    The variables are d and a slack for each sign of τ. Where η = 0 every d ≥ 1 + bias is as
    good, so a slight cost on the distance from the bias picks the nearest.
    """
    same = (chances @ chances.T).ravel()
    count = len(same)
    one = sparse.identity(count)
    # Rows: slack ≥ 1 + (d − b); slack ≥ 1 − (d − b); size ≥ ±(d − b).
    rows = sparse.hstack(
        [
            sparse.vstack([one, -one, one, -one]),
            -sparse.block_diag([one, one, sparse.vstack([one, one])]),
        ]
    )
    limits = np.repeat([bias - 1, -bias - 1, bias, -bias], count)
    costs = np.r_[np.zeros(count), same, 1 - same, np.full(count, 1e-6)]
    bounds = [(None, None)] * count + [(0, None)] * (3 * count)
    return linprog(costs, rows, limits, bounds=bounds).x[:count].reshape(len(chances), -1)
