"""The hep-th reader, on a small graph in SNAP's layout."""

import numpy as np
import pytest
from mock_hepth import PAPERS, citations, write

from pairlab.common.errors import PairlabError
from pairlab.data.readers import hepth
from pairlab.encoders import HashingEncoder

EDGES = citations()


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("PAIRLAB_DATA", str(write(tmp_path)))
    return tmp_path


@pytest.mark.parametrize(("since", "first"), [(2003, 24), (2000, 12)])
def test_recent_papers_are_ranked_against_earlier_ones(since, first):
    data = hepth.read(since, dim=4)
    every = np.concatenate([data.train.pairs, data.val.pairs, data.test.pairs])
    assert sorted(map(tuple, every.tolist())) == [(a, b) for a, b in EDGES if a != b]
    for split in (data.val, data.test):
        assert split.pairs[:, 0].tolist() == list(range(first, 30))
        assert split.negatives.shape == (30 - first, 1000)
        for (paper, cited), negatives in zip(split.pairs.tolist(), split.negatives, strict=True):
            assert cited < paper and (cited, paper) not in EDGES
            assert set(negatives) == {b for b in range(paper) if (paper, b) not in EDGES}
        assert not data.known_in_training.contains(*split.pairs.T).any()
    assert "stand-in" in data.note


def test_a_text_is_the_title_and_the_abstract():
    data = hepth.read(dim=None).encoded(HashingEncoder(8))
    expected = r"On strings and branes. Paper 0001001 is on topic1, with $a \\ b$ in two lines."
    assert data.texts[12] == expected and data.features.shape == (30, 8)


def test_features_follow_the_words_and_not_the_citations(root):
    features = hepth.read(dim=6).features
    assert np.allclose(features[0], features[6], atol=1e-6)
    assert not np.allclose(features[0], features[1], atol=0.1)
    write(root, EDGES[:-3])
    assert np.array_equal(hepth.read(dim=6).features, features)


def test_damage_is_named(root):
    with pytest.raises(PairlabError, match="No paper has references enough"):
        hepth.read(2004)
    write(root, EDGES, [paper for paper in PAPERS if paper != "0001001"])
    with pytest.raises(PairlabError, match="lacks the paper 0001001"):
        hepth.read()
    (root / "hepth/cit-HepTh-abstracts.tar.gz").write_text("no archive")
    with pytest.raises(PairlabError, match=r"(?s)not a whole archive.*snap\.stanford"):
        hepth.read()
    (root / "hepth/cit-HepTh.txt").write_text("# Nodes: 30 Edges: 99\n1001\t9201001\n")
    with pytest.raises(PairlabError, match="its header says 99"):
        hepth.read()
