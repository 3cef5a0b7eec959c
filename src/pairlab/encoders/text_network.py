"""A sentence-transformers model that trains, with its frozen layers and its trained ones run apart.

The model's own ``forward`` does the work, so no architecture needs code of its own here.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from pairlab.common.progress import progress
from pairlab.common.temporary import attribute
from pairlab.encoders.items import take
from pairlab.encoders.network import KEPT_BYTES, Network
from pairlab.encoders.sentence import SentenceEncoder, quiet

# In tokens, on a CPU and on a GPU: what starting a pass costs, and the most that one pass takes.
PASS_COST = {"cpu": 48, "cuda": 12_000}
PASS_SIZE = {"cpu": 2048, "cuda": 65_536}
SHORT = 128  # Up to this many tokens, a text's attention matrices are small enough to keep.

Batch = dict[str, Any]
Run = Callable[[Batch], Tensor]


class TextNetwork(Network):
    """Trains the top ``layers`` of ``model``, which reads the first ``tokens`` of each text.

    Texts are tokenised once, and go through in groups of similar length. On a CPU, what the frozen
    layers make of them is computed once too.
    """

    def __init__(
        self,
        model: Any,
        prompt: str | None,
        texts: Sequence[str],
        layers: int | None,
        tokens: int,
        dropout: bool,
    ) -> None:
        stack = Layers.of(model[0], layers)
        super().__init__(model, [*(stack.top if stack else [model[0]]), *list(model)[1:]], dropout)
        self.stack, self.texts, self.prompt = stack, list(texts), prompt
        if stack and model.max_seq_length:
            model.max_seq_length = min(model.max_seq_length, tokens)
        self.features = self._tokenised(self.texts)
        self.table = nn.Module()  # The features with a row a text, which follow the device.
        self.mask = np.ones((len(texts), 1), bool)
        if "attention_mask" in self.features:
            self.mask = self.features["attention_mask"].numpy() > 0
            for name, value in list(self.features.items()):
                if isinstance(value, Tensor) and value.shape == self.mask.shape:
                    self.table.register_buffer(name, self.features.pop(name), persistent=False)
        self.lengths = self.mask.sum(1)
        self._states: list[Tensor] | None = None

    def forward(self, rows: np.ndarray) -> Tensor:
        if self._states is None and self.device.type == "cpu":
            self._states = self._frozen_states()
        groups = self._groups(rows)
        with self.fastest_precision(), self._fastest_attention():
            vectors = torch.cat([self._pass(rows[group]).float() for group in groups])
        return take(vectors, np.argsort(np.concatenate(groups)))

    def save(self, folder: Path) -> SentenceEncoder:
        return save_model(self.model, self.prompt, folder)

    def _fastest_attention(self) -> AbstractContextManager[Any]:
        """In bfloat16 on a CPU, the fused kernel's backward pass is slower than plain products."""
        if torch.is_autocast_enabled("cpu") and self.lengths.max() <= SHORT:
            return sdpa_kernel(SDPBackend.MATH)
        return nullcontext()

    def _tokenised(self, texts: list[str]) -> Batch:
        default = self.model.prompts.get(self.model.default_prompt_name)
        return dict(self.model.preprocess(texts, default if self.prompt is None else self.prompt))

    def _groups(self, rows: np.ndarray) -> list[np.ndarray]:
        kind = "cpu" if self.device.type == "cpu" else "cuda"
        return by_length(self.lengths[rows], PASS_COST[kind], PASS_SIZE[kind])

    def _batch(self, rows: np.ndarray) -> Batch:
        table = dict(self.table.named_buffers())
        if table:
            used = np.flatnonzero(self.mask[rows].any(0))
            columns = slice(used[0], used[-1] + 1) if used.size else slice(1)
            return self.features | {
                name: take(ids[:, columns], rows) for name, ids in table.items()
            }
        # A model without padding, such as a bag of words, has no table to take rows from.
        features = self._tokenised([self.texts[row] for row in rows])
        return {k: v.to(self.device) if isinstance(v, Tensor) else v for k, v in features.items()}

    def _whole(self, batch: Batch) -> Tensor:
        return self.model(batch)["sentence_embedding"][:, : self.model.truncate_dim]

    def _pass(self, rows: np.ndarray) -> Tensor:
        batch = self._batch(rows)
        if not (self.stack and self._states and self.device.type == "cpu"):
            return self._whole(batch)
        states = torch.cat([self._states[row] for row in rows])
        with self.stack.top_alone(states, batch["attention_mask"] > 0):
            return self._whole(batch)

    @torch.no_grad()
    def _frozen_states(self) -> list[Tensor]:
        """For each text, its tokens as they enter the trained layers; or nothing, if that fails.

        All are computed at once, so that their rounding does not depend on a run's batches.
        """
        stack, everything = self.stack, np.arange(len(self.texts))
        if not stack or not stack.frozen or "attention_mask" not in self._batch(everything[:1]):
            return []
        training = self.training
        width = stack.width_if_separable(self.eval()._whole, lambda: self._batch(everything[:4]))
        self.train(training)
        if not width or 4 * width * self.lengths.sum() > KEPT_BYTES:
            return []
        states: dict[int, Tensor] = {}
        with torch.autocast("cpu", enabled=False):
            for rows in progress("Encoding", None, iterable=self._groups(everything), unit="batch"):
                found = stack.below_top(self._whole, self._batch(rows))
                states.update(zip(rows, found.split(self.lengths[rows].tolist()), strict=True))
        return [states[row] for row in everything.tolist()]


def save_model(model: Any, prompt: str | None, folder: Path) -> SentenceEncoder:
    """Write a ``SentenceTransformer`` to ``folder``, and return the encoder that reads it."""
    with quiet(show_bars=False):
        model.save(str(folder), create_model_card=False)
    return SentenceEncoder(str(folder), prompt, runtime="float32")


def by_length(lengths: np.ndarray, cost: int, most: int) -> list[np.ndarray]:
    """Positions in ``lengths``, in groups of about ``most`` tokens at most, padding included.

    A group is cut in two wherever that saves more padding than the ``cost`` of another pass.
    """
    waiting, groups = [np.argsort(lengths, kind="stable")], []
    while waiting:
        group = waiting.pop()
        own = lengths[group]
        saved = np.arange(1, len(own) + 1) * (own[-1] - own)
        if saved.max() > cost:
            waiting += np.split(group, [saved.argmax() + 1])
        else:
            groups += np.array_split(group, np.clip(-(-len(own) * own[-1] // most), 1, len(own)))
    return groups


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
