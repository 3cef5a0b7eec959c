"""A taxonomy of nonsense words that can be learnt from its descriptions."""

import numpy as np
import pandas as pd

RNG = np.random.default_rng(0)
WORDS = ["".join(RNG.choice(list("abcdefghijklmnop"), 7)) for _ in range(260)]
PARENT = {i: 0 if i < 4 else 1 + i % 3 if i < 16 else 4 + i % 12 for i in range(1, 260)}
KNOWN, WRONG, LONE = 200, 50, "lone"


def described(ids):
    """Only a term's description tells its parent."""
    rows = [(f"t{i}", WORDS[i], f"a sort of {WORDS[PARENT[i]]}" if i else "") for i in ids]
    return pd.DataFrame(rows, columns=["id", "name", "description"])


def edges(ids):
    return pd.DataFrame([(f"t{i}", f"t{PARENT[i]}") for i in ids], columns=["child", "parent"])
