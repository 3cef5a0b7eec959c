"""Fields in which two records plainly differ, and which of them rule a match out.

Relatives share a surname and an address, and a film's sequel shares its title. Such look-alikes
can be closer than two typed copies of one record, so closeness alone would take them for matches.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pairlab.matching.signals import CONFLICT, WHOLE, Signal

PERSONAL = re.compile(r"first|given|fore.?name|vorname|pr[eé]nom|nombre", re.IGNORECASE)
FIXED = re.compile(r"year|born|birth|dob", re.IGNORECASE)
LEAST_PAIRS = 20
MOSTLY = 0.7


class Contradictions(NamedTuple):
    """For each of ``names``, ``(names, pairs)``: 1 for a contradiction, 0 for none, or NaN."""

    names: list[Signal]
    found: np.ndarray
    similarity: np.ndarray

    def among(self, pairs: np.ndarray) -> int | None:
        """The contradiction, if any, which shows that most of these pairs are only look-alikes.

        Most have it, and it is in a given name or a number in a text. Or else some pairs lack it,
        and it is a year or a birth date, or those pairs are closer in the other fields too. They
        would not be if the field merely varied.
        """
        found, similarity = self.found[:, pairs], self.similarity[:, pairs].astype(np.float32)
        for at, name in enumerate(self.names):
            differ, agree = found[at] == 1, found[at] == 0
            if differ.sum() < max(LEAST_PAIRS, MOSTLY * (differ | agree).sum(), len(differ) / 2):
                continue
            if name.unit == "digits" or PERSONAL.search(name.field):
                return at
            others = np.delete(similarity, at, axis=0)
            rest = np.nansum(others, 0) / (~np.isnan(others)).sum(0).clip(min=1)
            if agree.sum() >= LEAST_PAIRS and (
                FIXED.search(name.field) or rest[agree].mean() > rest[differ].mean() + 0.1
            ):
                return at
        return None


def contradictions(signals: Sequence[Signal], values: np.ndarray) -> Contradictions:
    """A short field differs by more than typing errors, or each text has a number of its own."""
    rows, found = dict(zip(signals, values, strict=True)), {}
    has_views = any(signal.unit and signal.field != WHOLE for signal in signals)
    for signal, row in rows.items():
        field = signal.field
        if signal.measure == "similarity":
            apart = rows.get(Signal("numbers", "", field, "difference"))
            if apart is None:  # A word that stands in another field has only been swapped.
                cover = rows.get(Signal("spelling", "words", field, "source cover"), 0)
                differs = (row < 0.6) & (cover == 0)
            elif Signal("numbers", "", field, "ratio") in rows:
                differs = apart > 0
            else:
                differs = (row < 0.8) & (apart > np.log1p(31))
            found[signal] = np.where(np.isnan(row), np.nan, differs), row
        elif (
            signal.unit == "digits"
            and signal.measure == "source cover"
            and (field or not has_views)
        ):
            cover = np.maximum(row, rows[signal._replace(measure="target cover")])
            alike = rows[Signal("spelling", "characters", field)]
            found[signal] = np.where(np.isnan(cover), np.nan, cover < 1), alike
    if CONFLICT in rows:
        found[CONFLICT] = rows[CONFLICT], np.full(values.shape[1], np.nan)
    both = np.array(list(found.values()), np.float16).reshape(len(found), 2, values.shape[1])
    return Contradictions(list(found), both[:, 0], both[:, 1])
