"""`place`, `audit`, `evaluate` and `explain`, on a made-up taxonomy that can be learnt."""

import io
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up_taxonomy import KNOWN, LONE, PARENT, WORDS, WRONG, described, edges
from support import ROOT

import pairlab
from pairlab.cli.main import main
from pairlab.common.errors import PairlabError
from pairlab.data.relation import Relation
from pairlab.encoders.text import HashingEncoder
from pairlab.fitting.directed import Directed
from pairlab.fitting.directed_data import split_taxonomy
from pairlab.fitting.options import Options
from pairlab.io import read_taxonomy
from pairlab.placing import folds
from pairlab.tasks import build
from pairlab.tasks.recipe import Recipe
from pairlab.tasks.scorers import Trained

QUICK = {"encoder": HashingEncoder(32), "steps": 2}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    pairs = edges(range(1, KNOWN)).assign(label=1)
    pairs.loc[WRONG - 1, "parent"] = "t15"
    pairs.loc[len(pairs)] = "t60", "t5", 0
    items = described(range(KNOWN))
    items.loc[len(items)] = LONE, "lonely", ""
    model = pairlab.fit(pairs, items=items, encoder=HashingEncoder(32), steps=20)
    model.save(path := tmp_path_factory.mktemp("placing") / "model")
    new = described(range(KNOWN, 210))
    pd.testing.assert_frame_equal(model.place(new, 3), pairlab.load(path).place(new, 3))
    return path


@pytest.fixture(scope="module")
def model(folder):
    return pairlab.load(folder)


def test_descriptions_place_new_terms_and_confident_picks_are_accepted(model):
    new = described(range(KNOWN, 260)).assign(rank="mine")
    placed = model.place(new, top=2, precision=0.9)
    assert placed.columns.tolist() == [
        *("source", "rank", "target", "confidence", "accepted"),
        *("source_name", "target_name", "description", "input_rank"),
    ]
    first = placed[placed["rank"] == 1]
    assert first.target.tolist() == edges(range(KNOWN, 260)).parent.tolist()
    assert first.accepted.mean() > 0.9 and not placed[placed["rank"] == 2].accepted.any()
    assert not model.place(new, precision=0.9999).accepted.any()


def test_nonsense_and_a_name_that_says_nothing_get_a_low_confidence(model):
    placed = model.place(["zzqx vvwy", "???", WORDS[255]], precision=0.6)
    assert placed.confidence.max() < 0.4 and not placed.accepted.any()


def test_a_term_is_offered_neither_itself_nor_a_descendant_nor_a_rejected_parent(model):
    below = {"t1"} | {f"t{i}" for i in range(4, KNOWN) if 1 in (PARENT[i], PARENT.get(PARENT[i]))}
    for query in ("t1", WORDS[1]):
        assert not (below - {f"t{WRONG}"}) & set(model.place(query, top=999).target)
    assert "t5" not in set(model.place("t60", top=999).target)
    assert model.place("t0", top=9).target.tolist() == [LONE]


def test_the_saved_model_uses_held_out_terms_and_terms_without_an_edge(model):
    assert len(model.pairs) < len(model.judge.edges) == KNOWN - 1
    new = pd.DataFrame({"name": ["qqq"], "description": ["a sort of lonely"]})
    assert LONE in set(model.place(new, top=3).target)


def test_an_id_that_means_another_term_here_is_not_mistaken_for_it(model, caplog):
    placed = model.place(described([240]).assign(id=f"t{PARENT[240]}"))
    assert placed.target[0] == f"t{PARENT[240]}" and "under another name" in caplog.text


def test_audit_puts_the_wrong_edge_first(model):
    found = model.audit()
    assert found.columns[:4].tolist() == ["source", "target", "confidence", "suggested"]
    assert len(found) == KNOWN - 1 and found.confidence.is_monotonic_increasing
    assert found.iloc[0, [0, 1, 3]].tolist() == [f"t{WRONG}", "t15", f"t{PARENT[WRONG]}"]
    assert found.suggested.iloc[-1] == ""


def test_explain_agrees_with_place(model):
    text = f"qqq: a sort of {WORDS[7]}"
    placed = model.place(pd.DataFrame([text.split(": ")], columns=["name", "description"]))
    found = model.explain(text, "t7").placement
    assert (found.rank, found.words, found.named_in) == (1, [WORDS[7]], ["description"])
    assert found.confidence == pytest.approx(placed.confidence[0], abs=1e-5)
    children = {WORDS[i] for i in range(KNOWN) if PARENT.get(i) == 7}
    assert {child.name for child in found.nearest_children} <= children
    assert "never offered" in str(model.explain("t1", "t6"))


def test_the_report_and_evaluate_set_place_beside_rank_and_the_baselines(model, caplog):
    ids = range(KNOWN, 260)
    for quality in (model.quality.placing, model.evaluate(edges(ids), items=described(ids))):
        table = quality.table.set_index("method")
        assert table.index.tolist() == ["place", "rank", "signals", "untrained"]
        assert table.hits_at_1["place"] > 0.9 > table.hits_at_1["untrained"]
        assert "use `place`" in str(quality) and "at 0.9" in str(quality).replace("\n", " ")
    assert "looks too good" not in caplog.text
    model.evaluate(edges(range(20, 30)))
    assert "fitted on 10 of these pairs" in caplog.text


def test_evaluate_reads_a_later_taxonomy_a_table_of_new_terms_and_a_review(model, caplog):
    ids = range(KNOWN, 220)
    wanted = model.evaluate(edges(ids), items=described(ids)).rows
    terms = described(range(220)).assign(parent_id=["", *edges(range(1, 220)).parent])
    terms.loc[WRONG, "parent_id"] = "t15"
    review = model.place(described(ids), top=2)
    review["label"] = (review["rank"] == 1).astype(int)
    for file in (terms, terms[KNOWN:], review):
        assert model.evaluate(file).rows == wanted
    assert "as text" not in caplog.text
    model.evaluate(edges(ids))
    assert "such as 't200' as text" in caplog.text


def test_the_guide_runs(tmp_path, monkeypatch, capsys):
    """Numbers vary by machine, so only the start of each output is compared."""
    monkeypatch.chdir(tmp_path)
    page, printed = (ROOT / "docs" / "place.md").read_text("utf-8"), {}
    for kind, block in re.findall(r"```(python|console)\n(.*?)```", page, re.DOTALL):
        if kind == "python":
            exec(block, {})
            continue
        command, _, shown = block.partition("\n")
        main(shlex.split(command)[2:])
        printed[command.split()[2]] = capsys.readouterr().out
        assert printed[command.split()[2]].split()[:1] == shown.split()[:1]
    assert "Pruning Saws" in printed["audit"].splitlines()[1]
    before, after = (set(Path(f).read_text().splitlines()) for f in ("shop.txt", "shop-2.txt"))
    new = {"Kitchen > Bowls > Rice Bowls", "Workshop > Saws > Bow Saws", "Garden > Secateurs"}
    assert after == before | new
    later = [*Path("shop.txt").read_text().splitlines(), "Workshop > Saws > Bow Saws"]
    assert "Test on 1 source" in str(pairlab.load("model").evaluate(later))


def test_the_commands(folder, tmp_path, capsys):
    described([230]).to_csv(tmp_path / "new.csv", index=False)
    edges([230]).to_csv(tmp_path / "true.csv", index=False)
    main(["place", str(folder), str(tmp_path / "new.csv"), "--top", "2", "--precision", "0.8"])
    assert pd.read_csv(io.StringIO(capsys.readouterr().out)).accepted.tolist() == [1, 0]
    main(["evaluate", str(folder), str(tmp_path / "true.csv"), f"--items={tmp_path / 'new.csv'}"])
    assert "Test on 1 source of" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "message"), [({"top": 0}, "`top` is 0"), ({"precision": 90}, "a share")]
)
def test_bad_options_are_refused(model, options, message):
    with pytest.raises(PairlabError, match=message):
        model.place("x", **options)


def test_a_format_1_model_is_evaluated_but_must_be_fitted_again_to_place():
    old = pairlab.load(ROOT / "tests/model/format_1" / "directed")
    for command in (lambda: old.place("x"), old.audit):
        with pytest.raises(PairlabError, match="Fit it again"):
            command()
    quality = old.evaluate([old.items[:2], old.items[2:4]])
    assert quality.table.method.tolist() == ["rank", "signals", "untrained"]


def test_ids_with_vectors_alone_are_placed(id_model, rotated):
    pairs, (_, vectors) = rotated
    placed = id_model.place(
        [f"new{i}" for i in range(9)], vectors={f"new{i}": vectors[i] for i in range(9)}
    )
    assert (placed.target == [target for _, target in pairs[:9]]).mean() > 0.7
    with pytest.raises(PairlabError, match="`vectors`"):
        id_model.place("new0")


def test_where_all_vectors_are_equal_the_commonest_parent_is_offered():
    pairs = [(i, 99 if i % 9 else 98) for i in range(90)]
    model = pairlab.fit(pairs, vectors=(range(101), np.ones((101, 2))), head="cosine", steps=8)
    assert model.place("100", vectors={"100": [1.0, 1.0]}).target[0] == "99"
    assert not model.quality.better


def test_a_cycle_is_noted_and_its_terms_are_never_offered_to_each_other(caplog):
    pairs = [(WORDS[i], WORDS[PARENT[i]]) for i in range(1, 20)] + [(WORDS[1], WORDS[17])]
    model = pairlab.fit(pairs, **QUICK)
    assert "3 pairs lie on a cycle" in caplog.text
    offered = set(model.place(WORDS[9], top=99).target)
    assert WORDS[0] in offered and not offered & {WORDS[1], WORDS[6], WORDS[17], WORDS[9]}
    assert len(model.audit()) == len(pairs)


def test_an_ontology_is_placed_by_ids_and_refuses_an_obsolete_one(tmp_path):
    terms = [f"[Term]\nid: X:0\nname: {WORDS[0]}\n", "[Term]\nid: X:99\nis_obsolete: true\n"]
    terms += [
        f'[Term]\nid: X:{i}\nalt_id: X:10{i}\nname: {WORDS[i]}\ndef: "A {WORDS[PARENT[i]]}." []\n'
        f"is_a: X:{PARENT[i]}\n"
        for i in range(1, 30)
    ]
    (tmp_path / "x.obo").write_text("\n".join(terms))
    model = pairlab.fit(tmp_path / "x.obo", **QUICK)
    placed = model.place(["X:20", "X:1020", WORDS[20]])
    assert placed.target.tolist() == [f"X:{PARENT[20]}"] * 3
    assert set(placed.source_name) == {WORDS[20]}
    assert model.score("X:1020", "X:0").score[0] == model.score(WORDS[20], WORDS[0]).score[0]
    for id_, why in (("X:99", "is obsolete"), ("X:77", "no such term")):
        with pytest.raises(PairlabError, match=why):
            model.place(id_)
        with pytest.raises(PairlabError, match=why):
            model.score(id_, "X:0")


def test_words_that_differ_in_their_vowel_signs_alone_are_other_words():
    model = pairlab.fit(["किताब > लाल", "किताब > हरा", "कातिब > बड़ा", "कातिब > छोटा"], **QUICK)
    right, wrong = (model.explain("नई किताब", parent).placement for parent in ("किताब", "कातिब"))
    assert (right.words, right.named_in, wrong.words, wrong.named_in) == (
        ["किताब"],
        ["name"],
        [],
        [],
    )


def test_a_path_list_keeps_twins_apart_and_shows_the_encoder_own_names_only():
    paths = ["Cats", "Dogs", "Cats > Toys", "Dogs > Toys", "Dogs > Toys > Balls", "Dogs > Leads"]
    model = pairlab.fit(paths, **QUICK)
    twins = [model.items.index(f"{pet} > Toys") for pet in ("Cats", "Dogs")]
    assert np.array_equal(*model.sources.known.matrix[twins])
    assert set(model.place("Toys", top=9).target) == {"Cats", "Dogs", "Dogs > Leads"}


@pytest.mark.parametrize("hierarchy", [True, False])
def test_an_ancestor_is_no_negative_unless_there_is_no_hierarchy(hierarchy):
    data, _ = split_taxonomy(read_taxonomy(edges(range(1, 99))), Options(hierarchy=hierarchy))
    pair = np.array([data.names.index("t6"), data.names.index("t0")])
    assert data.known.contains(*pair) == data.known_in_training.contains(*pair) == hierarchy
    assert not data.known_in_training.contains(*data.test.pairs.T).any()


@pytest.fixture(scope="module")
def labelled():
    """A problem with rejected suggestions, and the settings that `fit` would train it with."""
    rejected = edges(range(16, KNOWN)).assign(parent="t1", label=0)
    options = Options(encoder=HashingEncoder(32), steps=20, hierarchy=False)
    problem = Directed([pd.concat([edges(range(1, KNOWN)).assign(label=1), rejected])], options)
    (settings,) = Recipe("directed", steps=20).candidates("role_bregman", problem.size)
    problem.adapt(settings)
    return problem.dataset, settings


def test_pairs_labelled_0_are_trained_on(labelled):
    data, settings = labelled
    task = build.task(settings, data)
    batch = task.data.batch(np.random.default_rng(0))
    assert Relation.of(data.train.unrelated, data.known.size).contains(*batch["unrelated"].T).all()
    assert not np.isin(data.test.pairs[:, 0], batch["unrelated"]).any()
    loss = task.training_step(batch).item()
    assert loss > task.training_step({k: v for k, v in batch.items() if k != "unrelated"}).item()


def test_no_head_has_seen_the_term_that_it_scores_for_the_judge(labelled, monkeypatch):
    data, settings = labelled
    task, seen = build.task(settings, data), []

    def train(_, part):
        seen.append(np.r_[part.train.pairs[:, 0], part.train.unrelated[:, 0]])
        return Trained(task.scorer, {}, settings)

    monkeypatch.setattr(folds, "train_scorer", train)
    heads = folds.FoldHeads(folds.TrainingTaxonomy(data), task.scorer, settings)
    for fold, sources in enumerate([*seen, data.train.pairs[:, 0]]):
        assert (heads.fold == fold).any() and not (heads.fold[sources] == fold).any()
