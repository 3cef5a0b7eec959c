"""The judge that needs no known matches: a regression that learns from the tables themselves.

It starts from the pairs that are far ahead of their competitors. Then it alternates, as in EM:
the regression gives each pair its odds; a record's candidates compete for it, since most records
have one match at most; and the regression learns from the chances that result. So the competitors
of a sure match teach it what look-alikes are like, and a lone candidate what matches are like.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit
from scipy.stats import binom

from pairlab.common.progress import progress
from pairlab.data.two_tables import NO_ANSWERS, Answers
from pairlab.io import Matches
from pairlab.matching.candidates import Candidates, places
from pairlab.matching.contradictions import Contradictions, contradictions
from pairlab.matching.estimates import GRID, LEAST_CONFIDENCE, Estimates, above, lower_bound
from pairlab.matching.grouping import Grouping
from pairlab.matching.linear import KNOWN, LEAST_KNOWN, Regression
from pairlab.matching.samples import Role, Sample
from pairlab.matching.signals import CONFLICT

ROUNDS = 9
PENALTY = 2.0
LEAD = 0.25  # A first guess has come this much of the way from its best competitor to equality.
ANCHOR = 0.5  # A first guess never counts as less of a match than this.
MOST_FIRST = 10.0
SETTLED = 30.0  # The log-odds of a pair whose label is known.
FEW_FIELDS = 3  # So few cannot outweigh a contradiction that no known match has.
RARE = 0.01  # The share of matches that may have a contradiction which is then ruled out.
LUCK = 0.002
CROWDED = 0.25  # If both tables are, they may both hold duplicates.


class Prior(NamedTuple):
    """What multiplies a pair's odds if it is its record's ``first`` match, or a ``further`` one."""

    first: float
    further: float


@dataclass(frozen=True, eq=False)
class LinearJudge:
    """``crowding`` is how often a source, and a target, has a second candidate like a match."""

    regression: Regression
    crowding: tuple[float, float]
    estimates: Estimates

    @classmethod
    def fit(cls, candidates: Candidates, known: Matches, answers: Answers, seed: int) -> Self:
        """Any ``known`` matches stand for all matches. ``answers`` stand only for themselves."""
        labels = candidates.labels(
            np.r_[answers.pairs, known.pairs], np.r_[answers.labels, known.labels]
        )
        start, found = (
            _first_guesses(candidates),
            contradictions(candidates.own_signals, candidates.values),
        )
        vetoes = _vetoes(found, labels == 1, start.matches, candidates)
        if CONFLICT in found.names:
            start = start._replace(matches=start.matches & (found.found[-1] != 1))
        start = start._replace(matches=start.matches & ~(found.found[vetoes] == 1).any(0))
        judge = cls._fit(candidates, known, answers, start, vetoes, seed)
        accepted = judge.of_pairs(candidates, candidates.pairs, answers) >= LEAST_CONFIDENCE
        at = found.among(np.flatnonzero(accepted))
        if at is None or (found.found[at, labels == 1] == 1).sum() > 0.2 * (labels == 1).sum():
            return judge
        start = start._replace(matches=start.matches & (found.found[at] != 1))
        return cls._fit(candidates, known, answers, start, [*vetoes, at], seed)

    @classmethod
    def _fit(
        cls,
        candidates: Candidates,
        known: Matches,
        answers: Answers,
        start: "Guesses",
        vetoes: list[int],
        seed: int,
    ) -> Self:
        listed, answered = (candidates.labels(each.pairs, each.labels) for each in (known, answers))
        labels, signals = np.where(answered >= 0, answered, listed), candidates.own_signals
        regression = Regression.over(signals, candidates.values, vetoes)
        features, crowding = regression.features(signals, candidates.values), start.crowding
        grouping = Grouping(
            size=sum(candidates.sizes),
            pairs=candidates.pairs + np.array([0, candidates.sizes[0]]),
            labels=labels,
            regression=regression,
            features=features,
            closeness=candidates.closeness,
            links=1,  # The pairs within each table are not listed.
        )

        def estimated(
            regression: Regression, crowding: tuple[float, float]
        ) -> tuple[Estimates, bool]:
            return _estimates(candidates, regression.odds(features), crowding, known, answered >= 0)

        learned = _learned(regression, features, candidates, start, listed, seed)
        estimates, seconds_pass = estimated(learned, crowding)

        # Second candidates as good as the first are either further matches or look-alikes.
        if (seconds_pass or min(crowding) > CROWDED) and grouping.gap is not None:
            chance, crowding = grouping.learn(seed)[1], (1.0, 1.0)
            for _ in range(2):
                learned = learned.fitted(features, chance, 1 - chance, PENALTY, seed)
            return cls(learned, crowding, estimated(learned, crowding)[0])
        odds = learned.odds(features)
        if (seconds_pass or not start.matches.any()) and not (labels == 1).any():
            return cls(
                learned.shifted(-max(odds.max(), 0) - 3 * np.log(MOST_FIRST)), crowding, _NOTHING
            )
        if (answered >= 0).any():
            offset = _resolved(candidates, _settled(odds, answered), crowding)[0].sum(0)
            learned = learned.corrected(features, answered, offset)
            estimates = estimated(learned, crowding)[0]
        return cls(learned, crowding, estimates)

    def of_pairs(self, candidates: Candidates, pairs: np.ndarray, answers: Answers) -> np.ndarray:
        """The chance that each of ``(n, 2)`` pairs is a match, beside the shortlist's others."""
        return expit(self._terms(candidates, pairs, answers)[0].sum(0))

    def of_sample(self, candidates: Candidates, sample: Sample) -> np.ndarray:
        """:meth:`of_pairs`, in which no competitor holds back the pairs of an orphan."""
        terms, priors = self._terms(candidates, sample.pairs, NO_ANSWERS)
        terms[1, sample.roles == Role.ORPHANED] = np.log(priors[0].first)
        return expit(terms.sum(0))

    def _terms(
        self, candidates: Candidates, pairs: np.ndarray, answers: Answers
    ) -> tuple[np.ndarray, list[Prior]]:
        """``(3, n)`` log-odds: the pair's own, and what its source and its target add."""

        def odds_of(values: np.ndarray) -> np.ndarray:
            return self.regression.odds(self.regression.features(candidates.own_signals, values))

        odds = _settled(
            odds_of(candidates.values), candidates.labels(answers.pairs, answers.labels)
        )
        messages, priors = _resolved(candidates, odds, self.crowding)
        at, is_listed = candidates.find(pairs)
        terms, others = np.vstack([odds, messages])[:, at], pairs[~is_listed]
        terms[0, ~is_listed] = odds_of(candidates.compute(others))
        for side, prior in enumerate(priors):
            claims = _claims(odds + messages[1 - side], prior)
            totals = np.bincount(candidates.pairs[:, side], claims, candidates.sizes[side])
            terms[1 + side, ~is_listed] = _message(totals[others[:, side]], prior)
        return terms, priors


_NOTHING = Estimates(np.c_[np.r_[LEAST_CONFIDENCE, GRID], np.zeros((1 + len(GRID), 3))], False)


class Guesses(NamedTuple):
    """The pairs that are likely ``matches``, and those that are likely ``others``."""

    matches: np.ndarray
    others: np.ndarray
    crowding: tuple[float, float]


def _learned(
    regression: Regression,
    features: np.ndarray,
    candidates: Candidates,
    start: Guesses,
    labels: np.ndarray,
    seed: int,
) -> Regression:
    chance = np.where(labels >= 0, labels, start.matches).astype(float)
    weight = 1.0 * (start.matches | start.others | (labels >= 0))
    priors = [Prior(1, min(1, c * (1 if c == min(start.crowding) else 2))) for c in start.crowding]
    with progress("Learning", ROUNDS, unit="round") as bar:
        for _ in range(ROUNDS):
            right = _with_known(weight * chance, labels == 1)
            regression = regression.fitted(features, right, weight * (1 - chance), PENALTY, seed)
            odds = _settled(regression.odds(features), labels)
            chance = expit(odds + _messages(candidates, odds, priors).sum(0))
            priors = _priors(candidates, chance, start.crowding)
            chance = np.maximum(chance, ANCHOR * (start.matches & (labels != 0)))
            weight = np.ones(len(chance))
            bar.update()
    return regression


def _first_guesses(candidates: Candidates) -> Guesses:
    """They are made for the records of the less crowded table."""
    closeness, pairs = candidates.closeness.astype(float), candidates.pairs
    place = candidates.places(0), candidates.places(1)
    typical = np.median(closeness[(place[0] == 0) & (place[1] == 0)])
    close = [np.bincount(p[closeness >= typical], minlength=2) for p in place]
    source, target = (max(float(counts[1] / counts[0]), 1e-3) for counts in close)
    side = int(target < source)
    owners, is_second = pairs[:, side], place[side] == 1
    second = np.bincount(owners[is_second], closeness[is_second], candidates.sizes[side])[owners]
    guesses = (place[side] == 0) & (closeness - second > LEAD * (1 - second))
    is_far = closeness < np.quantile(closeness[guesses], 0.25) if guesses.any() else True
    is_beaten = np.isin(owners, owners[guesses])
    return Guesses(guesses, (place[side] > 0) & (is_far | is_beaten), (source, target))


def _vetoes(
    found: Contradictions, known: np.ndarray, guesses: np.ndarray, candidates: Candidates
) -> list[int]:
    """The contradictions that matches do not have.

    Ten known matches may lack one by luck, though a fifth of all matches have it. So they overrule
    the guesses only if luck cannot explain the difference.
    """
    closeness, vetoes = candidates.closeness, []
    closer = guesses & (closeness >= np.median(closeness[guesses])) if guesses.any() else guesses
    for at, (name, row) in enumerate(zip(found.names, found.found, strict=True)):
        has, lacks = (row[known] == 1).sum(), (row[known] == 0).sum()
        share = (row[guesses] == 1).sum() / max((row[guesses] >= 0).sum(), 1)
        is_shown = binom.cdf(has, has + lacks, share) < LUCK
        if name == CONFLICT:
            is_rare = (row[closer | known] == 1).sum() <= RARE * (closer | known).sum()
            vetoes += [at] * bool(has <= RARE * known.sum() and (is_rare or is_shown))
        elif len(candidates.fields.columns) <= FEW_FIELDS and not has and is_shown:
            vetoes.append(at)
    return vetoes


def _with_known(right: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """The weights of the matches, of which the known ones get up to half."""
    if not is_known.any():
        return right
    more = np.where(is_known, np.clip(right.sum() / is_known.sum(), right, KNOWN), right)
    return more * right.sum() / more.sum()


def _settled(odds: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.where(labels < 0, odds, SETTLED * (2 * labels - 1))


def _resolved(
    candidates: Candidates, odds: np.ndarray, crowding: tuple[float, float]
) -> tuple[np.ndarray, list[Prior]]:
    """The messages, under priors that these tables bear out. New tables may overlap less."""
    priors = [Prior(1, further) for further in crowding]
    for _ in range(4):
        chance = expit(odds + _messages(candidates, odds, priors).sum(0))
        priors = _priors(candidates, chance, crowding)
    return _messages(candidates, odds, priors), priors


def _messages(candidates: Candidates, odds: np.ndarray, priors: list[Prior]) -> np.ndarray:
    """``(2, pairs)``: what each pair's records add to its log-odds, by belief propagation."""
    messages = np.zeros((2, len(odds)))
    for side in (0, 1) * 3:
        owners, claims = candidates.pairs[:, side], _claims(odds + messages[1 - side], priors[side])
        messages[side] = _message(np.bincount(owners, claims)[owners] - claims, priors[side])
    return messages


def _claims(odds: np.ndarray, prior: Prior) -> np.ndarray:
    return np.log1p(prior.further * np.exp(odds.clip(max=2 * SETTLED)))


def _message(other_claims: np.ndarray, prior: Prior) -> np.ndarray:
    """Between the log of ``first``, for a record that is free, and of ``further``."""
    free = np.exp(-other_claims.clip(min=0))
    return -np.log(free / prior.first + (1 - free) / prior.further)


def _priors(
    candidates: Candidates, chance: np.ndarray, crowding: tuple[float, float]
) -> list[Prior]:
    """How the counts of records with no, one and two matches differ from Poisson's."""
    found = []
    for side, size in enumerate(candidates.sizes):
        matches = np.bincount(candidates.pairs[:, side], chance, size)
        none, one, two = 1 + np.bincount(matches.round().astype(int), minlength=3)[:3]
        rate = (matches.sum() + 3) / (size + 3)
        first, further = one / none / rate if crowding[side] < 1 else 1, 2 * two / one / rate
        found.append(Prior(np.clip(first, 1, MOST_FIRST), np.clip(further, crowding[side], 1)))
    return found


def _estimates(
    candidates: Candidates,
    odds: np.ndarray,
    crowding: tuple[float, float],
    known: Matches,
    is_answered: np.ndarray,
) -> tuple[Estimates, bool]:
    """The estimates, and whether second candidates would explain most of what is accepted.

    The errors are the most that any of three counts finds: the judge's own doubt; how often a
    matched record's second candidate would pass, if that record had no match; and how often a
    known match loses to another candidate.
    """
    messages, priors = _resolved(candidates, odds, crowding)
    chance, thresholds = expit(odds + messages.sum(0)), np.r_[LEAST_CONFIDENCE, GRID]
    alone = expit(odds + np.log(priors[0].first * priors[1].first))
    accepted, doubt = above(chance, thresholds), above(chance, thresholds, 1 - chance)
    decoys = []
    for side, size in enumerate(candidates.sizes):
        owners = candidates.pairs[:, side]
        matched = np.unique(owners[chance >= LEAST_CONFIDENCE])
        is_second = (places(owners, chance) == 1) & np.isin(owners, matched)
        passing = above(alone[is_second], thresholds) / (len(matched) + 1)
        decoys.append(passing / (1 - passing[0]) * (size - len(matched)))
    decoyed = min(decoys, key=lambda counts: counts[0])
    if min(crowding) == 1:  # Where records repeat, a second candidate may well be a match.
        decoyed = doubt
    seconds_pass = not accepted[0] or (
        decoyed[0] > 0.6 * accepted[0] and doubt[0] > 0.1 * accepted[0]
    )
    wrong = np.maximum(doubt, decoyed)

    recall = (accepted - wrong).clip(min=0) / max(chance.sum(), 1)
    if len(positives := known.positives) >= LEAST_KNOWN:
        is_known = candidates.among(candidates.pairs, positives) & ~is_answered
        recall = above(chance[is_known], thresholds) / len(positives)
        sources = candidates.pairs[:, 0]
        is_missed = np.isin(sources, positives[:, 0])
        is_missed &= ~np.isin(sources, sources[is_known & (chance >= LEAST_CONFIDENCE)])
        lost = above(chance[is_missed & ~is_answered], thresholds)
        wrong = np.maximum(wrong, accepted * lower_bound(lost, lost + recall * len(positives)))
    estimates = Estimates.of_counts(thresholds, accepted, np.minimum(wrong, accepted), recall)
    return estimates, bool(seconds_pass)
