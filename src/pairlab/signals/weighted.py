"""The baseline ``signals``: a weighted sum of a few signals, with no neural training."""

from collections.abc import Mapping
from functools import partial
from typing import Self

import numpy as np
import torch
from scipy import optimize, sparse, special

from pairlab.signals.directed import DirectedSignals, Evidence, at, blocks
from pairlab.signals.entries import Entries
from pairlab.signals.paths import path_signals
from pairlab.signals.spelling import largest
from pairlab.signals.views import VectorView, highest

SCALE = 10  # Cosines are multiplied by this, so that every weight is near 1.
PROPOSED, RANDOM = 16, 64  # Wrong answers for choosing the weights: each signal's best, and any.


class Summands:
    """The signals that are summed, for some queries. A higher value speaks for a pair."""

    def __init__(self, evidence: Evidence) -> None:
        graph, self.evidence = evidence.signals.graph, evidence
        self.dense = {
            f"cosine.{name}": near
            for name, near in evidence.neighbours.items()
            if isinstance(near.view, VectorView)
        }
        self.sparse = path_signals(graph, evidence.own)
        for name, near in evidence.neighbours.items():
            self.sparse[f"vote.{name}"] = SCALE * evidence.vote(name)
            if not isinstance(near.view, VectorView):
                self.sparse[f"spelling.{name}"] = SCALE * near.closeness()
        for kind in ("ends_name", "in_name", "in_description", "whole_phrase"):
            if kind in evidence.mentions:
                self.sparse[kind] = evidence.mentions[kind]
        self.of_item = {
            "has_child": np.sign(graph.child_counts).astype(np.float32),
            "in_degree": np.log1p(graph.child_counts).astype(np.float32),
        }

    def at(self, lists: np.ndarray) -> dict[str, np.ndarray]:
        """Each signal of query i for the items ``lists[i]``."""
        found = {name: at(matrix, lists) for name, matrix in self.sparse.items()}
        for name, near in self.dense.items():
            found[name] = SCALE * near.view.cosines(near.queries, lists).round(4)
        return found | {name: values[lists] for name, values in self.of_item.items()}

    def proposals(self) -> np.ndarray:
        """The items that some signal puts first. They may repeat, and −1 is none."""
        lists = [largest(matrix, PROPOSED)[1] for matrix in self.sparse.values()]
        return np.hstack([*lists, *(near.items for near in self.dense.values())])


class WeightedSignals:
    """Scores a query against any or all known items. A higher score is more related."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        self.weights = dict(weights)

    @classmethod
    def unchosen(cls, evidence: Evidence) -> Self:
        """The weights to use where there is no pair to choose them on."""
        names = list(Summands(evidence).at(np.zeros((len(evidence.own), 1), int)))
        return cls(dict(zip(names, _prior(names).tolist(), strict=True)))

    @classmethod
    def chosen_on(cls, evidence: Evidence, targets: np.ndarray, right: sparse.csr_array) -> Self:
        """The weights under which query i is likeliest to pick ``targets[i]`` among all items.

        ``right``, a queries × items matrix, marks the other answers that are no mistake. A prior
        keeps the weights sensible where there are few queries.
        """
        summands, size = Summands(evidence), len(evidence.signals.known)
        proposed = np.sort(summands.proposals(), axis=1)
        proposed[:, 1:][proposed[:, 1:] == proposed[:, :-1]] = -1
        drawn = np.random.default_rng(0).integers(size, size=(len(targets), RANDOM))
        drawn[(drawn[:, :, None] == proposed[:, None]).any(2)] = -1
        lists = np.c_[targets, proposed, drawn]
        is_wrong = (lists >= 0) & (lists != targets[:, None])
        is_wrong &= at(right + evidence.hidden, lists) == 0
        offsets = np.where(is_wrong, 0.0, -np.inf)
        offsets[:, 0] = 0
        offsets[:, -RANDOM:] += np.log(size / RANDOM)  # They stand for all the other items.
        signals = summands.at(lists)
        values, prior = np.stack(list(signals.values()), -1), _prior(list(signals))

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            chances = special.log_softmax(values @ weights.astype(np.float32) + offsets, axis=1)
            expected = np.tensordot(np.exp(chances).astype(np.float32), values, 2)
            change = weights - prior
            gradient = 2 * change + expected - values[:, 0].sum(0)
            return change @ change - chances[:, 0].sum(), gradient

        weights = optimize.minimize(loss, prior, jac=True, method="L-BFGS-B", tol=1e-6).x
        return cls(dict(zip(signals, weights.tolist(), strict=True)))

    def listed(self, summands: Summands, lists: np.ndarray) -> np.ndarray:
        """The scores of query i for the items ``lists[i]``."""
        return np.sum([self.weights[name] * v for name, v in summands.at(lists).items()], axis=0)

    def whole_rows(self, summands: Summands, rows: slice) -> torch.Tensor:
        """The scores of some of the queries for every item."""
        scores = sum(self.weights[name] * matrix[rows] for name, matrix in summands.sparse.items())
        scores = torch.from_numpy(scores.toarray()).float()  # type: ignore[union-attr]
        for name, near in summands.dense.items():
            assert isinstance(near.view, VectorView)
            cosines = (near.queries[rows] @ near.view.vectors.T).round_(decimals=4)
            scores += cosines.mul_(SCALE * self.weights[name])
        for name, values in summands.of_item.items():
            scores += torch.from_numpy(self.weights[name] * values)
        return scores

    def best(
        self,
        signals: DirectedSignals,
        queries: Entries,
        own: np.ndarray,
        hidden: sparse.csr_array,
        k: int,
    ) -> np.ndarray:
        """Each query's k best items outside ``hidden``. The arguments are as for ``Evidence``."""
        found = []
        for rows in blocks(len(queries)):
            summands = Summands(Evidence(signals, queries[rows], own[rows], hidden[rows]))
            found.append(highest(partial(self.whole_rows, summands), k, hidden[rows])[1])
        return np.concatenate(found)


def of_known(signals: DirectedSignals, sources: np.ndarray) -> Evidence:
    """The evidence for known items as sources, with their training edges in view."""
    return Evidence(signals, signals.known[sources], sources, signals.graph.pick(sources))


def _prior(names: list[str]) -> np.ndarray:
    """The cosines share one weight, as do the spellings and the votes."""
    kinds = [name.partition(".")[0] for name in names]
    weights = {"vote": 1.0, "has_child": 1.0, "points_back": 0.0, "in_degree": 0.0}
    return np.array([weights.get(kind, 0.5) / kinds.count(kind) for kind in kinds])
