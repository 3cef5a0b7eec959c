"""Teach a judge to place terms, by placing the known ones as if they were new."""

import copy
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse

from pairlab.data.graph import matrix_of
from pairlab.data.pairs import Split
from pairlab.data.relation import Relation
from pairlab.data.taxonomy import TaxonomyData, implied
from pairlab.placing.answers import Answers
from pairlab.placing.candidates import Queries, shortlist_parents
from pairlab.placing.judge import Judge
from pairlab.placing.judge_training import Schedule, fit_judge
from pairlab.placing.picks import PICKS, Picks
from pairlab.placing.shortlist import Shortlist
from pairlab.scoring.acceptance import Acceptance
from pairlab.scoring.scorer import HEAD_ALONE, Scorer
from pairlab.signals.directed import DirectedSignals, at
from pairlab.signals.entries import Entries
from pairlab.signals.spelling import largest
from pairlab.tasks.build import Settings
from pairlab.tasks.loop import threads, train

SCHEDULE = Schedule(
    batch_size=64, passes=10, least=100, most=900, rate=0.015, weight_decay=0, prior=8
)
QUERIES = 6000  # The most terms that the judge learns from.
UNDESCRIBED = 0.15  # The share of them that it also sees by name alone, as a user may give one.
REJECTED = 8  # The most rejected parents of a term that it is shown.
FOLDS = 3
# With fewer training terms or steps a head learns next to nothing, and the judge does without it.
FEWEST_TERMS, FEWEST_STEPS = 100, 20
# With more, a head takes too long to score all pairs: as a matrix product, and in any other way.
MOST_FACTORISED, MOST_OTHERWISE = 200_000, 10_000
FOLD_HEAD = {"width": 128, "expand": 32}  # The three cost less than the head that they stand for.


class Site:
    """The taxonomy in which a data set's test terms are placed. It numbers its terms anew."""

    def __init__(self, data: TaxonomyData) -> None:
        self.data, self.entries, known = data, Entries.of(data), data.before_test()
        self.terms = known.pool
        self.row = np.full(len(self.entries), -1)
        """Each of the data set's terms as a position in ``terms``, or −1."""
        self.row[self.terms] = np.arange(len(self.terms))
        self.edges = self.row[known.pairs]
        self.signals = DirectedSignals(self.entries[self.terms], self.edges, data.hierarchy)

    def marks(self, sources: np.ndarray, pairs: np.ndarray) -> sparse.csr_array:
        """A ``sources`` × terms matrix of ``pairs``. Both hold ids of the data set."""
        everything = matrix_of(pairs, (len(self.entries),) * 2)
        return everything[sources][:, self.terms]

    def held_out(self, pairs: np.ndarray) -> tuple[np.ndarray, Queries, Answers]:
        """The sources of ``pairs``, as queries that are not offered a parent that they have."""
        sources, graph = np.unique(pairs[:, 0]), self.signals.graph
        own = self.row[sources]
        queries = Queries(self.entries[sources], own, None, graph.pick(own) @ graph.parents)
        return sources, queries, Answers(self.marks(sources, pairs), graph)


class Heads:
    """For each term, a head that has not been trained on its parents.

    A head's score for its own training pair is too good, and would teach the judge blind trust.
    """

    def __init__(self, site: Site, scorer: Scorer, settings: Settings) -> None:
        data, self.site = site.data, site
        trained = np.random.default_rng(settings["seed"]).permutation(
            np.unique(data.train.pairs[:, 0])
        )
        self.fold = np.full(len(site.entries), FOLDS)
        self.fold[trained] = np.arange(len(trained)) % FOLDS
        narrow = _narrowed(settings)
        self.scorers = [_train(narrow, data, self.fold != fold) for fold in range(FOLDS)]
        self.scorers.append(scorer.mixed(HEAD_ALONE))

    def picks(self, terms: np.ndarray, by_name: bool = False) -> Picks:
        """The picks among the site's terms for ``terms``, perhaps by their names alone."""
        shape = len(terms), min(PICKS, len(self.site.terms))
        found = Picks(np.empty(shape, np.int64), np.empty(shape, np.float32))
        for fold, scorer in enumerate(self.scorers):
            rows = self.fold[terms] == fold
            vectors = vectors_of(scorer, terms[rows])
            if by_name:
                entries = replace(self.site.entries[terms[rows]], vectors=vectors)
                vectors = entries.undescribed().vectors
            found.items[rows], found.scores[rows] = Picks.of(scorer, vectors, self.site.terms)
        return found


@dataclass(frozen=True, eq=False)
class Lessons:
    """What a judge learns from. ``usual`` marks the queries that are like a user's new terms."""

    shortlist: Shortlist
    labels: np.ndarray
    folds: np.ndarray
    usual: np.ndarray
    schedule: Schedule

    def fit(self, seed: int) -> tuple[Judge, Acceptance]:
        """A judge, and how its picks fared on queries that it had not seen."""
        judge, held_out = fit_judge(
            self.shortlist, self.labels, True, seed, self.schedule, folds=self.folds
        )
        return judge, Acceptance.of_top_picks(held_out[self.usual], self.labels[self.usual])


class Placing:
    """All that a judge needs to learn and to be tested."""

    def __init__(self, site: Site, heads: Heads | None, seed: int, schedule: Schedule) -> None:
        self.site, self.heads, self.seed, self.schedule = site, heads, seed, schedule
        order = np.random.default_rng([seed, 1]).permutation(len(site.entries))
        self.members = order % SCHEDULE.members
        """For each term, the member of the judge that does not learn from it."""

    @staticmethod
    def beside(data: TaxonomyData, scorer: Scorer, settings: Settings) -> "Placing":
        """For a judge that reads ``scorer``, which ``settings`` trained, if that is worth it."""
        site, heads, steps = Site(data), None, settings["trainer"]["max_steps"]
        terms = len(np.unique(data.train.pairs[:, 0]))
        most = MOST_FACTORISED if scorer.factorised else MOST_OTHERWISE
        if FEWEST_TERMS <= terms <= most and steps >= FEWEST_STEPS:
            heads = Heads(site, scorer, settings)
        # A short run of the head makes a short one of the judge.
        schedule = replace(SCHEDULE, most=min(10 * steps, SCHEDULE.most))
        return Placing(site, heads, settings["seed"], schedule)

    @cached_property
    def picks(self) -> Picks | None:
        """The out-of-fold picks for every term of the data set."""
        return self.heads.picks(np.arange(len(self.site.entries))) if self.heads else None

    def shortlist(self, sources: np.ndarray, queries: Queries, by_name: bool = False) -> Shortlist:
        """The candidates of ``queries``, which are the data set's terms ``sources``."""
        picks = None if self.picks is None else self.picks.rows(sources)
        if by_name:
            queries = queries._replace(entries=queries.entries.undescribed())
            picks = self.heads.picks(sources, by_name=True) if self.heads else None
        return shortlist_parents(self.site.signals, queries._replace(picks=picks))

    def lessons(self) -> Lessons:
        """The training and validation terms, each with its own edges hidden."""
        site, splits = self.site, (self.site.data.train, self.site.data.val)
        edges = np.concatenate([split.pairs for split in splits])
        unrelated = [split.unrelated for split in splits if split.unrelated is not None]
        rejected = np.concatenate([edges[:0], *unrelated])
        sources = np.random.default_rng(self.seed).permutation(
            np.union1d(edges[:, 0], rejected[:, 0])
        )[:QUERIES]
        right, wrong = site.marks(sources, edges), site.marks(sources, rejected)
        wanted = largest(wrong, REJECTED)[1] if wrong.nnz else None
        queries = Queries(site.entries[sources], site.row[sources], None, wanted=wanted)
        shortlist, rows = self.shortlist(sources, queries), np.arange(len(sources))
        if site.entries.described:
            again = rows[: math.ceil(UNDESCRIBED * len(rows))]
            by_name = self.shortlist(sources[again], queries.rows(again), by_name=True)
            shortlist, rows = Shortlist.stacked([shortlist, by_name]), np.r_[rows, again]
        has_parent = np.isin(sources[rows], edges[:, 0])
        # Of a term with rejected parents only, nothing is known about the other candidates.
        is_known = has_parent[:, None] | (at(wrong[rows], shortlist.candidates) > 0)
        labels = np.where(is_known, at(right[rows], shortlist.candidates), -1)
        usual = has_parent & (np.arange(len(rows)) < len(sources))
        if (leaves := usual & ~np.isin(sources[rows], edges[:, 1])).any():
            usual = leaves
        size = min(max(8, len(rows) // 12), SCHEDULE.batch_size)  # Few queries, small batches.
        schedule = replace(self.schedule, batch_size=size)
        return Lessons(shortlist, labels, self.members[sources[rows]], usual, schedule)


def vectors_of(scorer: Scorer, terms: np.ndarray) -> np.ndarray:
    """What ``scorer`` reads of ``terms``. Under a tuned encoder, that is not what signals read."""
    return scorer.source.encoder(terms).cpu().numpy()


def _narrowed(settings: Settings) -> Settings:
    settings = copy.deepcopy(settings)
    head = settings["head"]
    if head.get("expand") and "width" in head:
        if "temperature" in settings["loss"]:  # A narrower head has smaller scores.
            settings["loss"]["temperature"] *= min(1, FOLD_HEAD["width"] / head["width"])
        head |= {name: min(head[name], most) for name, most in FOLD_HEAD.items()}
    return settings


def _train(settings: Settings, data: TaxonomyData, is_kept: np.ndarray) -> Scorer:
    """A head trained on the pairs of the sources that ``is_kept`` marks."""
    pairs, unrelated, size = data.train.pairs, data.train.unrelated, data.known.size
    pairs = pairs[is_kept[pairs[:, 0]]]
    unrelated = None if unrelated is None else unrelated[is_kept[unrelated[:, 0]]]
    known = implied(pairs, size) if data.hierarchy else Relation.of(pairs, size)
    part = replace(data, train=Split(pairs, data.train.pool, unrelated), known_in_training=known)
    with torch.random.fork_rng(devices=[]), threads(settings["threads"]):
        task: Any = train(settings, part)[0]
    return task.scorer.cpu()
