"""The signals by which a judge tells a new term's parent. Each is named ``family.detail``.

A known term is treated as new: its edges, and its part in its parents' children, are left out.
"""

import numpy as np
import torch
from scipy import sparse

from pairlab.signals.directed import Evidence, at, soft_maximum
from pairlab.signals.spelling import largest
from pairlab.signals.views import SpellingView, VectorView, dots

Signals = dict[str, np.ndarray]

SHARP, BROAD = 0.03, 0.1  # Temperatures: about the nearest relative alone, and many of them.


def proposals(evidence: Evidence, k: int) -> list[np.ndarray]:
    """Ranked lists of likely parents: by each view's vote, and by mentions."""
    parents, found = evidence.signals.graph.parents, []
    for neighbours in evidence.neighbours.values():
        weights = neighbours.weights(BROAD)
        votes = weights + weights @ parents
        is_vector = isinstance(neighbours.view, VectorView)
        found.append(largest(_visible(votes, evidence), k if is_vector else k // 3)[1])
        if is_vector:  # The parents of those, which may be nothing like the query in words.
            found.append(largest(_visible(votes @ parents, evidence), k // 4)[1])
    if evidence.mentions:
        found.append(largest(sum(evidence.mentions.values()), k // 3)[1])
    # Where no neighbour stands out, as among equal vectors, there must still be candidates.
    return [*found, evidence.neighbours["name"].items[:, :3]]


def parent_signals(evidence: Evidence, candidates: np.ndarray) -> Signals:
    """Every signal for the ``(n, k)`` ``candidates``."""
    graph = evidence.signals.graph
    is_parent = at(graph.pick(evidence.own) @ graph.parents, candidates)
    children = graph.child_counts[candidates] - is_parent
    signals = {
        "shape.children": np.log1p(children),
        "shape.is_leaf": children == 0,
        "shape.is_root": graph.parent_counts[candidates] == 0,
        "shape.depth": np.log1p(graph.depth[candidates]),
    }
    for view in evidence.neighbours:
        signals |= _likeness(evidence, view, candidates)
    for view in evidence.signals.child_sums:
        signals |= _typical_child(evidence, view, candidates, is_parent, children)
    return signals | _mentions(evidence, candidates)


def _likeness(evidence: Evidence, view: str, candidates: np.ndarray) -> Signals:
    """How like the query is the candidate, and how like it are the candidate's relatives."""
    near, graph = evidence.neighbours[view], evidence.signals.graph
    family = "spelling" if isinstance(near.view, SpellingView) else "cosine"
    cosine = near.view.cosines(near.queries, candidates)
    signals = {
        f"{family}.{view}": cosine,
        f"{family}.{view}_gap": cosine - near.best,
        f"{family}.{view}_floor": near.floor,
    }
    if isinstance(near.view, SpellingView) and view != "characters":
        signals[f"spelling.{view}_coverage"] = near.view.coverage(near.queries, candidates)

    def gap(summed: sparse.csr_array, temperature: float) -> np.ndarray:
        return at(soft_maximum(summed, temperature), candidates) - (near.best - near.floor)

    sharp, broad = near.weights(SHARP), near.weights(BROAD)
    votes = broad @ graph.parents
    total = broad.sum(axis=1)[:, None] + 1
    return signals | {
        f"children.{view}_nearest": gap(sharp @ graph.parents, SHARP),
        f"children.{view}_vote": gap(votes, BROAD),
        f"children.{view}_share": np.sqrt(at(votes, candidates) / total),
        f"relatives.{view}_grandchildren": gap(votes @ graph.parents, BROAD),
        f"relatives.{view}_parents": np.log1p(_over_parents(evidence, broad, candidates)),
        f"relatives.{view}_siblings": np.sqrt(
            (_over_parents(evidence, votes, candidates) - at(broad, candidates)).clip(min=0) / total
        ),
    }


def _typical_child(
    evidence: Evidence,
    view: str,
    candidates: np.ndarray,
    is_parent: np.ndarray,
    children: np.ndarray,
) -> Signals:
    """The query's cosine with all of a candidate's children, and with their centre."""
    near, sums = evidence.neighbours[view], evidence.signals.child_sums[view]
    assert isinstance(near.view, VectorView)
    total = dots(near.queries, sums, candidates)
    length = sums.norm(dim=1).numpy()[candidates]
    rows, slots = np.nonzero(is_parent)
    others = sums[candidates[rows, slots]] - near.view.vectors[evidence.own[rows]]
    total[rows, slots] = torch.linalg.vecdot(others, near.queries[rows])
    length[rows, slots] = others.norm(dim=1)
    return {
        f"children.{view}_mean": total / children.clip(min=1),
        f"children.{view}_centre": total / length.clip(min=1e-3),
        f"children.{view}_cohesion": length / children.clip(min=1),
    }


def _mentions(evidence: Evidence, candidates: np.ndarray) -> Signals:
    """Whether the query names the candidate, one of its children or one of its parents."""
    signals, parents = {}, evidence.signals.graph.parents
    for kind, found in evidence.mentions.items():
        strength = at(found, candidates)
        signals[f"mentions.{kind}"] = strength
        if kind in ("ends_name", "in_name", "whole_phrase"):
            strongest = found.max(axis=1).toarray().reshape(-1, 1)
            signals[f"mentions.{kind}_strongest"] = (strength > 0) & (strength == strongest)
            signals[f"mentions.{kind}_child"] = np.log1p(at(found @ parents, candidates))
            signals[f"mentions.{kind}_parent"] = _over_parents(evidence, found, candidates)
    if evidence.signals.known.described and evidence.queries.words is not None:
        described = [bool(words.description) for words in evidence.queries.words]
        signals["shape.query_described"] = np.array(described)[:, None]
    return signals


def _over_parents(
    evidence: Evidence, matrix: sparse.csr_array, candidates: np.ndarray
) -> np.ndarray:
    """The sum of a query's row of ``matrix`` over each candidate's parents."""
    cells = evidence.signals.graph.pick(candidates.ravel()) @ evidence.signals.graph.parents
    place, parent = cells.nonzero()
    if not len(place):
        return np.zeros(candidates.shape)
    values = matrix[place // candidates.shape[1], parent]
    return np.bincount(place, values, candidates.size).reshape(candidates.shape)


def _visible(matrix: sparse.csr_array, evidence: Evidence) -> sparse.csr_array:
    return matrix - matrix.multiply(evidence.hidden)
