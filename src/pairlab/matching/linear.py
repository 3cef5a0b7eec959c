"""A logistic regression on the signals, which needs few labels and takes uncertain ones.

More likeness never speaks against a match. That one constraint keeps the regression sensible
when it learns from its own answers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import optimize
from scipy.special import expit

from pairlab.matching.contradictions import contradictions
from pairlab.matching.signals import CONFLICT, PAIRS, Signal

KNOWN = 10.0  # The most weight of a pair whose label is known, against one that is guessed.
DOUBT = 2.0  # The variance of a doubtful pair's log-odds, before a person has answered any.
SHIFT = 0.1  # The variance of the part of those log-odds that all pairs share.
SLIPS = 0.3  # The share of answers that are taken to say nothing of other pairs.
LEAST_KNOWN = 10  # Fewer examples of a kind show little of it.
MOST_PAIRS = 30_000  # A larger shortlist is sampled.
STEPS = 30
VETO = -15.0  # The log-odds of a contradiction that rules a match out.
DISTANCES = ("source only", "difference", "distance", "metres", CONFLICT.measure)


@dataclass(frozen=True, eq=False)
class Regression:
    """Its features are the signals, standardised, and whether each of ``gaps`` is missing.

    ``weights`` has the intercept last. A signal whose ``scale`` is 0 is not read.
    """

    mean: np.ndarray
    scale: np.ndarray
    gaps: np.ndarray
    weights: np.ndarray
    vetoes: np.ndarray
    """Which :func:`contradictions` rule a match out."""

    @classmethod
    def over(
        cls, signals: Sequence[Signal], values: np.ndarray, vetoes: Sequence[int] = ()
    ) -> Self:
        """Not yet fitted, for pairs like these ``(signals, pairs)``."""
        values = values[:, :: 1 + values.shape[1] // MOST_PAIRS]
        rows = np.array(list(_likeness(signals, values)))
        missing = np.isnan(rows)
        present = (~missing).sum(1).clip(min=1)
        mean = np.nansum(rows, 1, dtype=float) / present
        spread = np.sqrt(np.nansum((rows - mean[:, None]) ** 2, 1) / present)
        scale = np.divide(1, spread, np.zeros(len(rows)), where=spread > 1e-4)
        patterns = {row.tobytes(): at for at, row in enumerate(missing) if row.any()}
        gaps = np.array(list(patterns.values()), np.int64)
        return cls(
            mean, scale, gaps, np.zeros(len(rows) + len(gaps) + 1), np.array(vetoes, np.int64)
        )

    def features(self, signals: Sequence[Signal], values: np.ndarray) -> np.ndarray:
        """``(features, pairs)``, in half precision. The last row is what a veto adds."""
        found = np.zeros((len(self.weights), values.shape[1]), np.float16)
        gaps = {at: len(self.mean) + n for n, at in enumerate(self.gaps.tolist())}
        for at, row in enumerate(_likeness(signals, values)):
            missing = np.isnan(row)
            standard = (row - np.float32(self.mean[at])) * np.float32(self.scale[at])
            found[at] = np.where(missing, 0, standard.clip(-20, 20))
            if at in gaps:
                found[gaps[at]] = missing
        if self.vetoes.size:
            found[-1] = VETO * (contradictions(signals, values).found[self.vetoes] == 1).any(0)
        return found

    def odds(self, features: np.ndarray) -> np.ndarray:
        """Each pair's log-odds."""
        weights, found = np.r_[self.weights[:-1], 1].astype(np.float32), np.empty(features.shape[1])
        for start in range(0, len(found), PAIRS):
            part = features[:, start : start + PAIRS].astype(np.float32)
            found[start : start + PAIRS] = np.einsum("f,fp->p", weights, part)
        return found.round(4) + self.weights[-1]

    def fitted(
        self, features: np.ndarray, right: np.ndarray, wrong: np.ndarray, penalty: float, seed: int
    ) -> Self:
        """``right`` and ``wrong`` weigh each pair as a match and as none. It starts from here."""
        chance = np.ones(len(right))
        if len(right) > MOST_PAIRS:
            kinds = right, wrong, wrong * expit(self.odds(features))
            chance = np.minimum(sum(MOST_PAIRS / 3 * w / max(w.sum(), 1) for w in kinds), 1)
        rows = np.flatnonzero(np.random.default_rng(seed).random(len(right)) < chance)
        right, wrong = (weights[rows] / chance[rows] for weights in (right, wrong))
        prior = np.zeros(len(self.weights)), np.r_[np.full(len(features) - 1, penalty), 0.01]
        return self._solved(features.take(rows, axis=1), right, wrong, 0.0, *prior)

    def corrected(self, features: np.ndarray, labels: np.ndarray, offset: np.ndarray) -> Self:
        """Moved towards a person's ``labels`` (−1 for none). ``offset`` adds to the log-odds.

        Among thousands of the regression's own guesses, a few answers would change little. So
        here they are the only data, and the weights so far are the prior. That prior is narrow,
        and a very surprising answer counts for less, or one answer would move hundreds of pairs.
        """
        chance, rows = expit(self.odds(features) + offset), np.flatnonzero(labels >= 0)
        doubtful = np.argsort(np.abs(chance - 0.5))[:MOST_PAIRS]
        doubt = chance[doubtful] * (1 - chance[doubtful]) + 1e-12
        around = features[:-1, doubtful].astype(np.float32)
        centre = np.average(around, 1, doubt)
        spread = np.average((around - centre[:, None]) ** 2, 1, doubt).sum()
        penalties = np.r_[np.full(len(centre), max(spread, 1) / DOUBT), 1 / SHIFT]

        likelihood = np.where(labels[rows] == 1, chance[rows], 1 - chance[rows])
        weight = likelihood / (likelihood + SLIPS)
        right, wrong = weight * labels[rows], weight * (1 - labels[rows])
        start, centred = (
            self.shifted(self.weights[:-1] @ centre),
            features[:, rows] - np.r_[centre, 0][:, None],
        )
        found = start._solved(centred, right, wrong, offset[rows], start.weights, penalties)
        return found.shifted(-found.weights[:-1] @ centre)

    def shifted(self, change: float) -> Self:
        """With ``change`` added to every log-odds."""
        return replace(self, weights=np.r_[self.weights[:-1], self.weights[-1] + change])

    def _solved(
        self,
        features: np.ndarray,
        right: np.ndarray,
        wrong: np.ndarray,
        offset: np.ndarray | float,
        prior: np.ndarray,
        penalties: np.ndarray,
    ) -> Self:
        x, offset = features[:-1].astype(np.float32), (features[-1] + offset).astype(np.float32)
        right, total = right.astype(np.float32), (right + wrong).astype(np.float32)
        unit = max(float(total.sum()), 1) / 100  # The solver's tolerances are absolute.

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            odds = weights[:-1].astype(np.float32) @ x + np.float32(weights[-1]) + offset
            errors, change = total * expit(odds) - right, weights - prior
            value = total @ np.logaddexp(0, odds) - right @ odds + penalties @ change**2 / 2
            return value / unit, (np.r_[x @ errors, errors.sum()] + penalties * change) / unit

        bounds = [(0, None)] * len(self.mean) + [(None, None)] * (len(self.gaps) + 1)
        options = {"bounds": bounds, "options": {"maxiter": STEPS}}
        found = optimize.minimize(loss, self.weights, jac=True, method="L-BFGS-B", **options)
        return replace(self, weights=found.x)


def _likeness(signals: Sequence[Signal], values: np.ndarray) -> Iterator[np.ndarray]:
    """The signals, so that a higher value is more alike whichever record is the source."""
    rows = dict(zip(signals, values, strict=True))
    for signal, row in rows.items():
        if signal.measure == "ratio" or signal.measure.startswith("target"):
            continue
        found = [row]
        if signal.measure.startswith("source"):
            other = rows[signal._replace(measure=signal.measure.replace("source", "target"))]
            found = [np.minimum(row, other), np.maximum(row, other)]
        for row in found:
            if signal.measure in ("shared", "source only"):  # These are sums of squares.
                row = np.sqrt(row.clip(min=0))
            yield -row if signal.measure in DISTANCES else row
