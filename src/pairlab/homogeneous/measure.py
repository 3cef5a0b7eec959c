"""Everything that the theory tracks, for one model on its training set."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch import Tensor, nn

from pairlab.common.errors import PairlabError
from pairlab.homogeneous.degree import evaluating, weights
from pairlab.metrics.margins import (
    Risk,
    class_margins,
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

    A model with three or more logits takes labels from 0, and its margin is the multi-class one:
    the true logit less the largest other. ``loss="logistic"`` is then the cross-entropy.
    """
    theta = list(weights(model).values())
    if len(x) != len(labels):
        raise PairlabError(f"There are {len(x)} inputs and {len(labels)} labels")
    risk, flat = Risk(loss), flatten(theta).detach()
    # ∇log 𝓛 is the mean of the batches' own, each weighted by its share of 𝓛.
    log_loss, gradient, parts = flat.new_tensor(-math.inf), torch.zeros_like(flat), []
    with evaluating(model), torch.enable_grad(), torch.autocast(flat.device.type, enabled=False):
        for q, soft in _margins(model, x, labels, batch_size, flat.device):
            part = risk(soft)
            log_loss = torch.logaddexp(log_loss, part.detach())
            if part.requires_grad:
                own = flatten(torch.autograd.grad(part, theta, materialize_grads=True))
                gradient = gradient.lerp(own, (part.detach() - log_loss).exp())
            parts.append(torch.stack([q, soft]).detach())
    (q, soft), norm = torch.cat(parts, 1), flat.norm()
    a, b = flat / norm, -gradient / gradient.norm()
    return {
        "margin": normalized_margin(q, norm, degree),
        "smoothed_margin": smoothed_margin(soft, norm, degree, loss),
        "log_loss": float(log_loss),
        "norm": float(norm),
        # Unlike acos, this keeps its digits near zero.
        "angle": math.degrees(2 * torch.atan2((a - b).norm(), (a + b).norm())),
    }


def _margins(
    model: nn.Module, x: Tensor, labels: Any, batch_size: int, device: torch.device
) -> Iterator[tuple[Tensor, Tensor]]:
    """Each batch's margins, and those that its loss sees. With two classes they are the same."""
    y = None
    for start in range(0, max(1, len(x)), batch_size):
        rows = slice(start, start + batch_size)
        outputs = model(x[rows].to(device))
        if outputs.ndim == 2 and outputs.shape[1] > 2:
            yield class_margins(outputs, labels[rows])
        else:
            y = signs(labels) if y is None else y  # Of all labels, since a batch may lack a class.
            q = signed_margins(outputs, y[rows])
            yield q, q


def flatten(tensors: Iterable[Tensor]) -> Tensor:
    """The tensors as one float64 vector."""
    return torch.cat([tensor.flatten() for tensor in tensors]).double()


def layer_norms(model: nn.Module) -> list[float]:
    """The norm of each layer's weights, with its bias."""
    layers = ([w.detach() for w in part.parameters(recurse=False)] for part in model.modules())
    return [float(flatten(layer).norm()) for layer in layers if layer]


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
