"""The measurements of a directed scorer on one split, for experiments and for ``fit`` alike."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from pairlab import diagnostics, metrics
from pairlab.common.errors import PairlabError
from pairlab.data.pairs import PairData, Split
from pairlab.data.readers.ogb import evaluate_with_ogb
from pairlab.heads import RoleBregman
from pairlab.metrics.pairs import direction_wins
from pairlab.scoring.ranks import rank_mixes, score_lists
from pairlab.scoring.scorer import Mix, Scorer
from pairlab.tasks.base import Outcome
from pairlab.tasks.directed.breakdown import Breakdown

RANKED_AGAINST = 1000  # The random negatives of a test's ``r_acc``.
RANDOM = 500  # Sources, and as many random targets, whose pairs stand for the unrelated ones.


def fixed_sample(rows: np.ndarray, most: int | None) -> np.ndarray:
    """At most ``most`` rows, in order, and the same ones for every head and seed."""
    if most is None or len(rows) <= most:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), most, replace=False))]


def one_way(data: PairData, pairs: np.ndarray) -> np.ndarray:
    """Those of ``(n, 2)`` pairs whose reverse is not known to be related too."""
    return pairs[~data.known.contains(pairs[:, 1], pairs[:, 0])]


class Evaluation:
    """Measures ``scorer`` on at most ``most`` of a split's related pairs."""

    def __init__(
        self, scorer: Scorer, dataset: PairData, split: Split, most: int | None = None
    ) -> None:
        self.scorer, self.dataset, self.split, self.most = scorer, dataset, split, most
        self.known = dataset.known
        self.pairs = fixed_sample(split.pairs, most)
        self.one_way = one_way(self.dataset, self.pairs)

    def summary(self, negatives: int) -> dict[str, float]:
        """What validation reports. Pairs are ranked against a sample of random ``negatives``.

        ``mean_acc`` is the mean of ``r_acc`` and ``d_acc``, and ``mrr_and_d_acc`` that of ``mrr``
        and ``d_acc``. The second suits little data, where the best ``mrr`` is often that of the
        first weights, which know no direction.
        """
        wins, ranks = self._against_sample(negatives)
        found = {"r_acc": float(wins.mean()), "mrr": metrics.mrr(ranks)} | self.direction()
        if len(self.one_way):
            found["one_way_pairs"] = len(self.one_way)
        if self.split.graded is not None:
            grades = torch.tensor(self.split.grades)
            found["spearman"] = metrics.spearman(self.exact.pairs(self.split.graded), grades)
        if self.split.unrelated is not None and len(self.split.unrelated) and self.most is None:
            found["labelled_auc"] = metrics.auc(*self.against_labelled())
        d_acc = found.get("d_acc", 0.5)
        found["mean_acc"] = (found["r_acc"] + d_acc) / 2
        found["mrr_and_d_acc"] = (found["mrr"] + d_acc) / 2
        return found

    def _against_sample(self, negatives: int) -> tuple[Tensor, Tensor]:
        """Each pair's share of wins against the sample, and its rank there."""
        scorer, pool = self.scorer, fixed_sample(self.split.pool, negatives)
        sources = scorer.all_sources(self.pairs[:, 0])
        pos = scorer.combine(sources, scorer.all_targets(self.pairs[:, 1]))
        scores = scorer.combine_all(sources, scorer.all_targets(pool))
        first = scorer.target.encoder.first_equal(np.r_[self.pairs[:, 1], pool])
        rows, columns = np.nonzero(first[: len(pos), None] == first[len(pos) :])
        scores[rows, columns] = pos[rows]  # A negative with the true target's input ties with it.
        scores[self.known.not_negatives(self.pairs[:, 0], pool)] = torch.inf
        count = (scores != torch.inf).sum(1)
        ahead = metrics.ranks.count_ahead_(scores, metrics.scores.as_scores(pos))
        return torch.where(count > 0, 1 - ahead / count, 0.5), 1 + ahead

    def ranks(self, mixes: Sequence[Mix]) -> Tensor:
        """Each pair's rank among all items, less its source's other targets: ``(mixes, n)``."""
        exclude = self.known.not_negatives(self.pairs[:, 0], np.arange(self.known.size))
        return rank_mixes(self.scorer, self.pairs, exclude, mixes)

    def official(self) -> dict[str, float]:
        """Each pair against its own list of negatives, judged by OGB's evaluator."""
        assert self.split.negatives is not None and self.most is None
        scorer, everything = self.scorer, np.arange(self.known.size)
        lists = np.c_[self.pairs[:, 1], self.split.negatives]
        first = scorer.target.encoder.first_equal(everything)
        if (first != everything).any():
            lists = first.astype(lists.dtype)[lists]
        sources, nodes = scorer.all_sources(self.pairs[:, 0]), scorer.all_targets(everything)
        scores = score_lists(scorer, sources, nodes, torch.from_numpy(lists).to(nodes.device))
        return evaluate_with_ogb(metrics.scores.as_scores(scores))

    def direction(self) -> dict[str, float]:
        """``d_acc``, if some pair has a direction."""
        return {"d_acc": float(self._direction_wins().mean())} if len(self.one_way) else {}

    def _direction_wins(self) -> Tensor:
        if self.scorer.symmetric:
            return torch.full((len(self.one_way),), 0.5, dtype=torch.float64)
        forward, reverse = self.exact.pairs(self.one_way), self.exact.pairs(self.one_way[:, ::-1])
        return direction_wins(forward, reverse)

    def against_labelled(self) -> tuple[Tensor, Tensor]:
        """The scores of the related pairs, and of those labelled as not related."""
        assert self.split.unrelated is not None
        scores = self.exact.pairs(np.r_[self.pairs, self.split.unrelated]).cpu()  # Equals tie.
        return scores[: len(self.pairs)], scores[len(self.pairs) :]

    def against_random(self) -> tuple[Tensor, Tensor]:
        """The scores of the related pairs, and of their sources with random targets."""
        sources = fixed_sample(self.split.pairs, RANDOM)[:, 0]
        pool = fixed_sample(self.split.pool, RANDOM)
        unrelated = torch.ones(len(sources), len(pool), dtype=torch.bool)
        unrelated[self.known.not_negatives(sources, pool)] = False
        related = self.exact.pairs(self.pairs).cpu()
        if unrelated.any():
            scores = self.exact.matrix(sources, pool).cpu()
            # A related pair with the inputs of a cell takes its score, so that the two tie.
            rows = self.scorer.source.encoder.first_equal(np.r_[sources, self.pairs[:, 0]])
            columns = self.scorer.target.encoder.first_equal(np.r_[pool, self.pairs[:, 1]])
            rows, columns = rows[len(sources) :], columns[len(pool) :]
            shared = np.flatnonzero((rows < len(sources)) & (columns < len(pool))).tolist()
            related[shared] = scores[rows[shared], columns[shared]]
            return related, scores[unrelated]
        if not len(self.one_way):
            raise PairlabError("Every held-out source is related to every item: add more items")
        # At the foot of a chain every other item is an ancestor, and only the reverse is unrelated.
        return related, self.exact.pairs(self.one_way[:, ::-1]).cpu()

    def outcome(self, queries: int) -> Outcome:
        """All that a test reports. The ranking among all items uses at most ``queries`` pairs."""
        found, split = Breakdown(self.dataset), self.split
        sample = Evaluation(self.scorer, self.dataset, split, queries)
        found.accuracy("r_acc", sample.pairs, sample._against_sample(RANKED_AGAINST)[0])
        if split.negatives is None:
            found.ranking(sample.pairs, sample.ranks([self.scorer.mix])[0])
        else:
            found.outcome.metrics |= self.official()
        if len(self.one_way):
            found.direction(self.one_way, self._direction_wins())
        if split.graded is not None:
            found.correlation(split.graded, self.exact.pairs(split.graded), split.grades)
        if split.unrelated is not None and len(split.unrelated):
            found.outcome.metrics["labelled_auc"] = metrics.auc(*self.against_labelled())
        found.outcome.metrics["neg_rate"] = sample._neg_rate()
        if isinstance(self.scorer.head, RoleBregman):
            sample._diagnose(found.outcome)
        return found.outcome

    def _neg_rate(self) -> float:
        """The share of negative scores among true, reversed and corrupted pairs."""
        drawn = np.random.default_rng(0).choice(self.split.pool, len(self.pairs))
        pairs = np.r_[self.pairs, self.pairs[:, ::-1], np.c_[self.pairs[:, 0], drawn]]
        return metrics.neg_rate(self.exact.pairs(pairs))

    def _diagnose(self, outcome: Outcome) -> None:
        """Add the gap's causes and the potential's curvature, on one-way pairs."""
        head, pairs = self.scorer.head, fixed_sample(self.one_way, 300)
        assert isinstance(head, RoleBregman)
        if not len(pairs):
            return
        x, y = self.scorer.source(pairs[:, 0]), self.scorer.target(pairs[:, 1])
        roles, curvature = diagnostics.gap_parts(head, x, y)
        at_source, at_target = (diagnostics.hessian_trace(head, side) for side in (x, y))
        outcome.metrics |= {
            "role_share": float(roles.abs().sum() / (roles.abs() + curvature.abs()).sum()),
            "trace_acc": metrics.r_acc(at_target, at_source),
            "least_eigenvalue": float(diagnostics.least_eigenvalue(head, y[:16]).min()),
        }
        outcome.curves["gap"] = {"y": (roles + curvature).tolist()}
        if (depth := self.dataset.depth) is not None:
            depths, traces = depth[pairs.T.ravel()], torch.cat([at_source, at_target]).cpu()
            levels = [d for d, count in enumerate(np.bincount(depths)) if count >= 5]
            means = [float(traces[depths == level].mean()) for level in levels]
            outcome.curves["curvature"] = {"x": levels, "y": means}

    @cached_property
    def exact(self) -> Scorer:
        """The scorer in float64."""
        return self.scorer.exact()


def ranking_metrics(ranks: Tensor) -> dict[str, float]:
    """What tables report of filtered ``ranks`` ``(n,)``."""
    return {"mrr": metrics.mrr(ranks), "hits_at_10": metrics.hits_at(ranks, 10)}
