"""Text encoders: a sentence-transformers model, or hashed character n-grams."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.files import cache_dir, digest, sha256
from pairlab.encoders.cache import cached_vectors


class TextEncoder(Protocol):
    """Maps n texts to an ``(n, dim)`` float32 array. ``revision`` changes when that map does."""

    @property
    def revision(self) -> str: ...

    def __call__(self, texts: Sequence[str]) -> np.ndarray: ...


class HashingEncoder:
    """Character 3- to 5-grams hashed into ``dim`` buckets, at unit length. Needs no download."""

    def __init__(self, dim: int = 384) -> None:
        self.dim = dim
        self.revision = f"hashing-{dim}"

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        from sklearn.feature_extraction.text import HashingVectorizer

        hasher = HashingVectorizer(
            analyzer="char_wb", ngram_range=(3, 5), n_features=self.dim, dtype=np.float32
        )
        return hasher.transform(texts).toarray()


class SentenceEncoder:
    """A sentence-transformers model, by hub name or folder. Vectors are cached on disk."""

    def __init__(self, model: str = "sentence-transformers/all-MiniLM-L6-v2") -> None:
        is_bare_name = "/" not in model and not Path(model).is_dir()
        self.model = f"sentence-transformers/{model}" if is_bare_name else model

    @cached_property
    def revision(self) -> str:
        """The hub's commit, or a hash of the folder's files."""
        folder = Path(self.model)
        if folder.is_dir():
            return digest([sha256(p) for p in sorted(folder.rglob("*")) if p.is_file()])
        if not self._snapshot():
            self._network  # noqa: B018 - loading downloads it
        return Path(self._snapshot() or "unknown").name

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        folder = cache_dir() / "features" / f"{Path(self.model).name}-{self.revision[:12]}"
        return cached_vectors(
            folder,
            texts,
            lambda new: self._network.encode(new, batch_size=64, show_progress_bar=False),
        )

    def _snapshot(self) -> Path | None:
        """The downloaded copy, found without the network or the slow imports."""
        from huggingface_hub import try_to_load_from_cache

        try:
            config = try_to_load_from_cache(self.model, "config.json")
        except ValueError:  # Not a hub name.
            return None
        return Path(config).parent if isinstance(config, str) else None

    @cached_property
    def _network(self) -> Any:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        # The local copy comes first, so that the weights are those of `revision`.
        for local in (True, False):
            try:
                return SentenceTransformer(self.model, local_files_only=local)
            except Exception as error:  # The hub client raises many kinds.
                reason = str(error).strip().partition("\n")[0]
        raise PairlabError(
            f"Cannot load the encoder '{self.model}': {reason}\n"
            "Give a hub name or a folder, or use the hashing encoder, which needs no download."
        )


class NameAndText:
    """For texts of the form ``name: definition``: the name's vector beside the whole text's."""

    def __init__(self, name_model: str, text_model: str) -> None:
        self.names, self.texts = SentenceEncoder(name_model), SentenceEncoder(text_model)

    @property
    def revision(self) -> str:
        return digest([self.names.revision, self.texts.revision])

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        names = [text.partition(": ")[0] for text in texts]
        return np.concatenate([self.names(names), self.texts(texts)], axis=1)
