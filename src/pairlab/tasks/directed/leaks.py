"""Test pairs whose answer can be read off the input or the training pairs."""

import numpy as np

from pairlab.data.pairs import PairData
from pairlab.data.relation import Relation
from pairlab.signals.mentions import phrase


def leaks(data: PairData, pairs: np.ndarray) -> np.ndarray:
    """Whether each of ``(n, 2)`` pairs is :func:`named` or :func:`implied`."""
    return named(data, pairs) | implied(data, pairs)


def named(data: PairData, pairs: np.ndarray) -> np.ndarray:
    """Whether the target's name stands in the source's text. A text is ``name: definition``."""
    found = np.zeros(len(pairs), bool)
    if data.texts is not None:
        for row, (source, target) in enumerate(pairs.tolist()):
            name = " ".join(phrase(data.texts[target].partition(": ")[0]))
            found[row] = f" {name} " in f" {' '.join(phrase(data.texts[source]))} "
    return found


def implied(data: PairData, pairs: np.ndarray) -> np.ndarray:
    """Whether two training pairs lead from one item to the other, or training has the reverse."""
    known = data.known_in_training
    found = np.zeros(len(pairs), bool)
    for sources, targets in (pairs.T, pairs.T[::-1]):
        found |= known.contains(sources, targets)
        rows, between = known.targets_of(sources)
        found[rows[known.contains(between, targets[rows])]] = True
    if data.train.graded is not None:
        found |= Relation.of(data.train.graded, known.size).contains(*pairs.T[::-1])
    return found
