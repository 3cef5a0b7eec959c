"""How the time of `fit` grows with a user's pairs."""

import logging
from collections.abc import Iterator

import numpy as np

import pairlab
from benchmarks.common import Row, at_most, timed

DIM = 128


def run() -> Iterator[Row]:
    fit_tree(100, steps=1)  # Imports are no part of the growth.
    small, large = timed(lambda: fit_tree(3000)), timed(lambda: fit_tree(30_000))
    yield at_most("`fit` on 30,000 pairs", "on 3,000 pairs", large, small, 10)


def fit_tree(size: int, **options: int) -> pairlab.Model:
    """The model of a tree in which each child is its parent, turned and blurred."""
    logging.getLogger("pairlab").setLevel(logging.ERROR)
    rng = np.random.default_rng(0)
    turn, vectors = np.linalg.qr(rng.normal(size=(DIM, DIM)))[0], rng.normal(size=(size + 1, DIM))
    for child in range(1, size + 1):
        vectors[child] = 0.8 * vectors[child // 8] @ turn + 0.6 * vectors[child]
    pairs = [(child, child // 8) for child in range(1, size + 1)]
    return pairlab.fit(pairs, vectors=(range(size + 1), vectors), **options)
