"""How near two records are in their numbers, dates and coordinates, whatever the units."""

import numpy as np
from scipy.special import expit

KNOTS = 1024  # At most. Between two of them, values are taken to be spread evenly.


class Numbers:
    """``values`` ``(records, axes)``, which may be NaN, among those of the ``counted`` records.

    >>> days = Numbers(np.r_[0:4000:40, 2001][:, None].astype(float), np.arange(101))
    >>> days.nearness(np.array([50, 50]), np.array([100, 51])).round(1).tolist()
    [0.8, 0.1]
    """

    def __init__(self, values: np.ndarray, counted: np.ndarray) -> None:
        self.size = len(counted)
        self.ranks, self.ties = np.full((2, *values.shape), np.nan)
        """The share of records below each value, and that of the others that equal it."""
        for axis, column in enumerate(values.T):
            known = np.sort(column[counted][~np.isnan(column[counted])])
            if known.size:
                shares = np.linspace(0, 1, np.clip(len(known) // 16, 2, KNOTS))
                self.ranks[:, axis] = np.interp(column, np.quantile(known, shares), shares)
                equal = np.searchsorted(known, column, "right") - np.searchsorted(known, column)
                self.ties[:, axis] = ((equal - 2).clip(min=0) + 0.01) / len(known)

    def nearness(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        """Near 1 if hardly any record would be as near by chance, and near 0 if some would."""
        shares = 2 * np.abs(self.ranks[i] - self.ranks[j]) + np.minimum(self.ties[i], self.ties[j])
        by_chance = self.size * np.nan_to_num(shares, nan=1).clip(max=1).prod(1)
        return expit(-np.log(by_chance) - 1.5).round(4)
