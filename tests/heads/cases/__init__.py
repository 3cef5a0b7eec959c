"""Each module here lists `CASES`: a head, and its score for one pair written the slow way."""

from collections.abc import Callable
from typing import NamedTuple

DIM = 6


class Case(NamedTuple):
    make: Callable  # () -> a small head on DIM features, ready to score
    naive: Callable  # (head, x, y) -> the score of two single vectors
    name: str = ""  # tells two cases of one class apart
