"""Full-batch gradient descent on a loss 𝓛 that is known only as its logarithm.

Each rule moves along −∇log 𝓛 = −∇𝓛 / 𝓛, which stays representable when 𝓛 does not. ``step``
takes a closure that clears the gradients, computes **log 𝓛** on the whole training set, calls
``backward`` on it and returns it.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pairlab.common.errors import Diverged, PairlabError

Closure = Callable[[], Tensor]
# What the loss-based schedule multiplies α by, after a step that it keeps and one that it undoes.
GROWTH, RETREAT = 2 ** (1 / 5), 2 ** (-1 / 10)


class Descent(torch.optim.Optimizer, ABC):
    """After ``step``, ``theta`` (flat), ``log_loss`` and ``gradient`` describe the new weights.

    The next step reuses them, so nothing else may change the weights or the loss in between.
    """

    def __init__(self, params: Iterable[Tensor], lr: float) -> None:
        if not 0 < lr < math.inf:
            raise PairlabError(f"The step size is {lr}; it must be positive")
        super().__init__(params, {"lr": lr, "log_time": -math.inf, "steps": 0})
        if len(self.param_groups) > 1:
            raise PairlabError(f"{type(self).__name__} takes one group of parameters")
        self.log_loss = math.nan

    @property
    def log_time(self) -> float:
        """log t, where t is gradient flow's time: the sum of the step sizes η in θ − η∇𝓛."""
        return self.param_groups[0]["log_time"]

    @torch.no_grad()
    def step(self, closure: Closure) -> float:  # type: ignore[override]
        """Take one step, and return log 𝓛 after it."""
        group = self.param_groups[0]
        if math.isnan(self.log_loss):
            self.theta = torch.cat([weight.flatten() for weight in group["params"]])
            self.log_loss, self.gradient = self._evaluate(self.theta, closure)
        log_size = self._log_size(closure)
        size = math.exp(log_size) if log_size < 700 else math.inf
        theta = self.theta.add(self.gradient, alpha=-size)
        log_loss, gradient = self._evaluate(theta, closure)
        group["steps"] += 1
        if self._accept(log_loss):
            group["log_time"] = float(np.logaddexp(self.log_time, log_size - self.log_loss))
            self.theta, self.log_loss, self.gradient = theta, log_loss, gradient
        else:
            self._assign(self.theta)
        if not math.isfinite(self.log_loss):
            raise Diverged(
                f"The run diverged: log 𝓛 is {self.log_loss} at step {group['steps']}. "
                "Try a lower learning rate"
            )
        return self.log_loss

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(state_dict)
        self.log_loss = math.nan  # The weights have changed too.

    @abstractmethod
    def _log_size(self, closure: Closure) -> float:
        """The logarithm of η𝓛, the factor on −∇log 𝓛."""

    def _accept(self, log_loss: float) -> bool:
        return True

    def _assign(self, theta: Tensor) -> None:
        weights = self.param_groups[0]["params"]
        for weight, part in zip(weights, theta.split([w.numel() for w in weights]), strict=True):
            weight.copy_(part.view_as(weight))

    def _evaluate(self, theta: Tensor, closure: Closure) -> tuple[float, Tensor]:
        self._assign(theta)
        with torch.enable_grad():
            log_loss = closure().item()
        weights = self.param_groups[0]["params"]
        parts = [w.new_zeros(w.numel()) if w.grad is None else w.grad.flatten() for w in weights]
        return log_loss, torch.cat(parts)


class ConstantStep(Descent):
    """θ ← θ − lr · ∇𝓛."""

    @torch.no_grad()
    def calibrate(self, closure: Closure, steps: int) -> float:
        """Halve ``lr`` until a trial run is stable, and return it. The weights are restored.

        A run is stable if 𝓛 never doubles from its lowest value, within ``steps`` steps or until
        𝓛 < 0.1. From there on, the gradient shrinks with the loss.
        """
        group = self.param_groups[0]
        start = torch.cat([weight.flatten() for weight in group["params"]])
        for _ in range(60):
            stable = self._is_stable(start, closure, steps)
            self._assign(start)
            if stable:
                return group["lr"]
            group["lr"] /= 2
        raise Diverged("The run diverged at every step size. Scale the inputs down")

    def _is_stable(self, start: Tensor, closure: Closure, steps: int) -> bool:
        lowest = self._evaluate(start, closure)[0]
        trial = ConstantStep(self.param_groups[0]["params"], self.param_groups[0]["lr"])
        for _ in range(steps):
            try:
                lowest = min(lowest, trial.step(closure))
            except Diverged:
                return False
            if trial.log_loss > lowest + math.log(2):
                return False
            if lowest < math.log(0.1):
                break
        return True

    def _log_size(self, closure: Closure) -> float:
        return math.log(self.param_groups[0]["lr"]) + self.log_loss


class LossBasedStep(Descent):
    """θ ← θ − (α / 𝓛) · ∇𝓛, where α starts at ``lr``: the schedule of Lyu and Li.

    A step that lowers the loss multiplies α by 2^(1/5). Any other is rolled back, and divides α
    by 2^(1/10).
    """

    def __init__(self, params: Iterable[Tensor], lr: float = 0.1) -> None:
        super().__init__(params, lr)

    def _log_size(self, closure: Closure) -> float:
        return math.log(self.param_groups[0]["lr"])

    def _accept(self, log_loss: float) -> bool:
        lower = -math.inf < log_loss < self.log_loss
        self.param_groups[0]["lr"] *= GROWTH if lower else RETREAT
        return lower


class GradientFlow(Descent):
    """Euler steps along dθ/dt = −∇𝓛, with η𝓛 = lr / max(κ, 10‖∇log 𝓛‖²).

    κ is the largest curvature of log 𝓛, followed by power iteration. So a step stays inside the
    stable range, which ends at lr = 2, and lowers log 𝓛 by at most lr / 10, while t grows
    exponentially. The rule never looks at a margin.
    """

    def __init__(self, params: Iterable[Tensor], lr: float = 1.0) -> None:
        super().__init__(params, lr)

    def _log_size(self, closure: Closure) -> float:
        group = self.param_groups[0]
        state = self.state[group["params"][0]]
        if group["steps"] % 5 == 0:
            for _ in range(1 if state else 10):
                self._power_iteration(state, closure)
        limit = max(state["curvature"], 10 * float(self.gradient @ self.gradient))
        return math.log(group["lr"] / (limit or 1.0))

    def _power_iteration(self, state: dict[str, Any], closure: Closure) -> None:
        """A finite difference stands in for the Hessian, so the closure needs no second graph."""
        if not state.get("curvature"):
            start = torch.randn(len(self.theta), generator=torch.Generator().manual_seed(0))
            state["direction"] = (start / start.norm()).to(self.theta)
        reach = torch.finfo(self.theta.dtype).eps ** 0.5 * (1 + float(self.theta.norm()))
        _, nearby = self._evaluate(self.theta + reach * state["direction"], closure)
        product = (nearby - self.gradient) / reach
        state["curvature"] = float(product.norm())
        state["direction"] = product / (state["curvature"] or 1.0)
