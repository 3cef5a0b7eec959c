"""Labelled pairs that stand for the whole tables, even where a user lists matches alone.

The other candidates of a record with a known match are taken to be wrong. That never shows two
records that look alike although neither has a match at all. So each source with a known match
also appears as an *orphan*: with its matches out of the shortlist, and its competitors found anew.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from pairlab.io import Matches
from pairlab.matching.candidates import Candidates
from pairlab.matching.estimates import above, lower_bound
from pairlab.scoring.acceptance import Acceptance

MOST_SOURCES = 3000  # Of each role: more would cost memory and change little.
MOST_ORPHANS = 20.0  # For each source with a match.
LEAST_NEGATIVES = 10


class Role(IntEnum):
    """Why a pair is in a sample."""

    LABELLED = 0  # By the user, or because its source's matches are known.
    CLAIM = 1  # Its source has no known match, and its target has another.
    ORPHANED = 2
    UNKNOWN = 3  # Its source has no known match. It serves only to estimate the share of orphans.


@dataclass(frozen=True, eq=False)
class Sample:
    """``missed`` counts matches outside the shortlist, and ``unknown_share`` is the share of all
    sources that have no known match."""

    pairs: np.ndarray
    labels: np.ndarray
    roles: np.ndarray
    values: np.ndarray
    missed: int = 0
    unknown_share: float = 0.0

    def __getitem__(self, rows: np.ndarray) -> Self:
        parts = self.pairs[rows], self.labels[rows], self.roles[rows], self.values[:, rows]
        return type(self)(*parts, self.missed, self.unknown_share)

    def picks(self, scores: np.ndarray) -> Acceptance:
        """A score for each pair, beside its label."""
        return Acceptance(np.nan_to_num(scores), self.labels == 1, self.missed)

    def orphan_ratio(self, confidence: np.ndarray) -> float:
        """How many sources have no match, for each one that has.

        The sources without a known match are a mixture of both kinds. The mean confidence of
        their best candidates lies between that of each kind, in the mixture's proportion.
        """
        roles = Role.LABELLED, Role.ORPHANED, Role.UNKNOWN
        if any(role not in self.roles for role in roles):
            return 0.0
        matched, orphaned, unknown = (self._mean_best(confidence, role) for role in roles)
        share = np.clip((matched - unknown) / max(matched - orphaned, 1e-3), 0, 1)
        orphans = share * self.unknown_share
        return float(min(orphans / (1 - orphans), MOST_ORPHANS))

    def in_proportion(self, confidence: np.ndarray) -> np.ndarray:
        """The labelled rows, and those of as many orphans as the tables seem to have."""
        sources, is_orphaned = self.pairs[:, 0], self.roles == Role.ORPHANED
        orphans = np.random.default_rng(0).permutation(np.unique(sources[is_orphaned]))
        drawn = np.resize(orphans, round(self.orphan_ratio(confidence) * len(orphans)))
        copies = np.bincount(drawn, minlength=sources.max(initial=0) + 1)[sources]
        times = np.where(is_orphaned, copies, self.roles != Role.UNKNOWN)
        return np.repeat(np.arange(len(sources)), times)

    def listed_share(self, confidence: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """A lower bound of the precision: it holds even if no unlisted pair is a match."""
        counts, shares = [], (1 - self.unknown_share, self.unknown_share)
        for role, share in zip((Role.LABELLED, Role.UNKNOWN), shares, strict=True):
            rows = self.roles == role
            weight = share / max(len(np.unique(self.pairs[rows, 0])), 1)
            counts.append((weight, above(confidence[rows], thresholds)))
        (own, accepted), (other, unlisted) = counts
        return lower_bound(
            above(confidence, thresholds, self.labels), accepted + unlisted * other / own
        )

    def _mean_best(self, confidence: np.ndarray, role: Role) -> float:
        rows = self.roles == role
        sources, owners = np.unique(self.pairs[rows, 0], return_inverse=True)
        best = np.zeros(len(sources))
        np.maximum.at(best, owners, confidence[rows])
        return float(best.mean())


class Sampler:
    """Makes samples, with their evidence. ``matches`` ``(n, 2)`` are all that may be known."""

    def __init__(self, candidates: Candidates, matches: np.ndarray) -> None:
        self.candidates, self.matches = candidates, matches

    def listed(self, known: Matches) -> Sample:
        """The pairs as the user labelled them."""
        roles = np.full(len(known), Role.LABELLED)
        return Sample(known.pairs, known.labels, roles, self._evidence(known.pairs, roles))

    def with_orphans(self, pairs: np.ndarray, labels: np.ndarray) -> Sample:
        """These pairs, and every other matched source once more as an orphan."""
        orphans = np.unique(pairs[labels == 1, 0])[::2]
        wrong = pairs[(labels == 0) & np.isin(pairs[:, 0], orphans)]
        roles = np.repeat([Role.LABELLED, Role.ORPHANED], [len(pairs), len(wrong)])
        pairs, labels = np.r_[pairs, wrong], np.pad(labels, (0, len(wrong)))
        return Sample(pairs, labels, roles, self._evidence(pairs, roles))

    def full_size(self, positives: np.ndarray, hidden: np.ndarray) -> Sample:
        """The records of ``positives`` against the whole tables, less the ``hidden`` pairs."""
        candidates, rng = self.candidates, np.random.default_rng(0)
        own, roles, positives = drawn_pairs(candidates, positives, self.matches, hidden)
        labels = candidates.among(own, positives).astype(int)
        missed = int((~candidates.among(positives, own)).sum())
        wrong = own[(labels == 0) & (roles == Role.LABELLED)]
        others = np.setdiff1d(np.arange(candidates.sizes[0]), self.matches[:, 0])
        drawn = rng.permutation(others)[:MOST_SOURCES]
        unknown = candidates.pairs[np.isin(candidates.pairs[:, 0], drawn)]
        pairs = np.r_[own, wrong, unknown]
        roles = np.r_[roles, np.repeat([Role.ORPHANED, Role.UNKNOWN], [len(wrong), len(unknown)])]
        labels = np.pad(labels, (0, len(pairs) - len(own)))
        share = len(others) / candidates.sizes[0]
        return Sample(pairs, labels, roles, self._evidence(pairs, roles), missed, share)

    def _evidence(self, pairs: np.ndarray, roles: np.ndarray) -> np.ndarray:
        values = self.candidates.evidence(pairs)
        if (is_orphaned := roles == Role.ORPHANED).any():
            competitors = self.candidates.source_competitors_without(self.matches)
            values[:, is_orphaned] = self.candidates.evidence(pairs[is_orphaned], competitors)
        return values


def drawn_pairs(
    candidates: Candidates, positives: np.ndarray, matches: np.ndarray, hidden: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The shortlist of the records in ``positives``, less any other pair that is ``hidden``.

    Returns its pairs, their roles, and the ``positives`` that it was drawn for. ``matches`` are
    all the known ones.
    """
    sources = np.random.default_rng(0).permutation(np.unique(positives[:, 0]))[:MOST_SOURCES]
    positives, pairs = positives[np.isin(positives[:, 0], sources)], candidates.pairs
    is_own = np.isin(pairs[:, 0], sources)
    is_claim = np.isin(pairs[:, 1], positives[:, 1]) & ~np.isin(pairs[:, 0], matches[:, 0])
    kept = candidates.among(pairs, positives) | ~candidates.among(pairs, hidden)
    kept &= is_own | is_claim
    return pairs[kept], np.where(is_own, Role.LABELLED, Role.CLAIM)[kept], positives


def covers_look_alikes(candidates: Candidates, known: Matches) -> bool:
    """Whether labelled pairs are a fair sample of the hard ones, and so need no negatives drawn.

    They are if the closest wrong candidates are labelled at least half as often as the pairs
    that are each other's closest. Non-matches picked at random are too easy to learn from.
    """
    if (known.labels == 0).sum() < LEAST_NEGATIVES:
        return False
    pairs, positives = candidates.pairs, known.positives
    is_labelled = candidates.among(pairs, known.pairs)
    is_mutual = (candidates.places(0) == 0) & (candidates.places(1) == 0)
    is_wrong = np.isin(pairs[:, 0], positives[:, 0]) & ~candidates.among(pairs, positives)
    closest = np.argsort(-candidates.closeness[is_wrong])
    closest = closest[: max(LEAST_NEGATIVES, len(positives) // 10)]
    if not closest.size:
        return True
    return bool(is_labelled[is_wrong][closest].mean() > is_labelled[is_mutual].mean() / 2)
