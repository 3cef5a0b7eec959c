"""What an encoder reads of each item. Fine-tuning needs that, where a head needs only vectors."""

from collections.abc import Sequence
from typing import NamedTuple

from pairlab.encoders.base import Encoder
from pairlab.encoders.text import NameAndText


class View(NamedTuple):
    """One text or image path for each item, and the encoder that reads it."""

    encoder: Encoder
    inputs: Sequence[str]


Views = tuple[View, ...]
"""An item's vector is that of each view, side by side."""


def views(encoder: Encoder, texts: Sequence[str], names: Sequence[str] | None = None) -> Views:
    """The views behind :func:`pairlab.encoders.spec.encode` of the same arguments."""
    if not isinstance(encoder, NameAndText):
        return (View(encoder, texts),)
    if names is None:
        names = [text.partition(": ")[0] for text in texts]
    return View(encoder.names, names), View(encoder.texts, texts)
