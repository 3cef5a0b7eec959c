"""A directed acyclic graph of terms, and its two splits."""

import math
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.data.pairs import PairData, Split, distinct
from pairlab.data.relation import Relation
from pairlab.data.splits import TEST, TRAIN, VAL, hold_out_shares, leaf_edges


class TooManyAncestors(PairlabError):
    """A transitive closure that is larger than the caller allows."""


def ancestors(edges: np.ndarray, size: int, most: float = math.inf) -> tuple[Relation, np.ndarray]:
    """The transitive closure of child → parent edges, and each term's least depth.

    Raises ``graphlib.CycleError`` on a cycle, and :class:`TooManyAncestors` beyond ``most`` pairs.
    """
    parents: dict[int, list[int]] = {term: [] for term in range(size)}
    for child, parent in edges.tolist():
        parents[child].append(parent)
    above: dict[int, set[int]] = {}
    depth, total = [0] * size, 0
    for term in TopologicalSorter(parents).static_order():
        above[term] = set(parents[term]).union(*(above[parent] for parent in parents[term]))
        if (total := total + len(above[term])) > most:
            raise TooManyAncestors(f"The hierarchy implies more than {most:,} pairs")
        depth[term] = 1 + min((depth[parent] for parent in parents[term]), default=-1)
    keys = np.fromiter((term * size + a for term, up in above.items() for a in up), np.int64)
    return Relation(np.sort(keys), size), np.array(depth)


def split_hierarchy(
    terms: Mapping[str, str],
    edges: Iterable[tuple[str, str]],
    split: str = "unseen",
    held_out: tuple[float, float] = (0.05, 0.1),
    seed: int = 0,
) -> PairData:
    """Split child → parent ``edges`` between ``terms`` (id → text).

    ``split="edges"`` holds out edges. ``"unseen"`` holds out leaf terms, which training then
    never sees, not even as negatives. ``held_out`` gives the validation and test shares.
    """
    if split not in ("edges", "unseen"):
        raise PairlabError(f"split is '{split}'; it must be 'edges' or 'unseen'")
    names = list(terms)
    pairs = _edge_ids(names, edges)
    try:
        closure, depth = ancestors(pairs, len(names))
    except CycleError as error:
        cycle = " → ".join(names[term] for term in reversed(error.args[1]))
        raise PairlabError(f"The hierarchy has a cycle: {cycle}") from None

    everything = np.arange(len(names))
    if split == "unseen":
        splits, leaves = np.full(len(pairs), TRAIN), leaf_edges(pairs)
        splits[leaves] = hold_out_shares(pairs[leaves, 0], held_out, seed)
        seen = np.setdiff1d(everything, pairs[splits != TRAIN, 0])
    else:
        splits, seen = hold_out_shares(np.arange(len(pairs)), held_out, seed), everything
    train, val, test = (pairs[splits == part] for part in (TRAIN, VAL, TEST))
    training_closure = ancestors(train, len(names))[0]
    implied = training_closure.contains(*test.T)
    return PairData(
        train=Split(train, seen),
        val=Split(val, everything),
        test=Split(test, everything),
        known=closure,
        known_in_training=training_closure,
        texts=list(terms.values()),
        depth=depth,
        facts={"implied": float(implied.mean())},
    )


def _edge_ids(names: list[str], edges: Iterable[tuple[str, str]]) -> np.ndarray:
    ids = {name: index for index, name in enumerate(names)}
    pairs = []
    for child, parent in edges:
        if unknown := [name for name in (child, parent) if name not in ids]:
            raise PairlabError(f"The edge {child} → {parent} names the unknown term {unknown[0]}")
        if child == parent:
            raise PairlabError(f"The hierarchy has a cycle: {child} → {parent}")
        pairs.append((ids[child], ids[parent]))
    if not pairs:
        raise PairlabError("The hierarchy has no edge")
    return distinct(np.array(pairs, np.int64))
