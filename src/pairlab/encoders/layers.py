"""A transformer's frozen layers and its trained ones, run apart.

The model's own ``forward`` does the work, so no architecture needs code of its own here.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from pairlab.common.temporary import attribute

Batch = dict[str, Any]
Run = Callable[[Batch], Tensor]


class _Reached(Exception):
    """The first trained layer was about to run, on ``args[0]``."""


@dataclass(frozen=True, eq=False)
class Layers:
    """The list of layers ``owner.name``, whose first ``frozen`` do not train."""

    owner: nn.Module
    name: str
    frozen: int

    @classmethod
    def of(cls, model: nn.Module, trained: int | None) -> "Layers | None":
        """The list that holds most of ``model``'s weights, if it has any list."""
        lists = [
            (sum(weight.numel() for weight in child.parameters()), owner, name, len(child))
            for owner in model.modules()
            for name, child in owner.named_children()
            if isinstance(child, nn.ModuleList)
        ]
        if not lists:
            return None
        _, owner, name, size = max(lists, key=lambda found: found[0])
        return cls(owner, name, max(0, size - (trained or size)))

    @property
    def top(self) -> nn.ModuleList:
        """The layers that train."""
        return getattr(self.owner, self.name)[self.frozen :]

    def below_top(self, run: Run, batch: Batch) -> Tensor:
        """``(tokens, width)``: the batch's real tokens as they leave the frozen layers."""

        def stop(_: nn.Module, arguments: tuple[Any, ...]) -> None:
            raise _Reached(arguments[0])

        with self.top[0].register_forward_pre_hook(stop):
            try:
                run(batch)
            except _Reached as reached:
                return reached.args[0][batch["attention_mask"] > 0]
        raise LookupError("The model never ran its top layers")

    @contextmanager
    def top_alone(self, states: Tensor, is_token: Tensor) -> Iterator[None]:
        """In this block the model skips its frozen layers, and goes on from ``states``."""
        padded, top = states.new_zeros(*is_token.shape, states.shape[1]), self.top
        padded[is_token] = states
        swap = top[0].register_forward_pre_hook(lambda _, arguments: (padded, *arguments[1:]))
        with swap, attribute(self.owner, self.name, top):
            yield

    def width_if_separable(self, run: Run, batch: Callable[[], Batch]) -> int | None:
        """A token's width, if the two parts in turn give what the whole model gives.

        They do not where a layer needs more of those below than their output, as in T5.
        """
        with suppress(LookupError, RuntimeError, TypeError), torch.autocast("cpu", enabled=False):
            states = self.below_top(run, batch())
            with self.top_alone(states, batch()["attention_mask"] > 0):
                in_parts = run(batch())
            if torch.allclose(in_parts, run(batch()), rtol=1e-4, atol=1e-6):
                return states.shape[1]
        return None
