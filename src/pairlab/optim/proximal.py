"""The minibatch proximal point step with a LogDet regulariser."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from pairlab.common.errors import Diverged, PairlabError


class LogDetProximal(torch.optim.Optimizer):
    """Minimises loss(M) + μ·D(M, M₀) over positive definite matrices.

    D(M, M₀) = tr(M M₀⁻¹) − logdet(M M₀⁻¹) − n, and M₀ is the ``(n, n)`` parameter's value when
    the optimiser is made. With the loss's gradient G and η = lr / (1 + decay · steps so far),

        M ← argmin over X of ⟨G, X⟩ + μ·D(X, M₀) + ‖X − M‖² / 2η

    which maps each eigenvalue v of M − η(G + μM₀⁻¹) to (v + √(v² + 4ημ)) / 2 > 0.
    """

    def __init__(
        self, params: Iterable[Any], lr: float = 1.0, mu: float = 1e-3, decay: float = 0.0
    ) -> None:
        super().__init__(params, {"lr": lr, "mu": mu, "decay": decay})

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        super().add_param_group(param_group)
        lr, mu, decay = (param_group[name] for name in ("lr", "mu", "decay"))
        if not (0 < lr < math.inf and 0 < mu < math.inf and 0 <= decay < math.inf):
            raise PairlabError(
                f"lr is {lr}, mu is {mu} and decay is {decay}; "
                "the first two must be above 0, and the last at least 0"
            )
        for matrix in param_group["params"]:
            self.state[matrix] = {"step": 0, "inverse": _inverse(matrix.detach())}

    @torch.no_grad()
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """One step for each matrix that has a gradient."""
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in self.param_groups:
            for matrix in (m for m in group["params"] if m.grad is not None):
                state, mu = self.state[matrix], group["mu"]
                eta = group["lr"] / (1 + group["decay"] * state["step"])
                moved = matrix.double() - eta * (matrix.grad + mu * state["inverse"].double())
                matrix.copy_(_proximal(moved, eta * mu, matrix.dtype))
                state["step"] += 1
        return loss


def logdet_divergence(matrix: Tensor, prior: Tensor) -> Tensor:
    """tr(M M₀⁻¹) − logdet(M M₀⁻¹) − n for ``(n, n)`` matrices, in float64. It is 0 at M = M₀."""
    ratio = torch.linalg.solve(prior.double(), matrix.double())
    return ratio.trace() - ratio.logdet() - len(ratio)


def _inverse(matrix: Tensor) -> Tensor:
    if matrix.ndim == 2 and len(matrix) == len(matrix.T) and matrix.allclose(matrix.T, atol=1e-6):
        factor, failed = torch.linalg.cholesky_ex(matrix.double())
        if not failed:
            # In the parameter's type, to which loading a checkpoint would round it anyway.
            return torch.cholesky_inverse(factor).to(matrix.dtype)
    raise PairlabError(
        "The proximal solver needs symmetric positive definite parameters, and one of shape "
        f"{tuple(matrix.shape)} is not: use head=joint_metric, or optimizer=adam"
    )


def _proximal(moved: Tensor, weight: float, dtype: torch.dtype) -> Tensor:
    if not moved.abs().max() < torch.finfo(dtype).max / len(moved):
        raise Diverged("The run diverged: a step holds NaN or infinity. Try a lower learning rate")
    values, vectors = torch.linalg.eigh((moved + moved.T) / 2)
    larger = (values.abs() + (values.square() + 4 * weight).sqrt()) / 2
    values = torch.where(values < 0, weight / larger, larger)  # This form never cancels to 0.
    # An eigenvalue below the rounding error of the stored matrix could come back negative.
    rounding = torch.finfo(dtype).eps + len(values) * torch.finfo(torch.float64).eps
    result = vectors * values.clamp_min(rounding * values.norm()) @ vectors.T
    return (result + result.T) / 2
