"""The rows of a review for records: two side by side."""

import numpy as np
import pandas as pd

from pairlab.matching import Shortlist
from pairlab.reviewing.choosing import AT_RANDOM, DOUBTFUL, at_random, most_doubtful, unlike
from pairlab.reviewing.workbook import SIDES

MOST_COLUMNS = 40  # Of each table. Nobody reads more, such as the numbers of an embedding.


def choose_pairs(shortlist: Shortlist, count: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Unanswered rows of the shortlist: doubtful ones, and accepted ones drawn at random."""
    is_open, confidence = shortlist.answers < 0, shortlist.confidence
    answered = int((~is_open).sum())  # So that each round draws afresh.
    drawn = at_random(np.flatnonzero(is_open & shortlist.accepted), count, seed + answered)
    is_open[drawn] = False
    pool = most_doubtful(np.flatnonzero(is_open), confidence, count)
    if not len(pool):
        return pool, drawn
    return pool[unlike(confidence[pool], shortlist.signals(pool), count - len(drawn))], drawn


def review_records(shortlist: Shortlist, count: int) -> pd.DataFrame:
    """The pairs of :func:`choose_pairs`, each with the fields of both records."""
    doubtful, drawn = choose_pairs(shortlist, count)
    rows = np.r_[doubtful, drawn]
    tables, pairs = (shortlist.sources, shortlist.targets), shortlist.pairs[rows]
    review: dict[str, object] = {
        "source": [tables[0].ids[row] for row in pairs[:, 0]],
        "target": [tables[1].ids[row] for row in pairs[:, 1]],
        "label": "",
        "confidence": shortlist.confidence[rows],
    }
    # Columns that say the same thing stand side by side, and then come the others.
    shown = [(side, field[side]) for field in shortlist.fields[:MOST_COLUMNS] for side in (0, 1)]
    shown += [(side, name) for side in (0, 1) for name in list(tables[side].cells)[:MOST_COLUMNS]]
    for side, name in dict.fromkeys(shown):
        review[name + SIDES[side]] = [tables[side].cells[name][row] for row in pairs[:, side]]
    review["accepted"] = shortlist.accepted[rows].astype(int)
    review["chosen"] = [DOUBTFUL] * len(doubtful) + [AT_RANDOM] * len(drawn)
    return pd.DataFrame(review)
