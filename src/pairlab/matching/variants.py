"""Whether two names could be spellings of one name.

Closeness is relative: in a catalogue with no duplicate, a shirt's closest rows are its other
colours. This test is absolute, and shows when the groups that were found are of that kind.
"""

import re

import numpy as np
from rapidfuzz.distance import OSA, LCSseq

from pairlab.matching.comparisons import Column, Comparison
from pairlab.matching.signals import FieldSignals

NUMERAL = re.compile(r"\d+|i{2,3}|iv|vi{1,3}|ix")
LEAST_PAIRS = 20
SAMPLE = 2000
MOST_WORDS = 5  # On average. Longer titles describe a thing, and two writers choose other words.


def are_variants(first: str, second: str) -> bool:
    """Whether typing errors, abbreviations and added words lead from one text to the other.

    >>> are_variants("acme intl", "acme international limited"), are_variants("rocky", "rocky ii")
    (True, False)
    >>> are_variants("shirt s green", "shirt s black"), are_variants("jon smith", "smiht john")
    (False, True)
    """
    own, other = set(first.split()) - set(second.split()), set(second.split()) - set(first.split())
    if first.replace(" ", "") == second.replace(" ", ""):
        return True
    if any(map(NUMERAL.fullmatch, own | other)):
        return False
    return any(
        all(any(_is_form(word, one) for one in theirs) for word in ours)
        for ours, theirs in ((own, other), (other, own))
    )


def _is_form(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    is_abbreviation = short[0] == long[0] and LCSseq.similarity(short, long) == len(short)
    return is_abbreviation or (len(short) > 2 and OSA.distance(short, long) <= 1 + len(long) // 8)


def other_things(
    signals: FieldSignals, pairs: np.ndarray, accepted: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """The rows among ``accepted`` whose names are no variants, if that is true of most."""
    column, known = _naming_column(signals), np.flatnonzero(labels == 1)
    if column is None or len(accepted) < LEAST_PAIRS:
        return accepted[:0]

    def differ(rows: np.ndarray) -> np.ndarray:
        texts, ends = column.texts, column.rows[pairs[rows]].tolist()
        return np.array([not are_variants(texts[i], texts[j]) for i, j in ends], bool)

    known_differ = differ(known[:SAMPLE]).sum() > 0.2 * len(known[:SAMPLE])
    if known_differ or differ(accepted[:: 1 + len(accepted) // SAMPLE]).mean() <= 0.5:
        return accepted[:0]
    return accepted[differ(accepted) & (labels[accepted] != 1)]


def _naming_column(signals: FieldSignals) -> Column | None:
    """The title, or else the first field of names, if it is short."""
    for comparison in (Comparison.TITLE, Comparison.NAME):
        for column in signals.columns.values():
            if column.comparison == comparison:
                words = np.mean([len(text.split()) for text in column.texts])
                return column if words <= MOST_WORDS else None
    return None
