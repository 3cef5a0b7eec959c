import numpy as np
import pytest
from support import need

from pairlab.data.graph import Graph, matrix_of
from pairlab.data.readers import mesh, texeval
from pairlab.data.taxonomy import implied
from pairlab.placing.answers import Answers


@pytest.mark.parametrize(
    ("subject", "queries", "terms"),
    [("environment", 52, 209), ("science", 85, 344), ("food", 297, 1189), (None, 543, 8071)],
)
def test_the_published_splits(subject, queries, terms):
    need(texeval.SOURCE if subject else mesh.SOURCE)
    data = texeval.read(subject) if subject else mesh.read()
    known, sources = data.before_test(), np.unique(data.test.pairs[:, 0])
    assert (len(sources), len(known.pool)) == (queries, terms)
    assert not np.isin(sources, np.r_[known.pool, known.pairs.ravel()]).any()
    assert not np.isin(data.val.pairs[:, 0], data.train.pool).any()
    assert np.isin(data.test.pairs[:, 1], known.pool).all() and all(data.descriptions)


def test_no_ancestor_is_inferred_through_a_cycle():
    edges = [(0, 1), (1, 2), (2, 3), (3, 2), (3, 4)]
    pairs = np.divmod(implied(np.array(edges), 5).keys, 5)
    assert set(zip(*pairs, strict=True)) == {*edges, (0, 2)}
    below = Graph(np.array(edges), 5).below(np.array([2, -1, 0])).toarray()
    assert below.tolist() == [[1, 1, 1, 1, 0], [0] * 5, [1, 0, 0, 0, 0]]


def test_the_placing_metrics_of_a_small_tree():
    graph = Graph(np.array([(1, 0), (2, 0), (3, 1), (4, 1)]), 6)  # Term 5 stands alone.
    true = matrix_of(np.array([(0, 3), (1, 3), (1, 2), (2, 3), (3, 3)]), (4, 6))
    ranked = np.array([[4, 3], [2, 0], [2, -1], [5, 1]])
    answers = Answers(true, graph)
    assert answers.wu_palmer(ranked[:, 0]) == pytest.approx([4 / 6, 1, 2 / 5, 0])
    assert answers.ranks(ranked).tolist() == [2, 1, np.inf, np.inf]
    assert answers.metrics(ranked)["mrr"] == 1.5 / 4
