"""Everything that the theory tracks, for one model on its training set."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from pairlab.common.errors import PairlabError
from pairlab.homogeneous.degree import evaluating, weights
from pairlab.metrics.margins import (
    Risk,
    normalized_margin,
    signed_margins,
    signs,
    smoothed_margin,
)


def measure_margins(
    model: nn.Module,
    x: Tensor,
    labels: Any,
    degree: float,
    loss: str = "exponential",
    batch_size: int = 1024,
) -> dict[str, float]:
    """``margin``, ``smoothed_margin``, ``log_loss``, ``norm`` and ``angle`` on ``x`` ``(n, ...)``.

    ``angle`` lies between θ and −∇𝓛, in degrees. It is NaN if either is zero or the model is
    frozen. The model runs in evaluation mode, ``batch_size`` rows at a time; ``grad`` is kept.
    """
    y, theta = signs(labels), list(weights(model).values())
    if len(x) != len(y):
        raise PairlabError(f"There are {len(x)} inputs and {len(y)} labels")
    risk, flat = Risk(loss), flatten(theta).detach()
    # ∇log 𝓛 is the mean of the batches' own, each weighted by its share of 𝓛.
    log_loss, gradient, parts = flat.new_tensor(-math.inf), torch.zeros_like(flat), []
    with evaluating(model), torch.enable_grad(), torch.autocast(flat.device.type, enabled=False):
        for rows, row_signs in zip(x.split(batch_size), y.split(batch_size), strict=True):
            q = signed_margins(model(rows.to(flat.device)), row_signs)
            part = risk(q)
            log_loss = torch.logaddexp(log_loss, part.detach())
            if part.requires_grad:
                own = flatten(torch.autograd.grad(part, theta, materialize_grads=True))
                gradient = gradient.lerp(own, (part.detach() - log_loss).exp())
            parts.append(q.detach())
    q, norm = torch.cat(parts), flat.norm()
    a, b = flat / norm, -gradient / gradient.norm()
    return {
        "margin": normalized_margin(q, norm, degree),
        "smoothed_margin": smoothed_margin(q, norm, degree, loss),
        "log_loss": float(log_loss),
        "norm": float(norm),
        # Unlike acos, this keeps its digits near zero.
        "angle": math.degrees(2 * torch.atan2((a - b).norm(), (a + b).norm())),
    }


def flatten(tensors: Iterable[Tensor]) -> Tensor:
    """The tensors as one float64 vector."""
    return torch.cat([tensor.flatten() for tensor in tensors]).double()


def unfitted_message(margins: Iterable[float]) -> str:
    """Why a run with these normalised ``margins`` has no smoothed margin."""
    if any(margin > 0 for margin in margins):
        return (
            "The training data was separated, but the loss never fell below 1 (ln 2 for the "
            "logistic loss), so there is no smoothed margin. Train for longer."
        )
    return (
        "The training data was never separated, so there is no smoothed margin. "
        "Train for longer, use a larger model, or look for conflicting labels."
    )
