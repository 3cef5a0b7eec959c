"""Teach a judge to place terms, by placing the known ones as if they were new."""

import math
from dataclasses import replace

import numpy as np

from pairlab.data.relation import Relation
from pairlab.data.taxonomy import TaxonomyData
from pairlab.placing.candidates import Queries
from pairlab.placing.folds import FoldHeads, Shortlister, TrainingTaxonomy
from pairlab.placing.judge import Judge
from pairlab.placing.judge_training import Schedule, fit_judge
from pairlab.placing.picks import Picks
from pairlab.placing.placer import Placer
from pairlab.placing.shortlist import Shortlist
from pairlab.scoring.acceptance import Acceptance
from pairlab.scoring.known_items import Items
from pairlab.scoring.scorer import Scorer
from pairlab.signals.directed import at
from pairlab.signals.spelling import largest
from pairlab.tasks.scorers import Settings

QUERIES = 6000  # The most terms that the judge learns from.
UNDESCRIBED = 0.15  # The share of them that it also sees by name alone, as a user may give one.
REJECTED = 8  # The most rejected parents of a term that it is shown.
# With fewer training terms or steps a head learns next to nothing, and the judge does without it.
FEWEST_TERMS, FEWEST_STEPS = 100, 20
# With more, a head takes too long to score all pairs: as a matrix product, and in any other way.
MOST_FACTORISED, MOST_OTHERWISE = 200_000, 10_000
BY_NAME = 1500  # The most terms that set the threshold for terms without a description.
NO_ANSWERS = np.empty((0, 3), int)


def fit(
    data: TaxonomyData, scorer: Scorer, settings: Settings, answers: np.ndarray = NO_ANSWERS
) -> "TrainedJudge":
    """A judge that reads ``scorer``, which ``settings`` trained, if that head is worth reading.

    ``data`` holds the frozen vectors, even if the scorer's encoder was tuned. ``answers`` are a
    person's ``(n, 3)`` sources, targets and labels. The model chose those pairs, so they may be
    among the training pairs, but they set no threshold.
    """
    taxonomy, heads, steps = TrainingTaxonomy(data), None, settings["trainer"]["max_steps"]
    terms = len(np.unique(data.train.pairs[:, 0]))
    most = MOST_FACTORISED if scorer.factorised else MOST_OTHERWISE
    if FEWEST_TERMS <= terms <= most and steps >= FEWEST_STEPS:
        heads = FoldHeads(taxonomy, scorer, settings)
    # A short run of the head makes a short one of the judge.
    schedule = Schedule(most=min(10 * steps, Schedule.most))
    return TrainedJudge(Shortlister(taxonomy, heads), settings["seed"], schedule, answers)


class TrainedJudge:
    """A judge that has learnt from the training and validation terms, and placed the test terms.

    ``placed`` is its ranking for those. ``validated`` and ``tested`` hold its first picks: for
    the terms that it learnt from, each by a member that left it out, and for the test terms.
    """

    def __init__(
        self,
        shortlister: Shortlister,
        seed: int,
        schedule: Schedule,
        answers: np.ndarray = NO_ANSWERS,
    ) -> None:
        self.answers = answers
        self.shortlister, self.taxonomy, self.seed = shortlister, shortlister.taxonomy, seed
        order = np.random.default_rng([seed, 1]).permutation(len(self.taxonomy.entries))
        self.members = order % schedule.members
        """For each term, the member of the judge that does not learn from it."""
        self._examples, self._labels, terms, is_typical = _examples(shortlister, seed)
        is_typical &= ~np.isin(terms, answers[:, 0])
        self._typical, self._folds = terms[is_typical], self.members[terms]
        size = min(max(8, len(terms) // 12), schedule.batch_size)  # Few queries, small batches.
        self._schedule = replace(schedule, batch_size=size)
        self.judge, confidence = self._fit(self._examples)
        self.validated = Acceptance.of_top_picks(confidence[is_typical], self._labels[is_typical])

        self.test = self.taxonomy.test
        self.shortlist = shortlister(self.taxonomy.test_terms, self.test.queries)
        self.placed, confidence = self.judge.rank(self.shortlist)
        self.tested = Acceptance.of_top_picks(confidence, self.test.answers.right(self.placed))

    def placed_by_name(self) -> np.ndarray:
        """``placed``, had the test terms come without descriptions."""
        shortlist = self.shortlister(self.taxonomy.test_terms, self.test.queries, by_name=True)
        return self.judge.rank(shortlist)[0]

    def picks_by_name(self) -> Acceptance:
        """``validated`` and ``tested`` together, had the terms come without descriptions."""
        taxonomy, terms = self.taxonomy, self._typical[:BY_NAME]
        shortlist = self.shortlister(taxonomy.test_terms, self.test.queries, by_name=True)
        placed, confidence = self.judge.rank(shortlist)
        picks = Acceptance.of_top_picks(confidence, self.test.answers.right(placed))
        if not len(terms):
            return picks
        queries = Queries(taxonomy.entries[terms], taxonomy.row[terms], None)
        shortlist = self.shortlister(terms, queries, by_name=True)
        chances = self.judge.votes(shortlist)[self.members[terms], np.arange(len(terms))]
        edges = np.concatenate([taxonomy.data.train.pairs, taxonomy.data.val.pairs])
        right = at(taxonomy.marks(terms, edges), shortlist.candidates)
        return picks + Acceptance.of_top_picks(self.judge.calibrated(chances, shortlist), right)

    def placed_without(self, family: str) -> np.ndarray:
        """``placed``, by a judge that is fitted again without one family of signals."""
        names = [name for name in self.shortlist.names if name.startswith(f"{family}.")]
        judge, _ = self._fit(self._examples.without(names))
        return judge.rank(self.shortlist.without(names))[0]

    def placer(self, scorer: Scorer, items: Items, keys: list[str]) -> Placer:
        """The judge, to place terms in the whole taxonomy: nothing is held out any more."""
        taxonomy, data, picks = self.taxonomy, self.taxonomy.data, self.shortlister.picks
        splits = data.train, data.val, data.test
        unrelated = [split.unrelated for split in splits if split.unrelated is not None]
        edges = np.concatenate([split.pairs for split in splits])
        yes, no = (self.answers[self.answers[:, 2] == label, :2] for label in (1, 0))
        is_new = ~Relation.of(edges, len(keys)).contains(*yes.T)
        return Placer(
            scorer=scorer,
            items=items,
            keys=keys,
            entries=replace(taxonomy.entries, vectors=items.known.matrix),
            edges=np.r_[edges, yes[is_new]],
            rejected=np.concatenate([no, *unrelated]),
            hierarchy=data.hierarchy,
            judge=self.judge,
            members=self.members,
            picks=None if picks is None else Picks(taxonomy.terms[picks.items], picks.scores),
            acceptance=self.validated + self.tested,
            acceptance_by_name=self.picks_by_name() if data.described else None,
            answers=self.answers,
        )

    def _fit(self, examples: Shortlist) -> tuple[Judge, np.ndarray]:
        return fit_judge(examples, self._labels, self._folds, self.seed, self._schedule)


def _examples(
    shortlister: Shortlister, seed: int
) -> tuple[Shortlist, np.ndarray, np.ndarray, np.ndarray]:
    """The training and validation terms, each with its own edges hidden.

    Returns their shortlists, the labels, each row's term, and which rows are like a user's new
    terms: leaves, with their descriptions.
    """
    taxonomy = shortlister.taxonomy
    splits = taxonomy.data.train, taxonomy.data.val
    edges = np.concatenate([split.pairs for split in splits])
    unrelated = [split.unrelated for split in splits if split.unrelated is not None]
    rejected = np.concatenate([edges[:0], *unrelated])
    sources = np.random.default_rng(seed).permutation(np.union1d(edges[:, 0], rejected[:, 0]))[
        :QUERIES
    ]
    right, wrong = taxonomy.marks(sources, edges), taxonomy.marks(sources, rejected)
    wanted = largest(wrong, REJECTED)[1] if wrong.nnz else None
    queries = Queries(taxonomy.entries[sources], taxonomy.row[sources], None, wanted=wanted)
    shortlist, rows = shortlister(sources, queries), np.arange(len(sources))
    if taxonomy.entries.described:
        again = rows[: math.ceil(UNDESCRIBED * len(rows))]
        by_name = shortlister(sources[again], queries.rows(again), by_name=True)
        shortlist, rows = Shortlist.stacked([shortlist, by_name]), np.r_[rows, again]
    has_parent = np.isin(sources[rows], edges[:, 0])
    # Of a term with rejected parents only, nothing is known about the other candidates.
    is_known = has_parent[:, None] | (at(wrong[rows], shortlist.candidates) > 0)
    labels = np.where(is_known, at(right[rows], shortlist.candidates), -1)
    is_typical = has_parent & (np.arange(len(rows)) < len(sources))
    if (leaves := is_typical & ~np.isin(sources[rows], edges[:, 1])).any():
        is_typical = leaves
    return shortlist, labels, sources[rows], is_typical
