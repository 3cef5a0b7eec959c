"""The readers against the data sets' published counts, and against leaks."""

import json
import pickle
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from support import need, settings

from pairlab import metrics
from pairlab.common.errors import PairlabError
from pairlab.data.readers import citation2, citation_small, go, hyperlex, sick, snli, wordnet
from pairlab.data.readers.ogb import evaluator, load_split
from pairlab.data.readers.sources import SOURCES
from pairlab.tasks import build

# data= → its source, and its number of items where no release or sample changes that.
SETS = {
    "hyperlex_random": (hyperlex.SOURCE, 2231),
    "hyperlex_lexical": (hyperlex.SOURCE, 2231),
    "sick": (sick.SOURCE, 6076),
    "snli": (snli.SOURCE, None),
    "go_unseen": (go.SOURCE, None),
    "wordnet_unseen": (wordnet.SOURCE, 82_115),
    "cora_ml": (SOURCES["cora_ml"], 2995),
    "citeseer": (SOURCES["citeseer"], 3312),
}


def rows(data, split):
    """Every pair that a split uses, by text where there is one."""
    parts = [p for p in (split.pairs, split.unrelated, split.graded) if p is not None]
    names = data.texts or range(data.known.size)
    return {(names[a], names[b]) for a, b in np.concatenate(parts).tolist()}


@pytest.mark.parametrize("name", SETS)
def test_no_test_pair_is_a_training_pair(name):
    source, items = SETS[name]
    need(source)
    data = build.instantiate(settings(f"data={name}")["data"])
    train, val, test = (rows(data, split) for split in (data.train, data.val, data.test))
    assert min(map(len, (train, val, test))) > 50
    assert not (train & test or train & val or val & test)
    assert items in (None, data.known.size)
    if name == "wordnet_unseen":
        assert len(data.known.keys) == 743_241


def test_hyperlex_points_from_the_specific_word():
    need(hyperlex.SOURCE)
    data = hyperlex.read("random")
    assert ("sausage", "food") in rows(data, replace(data.val, graded=None))
    assert len(data.test.graded) == 655


def test_sick_knows_which_pairs_entail_both_ways():
    need(sick.SOURCE)
    data = sick.read()
    one_way = ~data.known.contains(*data.test.pairs[:, ::-1].T)
    assert one_way.sum() == pytest.approx(794, abs=10)  # A few pairs are listed twice.


@pytest.mark.parametrize(("name", "edges"), [("cora_ml", 8416), ("citeseer", 4715 - 124)])
def test_citations_point_at_the_much_cited(name, edges):
    need(SETS[name][0])
    pairs, words = citation_small.load(name)
    # A reference list is short, and a paper's citations need not be.
    assert (
        len(pairs) == edges and np.bincount(pairs[:, 1]).max() > 2 * np.bincount(pairs[:, 0]).max()
    )
    test = citation_small.hold_out(pairs, words.shape[0])[2]
    cited = set(map(tuple, pairs.tolist()))
    assert test.negatives.shape == (len(test.pairs), 1000)
    assert not any(
        (s, n) in cited
        for (s, _), row in zip(test.pairs[:99].tolist(), test.negatives.tolist(), strict=False)
        for n in row
    )


@pytest.mark.parametrize("debian", [False, True])
def test_wordnet_is_read_and_nltks_search_path_left_alone(monkeypatch, tmp_path, debian):
    import nltk

    if debian:
        monkeypatch.setenv("PAIRLAB_DATA", str(tmp_path))
    need(wordnet.SOURCE)
    before = list(nltk.data.path)
    with wordnet.SOURCE.open() as (path,):
        dog = wordnet._reader(path.resolve()).synset("dog.n.01")  # The public way parses all.
    assert "canine" in map(wordnet.lemma, wordnet.parents(dog))
    assert debian or dog.lemmas()[0].count() > 0
    assert nltk.data.path == before


def test_wordnet_can_leave_its_glosses_out():
    need(wordnet.SOURCE)
    texts = wordnet.read("unseen", definitions=False).texts
    assert len(texts) == 82_115 and texts.count("dog") > 1


def test_snli_prefers_the_official_file_and_labels_a_sample(monkeypatch, tmp_path):
    def write(name, labels):
        records = [
            {"sentence1": f"{name} {i}", "sentence2": f"so {i}", "gold_label": label}
            for i, label in enumerate(labels)
        ]
        (tmp_path / "snli" / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))

    (tmp_path / "snli").mkdir()
    monkeypatch.setenv("PAIRLAB_DATA", str(tmp_path))
    for name in ("snli_train_sample", "snli_1.0_dev", "snli_1.0_test"):
        write(name, ["entailment", "neutral", "-"])
    data = snli.read()
    assert "sample" in data.note and len(data.test.pairs) == len(data.test.unrelated) == 1
    write("snli_1.0_train", ["entailment"] * 3)
    assert snli.read().note == "" and len(snli.read().train.pairs) == 3
    (tmp_path / "snli/snli_1.0_dev.jsonl").write_text('{"sentence1": "cut sh')
    with pytest.raises(PairlabError, match=r"snli_1\.0_dev\.jsonl, line 1"):
        snli.read()


def test_citation2_reads_as_ogb_does(citation2_mock, monkeypatch, no_network):
    monkeypatch.setenv("PAIRLAB_DATA", str(citation2_mock))
    data = citation2.read()
    assert evaluator() and sys.modules["outdated"] is None
    from ogb.linkproppred import LinkPropPredDataset

    graph = LinkPropPredDataset("ogbl-citation2", str(citation2_mock))[0]
    assert isinstance(data.features, np.memmap)
    np.testing.assert_allclose(data.features, graph["node_feat"], atol=1e-6)
    np.testing.assert_array_equal(data.train.pairs, graph["edge_index"].T)

    task = build.task(settings("head=bilinear"), data)
    x = task.scorer.source(np.arange(len(data.features)))
    scores = task.head.matrix(x[data.test.pairs[:, 0].tolist()], x)
    lists = torch.tensor(np.c_[data.test.pairs[:, 1], data.test.negatives]).long()
    ranks = metrics.filtered_ranks(scores.gather(1, lists), torch.zeros(len(lists), dtype=int))
    with torch.no_grad():
        assert task.test().metrics["mrr"] == pytest.approx(metrics.mrr(ranks))


def test_citation2_is_converted_once(citation2_mock, monkeypatch):
    monkeypatch.setenv("PAIRLAB_DATA", str(citation2_mock))
    first = citation2.read().fingerprint
    monkeypatch.setattr(citation2, "_convert", None)
    assert citation2.read().fingerprint == first


def test_split_files_from_numpy_1_load_and_other_pickles_do_not(tmp_path):
    path = tmp_path / "train.pt"
    torch.save({"source_node": np.arange(3)}, path, _use_new_zipfile_serialization=False)
    path.write_bytes(path.read_bytes().replace(b"numpy._core", b"numpy.core"))
    assert load_split(path)["source_node"].tolist() == [0, 1, 2]
    with pytest.raises(pickle.UnpicklingError):  # The protection is still on for everyone else.
        torch.load(path)
    torch.save({"source_node": Path("x")}, path)
    with pytest.raises(ValueError, match=r"train\.pt is damaged"):
        load_split(path)
