"""Encoders that turn items into vectors."""

from pairlab.encoders.base import Encoder
from pairlab.encoders.image import ImageEncoder
from pairlab.encoders.sentence import SentenceEncoder
from pairlab.encoders.text import HashingEncoder, NameAndText

TextEncoder = Encoder

__all__ = [
    "Encoder",
    "HashingEncoder",
    "ImageEncoder",
    "NameAndText",
    "SentenceEncoder",
    "TextEncoder",
]
