"""Margins of a classifier Φ that is homogeneous of degree L.

With qᵢ = yᵢ Φ(θ; xᵢ), the loss 𝓛 = Σᵢ ℓ(qᵢ) is a sum, not a mean. It is kept as a logarithm in
float64, so that a loss of 1e-1000 is still exact. An undefined quantity is NaN.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pairlab.common.errors import PairlabError

# Beyond this q, log(1 + exp(−q)) equals exp(−q) to the last bit of a float64.
_TAIL = 40.0


def signs(labels: Any) -> Tensor:
    """``labels`` ``(n,)`` as ±1. Of two other classes, the one that sorts last is +1.

    >>> signs([0, 1, 1]), signs(["cat", "dog"])
    (tensor([-1,  1,  1]), tensor([-1,  1]))
    """
    values = np.asarray(labels.tolist() if isinstance(labels, Tensor) else labels)
    values = values[:, 0] if values.shape[1:] == (1,) else values
    if values.ndim != 1 or not len(values):
        raise PairlabError(f"Labels must have the shape (n,) with n > 0, not {values.shape}")
    classes = np.unique(values).tolist()
    whole = all(not isinstance(c, float) or c.is_integer() for c in classes)
    if set(classes) <= {-1, 1} or set(classes) <= {0, 1}:
        positive = 1
    elif len(classes) == 2 and whole:
        positive = classes[1]
    else:
        shown = ", ".join(map(repr, classes[:5]))
        if len(classes) > 5:
            shown += ", …"
        raise PairlabError(f"Labels must be ±1 or two classes; found {shown}")
    return torch.from_numpy(np.where(values == positive, 1, -1))


def signed_margins(outputs: Tensor, labels: Any) -> Tensor:
    """qᵢ = yᵢ Φ(θ; xᵢ) in float64, for ``outputs`` ``(n,)`` or ``(n, 1)``.

    For two logits ``(n, 2)``, Φ is the second less the first. ``labels`` go through ``signs``.
    """
    y, outputs = signs(labels), torch.as_tensor(outputs, dtype=torch.float64)
    if list(outputs.shape) not in ([len(y)], [len(y), 1], [len(y), 2]):
        raise PairlabError(
            f"{len(y)} labels need outputs of the shape ({len(y)},), ({len(y)}, 1) or "
            f"({len(y)}, 2), not {tuple(outputs.shape)}"
        )
    if outputs.ndim == 2:
        outputs = outputs[:, 0] if outputs.shape[1] == 1 else outputs[:, 1] - outputs[:, 0]
    return y.to(outputs) * outputs


def class_margins(logits: Tensor, labels: Any) -> tuple[Tensor, Tensor]:
    """q and q̃ for ``logits`` ``(n, k)`` and classes from 0.

    q is the true logit less the largest other. q̃ takes the log-sum-exp of the others
    instead, so that log(1 + exp(−q̃)) is the cross-entropy.

    >>> class_margins(torch.tensor([[3.0, 1.0, 0.0]]), [0])[0]
    tensor([2.], dtype=torch.float64)
    """
    classes = np.asarray(labels.cpu() if isinstance(labels, Tensor) else labels)
    if classes.shape != (len(logits),) or not np.isin(classes, range(logits.shape[1])).all():
        raise PairlabError(
            f"Outputs of the shape {tuple(logits.shape)} need {len(logits)} labels, each a class "
            f"from 0 to {logits.shape[1] - 1}"
        )
    others = above_true(logits, torch.from_numpy(classes.astype(np.int64)).to(logits.device))
    return -others.amax(1), -others.logsumexp(1)


def above_true(logits: Tensor, classes: Tensor) -> Tensor:
    """Each logit ``(n, k)`` less that of its row's true class, which gets −inf. In float64."""
    logits, true = logits.double(), classes[:, None]
    return (logits - logits.gather(1, true)).scatter(1, true, -math.inf)


def log_exponential_risk(q: Tensor) -> Tensor:
    """log Σᵢ exp(−qᵢ) for ``q`` ``(n,)``. Differentiable."""
    return torch.logsumexp(-_vector(q), 0)


def log_logistic_risk(q: Tensor) -> Tensor:
    """log Σᵢ log(1 + exp(−qᵢ)) for ``q`` ``(n,)``. Differentiable."""
    q = _vector(q)
    # The clamp keeps the unused branch, and so the gradient, finite.
    near = torch.nn.functional.softplus(-q.clamp_max(_TAIL), threshold=_TAIL).log()
    return torch.logsumexp(torch.where(q < _TAIL, near, -q), 0)


@dataclass(frozen=True)
class Risk:
    """A loss ℓ by name: ``exponential`` or ``logistic``. Calling it on q gives log 𝓛."""

    name: str = "exponential"

    def __post_init__(self) -> None:
        if self.name not in ("exponential", "logistic"):
            raise PairlabError(f"The loss is {self.name!r}; choose exponential or logistic")

    def __call__(self, q: Tensor) -> Tensor:
        return log_exponential_risk(q) if self.name == "exponential" else log_logistic_risk(q)

    def inverse(self, log_loss: float) -> float:
        """ℓ⁻¹(𝓛), the margin at which one sample would have the whole loss; NaN if 𝓛 ≥ ℓ(0)."""
        exponential = self.name == "exponential"
        if not log_loss < (0.0 if exponential else math.log(math.log(2))):
            return math.nan
        if exponential or log_loss < -_TAIL:
            return -log_loss
        return -math.log(math.expm1(math.exp(log_loss)))


def normalized_margin(q: Tensor, norm: float | Tensor, degree: float) -> float:
    """γ̄ = minᵢ qᵢ / ‖θ‖^L for ``q`` ``(n,)``. Negative while a sample is wrong; NaN at θ = 0.

    >>> normalized_margin(torch.tensor([8.0, 12.0]), norm=2.0, degree=2)
    2.0
    """
    return _normalized(float(_finite(q).min()), norm, degree)


def smoothed_margin(
    q: Tensor, norm: float | Tensor, degree: float, loss: str = "exponential"
) -> float:
    """γ̃ = ℓ⁻¹(𝓛) / ‖θ‖^L for ``q`` ``(n,)``. NaN at θ = 0.

    For the exponential loss that is log(1/𝓛) / ‖θ‖^L, and NaN unless 𝓛 < 1. For the logistic
    loss it is −log(exp(𝓛) − 1) / ‖θ‖^L, and NaN unless 𝓛 < ln 2.

    >>> smoothed_margin(torch.tensor([0.5, 0.5]), norm=1.0, degree=1)
    nan
    """
    risk = Risk(loss)
    return _normalized(risk.inverse(float(risk(_finite(q)))), norm, degree)


def _normalized(value: float, norm: float | Tensor, degree: float) -> float:
    norm = float(norm.detach() if isinstance(norm, Tensor) else norm)
    if not 0 <= norm < math.inf:
        raise PairlabError(f"The norm is {norm}; it must be finite and not negative")
    if not 0 < degree < math.inf:
        raise PairlabError(f"The degree is {degree}; it must be positive")
    if norm == 0:
        return math.nan
    # In two parts, because ‖θ‖^L can overflow while the margin does not.
    base, part = torch.tensor(norm, dtype=torch.float64), degree // 2
    return (base.new_tensor(value) / base**part / base ** (degree - part)).item()


def _vector(q: Tensor) -> Tensor:
    q = torch.as_tensor(q, dtype=torch.float64)
    if q.ndim != 1 or not len(q):
        raise PairlabError(f"Margins must have the shape (n,) with n > 0, not {tuple(q.shape)}")
    return q


def _finite(q: Tensor) -> Tensor:
    q = _vector(q).detach()
    if not q.isfinite().all():
        raise PairlabError("The margins hold NaN or infinity: check the inputs and the weights")
    return q
