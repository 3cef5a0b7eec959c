"""The time and memory of `fit` on MeSH, once its vectors are cached."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import pairlab
from benchmarks.common import Row, memory
from benchmarks.placing import Stopwatch
from pairlab.data.readers import mesh
from pairlab.fitting.directed import Directed
from pairlab.fitting.options import Options


def run() -> Iterator[Row]:
    data = mesh.read()
    ids = [f"term {number}" for number in range(data.known.size)]
    items = pd.DataFrame({"id": ids, "name": data.names, "description": data.descriptions})
    edges = np.concatenate([data.train.pairs, data.val.pairs, data.test.pairs])
    pairs = pd.DataFrame(np.array(ids)[edges], columns=["child", "parent"])
    yield from timed_fit("the real MeSH", 2, pairs, items)
    yield memory("Its peak memory")


def timed_fit(name: str, minutes: int, table: Any, items: Any = None) -> Iterator[Row]:
    """The time of `fit`, and how its `place` stands beside its `rank`."""
    logging.getLogger("pairlab").setLevel(logging.ERROR)
    Directed([table], Options(items=items))  # It fills the cache.
    with Stopwatch() as watch:
        model = pairlab.fit(table, items=items)
    work = f"`fit` on {name}, {len(model.items):,} terms"
    # On a busy machine, one thread's processor time bounds what two idle cores would take.
    met = min(watch.seconds, watch.processor) < 60 * minutes
    yield Row(work, "", str(watch), f"< {minutes} min on two cores", met)
    hits = model.quality.placing.table.set_index("method")["hits_at_1"]
    measured = ", ".join(f"{method} {share:.3f}" for method, share in hits.items())
    met = bool(hits["place"] >= hits["rank"])
    yield Row("Its accuracy on held-out terms", "`rank`", measured, "`place` ≥ `rank`", met)
