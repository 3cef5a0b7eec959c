"""The hep-th reader, on a small graph in SNAP's layout."""

import gzip
import io
import tarfile

import numpy as np
import pytest

from pairlab.common.errors import PairlabError
from pairlab.data.readers import hepth
from pairlab.encoders import HashingEncoder

# In the order of their dates, which is not that of the numbers.
PAPERS = [
    f"{month}{n:03}" for month in ("9201", "9912", "0001", "0212", "0301") for n in range(1, 7)
]
RECORD = r"""------
\\
Paper: hep-th/{id}
Date: Sat, 1 Jan 2000

Title: On strings
  and branes
Authors: A. Nobody
\\
  Paper {id} is on topic{topic}, with $a \\ b$
in two lines.
\\
"""


def write(folder, edges, papers=PAPERS):
    lines = [f"# Nodes: 30 Edges: {len(edges)}"]
    lines += [f"{int(PAPERS[a])}\t{int(PAPERS[b])}" for a, b in edges]  # Leading zeros are lost.
    (folder / "cit-HepTh.txt.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    with tarfile.open(folder / "cit-HepTh-abstracts.tar.gz", "w:gz") as archive:
        for paper in [*papers, "9501001"]:  # The last is not in the graph.
            content = RECORD.format(id=paper, topic=paper[-1]).encode()
            member = tarfile.TarInfo(f"year/{paper}.abs")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


@pytest.fixture
def edges():
    """Each paper cites four earlier ones. One cites itself, two each other, and one a later one."""
    rng = np.random.default_rng(0)
    cited = {(a, int(b)) for a in range(1, 30) for b in rng.permutation(a)[:4]}
    return sorted(cited | {(25, 25), (26, 27), (27, 26), (24, 29)})


@pytest.fixture
def folder(tmp_path, monkeypatch, edges):
    monkeypatch.setenv("PAIRLAB_DATA", str(tmp_path))
    (tmp_path / "hepth").mkdir()
    write(tmp_path / "hepth", edges)
    return tmp_path / "hepth"


@pytest.mark.parametrize(("since", "first"), [(2003, 24), (2000, 12)])
def test_recent_papers_are_ranked_against_earlier_ones(folder, edges, since, first):
    data = hepth.read(since, dim=4)
    every = np.concatenate([data.train.pairs, data.val.pairs, data.test.pairs])
    assert sorted(map(tuple, every.tolist())) == [(a, b) for a, b in edges if a != b]
    for split in (data.val, data.test):
        assert split.pairs[:, 0].tolist() == list(range(first, 30))
        assert split.negatives.shape == (30 - first, 1000)
        for (paper, cited), negatives in zip(split.pairs.tolist(), split.negatives, strict=True):
            assert cited < paper and (cited, paper) not in edges
            assert set(negatives) == {b for b in range(paper) if (paper, b) not in edges}
        assert not data.known_in_training.contains(*split.pairs.T).any()
    assert "stand-in" in data.note


def test_a_text_is_the_title_and_the_abstract(folder):
    data = hepth.read(dim=None).encoded(HashingEncoder(8))
    expected = r"On strings and branes. Paper 0001001 is on topic1, with $a \\ b$ in two lines."
    assert data.texts[12] == expected and data.features.shape == (30, 8)


def test_features_follow_the_words_and_not_the_citations(folder, edges):
    features = hepth.read(dim=6).features
    assert np.allclose(features[0], features[6], atol=1e-6)
    assert not np.allclose(features[0], features[1], atol=0.1)
    write(folder, edges[:-3])
    assert np.array_equal(hepth.read(dim=6).features, features)


def test_damage_is_named(folder, edges):
    with pytest.raises(PairlabError, match="No paper has references enough"):
        hepth.read(2004)
    write(folder, edges, [paper for paper in PAPERS if paper != "0001001"])
    with pytest.raises(PairlabError, match="lacks the paper 0001001"):
        hepth.read()
    (folder / "cit-HepTh-abstracts.tar.gz").write_text("no archive")
    with pytest.raises(PairlabError, match=r"(?s)not a whole archive.*snap\.stanford"):
        hepth.read()
    (folder / "cit-HepTh.txt").write_text("# Nodes: 30 Edges: 99\n1001\t9201001\n")
    with pytest.raises(PairlabError, match="its header says 99"):
        hepth.read()
