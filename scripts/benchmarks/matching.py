"""Two generated product lists: `match` at 100,000 records each, and at a tenth of that."""

import logging
import time
from collections.abc import Iterator
from typing import Any

import mock_shops
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

import pairlab
from benchmarks.common import Row, memory

RECORDS, TRAINED, TOP = 100_000, 1000, 10


def run() -> Iterator[Row]:
    logging.getLogger("pairlab").setLevel(logging.ERROR)
    shop, supplier, truth = mock_shops.generate(TRAINED, seed=1)
    model = pairlab.fit(shop, supplier, matches=truth, columns="name=title", encoder="hashing")
    yield _beside_sparse_top_k(model, RECORDS // 10)

    shop, supplier, truth = mock_shops.generate(RECORDS)
    found, seconds = _timed(model.match, shop, supplier)
    yield Row(_work(RECORDS), "", f"{seconds:.0f} CPU seconds. {_quality(found, truth)}")
    yield memory("Its peak memory", 4)


def _beside_sparse_top_k(model: pairlab.Model, size: int) -> Row:
    shop, supplier, truth = mock_shops.generate(size)
    found, ours = _timed(model.match, shop, supplier)
    (rows, cosines), theirs = _timed(_sparse_top_k, shop, supplier)
    best = pd.DataFrame({"source": shop.id, "target": supplier.id.to_numpy()[rows[:, 0]]})
    rival = max(_f1(best[cosines[:, 0] >= cut], truth) for cut in np.linspace(0.2, 0.9, 36))
    return Row(
        _work(size),
        f"an exact sparse top-{TOP} product of character TF-IDF (scikit-learn, SciPy)",
        f"{ours / theirs:.2f}× ({ours:.3g} against {theirs:.3g} CPU seconds). "
        f"{_quality(found, truth)}; the product's top pick has {rival:.3f} at its best threshold",
    )


def _work(size: int) -> str:
    return (
        f"`match` on {size:,} × {size:,} new records, with the hashing encoder, "
        f"fitted on {TRAINED:,} × {TRAINED:,}"
    )


def _quality(found: pd.DataFrame, truth: pd.DataFrame) -> str:
    return f"F1 {_f1(found[found.accepted == 1], truth):.3f}"


def _timed(function: Any, *arguments: Any) -> tuple[Any, float]:
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def _f1(found: pd.DataFrame, truth: pd.DataFrame) -> float:
    return 2 * len(found.merge(truth)) / (len(found) + len(truth))


def _sparse_top_k(shop: pd.DataFrame, supplier: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each source's best targets and their cosines, in order. Hyphens go, as they do in `match`."""
    texts = pd.concat([shop.name + " " + shop.brand, supplier.title + " " + supplier.brand])
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), dtype=np.float32)
    vectors = vectorizer.fit_transform(texts.str.replace("[-,]", "", regex=True))
    sources, index = vectors[: len(shop)], vectors[len(shop) :].T.tocsr()
    rows, cosines = [], []
    for start in range(0, len(shop), 500):
        block = (sources[start : start + 500] @ index).toarray()
        best = np.argpartition(-block, TOP, axis=1)[:, :TOP]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(block, best, 1), 1), 1)
        rows.append(best)
        cosines.append(np.take_along_axis(block, best, 1))
    return np.concatenate(rows), np.concatenate(cosines)
