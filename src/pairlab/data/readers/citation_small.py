"""Cora-ML and CiteSeer under Citation2's protocol."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from pairlab.common.errors import PairlabError
from pairlab.common.files import open_binary
from pairlab.data.pairs import PairData, Split, distinct, from_splits
from pairlab.data.readers.sources import SOURCES
from pairlab.data.relation import Relation

NEGATIVES = 1000


def read(graph: str, dim: int = 128, hops: int = 0) -> PairData:
    """Citing → cited pairs. Features are the words' TF-IDF, reduced to ``dim`` by SVD.

    ``hops`` > 0 adds what :func:`graph_features` finds in the training edges.
    """
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfTransformer

    edges, words = load(graph)
    splits = hold_out(edges, words.shape[0])
    weighted = TfidfTransformer().fit_transform(words)
    features = TruncatedSVD(dim, random_state=0).fit_transform(weighted)
    if hops:
        features = graph_features(features, splits[0].pairs, hops)
    return from_splits(
        splits,
        len(features),
        features=features.astype(np.float32),
        note="A small stand-in for OGBL-Citation2, under the same protocol.",
    )


def graph_features(features: np.ndarray, edges: np.ndarray, hops: int) -> np.ndarray:
    """``(n, dim)`` → ``(n, 2·dim + 2)``: X, Â^hops X, and the logarithms of both degrees.

    Â = D^−½ (A + Aᵀ + I) D^−½ averages over neighbours. Both parts have rows of unit length.
    """
    from sklearn.preprocessing import normalize

    size = len(features)
    cites = csr_array((np.ones(len(edges)), tuple(edges.T)), shape=(size, size))
    linked = (cites + cites.T + eye_array(size)).sign()
    weights = linked.sum(axis=1)[:, None] ** -0.5
    own = averaged = normalize(features - features.mean(axis=0))
    for _ in range(hops):
        averaged = weights * (linked @ (weights * averaged))
    return np.c_[own, normalize(averaged), np.log1p(np.c_[cites.sum(axis=0), cites.sum(axis=1)])]


def load(graph: str) -> tuple[np.ndarray, csr_array]:
    """The distinct citing → cited edges, and each paper's words."""
    if graph not in ("cora_ml", "citeseer"):
        raise PairlabError(f"data.graph is '{graph}'; it must be 'cora_ml' or 'citeseer'")
    with SOURCES[graph].open() as (path,), open_binary(path) as file, np.load(file) as stored:
        links, words = (
            csr_array(
                tuple(stored[f"{name}_{part}"] for part in ("data", "indices", "indptr")),
                shape=tuple(stored[f"{name}_shape"]),
            )
            for name in ("adj", "attr")
        )
    # In Cora-ML a row cites its columns. In CiteSeer it is cited by them.
    edges = np.stack((links if graph == "cora_ml" else links.T).nonzero(), axis=1)
    return distinct(edges.astype(np.int64)), words


def hold_out(edges: np.ndarray, size: int, recent: int | None = None) -> list[Split]:
    """As in Citation2, a paper gives one reference to validation and one to the test.

    It must have three. Mutual citations stay in training, where they can leak nothing. If papers
    are numbered by date, only those from ``recent`` on give any, and their held-out references and
    their negatives are earlier papers.
    """
    rng, nodes, cites = np.random.default_rng(0), np.arange(size), Relation.of(edges, size)
    may_be_held = ~cites.contains(edges[:, 1], edges[:, 0])
    if recent is not None:
        may_be_held &= (edges[:, 0] >= recent) & (edges[:, 1] < edges[:, 0])
    has_three = np.flatnonzero(np.bincount(edges[:, 0]) >= 3)
    held, negatives = [], []
    for paper in np.intersect1d(has_three, edges[may_be_held, 0]):
        own = edges[:, 0] == paper
        if (choices := np.flatnonzero(own & may_be_held)).size >= 2:
            held.append(rng.choice(choices, 2, replace=False))
            others = np.setdiff1d(
                nodes if recent is None else nodes[:paper], [paper, *edges[own, 1]]
            )
            negatives.append(rng.choice(others, (2, NEGATIVES)))
    if not held:
        raise PairlabError("No paper has references enough to hold two of them out")
    rows, lists = np.array(held), np.array(negatives)
    # One pair a paper, in the papers' order, so sorting pairs keeps each with its negatives.
    return [
        Split(np.delete(edges, rows.ravel(), axis=0), nodes),
        *(Split(edges[rows[:, part]], nodes, negatives=lists[:, part]) for part in (0, 1)),
    ]
