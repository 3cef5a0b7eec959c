"""A directed acyclic graph of terms, and its two splits."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.data.pairs import PairData, Split, distinct
from pairlab.data.relation import Relation


def ancestors(edges: np.ndarray, size: int) -> tuple[Relation, np.ndarray]:
    """The transitive closure of child → parent edges, and each term's least depth.

    Raises ``graphlib.CycleError`` on a cycle.
    """
    parents: dict[int, list[int]] = {term: [] for term in range(size)}
    for child, parent in edges.tolist():
        parents[child].append(parent)
    above: dict[int, set[int]] = {}
    depth = [0] * size
    for term in TopologicalSorter(parents).static_order():
        above[term] = set(parents[term]).union(*(above[parent] for parent in parents[term]))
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
    unit = pairs[:, 0] if split == "unseen" else np.arange(len(pairs))
    units = np.setdiff1d(pairs[:, 0], pairs[:, 1]) if split == "unseen" else unit
    units = np.random.default_rng(seed).permutation(units)
    n_val, n_test = (max(1, round(share * len(units))) for share in held_out)
    in_test, in_val = np.isin(unit, units[:n_test]), np.isin(unit, units[n_test : n_test + n_val])
    train, test = pairs[~in_test & ~in_val], pairs[in_test]
    seen = np.setdiff1d(everything, units[: n_test + n_val]) if split == "unseen" else everything
    implied = ancestors(train, len(names))[0].contains(*test.T)
    return PairData(
        train=Split(train, seen),
        val=Split(pairs[in_val], everything),
        test=Split(test, everything),
        known=closure,
        known_in_training=closure,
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
