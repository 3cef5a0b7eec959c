"""The identities of role-aware Bregman heads, on random weights in float64."""

import torch
from torch import Tensor

from pairlab import diagnostics
from pairlab.heads import Head, RoleBregman

DIM, WIDTH = 24, 8


class _AsTrained(RoleBregman):
    """Scores pairs through the encodings, as training and ranking do."""

    forward = Head.forward


def zero_set(cases: int = 2000) -> dict[str, float]:
    """D = 0 where P_s x = P_t y, and elsewhere D ≥ λ‖P_s x − P_t y‖² > 0."""
    head, x, y = _random(cases)
    with torch.no_grad():
        matched = torch.linalg.lstsq(_weight(head.source), head.target(y).T).solution.T
        floor = head.potential.quadratic * (head.source(x) - head.target(y)).square().sum(1)
        error = torch.maximum(head(matched, y).abs(), floor - head(x, y))
    return {"error_max": float(error.max()), "cases": 2 * cases}


def quadratic_gap(cases: int = 2000) -> dict[str, float]:
    """For φ = λ‖u‖², the gap is λ(‖P_s x − P_t y‖² − ‖P_s y − P_t x‖²), and 0 if P_s = P_t."""
    head, x, y = _random(cases)
    with torch.no_grad():
        head.potential.raw_out.fill_(-torch.inf)  # Switches the network off.
        there, back = head.source(x) - head.target(y), head.source(y) - head.target(x)
        expected = head.potential.quadratic * (there.square().sum(1) - back.square().sum(1))
        error = (diagnostics.directional_gap(head, x, y) - expected).abs()
        head.target = head.source
        error = torch.maximum(error, diagnostics.directional_gap(head, x, y).abs())
    return {"error_max": float(error.max()), "cases": 2 * cases}


def _weight(projection: torch.nn.Module) -> Tensor:
    return projection.get_parameter("weight")


def _random(cases: int) -> tuple[RoleBregman, Tensor, Tensor]:
    head = _AsTrained(DIM, WIDTH, hidden=16).double()
    for weight in head.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    x, y = torch.randn(2, cases, DIM, dtype=torch.float64)
    return head, x, y
