"""Text encoders by name, the one that needs no download, and two encoders side by side."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.files import digest
from pairlab.common.validation import at_least
from pairlab.encoders.base import Encoder, View, Views
from pairlab.encoders.outside import OutsideEncoder
from pairlab.encoders.sentence import MINILM, SentenceEncoder
from pairlab.encoders.tuned import TunedEncoder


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


class NameAndText:
    """A name's vector beside its whole text's. Each part is an encoder, or the name of one."""

    def __init__(self, name_model: str | Encoder, text_model: str | Encoder) -> None:
        self.names, self.texts = _part(name_model), _part(text_model)

    @property
    def revision(self) -> str:
        return digest([self.names.revision, self.texts.revision])

    def __call__(self, texts: Sequence[str], names: Sequence[str] | None = None) -> np.ndarray:
        """Without ``names``, each text is read as ``name: definition``."""
        return np.concatenate([part(read) for part, read in views(self, texts, names)], axis=1)


def views(encoder: Encoder, texts: Sequence[str], names: Sequence[str] | None = None) -> Views:
    """What each part of ``encoder`` reads. Fine-tuning needs that; a head needs only vectors."""
    if not isinstance(encoder, NameAndText):
        return (View(encoder, texts),)
    if names is None:
        names = [text.partition(": ")[0] for text in texts]
    if len(names) != len(texts):
        raise PairlabError(f"There are {len(names):,} names for {len(texts):,} texts")
    return View(encoder.names, names), View(encoder.texts, texts)


def text_encoder(name: str, runtime: str = "library") -> Encoder:
    """``hashing``, ``minilm`` (also for an empty name), a hub name or a folder."""
    if name.lower() == "hashing":
        return HashingEncoder()
    return SentenceEncoder(MINILM if name.lower() in ("", "minilm") else name, runtime=runtime)


def _part(model: str | Encoder) -> Encoder:
    if isinstance(model, str | Path):
        return text_encoder(str(model))
    is_ours = type(model) in (HashingEncoder, SentenceEncoder, TunedEncoder, OutsideEncoder)
    return model if is_ours else OutsideEncoder(model)
