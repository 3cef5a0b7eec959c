import faiss
import numpy as np
import pytest

import pairlab
from pairlab import PairlabError
from pairlab.encoders import HashingEncoder
from pairlab.encoders.items import CachedVectors
from pairlab.io import LIMITS
from pairlab.scoring import topk


def test_score_gives_both_directions_in_order(text_model):
    pairs = [("beagle", "dog"), ("dog", "beagle"), ("never seen", "dog"), ("beagle", "dog")]
    scores = text_model.score(pairs)
    assert list(scores) == ["source", "target", "score", "reverse_score", "probability"]
    assert list(zip(scores.source, scores.target, strict=True)) == pairs
    assert scores.reverse_score[0] == pytest.approx(scores.score[1])
    assert scores.probability[0] > scores.probability[1]
    items = CachedVectors(HashingEncoder()(["never seen", "dog"]))
    expected = text_model.scorer.over(items, items)(np.array([0]), np.array([1]))
    assert scores.score[2] == pytest.approx(float(expected), abs=1e-4)
    assert text_model.score("never seen", "dog").score[0] == pytest.approx(scores.score[2])


def test_rank_equals_sorted_scores_without_the_query(text_model, monkeypatch):
    monkeypatch.setattr(topk, "CANDIDATES", 100)
    ranked = text_model.rank(["dog", "a new dog"], top=4)
    assert list(ranked) == ["source", "rank", "target", "score"]
    for query, found in ranked.groupby("source"):
        others = [item for item in text_model.items if item != query]
        best = text_model.score([query] * len(others), others).nsmallest(4, "score")
        assert found.target.tolist() == best.target.tolist()
        assert found.score.tolist() == pytest.approx(best.score.tolist())
        assert found["rank"].tolist() == [1, 2, 3, 4]


def test_a_file_of_queries_by_its_name(text_model, tmp_path):
    (tmp_path / "q.txt").write_text("dog\ncat\n")
    assert text_model.rank(str(tmp_path / "q.txt"), top=1).source.tolist() == ["dog", "cat"]
    assert text_model.rank("no such file.txt", top=1).source.tolist() == ["no such file.txt"]


def test_given_candidates_are_each_used_once(text_model):
    ranked = text_model.rank("dog", ["dog", "new thing", "mammal", "mammal"], top=99)
    assert sorted(ranked.target) == ["dog", "mammal", "new thing"]


@pytest.mark.parametrize("name", ["text_model", "id_model"])
def test_exported_vectors_rank_alike_in_faiss(request, name):
    model = request.getfixturevalue(name)
    queries, candidates = model.items[:20], model.items[20:]
    vectors = model.candidate_vectors(candidates)
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)
    products, found = index.search(model.query_vectors(queries), 5)
    ranked = model.rank(queries, candidates, top=5)
    assert np.array(candidates)[found.ravel()].tolist() == ranked.target.tolist()
    np.testing.assert_allclose(-products.ravel(), ranked.score, atol=1e-3)


def test_a_head_that_is_no_inner_product_ranks_but_exports_nothing(rotated):
    model = pairlab.fit(rotated[0], vectors=rotated[1], head="mlp", steps=2)
    assert len(model.rank("s0", top=3)) == 3
    assert model.explain("s0", "t0").gap_roles is None
    with pytest.raises(PairlabError, match="no inner product"):
        model.candidate_vectors()


def test_new_ids_need_vectors(id_model, rotated):
    with pytest.raises(PairlabError, match=r"row 1: 's00' has no vector.*Did you mean.*`vectors`"):
        id_model.score([("s0", "t0"), ("s00", "t0")])
    new = {"s00": rotated[1][1][0]}
    scores = id_model.score([("s0", "t0"), ("s00", "t0")], vectors=new).score
    assert scores[0] == pytest.approx(scores[1])
    assert id_model.rank("s00", top=1, vectors=new).target[0] == rotated[0][0][1]
    with pytest.raises(PairlabError, match="has 2 numbers an item; the model takes 8"):
        id_model.rank("s00", vectors={"s00": [1, 2]})


def test_explain_agrees_with_score_and_rank(text_model):
    source, target = (text_model.items[row] for row in text_model.pairs[7])
    found, (scores,) = text_model.explain(source, target), text_model.score(source, target).iloc
    assert found.score == pytest.approx(scores.score)
    assert found.gap == pytest.approx(scores.score - scores.reverse_score)
    assert found.gap == pytest.approx(found.gap_roles + found.gap_curvature)
    assert found.rank == 1 + text_model.rank(source, top=999).target.tolist().index(target)
    assert found.nearest[0] == (source, target, pytest.approx(1))
    assert found.target_curvature > 0
    assert f"{target} → {source}" in str(found)


def test_bad_requests(text_model, monkeypatch):
    monkeypatch.setitem(LIMITS, "rows of a ranking", 5)
    for call, message in [
        (lambda: text_model.rank("dog", top=0), "`top` is 0"),
        (lambda: text_model.rank("dog"), "over the limit of 5 rows"),
        (lambda: text_model.rank([]), "There is no source"),
        (lambda: text_model.explain(" ", "dog"), "the source is empty"),
        (lambda: text_model.score(["a", "b"], ["c"]), "2 sources and 1 targets"),
        (lambda: text_model.score(["dog", "cat"]), "'dog' is not a pair"),
    ]:
        with pytest.raises(PairlabError, match=message):
            call()
