"""The measurements of a directed head on one split."""

import copy
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from pairlab import diagnostics, metrics
from pairlab.data.pairs import Split
from pairlab.data.readers.ogb import evaluate_with_ogb
from pairlab.heads import Head, RoleBregman
from pairlab.scoring.ranks import encode_in_chunks, rank_among, score_lists
from pairlab.tasks.base import Outcome
from pairlab.tasks.directed.batches import DirectedData


def fixed_sample(rows: np.ndarray, most: int | None) -> np.ndarray:
    """At most ``most`` rows, in order, and the same ones for every head and seed."""
    if most is None or len(rows) <= most:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), most, replace=False))]


class Evaluation:
    """Measures ``head`` on at most ``most`` of a split's related pairs."""

    def __init__(
        self, head: Head, data: DirectedData, split: Split, most: int | None = None
    ) -> None:
        self.head, self.data, self.split, self.most = head, data, split, most
        self.known = data.dataset.known
        self.device = data.scaler.mean.device
        self.pairs = fixed_sample(split.pairs, most)
        self.one_way = self.pairs[~self.known.contains(self.pairs[:, 1], self.pairs[:, 0])]

    def sampled(self, negatives: int) -> dict[str, float]:
        """``r_acc`` and ``mrr`` against a sample of the split's random negatives."""
        pool = fixed_sample(self.split.pool, negatives)
        sources = self._sources(self.pairs[:, 0])
        pos = self.head.combine(sources, self._targets(self.pairs[:, 1]))
        scores = self.head.combine_all(sources, self._targets(pool))
        rows, columns = self.known.not_negatives(self.pairs[:, 0], pool)
        scores[self._ids(rows), self._ids(columns)] = torch.inf
        count = (scores != torch.inf).sum(1)
        ahead = metrics.ranks.count_ahead_(scores, metrics.scores.as_scores(pos))
        wins = torch.where(count > 0, 1 - ahead / count, 0.5)
        return {"r_acc": float(wins.mean()), "mrr": metrics.mrr(1 + ahead)}

    def full(self) -> dict[str, float]:
        """The filtered ranking among all items."""
        everything = np.arange(self.known.size)
        rows, columns = self.known.not_negatives(self.pairs[:, 0], everything)
        ranks = rank_among(
            self.head,
            self._sources(self.pairs[:, 0]),
            self._targets(everything),
            self._ids(self.pairs[:, 1]),
            (self._ids(rows), self._ids(columns)),
        )
        return {"mrr": metrics.mrr(ranks), "hits_at_10": metrics.hits_at(ranks, 10)}

    def official(self) -> dict[str, float]:
        """Each pair against its own list of negatives, judged by OGB's evaluator."""
        assert self.split.negatives is not None and self.most is None
        sources = self._sources(self.pairs[:, 0])
        nodes = self._targets(np.arange(self.known.size))
        lists = np.c_[self.pairs[:, 1], self.split.negatives]
        scores = score_lists(self.head, sources, nodes, torch.from_numpy(lists).to(self.device))
        return evaluate_with_ogb(metrics.scores.as_scores(scores))

    def aligned(self) -> dict[str, float]:
        """``d_acc``, and what the split's ratings and labelled negatives allow."""
        found, split = {}, self.split
        if len(self.one_way):
            found["d_acc"] = metrics.d_acc(*map(self._exact, (self.one_way, self.one_way[:, ::-1])))
            found["one_way_pairs"] = len(self.one_way)
        if split.graded is not None:
            grades = torch.tensor(split.grades)
            found["spearman"] = metrics.spearman(self._exact(split.graded), grades)
        if split.unrelated is not None and len(split.unrelated) and self.most is None:
            found["labelled_auc"] = metrics.auc(*map(self._exact, (self.pairs, split.unrelated)))
        return found

    def signs(self) -> dict[str, float]:
        """``neg_rate`` over true, reversed and corrupted pairs."""
        drawn = np.random.default_rng(0).choice(self.split.pool, len(self.pairs))
        pairs = np.r_[self.pairs, self.pairs[:, ::-1], np.c_[self.pairs[:, 0], drawn]]
        return {"neg_rate": metrics.neg_rate(self._exact(pairs))}

    def diagnose(self, outcome: Outcome) -> None:
        """Add the gap's causes and the potential's curvature, on one-way pairs."""
        head, pairs = self.head, fixed_sample(self.one_way, 300)
        assert isinstance(head, RoleBregman)
        if not len(pairs):
            return
        x, y = self._vectors(pairs[:, 0]), self._vectors(pairs[:, 1])
        roles, curvature = diagnostics.gap_parts(head, x, y)
        at_source, at_target = (diagnostics.hessian_trace(head, side) for side in (x, y))
        outcome.metrics |= {
            "role_share": float(roles.abs().sum() / (roles.abs() + curvature.abs()).sum()),
            "trace_acc": metrics.r_acc(at_target, at_source),
            "least_eigenvalue": float(diagnostics.least_eigenvalue(head, y[:16]).min()),
        }
        outcome.curves["gap"] = {"y": (roles + curvature).tolist()}
        if (depth := self.data.dataset.depth) is not None:
            depths, traces = depth[pairs.T.ravel()], torch.cat([at_source, at_target]).cpu()
            levels = [d for d, count in enumerate(np.bincount(depths)) if count >= 5]
            means = [float(traces[depths == level].mean()) for level in levels]
            outcome.curves["curvature"] = {"x": levels, "y": means}

    @cached_property
    def _double(self) -> Head:
        return copy.deepcopy(self.head).double()

    def _exact(self, pairs: np.ndarray) -> Tensor:
        """Scores in float64, where a small gap or a negative sign is not rounding."""
        parts = np.array_split(pairs, -(-len(pairs) // 2048))
        return torch.cat([self._double(*(self._vectors(c).double() for c in p.T)) for p in parts])

    def _ids(self, ids: np.ndarray) -> Tensor:
        return torch.tensor(ids, dtype=torch.int64, device=self.device)

    def _vectors(self, ids: np.ndarray) -> Tensor:
        return self.data.scaler(self.data.vectors(ids).to(self.device))

    def _sources(self, ids: np.ndarray) -> Tensor:
        return encode_in_chunks(lambda r: self.head.encode_source(self._vectors(ids[r])), len(ids))

    def _targets(self, ids: np.ndarray) -> Tensor:
        return encode_in_chunks(lambda r: self.head.encode_target(self._vectors(ids[r])), len(ids))
