"""What the best recipe adds to the data must leak nothing."""

from dataclasses import replace

import numpy as np
import pytest
from support import need

from pairlab import PairlabError
from pairlab.data.readers import citation_small, hyperlex, hyperlex_wordnet, taxonomy, wordnet
from pairlab.data.readers.sources import SOURCES
from pairlab.data.relation import Relation
from pairlab.encoders import HashingEncoder
from pairlab.tasks.directed.batches import DirectedData


@pytest.mark.parametrize("split", ["random", "lexical"])
def test_wordnet_training_holds_no_dev_or_test_pair(split):
    need(hyperlex.SOURCE)
    need(wordnet.SOURCE)
    data = hyperlex_wordnet.read(split)
    words = [text.partition(":")[0] for text in data.texts]
    own, dev, test = hyperlex.rows(split)[1]
    drawn = np.r_[data.pretraining.graded, data.train.pairs].tolist()
    added = {(words[a], words[b]) for a, b in drawn} - {row[:2] for row in own}
    assert len(added) > 100_000 and "WordNet" in data.note
    assert added.isdisjoint(pair for row in dev + test for pair in (row[:2], row[1::-1]))
    if split == "lexical":
        assert {w for pair in added for w in pair}.isdisjoint(
            w for row in dev + test for w in row[:2]
        )
        assert {words[i] for i in data.train.pool}.isdisjoint(w for row in test for w in row[:2])


def test_after_pretraining_a_batch_shrinks_and_half_its_ratings_are_the_data_sets_own():
    data = taxonomy.read().encoded(HashingEncoder(8))

    def rated(grade):
        pairs = data.train.pairs
        return replace(data.train, graded=pairs, grades=np.full(len(pairs), grade))

    data = replace(data, train=rated(1.0), pretraining=rated(0.0))
    sizes = {"batch_size": 8, "negatives": 4, "graded": 16}
    batches = DirectedData(data, in_batch=True, pretrain_steps=3, late_share=0.25, **sizes)
    found = []
    for step in (2, 3):
        batches.step = step
        batch = batches.batch(np.random.default_rng(0))
        found.append((len(batch["sources"]), len(batch["targets"]), batch["ratings"].tolist()))
    assert found == [(8, 12, [0] * 16), (2, 3, [0, 0, 1, 1])]
    with pytest.raises(PairlabError, match="late_share is 0"):
        DirectedData(data, late_share=0)


def test_graph_features_equal_the_dense_formula():
    x, edges = np.random.default_rng(0).normal(size=(4, 3)), np.array([[0, 1], [1, 0], [2, 1]])
    linked = np.array([[1, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 0], [0, 0, 0, 1]])
    average = linked / np.sqrt(np.outer(linked.sum(1), linked.sum(1)))

    def unit(rows):
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    own = unit(x - x.mean(0))
    expected = np.c_[own, unit(average @ average @ own), np.log1p([[1, 1], [2, 1], [0, 1], [0, 0]])]
    np.testing.assert_allclose(citation_small.graph_features(x, edges, 2), expected)


def test_graph_features_see_training_edges_only():
    need(SOURCES["citeseer"])
    data = citation_small.read("citeseer", dim=4, hops=1)
    assert np.expm1(data.features[:, -2:]).round().sum(0).tolist() == [len(data.train.pairs)] * 2


def test_hard_negatives_are_siblings():
    data, rng = taxonomy.read(), np.random.default_rng(0)
    children = Relation.of(data.train.pairs[:, ::-1], data.known.size)
    parents = np.repeat(data.train.pairs[:, 1], 30)
    drawn = set(zip(children.draw(parents, rng).tolist(), parents.tolist(), strict=True))
    assert drawn == set(map(tuple, data.train.pairs.tolist()))
    leaves = data.test.pairs[:, 0]
    assert (children.draw(leaves, rng) == leaves).all()
