"""Does `audit` find edges of Google's product taxonomy that were moved to wrong parents?"""

import logging
from collections.abc import Iterator

import numpy as np
import pandas as pd

import pairlab
from benchmarks.common import Row
from pairlab.data.graph import Graph
from pairlab.data.readers import product
from pairlab.io import Taxonomy

MOVED = 0.02


def run() -> Iterator[Row]:
    logging.getLogger("pairlab").setLevel(logging.ERROR)
    taxonomy = product.taxonomy()
    for near in (False, True):
        edges, moved = _spoiled(taxonomy, near)
        keys = np.array(taxonomy.terms.keys)
        items = pd.DataFrame({"id": keys, "name": taxonomy.terms.names})
        pairs = pd.DataFrame(keys[edges], columns=["child", "parent"])
        found = pairlab.fit(pairs, items=items).audit()
        is_moved = found["source"].isin(keys[moved[:, 0]])
        share, wider = (is_moved[: times * len(moved)].sum() / len(moved) for times in (1, 5))
        mended = found[is_moved].merge(pd.DataFrame(keys[moved], columns=["source", "suggested"]))
        place = "a sibling of their parent" if near else "another term that has children"
        work = f"`audit` on Google's real product taxonomy, {len(moved)} edges moved to {place}"
        measured = (
            f"{share:.0%} of them in the top {len(moved)} rows, {wider:.0%} in the top "
            f"{5 * len(moved)}; the true parent is suggested for {len(mended) / len(moved):.0%}"
        )
        yield Row(work, "", measured) if near else Row(work, "", measured, "≥ 70%", share >= 0.7)


def _spoiled(taxonomy: Taxonomy, near: bool) -> tuple[np.ndarray, np.ndarray]:
    """The edges with some moved, and those as they were. No move makes a cycle."""
    rng, edges, moved = np.random.default_rng(0), taxonomy.edges.copy(), []
    for row in rng.permutation(len(edges)):
        graph, (child, parent) = Graph(edges, len(taxonomy.terms)), edges[row]
        options = np.flatnonzero(graph.child_counts)
        if near:
            options = (graph.parents[[parent]] @ graph.children).indices
        options = np.setdiff1d(options, [parent, *graph.below(np.array([child])).indices])
        if len(options):
            moved.append((child, parent))
            edges[row, 1] = rng.choice(options)
        if len(moved) == round(MOVED * len(edges)):
            break
    return edges, np.array(moved)
