"""The time and memory of `fit` on the Gene Ontology, once its vectors are cached."""

from collections.abc import Iterator

from benchmarks.common import Row, memory
from benchmarks.placing_mesh import timed_fit
from pairlab.data.readers import go


def run() -> Iterator[Row]:
    with go.SOURCE.open() as (path,):
        yield from timed_fit("the real Gene Ontology", 8, path)
    yield memory("Its peak memory", 4)
