"""The judge of records that repeat: a regression that learns from the groups that it finds.

It starts from the groups of closest records. Then it alternates: the regression learns to tell
pairs inside a group from pairs across groups, and its chances make the next groups. So two
records that are linked only through a third teach it how much duplicates can differ.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from pairlab.common.progress import progress
from pairlab.matching.estimates import LEAST_CONFIDENCE
from pairlab.matching.groups import LINKS, components, join
from pairlab.matching.linear import KNOWN, LEAST_KNOWN, Regression

ROUNDS = 6
PENALTY = 10.0
STEP = 0.05
LEVELS = np.arange(19, 4, -1) * STEP  # Of closeness, from 0.95 down to 0.25.
STRICT = 0.75  # The highest level at which to start.
FEW_RECORDS = 200  # So small a table does not show its level,
MARGIN = 0.4  # which is then taken to lie this far above its usual closeness.
RARE = 0.0005  # The share of records that may join a look-alike at the start, if few join at all.
SLOPE = 8.0  # Of the log-odds in the closeness, where there is too little to learn from.


@dataclass(frozen=True, eq=False, kw_only=True)
class Grouping:
    """``pairs`` of some ``size`` records, with a ``regression`` that reads their ``features``."""

    size: int
    pairs: np.ndarray
    labels: np.ndarray
    """1 for a pair that is in one group, 0 for one that is not, and else −1."""
    regression: Regression
    features: np.ndarray
    closeness: np.ndarray
    ceilings: np.ndarray | float = 1.0
    """The most confidence that each pair may get."""
    links: int = LINKS
    least_level: float = LEVELS[-1]

    def learn(self, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Each record's group, and each pair's chance."""
        level, regression, labels = self.level, self.regression, self.labels
        groups = self._by_level[np.argmin(np.abs(LEVELS - level - STEP))]
        together, untrained = self._together(groups), SLOPE * (self.closeness - level)
        weight = np.where(labels >= 0, KNOWN, together | (self.closeness < level - STEP))
        odds = untrained + self.features[-1]
        with progress("Grouping", ROUNDS, unit="round") as bar:
            for _ in range(ROUNDS):
                right, wrong = weight * together, weight * ~together
                if learns := min(right.sum(), wrong.sum()) >= LEAST_KNOWN:
                    regression = regression.fitted(self.features, right, wrong, PENALTY, seed)
                    odds = regression.odds(self.features)
                chance = np.minimum(expit(odds), self.ceilings)
                groups = self.groups_of(chance)
                together, weight = self._together(groups), np.where(labels >= 0, KNOWN, 1.0)
                bar.update()
                if not learns:
                    break
        return groups, np.where(labels < 0, chance, labels)

    def groups_of(self, chance: np.ndarray) -> np.ndarray:
        """Each record's group, given each pair's chance."""
        return join(self.pairs, self._allowed(chance), LEAST_CONFIDENCE, self._start, self.links)

    @cached_property
    def gap(self) -> float | None:
        """The level of closeness that parts duplicates from look-alikes, if one stands out.

        As the level falls, duplicates join first, and look-alikes later. Where few records join
        after many have, the duplicates are used up.
        """
        joins = self._joined[4:] - self._joined[:-4]  # Within two steps of each level.
        peak = np.maximum.accumulate(joins)
        dip, deepest = peak - joins, np.argmax(peak - joins)
        if dip[deepest] <= 2 * np.sqrt(peak[deepest] + joins[deepest]):
            return None
        return float(LEVELS[2 + np.argmax(dip >= 0.9 * dip[deepest])])

    @cached_property
    def level(self) -> float:
        """The closeness from which the first groups are made."""
        level = max(self.gap or self._above_look_alikes(), self.least_level)
        if (self.labels == 1).sum() >= LEAST_KNOWN:
            level = min(level, np.quantile(self.closeness[self.labels == 1], 0.2))
        return max(level, LEVELS[-1])

    def _above_look_alikes(self) -> float:
        """Where look-alikes die out, if they go on thinning by the same factor with each step."""
        if (records := len(np.unique(self.pairs))) <= FEW_RECORDS:
            return min(float(np.median(self.closeness)) + MARGIN, STRICT)
        joins = 1 + self._joined[2:] - self._joined[:-2]
        higher, lower = joins[:-2], joins[2:]
        at = np.argmax((lower - higher) / np.sqrt(lower + higher))  # The clearest rise.
        if lower[at] <= higher[at]:
            return STRICT
        allowed = max(RARE * records, 0.1 * self._joined[at])
        steps = 2 * np.log(max(lower[at] / allowed, 1)) / np.log(lower[at] / higher[at])
        return min(LEVELS[at + 4] + STEP * steps, STRICT)

    @cached_property
    def _start(self) -> np.ndarray:
        return components(self.pairs[self.labels == 1], self.size)

    @cached_property
    def _by_level(self) -> list[np.ndarray]:
        """The groups at each of ``LEVELS``. No pair with a veto joins two."""
        scores, groups = self._allowed(self.closeness * (self.features[-1] == 0)), [self._start]
        for level in LEVELS:
            groups.append(join(self.pairs, scores, level, groups[-1], self.links))
        return groups[1:]

    @cached_property
    def _joined(self) -> np.ndarray:
        return np.array([(groups != np.arange(self.size)).sum() for groups in self._by_level])

    def _allowed(self, scores: np.ndarray) -> np.ndarray:
        return np.where(self.labels == 0, -np.inf, np.minimum(scores, self.ceilings))

    def _together(self, groups: np.ndarray) -> np.ndarray:
        return groups[self.pairs[:, 0]] == groups[self.pairs[:, 1]]
