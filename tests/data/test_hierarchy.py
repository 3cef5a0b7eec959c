import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pairlab.data.hierarchy import ancestors, split_hierarchy
from pairlab.data.readers import taxonomy
from pairlab.encoders import HashingEncoder
from pairlab.tasks.directed.batches import DirectedData


def as_set(pairs):
    return set(map(tuple, pairs.tolist()))


def random_edges(seed, size=30):
    pairs = np.sort(np.random.default_rng(seed).integers(size, size=(60, 2)), axis=1)
    return pairs[pairs[:, 0] < pairs[:, 1]]


def split(edges, how, size=30):
    return split_hierarchy(
        {str(i): str(i) for i in range(size)}, edges.astype(str), how, (0.2, 0.2)
    )


@given(st.integers(0, 10_000))
def test_the_closure_equals_networkxs(seed):
    edges = random_edges(seed)
    closure = np.stack(ancestors(edges, 30)[0].targets_of(np.arange(30)), axis=1)
    assert as_set(closure) == set(nx.transitive_closure(nx.DiGraph(edges.tolist())).edges)


@given(st.integers(0, 10_000), st.sampled_from(["edges", "unseen"]))
def test_an_edge_listed_twice_lands_in_one_split(seed, how):
    edges = random_edges(seed)
    data = split(np.r_[edges, edges], how)
    parts = [part.pairs for part in (data.train, data.val, data.test)]
    assert as_set(np.concatenate(parts)) == as_set(edges)
    assert sum(map(len, parts)) == len(as_set(edges))


@given(st.integers(0, 10_000))
def test_the_share_of_test_edges_that_training_implies(seed):
    data = split(random_edges(seed), "edges")
    implied = nx.transitive_closure(nx.DiGraph(data.train.pairs.tolist()))
    assert data.facts["implied"] == np.mean(
        [implied.has_edge(*e) for e in data.test.pairs.tolist()]
    )


@pytest.mark.parametrize("in_batch", [False, True])
def test_training_sees_no_held_out_term_and_no_ancestor_as_a_negative(in_batch):
    data = taxonomy.read()
    size = len(data.texts)
    object.__setattr__(data, "features", np.arange(size, dtype=np.float32)[:, None])
    batch = DirectedData(data, negatives=64, in_batch=in_batch).batch(np.random.default_rng(0))
    sources, targets = batch["sources"], batch["targets"]
    assert not np.isin(np.r_[sources, targets], np.r_[data.val.pairs, data.test.pairs][:, 0]).any()

    graph = nx.DiGraph(taxonomy.edges())
    columns = np.tile(targets, (128, 1)) if in_batch else targets[128:].reshape(128, 64)
    for source, row, masked in zip(sources, columns, batch["masked"], strict=True):
        true = nx.descendants(graph, data.texts[source]) | {data.texts[source]}
        assert masked.tolist() == [data.texts[item] in true for item in row]


def test_the_built_in_taxonomy_is_large_and_deep():
    data = taxonomy.read().encoded(HashingEncoder(8))
    assert len(set(taxonomy.edges())) >= 600 and data.depth.max() >= 6
    assert "model-written" in data.note


@pytest.mark.parametrize("split", ["edges", "unseen"])
def test_what_training_knows_follows_from_its_own_edges(split):
    data = taxonomy.read(split)
    closure = nx.transitive_closure_dag(nx.DiGraph(data.train.pairs.tolist()))
    known = np.divmod(data.known_in_training.keys, data.known.size)
    assert set(zip(*known, strict=True)) == set(closure.edges)
    assert not data.known_in_training.contains(*data.test.pairs.T).any()
