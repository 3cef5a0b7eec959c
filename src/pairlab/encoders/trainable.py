"""An encoder whose weights train along with the head."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pairlab.common.errors import Diverged, PairlabError
from pairlab.common.validation import at_least
from pairlab.encoders import spec
from pairlab.encoders.base import Encoder, Views
from pairlab.encoders.image import ImageEncoder
from pairlab.encoders.items import ItemEncoder, first_occurrences, take
from pairlab.encoders.network import ImageNetwork, Network
from pairlab.encoders.outside import OutsideEncoder
from pairlab.encoders.sentence import SentenceEncoder
from pairlab.encoders.text import NameAndText
from pairlab.encoders.text_network import TextNetwork
from pairlab.encoders.tuned import TunedEncoder


@dataclass(frozen=True)
class Finetune:
    """How an encoder trains: at the rate ``lr``, in its top ``layers`` or else in all of them.

    A text model reads the first ``tokens`` of a text, and keeps its word embeddings. With
    ``dropout`` its trained layers drop units as they did when it was made. For the first ``after``
    steps, the head trains alone on the frozen vectors.
    """

    lr: float = 1e-4
    layers: int | None = None
    tokens: int = 64
    dropout: bool = False
    after: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.lr, int | float) or not self.lr > 0:
            raise PairlabError(f"finetune.lr is {self.lr!r}; it must be a number above 0")
        at_least(3, tokens=self.tokens)
        at_least(0, after=self.after)
        if self.layers is not None:
            at_least(1, layers=self.layers)

    def network(self, encoder: Encoder, inputs: list[str]) -> Network:
        """A copy of ``encoder``'s network that trains on ``inputs``."""
        check_trainable(encoder, "encoder", "finetune")
        if isinstance(encoder, ImageEncoder):
            return ImageNetwork(encoder, inputs, self.layers)
        assert isinstance(encoder, SentenceEncoder | OutsideEncoder)
        model = encoder.source if isinstance(encoder, OutsideEncoder) else encoder.load()
        own = copy.deepcopy(model)
        return TextNetwork(own, encoder.prompt, inputs, self.layers, self.tokens, self.dropout)


def check_trainable(encoder: Encoder, option: str, switch: str) -> None:
    """Refuse an encoder with no weights to train. ``option`` chose it, and ``switch`` asked."""
    match encoder:
        case NameAndText(names=names, texts=texts):
            check_trainable(names, option, switch)
            check_trainable(texts, option, switch)
        case SentenceEncoder() | ImageEncoder(has_network=True) | OutsideEncoder(has_network=True):
            pass
        case _:
            example = "timm/resnet18.a1_in1k" if isinstance(encoder, ImageEncoder) else "minilm"
            raise PairlabError(
                f"The encoder {spec.label(encoder)} has no weights that can be fine-tuned. Leave "
                f"out {switch}, or choose a sentence-transformers or timm model: {option}={example}"
            )


class Trainable(ItemEncoder):
    """Gives items the vectors of ``views``, through networks that train. Equal models are one.

    Each distinct input goes through once a call. Outside a training step an item's vector is also
    kept until the weights change, so that validation and tests encode it once in all.
    ``untuned`` has the frozen vectors, which serve the training steps before ``how.after``.
    """

    def __init__(self, views: Views, untuned: ItemEncoder, how: Finetune) -> None:
        super().__init__()
        self.size, self.dim, self.lr = len(views[0].inputs), untuned.dim, how.lr
        self.untuned, self.after = untuned, how.after
        self.step = 0  # The task says which training step this is.
        revisions = [view.encoder.revision for view in views]
        distinct = list(dict.fromkeys(revisions))
        self.network_of_view = np.array([distinct.index(revision) for revision in revisions])
        self.rows = np.empty((len(views), self.size), np.int64)
        """For each view and item, the position of its input in the list of the view's network."""
        self.networks: Any = nn.ModuleList()
        for number in range(len(distinct)):
            own = np.flatnonzero(self.network_of_view == number)
            inputs: dict[str, int] = {}
            for view in own:
                self.rows[view] = [inputs.setdefault(x, len(inputs)) for x in views[view].inputs]
            self.networks.append(how.network(views[own[0]].encoder, list(inputs)))
        self._twins = first_occurrences(self.rows.T)  # The first item with the same inputs.
        self._held: tuple[np.ndarray, Tensor] | None = None
        self._kept = np.empty((self.size, self.dim), np.float32)
        self._is_kept = np.zeros(self.size, bool)
        self.register_load_state_dict_post_hook(_forget)
        self.train()

    def forward(self, ids: np.ndarray) -> Tensor:
        if not (self.training and torch.is_grad_enabled()):
            return torch.from_numpy(self.vectors(ids)).to(self._like)
        if self._held is not None:
            return take(self._held[1], np.searchsorted(self._held[0], ids))
        if self.step < self.after:
            return self.untuned(ids)
        _forget(self)  # A step of the optimizer follows.
        return self._encode(ids)

    @contextmanager
    def holding(self, ids: np.ndarray) -> Iterator[None]:
        distinct = np.unique(ids)
        self._held = distinct, self(distinct)
        try:
            yield
        finally:
            self._held = None

    def first_equal(self, ids: np.ndarray) -> np.ndarray:
        return first_occurrences(self._twins[ids])

    def frozen(self) -> ItemEncoder:
        return _Weightless(self).to(self._like)

    def vectors(self, ids: np.ndarray) -> np.ndarray:
        """``(n, dim)`` under the present weights, in float32 and without dropout."""
        ids = self._twins[ids]
        if (missing := np.unique(ids[~self._is_kept[ids]])).size:
            training = self.training
            with torch.no_grad(), torch.autocast(self._like.device.type, enabled=False):
                self._kept[missing] = self.eval()._encode(missing).cpu().numpy()
            self.train(training)
            if not np.isfinite(self._kept[missing]).all():
                raise Diverged("The encoder diverged, and gives NaN. Try a lower finetune.lr")
            self._is_kept[missing] = True
        return self._kept[ids]

    def matrix(self) -> np.ndarray:
        """The :meth:`vectors` of all items."""
        return self.vectors(np.arange(self.size))

    def export(self) -> Encoder:
        """An encoder for new items, with the present weights."""
        saved = [TunedEncoder.of(network.save) for network in self.networks]
        parts = [saved[number] for number in self.network_of_view]
        if len(parts) > 2:
            raise PairlabError("A tuned encoder of names and texts cannot be saved twice over")
        return NameAndText(*parts) if len(parts) == 2 else parts[0]

    def _encode(self, ids: np.ndarray) -> Tensor:
        parts: dict[int, Tensor] = {}
        for number, network in enumerate(self.networks):
            own = np.flatnonzero(self.network_of_view == number)
            rows = self.rows[own[:, None], ids]
            distinct, position = np.unique(rows.ravel(), return_inverse=True)
            parts.update(zip(own, take(network(distinct), position).split(len(ids)), strict=True))
        return torch.cat([parts[view] for view in sorted(parts)], 1)


def _forget(encoder: Trainable, *_: Any) -> None:
    encoder._is_kept[:] = False


class _Weightless(ItemEncoder):
    """The vectors of a :class:`Trainable`. Copying or casting this leaves its network alone."""

    def __init__(self, encoder: Trainable) -> None:
        super().__init__()
        self.size, self.dim, self._of = encoder.size, encoder.dim, (encoder,)  # Not a submodule.

    def forward(self, ids: np.ndarray) -> Tensor:
        return torch.from_numpy(self._of[0].vectors(ids)).to(self._like)

    def first_equal(self, ids: np.ndarray) -> np.ndarray:
        return self._of[0].first_equal(ids)

    def __deepcopy__(self, _: dict[int, Any]) -> "_Weightless":
        return _Weightless(self._of[0]).to(self._like)
