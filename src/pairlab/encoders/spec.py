"""From what a user names to an encoder, and from an encoder to plain JSON and back."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.encoders.base import Encoder
from pairlab.encoders.image import ImageEncoder, names_image_model, probe
from pairlab.encoders.model_files import file_hashes
from pairlab.encoders.outside import OutsideEncoder
from pairlab.encoders.sentence import E5, SentenceEncoder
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
        return SentenceEncoder(value.model, prompt, value.runtime, value.commit)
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
    """Plain JSON, from which :func:`restore` builds the same encoder.

    It holds a hub model's commit, the hashes of a folder's files, and an image encoder's probe.
    """
    match encoder if type(encoder) in OURS else OutsideEncoder(encoder):
        case HashingEncoder(dim=dim):
            return {"kind": "hashing", "dim": dim}
        case SentenceEncoder(model=model, prompt=prompt) as sentence:
            pins = _pins(model, sentence.commit_in_use())
            return {"kind": "sentence", "model": model, "prompt": prompt, **pins}
        case NameAndText(names=names, texts=texts):
            return {"kind": "name_and_text", "names": describe(names), "texts": describe(texts)}
        case ImageEncoder(model=model, colour=colour) as image:
            plain = {"kind": "image", "model": model, "colour": colour, "probe": probe(image)}
            return plain | (_pins(model, image.commit) if image.has_network else {})
        case TunedEncoder(inner=inner):  # Its files are part of the model, which checks them.
            return _without_pins(describe(inner)) | {"tuned": True}
        case OutsideEncoder(name=name):
            return {"kind": "outside", "class": name}
    raise AssertionError(f"{encoder} has no description")


def restore(description: Any) -> Encoder:
    """The encoder of a :func:`describe`, or of the bare name that the first models saved.

    A saved model may come from a stranger, so nothing that it names is imported.
    """
    match description:
        case {"tuned": True, **plain}:
            return TunedEncoder(restore(plain))  # type: ignore[arg-type]
        case "hashing":
            return HashingEncoder()
        case str(model):
            return restore({"kind": "sentence", "model": model, "prompt": None})
        case {"kind": "hashing", "dim": int(dim)}:
            return HashingEncoder(dim)
        case {"kind": "sentence", "model": str(model), "prompt": str() | None as prompt, **pins}:
            if prompt is None and E5.fullmatch(model):  # It was fitted without one.
                prompt = ""
            return SentenceEncoder(_unchanged(model, pins), prompt, "float32", _commit(pins))
        case {"kind": "name_and_text", "names": dict(names), "texts": dict(texts)}:
            return NameAndText(restore(names), restore(texts))
        case {"kind": "image", "model": str(model), "colour": bool(colour), **pins}:
            return ImageEncoder(_unchanged(model, pins), colour, commit=_commit(pins))
        case {"kind": "outside", "class": str(name)}:
            raise PairlabError(
                f"The model was fitted with an encoder object ({name}), which is not saved with "
                "it. To encode new items, pass that object: pairlab.load(path, encoder=...)"
            )
    raise PairlabError(
        f"The model's encoder is not one that this version of pairlab knows: {description!r:.200}"
    )


def moved(description: Any, place: str | os.PathLike[str]) -> dict[str, Any]:
    """``description``, with another name or folder for its model. Probes tell if that will do."""
    match description:
        case {"kind": "name_and_text", "names": names, "texts": texts}:
            return {**description, "names": moved(names, place), "texts": moved(texts, place)}
        case {"kind": "image"}:
            return _without_pins(description) | {"model": ImageEncoder(os.fspath(place)).model}
    prompt = description.get("prompt") if isinstance(description, dict) else None
    new = describe(make_encoder(place, prompt))
    return new | {"prompt": prompt} if "prompt" in new else new


def check_vectors(encoder: Encoder, now: np.ndarray, then: np.ndarray) -> None:
    """Refuse an encoder whose vectors are not, up to bfloat16's rounding, those of the fit."""
    if now.shape != then.shape or np.abs(now - then).max() > 0.02 * np.abs(then).max():
        raise PairlabError(
            f"The encoder '{label(encoder)}' gives other vectors than it did when the model was "
            "fitted. Name the original with --encoder, or fit again"
        )


def check_probe(encoder: Encoder, description: dict[str, Any]) -> None:
    """The same for an image encoder and its :func:`describe`. Older models have no probe."""
    if "probe" in description:
        check_vectors(encoder, np.array(probe(encoder)), np.array(description["probe"]))


def label(encoder: Encoder) -> str:
    """A short name for messages, such as ``all-MiniLM-L6-v2``."""
    match encoder if type(encoder) in OURS else OutsideEncoder(encoder):
        case NameAndText(names=names, texts=texts):
            return " and ".join(dict.fromkeys([label(names), label(texts)]))
        case TunedEncoder():
            return "the tuned encoder"
        case SentenceEncoder(model=name) | ImageEncoder(model=name) | OutsideEncoder(name=name):
            return Path(name).name
    return "hashing"


def _pins(model: str, commit: str | None) -> dict[str, Any]:
    if Path(model).is_dir():
        return {"files": file_hashes(Path(model))}
    return {"commit": commit} if commit else {}


def _without_pins(description: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in description.items() if key not in ("commit", "files")}


def _commit(pins: dict[Any, Any]) -> str | None:
    commit = pins.get("commit")
    if commit is not None and not re.fullmatch(r"[0-9a-f]{40}", str(commit)):
        raise PairlabError(f"The commit of the model's encoder is no hash: {commit!r:.200}")
    return commit


def _unchanged(model: str, pins: dict[Any, Any]) -> str:
    """``model``, unless it is a folder that is gone, or whose files are not those of the fit."""
    if Path(model).is_absolute() and not Path(model).is_dir():
        raise PairlabError(
            f"The model's encoder was in {model}, which is gone. Say where it is now with --encoder"
        )
    if Path(model).is_absolute() and (then := pins.get("files")):
        now = file_hashes(Path(model))
        if changed := [name for name in then if now.get(name) != then[name]]:
            raise PairlabError(
                f"The model's encoder is in {model}, whose {changed[0]} has changed since the fit. "
                "Name the original with --encoder, or this folder to try it as it is"
            )
    return model
