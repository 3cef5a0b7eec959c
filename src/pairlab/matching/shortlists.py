"""The judged pairs of a matcher or of a search for duplicates, for a person to review."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pairlab.data.two_tables import Field
from pairlab.io import Records


@dataclass(frozen=True, eq=False, kw_only=True)
class Shortlist:
    """``pairs`` ``(n, 2)`` holds rows of ``sources`` and ``targets``, which may be one table."""

    sources: Records
    targets: Records
    fields: list[Field]
    pairs: np.ndarray
    confidence: np.ndarray
    accepted: np.ndarray
    """In one table: whether the two records are in one group."""
    threshold: float
    answers: np.ndarray
    """1 or 0 for a pair that is known or has been answered, and else −1."""
    random: np.ndarray
    """Whether an answered pair was drawn at random."""
    signals: Callable[[np.ndarray], np.ndarray]
    """From some rows of ``pairs`` to their standardised signals ``(rows, k)``, without NaN."""
