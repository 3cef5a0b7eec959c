import numpy as np
import pandas as pd
import pytest

import pairlab
from pairlab.data.readers import taxonomy


@pytest.fixture(scope="session")
def taxonomy_pairs():
    return pd.DataFrame(taxonomy.edges(), columns=["source", "target"])


@pytest.fixture(scope="session")
def text_model(taxonomy_pairs):
    return pairlab.fit(taxonomy_pairs, encoder="hashing", steps=10)


@pytest.fixture(scope="session")
def rotated():
    """Pairs and vectors. A source is its target turned, so only a trained head can find it."""
    rng = np.random.default_rng(0)
    targets, chosen = rng.normal(size=(20, 8)), rng.integers(20, size=300)
    sources = targets[chosen] @ np.linalg.qr(rng.normal(size=(8, 8)))[0]
    ids = [f"s{i}" for i in range(300)] + [f"t{i}" for i in range(20)]
    vectors = np.r_[sources + 0.05 * rng.normal(size=sources.shape), targets]
    return [(f"s{i}", f"t{j}") for i, j in enumerate(chosen)], (ids, vectors.astype(np.float32))


@pytest.fixture(scope="session")
def id_model(rotated):
    return pairlab.fit(rotated[0], vectors=rotated[1], head="bilinear", steps=30)
