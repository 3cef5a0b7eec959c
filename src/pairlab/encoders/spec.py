"""From what a user names to an encoder, and from an encoder to plain JSON and back."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.encoders.base import Encoder
from pairlab.encoders.image import ImageEncoder, names_image_model
from pairlab.encoders.outside import OutsideEncoder
from pairlab.encoders.sentence import SentenceEncoder
from pairlab.encoders.text import HashingEncoder, NameAndText, text_encoder
from pairlab.encoders.tuned import TunedEncoder

OURS = (HashingEncoder, SentenceEncoder, NameAndText, ImageEncoder, TunedEncoder, OutsideEncoder)


def make_encoder(value: Any = None, prompt: str | None = None, *, images: bool = False) -> Encoder:
    """The encoder that ``value`` names or is. Nothing is loaded until it is first used.

    ``None`` is the default model. ``timm/…``, ``pixels`` and ``hog`` name image encoders, and with
    ``images`` every name does. ``prompt`` goes before each text of a sentence-transformers model.
    """
    if value is None or isinstance(value, str | os.PathLike):
        name = os.fspath(value or "")
        if images or names_image_model(name):
            value = ImageEncoder(name) if name else ImageEncoder()
        else:
            value = text_encoder(name, runtime="float32")
    if isinstance(value, OutsideEncoder) and prompt is not None:
        value = value.source
    if type(value) not in OURS:  # A subclass may give other vectors, so it is not ours either.
        return OutsideEncoder(value, prompt)
    if prompt is not None and isinstance(value, SentenceEncoder):
        return SentenceEncoder(value.model, prompt, value.runtime)
    if not prompt:
        return value
    raise PairlabError(
        f"The encoder {label(value)} takes no prompt: only a sentence-transformers model does"
    )


def encode(
    encoder: Encoder, texts: Sequence[str], names: Sequence[str] | None = None
) -> np.ndarray:
    """Any encoder's vectors of ``texts``. One that reads names apart gets ``names`` as well."""
    return encoder(texts, names) if isinstance(encoder, NameAndText) else encoder(texts)


def for_bulk(encoder: Any, count: int) -> Any:
    """The fastest form of ``encoder`` for ``count`` items. Its vectors may be slightly rough."""
    if type(encoder) is NameAndText:
        return NameAndText(for_bulk(encoder.names, count), for_bulk(encoder.texts, count))
    return encoder.for_bulk(count) if type(encoder) is SentenceEncoder else encoder


def describe(encoder: Encoder) -> dict[str, Any]:
    """Plain JSON, from which :func:`restore` builds the same encoder."""
    match encoder if type(encoder) in OURS else OutsideEncoder(encoder):
        case HashingEncoder(dim=dim):
            return {"kind": "hashing", "dim": dim}
        case SentenceEncoder(model=model, prompt=prompt):
            return {"kind": "sentence", "model": model, "prompt": prompt}
        case NameAndText(names=names, texts=texts):
            return {"kind": "name_and_text", "names": describe(names), "texts": describe(texts)}
        case ImageEncoder(model=model, colour=colour):
            return {"kind": "image", "model": model, "colour": colour}
        case TunedEncoder(inner=inner):
            return describe(inner) | {"tuned": True}
        case OutsideEncoder(name=name):
            return {"kind": "outside", "class": name}
    raise AssertionError(f"{encoder} has no description")


def restore(description: dict[str, Any] | str) -> Encoder:
    """The encoder of a :func:`describe`, or of the bare name that the first models saved.

    A saved model may come from a stranger, so nothing that it names is imported.
    """
    match description:
        case {"tuned": True, **plain}:
            return TunedEncoder(restore(plain))  # type: ignore[arg-type]
        case "hashing":
            return HashingEncoder()
        case str(model):
            return SentenceEncoder(_still_there(model), runtime="float32")
        case {"kind": "hashing", "dim": int(dim)}:
            return HashingEncoder(dim)
        case {"kind": "sentence", "model": str(model), "prompt": str() | None as prompt}:
            return SentenceEncoder(_still_there(model), prompt, runtime="float32")
        case {"kind": "name_and_text", "names": dict(names), "texts": dict(texts)}:
            return NameAndText(restore(names), restore(texts))
        case {"kind": "image", "model": str(model), "colour": bool(colour)}:
            return ImageEncoder(_still_there(model), colour)
        case {"kind": "outside", "class": str(name)}:
            raise PairlabError(
                f"The model was fitted with an encoder object ({name}), which is not saved with "
                "it. To encode new items, pass that object: pairlab.load(path, encoder=...)"
            )
    raise PairlabError(
        f"The model's encoder is not one that this version of pairlab knows: {description!r:.200}"
    )


def label(encoder: Encoder) -> str:
    """A short name for messages, such as ``all-MiniLM-L6-v2``."""
    if isinstance(encoder, NameAndText):
        return " and ".join(dict.fromkeys([label(encoder.names), label(encoder.texts)]))
    if isinstance(encoder, TunedEncoder):
        return "the tuned encoder"
    described = describe(encoder)
    return Path(described.get("model") or described.get("class") or described["kind"]).name


def _still_there(model: str) -> str:
    if Path(model).is_absolute() and not Path(model).is_dir():
        raise PairlabError(
            f"The model's encoder was in {model}, which is gone. Say where it is now with --encoder"
        )
    return model
