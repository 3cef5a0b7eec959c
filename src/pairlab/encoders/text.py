"""Text encoders: a sentence-transformers model, or hashed character n-grams."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.files import digest, sha256
from pairlab.common.validation import at_least
from pairlab.encoders.base import Encoder
from pairlab.encoders.cache import cached_vectors, features_folder
from pairlab.encoders.outside import OutsideEncoder, sentence_vectors

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


class HashingEncoder:
    """Character 3- to 5-grams hashed into ``dim`` buckets, at unit length. Needs no download."""

    def __init__(self, dim: int = 384) -> None:
        self.dim = at_least(1, dim=dim)
        self.revision = f"hashing-{dim}"

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        from sklearn.feature_extraction.text import HashingVectorizer

        hasher = HashingVectorizer(
            analyzer="char_wb", ngram_range=(3, 5), n_features=self.dim, dtype=np.float32
        )
        return hasher.transform(list(texts) or [""]).toarray()[: len(texts)]


class SentenceEncoder:
    """A sentence-transformers model, by hub name or folder. Vectors are cached on disk."""

    def __init__(self, model: str = MINILM, prompt: str | None = None) -> None:
        if Path(model).is_dir():
            model = str(Path(model).resolve())
        self.model = model if "/" in model else f"sentence-transformers/{model}"
        self.prompt = prompt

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
        revision = self.revision if self.prompt is None else digest([self.revision, self.prompt])
        return cached_vectors(
            features_folder(self.model, revision),
            texts,
            lambda new: sentence_vectors(self._network, new, self.prompt),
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
    """A name's vector beside its whole text's. Each part is an encoder, or the name of one."""

    def __init__(self, name_model: str | Encoder, text_model: str | Encoder) -> None:
        self.names, self.texts = _part(name_model), _part(text_model)

    @property
    def revision(self) -> str:
        return digest([self.names.revision, self.texts.revision])

    def __call__(self, texts: Sequence[str], names: Sequence[str] | None = None) -> np.ndarray:
        """Without ``names``, each text is read as ``name: definition``."""
        if names is None:
            names = [text.partition(": ")[0] for text in texts]
        if len(names) != len(texts):
            raise PairlabError(f"There are {len(names):,} names for {len(texts):,} texts")
        return np.concatenate([self.names(names), self.texts(texts)], axis=1)


def text_encoder(name: str, prompt: str | None = None) -> Encoder:
    """``hashing``, ``minilm`` (also for an empty name), a hub name or a folder."""
    if name.lower() != "hashing":
        return SentenceEncoder(MINILM if name.lower() in ("", "minilm") else name, prompt)
    if prompt:
        raise PairlabError(
            "The encoder hashing takes no prompt: only a sentence-transformers model does"
        )
    return HashingEncoder()


def _part(model: str | Encoder) -> Encoder:
    if isinstance(model, str | Path):
        return text_encoder(str(model))
    is_ours = type(model) in (HashingEncoder, SentenceEncoder, OutsideEncoder)
    return model if is_ours else OutsideEncoder(model)
