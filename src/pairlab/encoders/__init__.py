"""Encoders that turn items into vectors. Naming one imports nothing slow, not even torch."""

from pairlab.encoders.base import Encoder, View, Views
from pairlab.encoders.device import encoding_on
from pairlab.encoders.image import ImageEncoder
from pairlab.encoders.sentence import SentenceEncoder
from pairlab.encoders.text import HashingEncoder, NameAndText, views
from pairlab.encoders.tuned import TunedEncoder

__all__ = [
    "Encoder",
    "HashingEncoder",
    "ImageEncoder",
    "NameAndText",
    "SentenceEncoder",
    "TunedEncoder",
    "View",
    "Views",
    "encoding_on",
    "views",
]
