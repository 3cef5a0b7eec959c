"""Frozen encoders that turn items into vectors."""

from pairlab.encoders.text import HashingEncoder, NameAndText, SentenceEncoder, TextEncoder

__all__ = ["HashingEncoder", "NameAndText", "SentenceEncoder", "TextEncoder"]
