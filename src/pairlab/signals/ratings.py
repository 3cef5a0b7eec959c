"""The baseline ``signals`` for rated pairs: a regression on the signals of both directions."""

import numpy as np

from pairlab.data.pairs import Split
from pairlab.data.relation import Relation
from pairlab.signals.directed import DirectedSignals, blocks
from pairlab.signals.weighted import Summands, of_known

FOLDS = 5
PENALTIES = np.logspace(0, 3, 7)


def predicted_ratings(
    signals: DirectedSignals, train: Split, val: Split, pairs: np.ndarray
) -> np.ndarray:
    """The ratings of ``(n, 2)`` pairs, from a fit to the training and validation ratings."""
    from sklearn.linear_model import RidgeCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    assert train.graded is not None and train.grades is not None
    values, grades = [], []
    for fold in range(min(FOLDS, len(train.graded))):
        # A test pair is no edge of the graph, so a pair that we learn from may not be one either.
        rated = train.graded[fold::FOLDS]
        is_rated = Relation.of(rated, len(signals.known)).contains(*train.pairs.T)
        values.append(_both_ways(signals.with_edges(train.pairs[~is_rated]), rated))
        grades.append(train.grades[fold::FOLDS])
    if val.graded is not None and val.grades is not None:
        values.append(_both_ways(signals, val.graded))
        grades.append(val.grades)
    line = make_pipeline(StandardScaler(), RidgeCV(PENALTIES))
    line.fit(np.vstack(values), np.concatenate(grades))
    return line.predict(_both_ways(signals, pairs))


def _both_ways(signals: DirectedSignals, pairs: np.ndarray) -> np.ndarray:
    def one_way(way: np.ndarray) -> np.ndarray:
        parts = (
            Summands(of_known(signals, way[rows, 0])).at(way[rows, 1:]) for rows in blocks(len(way))
        )
        return np.vstack([np.hstack(list(part.values())) for part in parts])

    return np.hstack([one_way(pairs), one_way(pairs[:, ::-1])])
