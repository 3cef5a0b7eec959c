"""A user's own object as an encoder."""

import hashlib
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.files import digest
from pairlab.common.messages import count, quote


class OutsideEncoder:
    """A ``SentenceTransformer`` in memory, or any callable from a list of items to their vectors.

    What it returns is checked. Nothing is cached, since its owner may change it at any time.
    """

    def __init__(self, source: Any, prompt: str | None = None) -> None:
        self.source, self.prompt = source, prompt
        self.name: str = getattr(source, "__name__", type(source).__name__)
        if isinstance(source, type):
            raise PairlabError(f"The encoder is the class {self.name}. Give an object of it")
        if not callable(source):
            raise PairlabError(
                f"An object of type {self.name} is not an encoder. Give a name, a folder, a "
                "SentenceTransformer, or a function from a list of items to their vectors"
            )
        if prompt and not _is_sentence_transformer(source):
            raise PairlabError(
                f"The encoder {self.name} takes no prompt: only a sentence-transformers model does"
            )

    @property
    def has_network(self) -> bool:
        """Whether the object is a model that pairlab can fine-tune a copy of."""
        return _is_sentence_transformer(self.source)

    @property
    def revision(self) -> str:
        """A hash of a model's weights and settings; else the object's own revision, or its name."""
        if _is_sentence_transformer(self.source):
            return digest([weights_digest(self.source), repr(self.source), self.prompt])
        return str(getattr(self.source, "revision", self.name))

    def __call__(self, items: Sequence[str]) -> np.ndarray:
        items = list(items)
        if _is_sentence_transformer(self.source):
            result = sentence_vectors(self.source, items, self.prompt)
        else:
            result = self.source(items)
        if hasattr(result, "detach"):  # A tensor, perhaps on a GPU or with a gradient.
            result = result.detach().float().cpu().numpy()
        try:
            vectors = np.asarray(result, dtype=np.float32)
        except (TypeError, ValueError):
            raise PairlabError(
                f"The encoder {self.name} must return a dense array with one row of numbers an "
                f"item, all of one length. Its {type(result).__name__} is not one"
            ) from None
        if vectors.ndim != 2 or len(vectors) != len(items) or not vectors.shape[1]:
            raise PairlabError(
                f"The encoder {self.name} gave the shape {vectors.shape} for "
                f"{count(len(items), 'item')}. It must give one row an item"
            )
        if (bad := np.flatnonzero(~np.isfinite(vectors).all(1))).size:
            raise PairlabError(
                f"The encoder {self.name} gave NaN or infinity for {quote(items[bad[0]])}"
            )
        return vectors


def sentence_vectors(network: Any, texts: list[str], prompt: str | None) -> np.ndarray:
    """A ``SentenceTransformer``'s vectors. ``prompt=None`` keeps the model's own default."""
    # No texts give an array with no width, so one text stands in.
    vectors = network.encode(texts or [""], prompt=prompt, batch_size=64, show_progress_bar=False)
    return vectors[: len(texts)]


def weights_digest(network: Any) -> str:
    """A hash of a PyTorch module's weights, of any type and on any device."""
    import torch

    weights = hashlib.sha256()
    for weight in network.state_dict().values():
        weights.update(weight.cpu().contiguous().flatten().view(torch.uint8).numpy().data)
    return weights.hexdigest()


def _is_sentence_transformer(value: Any) -> bool:
    library = sys.modules.get("sentence_transformers")  # Whoever holds one has imported it.
    return library is not None and isinstance(value, library.SentenceTransformer)
