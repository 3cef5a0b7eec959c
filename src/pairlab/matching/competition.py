"""By how much a pair beats the other candidates of one of its records. No label is read."""

from collections.abc import Sequence

import numpy as np


class Competitors:
    """Each record's two highest values among its candidates, for several signals at once.

    ``values`` is ``(signals, pairs)``, and ``owners`` gives each pair's record, below ``size``.
    A missing value counts as 0.

    >>> competitors = Competitors([np.array([0.75, 0.5, 0.25])], np.array([0, 0, 0]), 1)
    >>> competitors.gaps(np.array([[0.75, 0.25]]), np.array([0, 0]), np.array([True, True]))
    array([[ 0.25, -0.5 ]])
    """

    def __init__(self, values: Sequence[np.ndarray], owners: np.ndarray, size: int) -> None:
        self.best, self.second = np.full((2, len(values), size), -np.inf, np.float32)
        for signal, best, second in zip(values, self.best, self.second, strict=True):
            signal = np.nan_to_num(signal.astype(np.float32))
            np.maximum.at(best, owners, signal)
            is_best = signal == best[owners]
            np.maximum.at(second, owners[~is_best], signal[~is_best])
            tied = np.bincount(owners[is_best], minlength=size) > 1
            second[tied] = best[tied]

    def gaps(self, values: np.ndarray, owners: np.ndarray, is_candidate: np.ndarray) -> np.ndarray:
        """``values`` less the best of the record's other candidates; NaN if it has no other."""
        best = self.best[:, owners]
        other = np.where(is_candidate & (values >= best), self.second[:, owners], best)
        return np.where(np.isfinite(other), values - other, np.nan)
