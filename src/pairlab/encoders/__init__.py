"""Frozen encoders that turn items into vectors."""

from pairlab.encoders.text import HashingEncoder, SentenceEncoder, TextEncoder

__all__ = ["HashingEncoder", "SentenceEncoder", "TextEncoder"]
