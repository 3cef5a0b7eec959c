from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import torch

import pairlab
from pairlab import PairlabError
from pairlab.fitting.directed import Directed
from pairlab.fitting.directed_data import split_taxonomy
from pairlab.fitting.options import Options
from pairlab.io import read_taxonomy
from pairlab.metrics import filtered_ranks, mrr
from pairlab.scoring.calibration import calibrate
from pairlab.tasks.recipe import Recipe

QUICK = {"encoder": "hashing", "head": "bilinear", "steps": 1}


def by_kind(model):
    """The report's rows by their kind, and the baselines by their names."""
    table = model.quality.table
    return table.set_index(table["head"].where(table.kind == "baseline", table.kind))


def test_fit_learns_what_the_untrained_vectors_miss(id_model):
    table = by_kind(id_model)
    assert table.mrr["model"] > 0.8 > 0.3 > table.mrr["untrained"]
    # Each target has many sources, so their vote finds it too, and no win is claimed.
    assert table.mrr["signals"] > 0.8 and not id_model.quality.better


def test_a_win_is_a_win_over_the_signals():
    rng = np.random.default_rng(0)
    targets = rng.normal(size=(300, 8))  # Each has one source, so no neighbour votes for it.
    vectors = list(range(600)), np.r_[targets @ np.linalg.qr(rng.normal(size=(8, 8)))[0], targets]
    pairs = [(i, i + 300) for i in range(300)]
    quality = pairlab.compare(pairs, vectors=vectors, heads="bilinear", steps=30)
    assert quality.better and "It beats" in str(quality)
    assert "signals" in quality.table["head"].tolist()


def test_the_reported_mrr_is_that_of_the_models_own_scores(text_model, taxonomy_pairs):
    data = Directed([taxonomy_pairs], Options(encoder="hashing")).dataset
    everything, (sources, targets) = np.arange(data.known.size), data.test.pairs.T
    scores = text_model.scorer.matrix(sources, everything)
    cells = data.known.not_negatives(sources, everything)
    expected = mrr(filtered_ranks(scores, torch.tensor(targets), cells))
    assert by_kind(text_model).mrr["model"] == pytest.approx(expected, abs=1e-3)
    assert not np.isin(sources, np.r_[data.train.pool, text_model.pairs.ravel()]).any()


def test_a_head_that_does_not_help_leaves_the_untrained_ranking():
    rng = np.random.default_rng(0)
    x = np.tile(rng.normal(size=(200, 32)), (2, 1))
    vectors = list(range(400)), x + 0.9 * rng.normal(size=x.shape)  # The cosine is the best score.
    model = pairlab.fit(
        [(i, i + 200) for i in range(200)], vectors=vectors, head="bilinear", steps=10
    )
    table = by_kind(model)
    assert table.mrr["model"] == pytest.approx(table.mrr["untrained"], abs=1e-3)
    assert not model.quality.better
    assert "no better than the untrained" in str(model.quality)
    assert "did not beat the untrained cosine" in str(model.quality)


def test_awkward_names_stay_seven_items(tmp_path):
    names = ["nan", "NA", "null", "None", "007", "7", "7.0"]
    rows = "".join(f"{a},{b}\n" for a, b in pairwise(names))
    (tmp_path / "pairs.csv").write_text("source,target\n" + rows)
    pairlab.fit(tmp_path / "pairs.csv", **QUICK).save(tmp_path / "model")
    model = pairlab.load(tmp_path / "model")
    assert sorted(model.items) == sorted(names)
    assert model.score(tmp_path / "pairs.csv").source.tolist() == names[:-1]
    assert sorted(model.rank("7").target) == sorted(set(names) - {"7"})
    assert "says little" in str(model.quality)


def test_only_the_seed_changes_the_result(rotated):
    def scores(pairs, seed):
        model = pairlab.fit(pairs, vectors=rotated[1], head="bilinear", steps=2, seed=seed)
        return model.score(rotated[0][:5]).score.tolist()

    state = torch.get_rng_state()
    assert scores(rotated[0], 0) == scores(rotated[0][::-1] * 2, 0) != scores(rotated[0], 1)
    assert torch.equal(state, torch.get_rng_state())


def test_odd_pairs_are_counted_and_never_leak(caplog):
    chain = [(f"n{i}", f"n{i + 1}") for i in range(40)]
    pairs = (
        chain + [pair[::-1] for pair in chain[:30]] + chain[:3] + [("é", "e\u0301"), ("n1", "n1")]
    )
    data, unseen = split_taxonomy(read_taxonomy(pairs), Options())
    for text in ("3 duplicate pairs", "2 self-pairs", "30 pairs given in both directions"):
        assert text in caplog.text
    parts = [{frozenset(p) for p in s.pairs.tolist()} for s in (data.train, data.val, data.test)]
    assert not unseen
    assert sum(map(len, parts)) == len(set().union(*parts)) == 40


def test_a_given_split_is_kept_and_completed(caplog):
    rows = [(f"a{i}", f"b{i}", "train" if i < 20 else "test") for i in range(25)]
    frame = pd.DataFrame([*rows, ("a24", "b24", "train")], columns=["source", "target", "split"])
    data, _ = split_taxonomy(read_taxonomy(frame), Options())
    assert {data.names[i] for i in data.test.pairs[:, 0]} == {f"a{i}" for i in range(20, 25)}
    assert (len(data.train.pairs), len(data.val.pairs)) == (17, 3)
    assert "1 stood in two splits" in caplog.text


def test_labelled_negatives_set_the_probability_and_the_threshold(rotated):
    related = pd.DataFrame(rotated[0], columns=["source", "target"])
    shifted = [
        related.assign(target=[f"t{(int(t[1:]) + n) % 20}" for t in related.target])
        for n in (1, 2, 3)
    ]
    frame = pd.concat([related.assign(label=1), *(part.assign(label=0) for part in shifted)])
    model = pairlab.fit(frame, vectors=rotated[1], head="bilinear", steps=15, max_fpr=0.2)
    scores = model.score(frame)
    assert model.calibration.against == "pairs labelled 0"
    assert scores.probability.mean() == pytest.approx(0.25, abs=0.04)
    assert model.training["loss"]["fpr_range"] == [0, 0.2]
    assert model.threshold.fpr <= 0.2 < model.threshold.tpr
    assert (scores.score[300:] <= model.threshold.score).mean() < 0.25


def test_calibration_recovers_the_true_odds():
    rng = np.random.default_rng(0)
    pos, neg = rng.normal(-1, 1, 20_000), rng.normal(1, 1, 60_000)
    assert calibrate(pos, neg, "", True)[:2] == pytest.approx((-2, 0), abs=0.05)
    assert calibrate(pos, neg, "", False)[:2] == pytest.approx((-2, -np.log(3)), abs=0.05)
    assert calibrate(neg, pos, "", True)(np.array([-9, 9])) == pytest.approx(0.5, abs=1e-3)
    assert 0.6 < calibrate(pos[:2] - 9, neg[:2], "", True)(pos[:1] - 9) < 0.9


def test_an_ontology_answers_to_names_and_ids(tmp_path):
    names = ["thing", "twin", "twin", *(f"kind {i}" for i in range(3, 12))]
    terms = [
        f"[Term]\nid: X:{i}\nname: {name}\n" + f"is_a: X:{i // 3}\n" * (i > 0)
        for i, name in enumerate(names)
    ]
    (tmp_path / "x.obo").write_text("\n".join(terms))
    model = pairlab.fit(tmp_path / "x.obo", **QUICK)
    assert model.items[:3] == ["thing", "twin (X:1)", "twin (X:2)"]
    assert model.score("X:5", "X:0").score[0] == model.score("kind 5", "thing").score[0]
    assert "kind 5" not in set(model.rank("X:5", top=99).target)


def test_compare_recommends_by_validation(rotated):
    found = pairlab.compare(rotated[0], vectors=rotated[1], heads=["cosine", "bilinear"], steps=10)
    order = ["bilinear", "cosine", "untrained", "signals", "target_only", "generality"]
    assert (found.head, found.table["head"].tolist()) == ("bilinear", order)
    assert "Recommended: --head bilinear" in str(found)


@pytest.mark.parametrize("task", ["directed", "similarity", "crossmodal"])
def test_every_recipe_composes_and_grows_with_the_data(task):
    recipe = Recipe(task, max_fpr=0.1)
    recipe.conf["variants"] = recipe.conf["variants"][-1:]
    sizes = dict.fromkeys(recipe.heads, 100) | {recipe.default[0]: 10**9}
    steps = {recipe.candidates(*entry)[0]["trainer"]["max_steps"] for entry in sizes.items()}
    assert steps == {recipe.conf["steps"]["least"], recipe.conf["steps"]["most"]}


PAIRS = pd.DataFrame({"source": list("abca"), "target": list("bcdb")})


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (PAIRS, {"head": "role_bregmann"}, "Did you mean 'role_bregman'"),
        (PAIRS, {"sead": 1}, "Did you mean 'seed'"),
        (PAIRS, {"task": "other"}, "choose from directed"),
        (PAIRS, {"seed": -1}, "`seed` is -1"),
        (PAIRS, {"steps": 0}, "`steps` is 0"),
        (PAIRS, {"max_fpr": 5}, "`max_fpr` is 5"),
        (PAIRS, {"encoder": "hashing", "vectors": {}}, "not both"),
        (PAIRS, {"vectors": {"a": [1], "b": [2]}}, "row 1: 'c' has no vector.*1 other id"),
        (PAIRS.assign(label=0), {}, "has 0 related pairs"),
        (PAIRS.assign(label=[1, 1, 1, 0]), {}, "row 3: 'a' → 'b' has the label 0, and 1 at"),
        (PAIRS.assign(split="test"), {}, "no related pair is left for the train split"),
        ("nowhere.obo", {}, "Cannot read nowhere.obo"),
    ],
)
def test_bad_input_is_refused_before_training(table, options, message):
    with pytest.raises(PairlabError, match=message):
        pairlab.fit(table, **options)
