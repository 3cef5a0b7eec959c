"""Shortlists for known terms, made as if each were new: by a head that never saw its parents."""

import copy
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse

from pairlab.data.graph import matrix_of
from pairlab.data.pairs import Split
from pairlab.data.relation import Relation
from pairlab.data.taxonomy import TaxonomyData, implied
from pairlab.encoders.items import CachedVectors
from pairlab.placing.answers import Answers
from pairlab.placing.candidates import Queries, shortlist_parents
from pairlab.placing.evaluation import HeldOut
from pairlab.placing.picks import PICKS, Picks
from pairlab.placing.shortlist import Shortlist
from pairlab.scoring.scorer import HEAD_ALONE, Scorer
from pairlab.signals.directed import DirectedSignals
from pairlab.signals.entries import Entries
from pairlab.tasks.scorers import Settings, train_scorer

FOLDS = 3
FOLD_HEAD = {"width": 128, "expand": 32}  # The three cost less than the head that they stand for.


class TrainingTaxonomy:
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

    @cached_property
    def test_terms(self) -> np.ndarray:
        """The sources of the test pairs, as ids of the data set."""
        return np.unique(self.data.test.pairs[:, 0])

    @cached_property
    def test(self) -> HeldOut:
        """The test terms, as queries that are not offered a parent that they have already."""
        sources, graph = self.test_terms, self.signals.graph
        own = self.row[sources]
        queries = Queries(self.entries[sources], own, None, graph.pick(own) @ graph.parents)
        return HeldOut(
            self.signals, queries, Answers(self.marks(sources, self.data.test.pairs), graph)
        )

    def for_test(self, scorer: Scorer) -> Scorer:
        """A scorer of the data set's terms, with the test's queries and terms as its ids."""
        sides = self.test_terms, self.terms
        return scorer.over(*(CachedVectors(_vectors(scorer, terms)) for terms in sides))


class FoldHeads:
    """For each term, a head that has not been trained on its parents.

    A head's score for its own training pair is too good, and would teach the judge blind trust.
    """

    def __init__(self, taxonomy: TrainingTaxonomy, scorer: Scorer, settings: Settings) -> None:
        data, self.taxonomy = taxonomy.data, taxonomy
        trained = np.random.default_rng(settings["seed"]).permutation(
            np.unique(data.train.pairs[:, 0])
        )
        self.fold = np.full(len(taxonomy.entries), FOLDS)
        self.fold[trained] = np.arange(len(trained)) % FOLDS
        narrow = _narrowed(settings)
        self.scorers = [_train(narrow, data, self.fold != fold) for fold in range(FOLDS)]
        self.scorers.append(scorer.mixed(HEAD_ALONE))

    def picks(self, terms: np.ndarray, by_name: bool = False) -> Picks:
        """The picks among the taxonomy's terms for ``terms``, perhaps by their names alone."""
        shape = len(terms), min(PICKS, len(self.taxonomy.terms))
        found = Picks(np.empty(shape, np.int64), np.empty(shape, np.float32))
        for fold, scorer in enumerate(self.scorers):
            rows = self.fold[terms] == fold
            vectors = _vectors(scorer, terms[rows])
            if by_name:
                entries = replace(self.taxonomy.entries[terms[rows]], vectors=vectors)
                vectors = entries.undescribed().vectors
            found.items[rows], found.scores[rows] = Picks.of(scorer, vectors, self.taxonomy.terms)
        return found


class Shortlister:
    """Gives terms of the data set their candidates. Without ``heads``, the signals alone do."""

    def __init__(self, taxonomy: TrainingTaxonomy, heads: FoldHeads | None = None) -> None:
        self.taxonomy, self.heads = taxonomy, heads

    @cached_property
    def picks(self) -> Picks | None:
        """The out-of-fold picks for every term of the data set."""
        return self.heads.picks(np.arange(len(self.taxonomy.entries))) if self.heads else None

    def __call__(self, sources: np.ndarray, queries: Queries, by_name: bool = False) -> Shortlist:
        """The candidates of ``queries``, which are the data set's terms ``sources``."""
        picks = None if self.picks is None else self.picks.rows(sources)
        if by_name:
            queries = queries._replace(entries=queries.entries.undescribed())
            picks = self.heads.picks(sources, by_name=True) if self.heads else None
        return shortlist_parents(self.taxonomy.signals, queries._replace(picks=picks))


def _vectors(scorer: Scorer, terms: np.ndarray) -> np.ndarray:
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
    return train_scorer(settings, part).scorer.cpu()
