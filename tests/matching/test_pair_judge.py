"""The signals, samples and trees behind `match`, without a trained head."""

from dataclasses import replace

import mock_shops
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from support import need

import pairlab
from pairlab import matching
from pairlab.data.readers import magellan, records
from pairlab.data.readers.sources import SOURCES
from pairlab.data.splits import TEST, TRAIN
from pairlab.data.two_tables import Answers, TwoTables, entities, pair_fields
from pairlab.encoders import HashingEncoder
from pairlab.io import Matches, read_matches, read_records
from pairlab.matching.candidates import Candidates, folds_of
from pairlab.matching.competition import Competitors
from pairlab.matching.judge import TrainingSet, TreeJudge
from pairlab.matching.samples import covers_look_alikes
from pairlab.matching.signals import CONFLICT, TF_IDF, FieldSignals, Signal
from pairlab.matching.trees import Trees
from pairlab.matching.words import tokens
from pairlab.model.model import MatchingModel
from pairlab.tasks.recipe import matching_settings

SHOP, SUPPLIER, MATCHES = mock_shops.generate(400)


def tables(shop=SHOP, supplier=SUPPLIER, matches=MATCHES):
    sources, targets = read_records(shop), read_records(supplier)
    fields = pair_fields(sources, targets, {"name": "title"})
    known = read_matches(matches, sources, targets)
    data = TwoTables(sources=sources, targets=targets, fields=fields, known=known)
    return data.encoded(HashingEncoder(64))


def shortlist(data):
    fields = FieldSignals(data.sources, data.targets, data.fields)
    return Candidates(fields, folds_of(data.sources.digests, 0), (data.x, data.y), True)


@pytest.fixture(scope="module")
def data():
    return tables()


@pytest.fixture(scope="module")
def candidates(data):
    return shortlist(data)


def test_the_cosine_is_scikit_learns(data, candidates):
    rows = [
        zip(t.cells[name], t.cells["brand"], strict=True)
        for t, name in ((data.sources, "name"), (data.targets, "title"))
    ]
    texts = [" ".join(tokens(" ".join(cells))) for table in rows for cells in table]
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), binary=True).fit_transform(
        texts
    )
    everything, pairs = (vectors[:400] @ vectors[400:].T).toarray(), candidates.pairs
    ours = candidates.evidence(pairs)[candidates.signals.index(TF_IDF)]
    np.testing.assert_allclose(ours, everything[tuple(pairs.T)], atol=1e-4)
    assert candidates.among(np.c_[range(400), everything.argmax(1)], pairs).all()
    assert len(pairs) < 30 * 400


def test_an_empty_cell_says_nothing(data, candidates):
    pairs = np.c_[range(400), range(400)]
    values = dict(zip(candidates.signals, candidates.evidence(pairs), strict=True))
    ratio = values[Signal("numbers", "", "price", "ratio")]
    assert np.isnan(ratio).tolist() == (SUPPLIER.price == "").tolist()
    brand = values[Signal("spelling", "", "brand", "similarity")]
    assert np.isnan(brand).tolist() == (SUPPLIER.brand == "").tolist()


def test_ids_and_row_order_change_no_signal(data, candidates):
    rng = np.random.default_rng(0)
    first, second = rng.permutation(400), rng.permutation(400)
    shop = SHOP.iloc[first].assign(id=SHOP.id.to_numpy())
    moved = shortlist(tables(shop, SUPPLIER.iloc[second].assign(id=SUPPLIER.id.to_numpy())))
    pairs = data.known.pairs
    there = np.c_[first.argsort()[pairs[:, 0]], second.argsort()[pairs[:, 1]]]
    assert moved.folds.tolist() == candidates.folds[first].tolist()
    ours, theirs = candidates.evidence(pairs), moved.evidence(there)
    own = [signal.competitor is None for signal in candidates.signals]
    np.testing.assert_allclose(ours[own], theirs[own], atol=2e-4)
    # A tie for the shortlist's last place may go either way, and now and then moves a competitor.
    assert np.isclose(ours, theirs, atol=2e-4, equal_nan=True).mean() > 0.999


def test_a_test_answer_changes_nothing_that_is_learnt(data, candidates):
    parts = data.split(0)
    examples = TrainingSet(candidates, data.known, parts, 0)
    flipped = replace(data.known, labels=np.where(parts == TEST, 0, 1))
    other = TrainingSet(candidates, flipped, parts, 0)
    for ours, theirs in ((examples.train, other.train), (examples.held_out, other.held_out)):
        np.testing.assert_array_equal(ours.values, theirs.values)
        np.testing.assert_array_equal(ours.labels, theirs.labels)
    assert not candidates.among(examples.train.pairs, data.known.pairs[parts == TEST]).any()


def test_negatives_are_drawn_only_for_records_with_a_known_match(data, candidates):
    known = data.known[np.arange(0, len(data.known), 3)]
    pairs = TrainingSet(candidates, known, np.full(len(known), TRAIN), 0).train.pairs
    assert (np.isin(pairs[:, 0], known.pairs[:, 0]) | np.isin(pairs[:, 1], known.pairs[:, 1])).all()


def test_thresholds_hold_where_most_records_have_no_match():
    kept = MATCHES[::2]
    data = tables(SHOP, SUPPLIER[~SUPPLIER.id.isin(MATCHES.target[1::2])], kept)
    candidates, known = shortlist(data), data.known[np.arange(110)]
    examples = TrainingSet(candidates, known, np.full(len(known), TRAIN), 0, rounds=30)
    judge = TreeJudge.fit(examples)
    ratio = examples.held_out.orphan_ratio(judge.of_sample(candidates, examples.held_out))
    assert ratio == pytest.approx(240 / 160, rel=0.2)
    confidence = judge.of_pairs(candidates, candidates.pairs, data.answers)
    accepted = candidates.pairs[confidence >= judge.estimates.at_precision(0.9).threshold]
    right = candidates.among(accepted, data.known.pairs)
    assert right.mean() > 0.87 and right.sum() > 130


def test_only_labelled_look_alikes_replace_drawn_negatives(data, candidates):
    def labelled(pairs):
        return Matches("", pairs, candidates.among(pairs, data.known.pairs).astype(int))

    near = candidates.pairs[candidates.places(0) < 4]
    far = np.r_[data.known.pairs, np.random.default_rng(0).integers(400, size=(2000, 2))]
    assert covers_look_alikes(candidates, labelled(near[::2]))
    assert not covers_look_alikes(candidates, labelled(far))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-3, 3)), min_size=1))
def test_gaps_are_to_the_best_other_candidate(rows):
    owners, values = np.array(rows).T
    gaps = Competitors([values], owners, 4).gaps(values[None], owners, np.ones(len(rows), bool))[0]
    for row, (owner, value) in enumerate(rows):
        others = [v for other, (o, v) in enumerate(rows) if o == owner and other != row]
        np.testing.assert_equal(gaps[row], value - max(others, default=np.nan))


def test_the_saved_trees_predict_as_scikit_learn(monkeypatch):
    rng, fitted, fit = np.random.default_rng(0), [], HistGradientBoostingClassifier.fit
    monkeypatch.setattr(
        HistGradientBoostingClassifier, "fit", lambda *a: fitted.append(fit(*a)) or fitted[0]
    )
    values = rng.normal(size=(6, 900)).astype(np.float32).round(1)
    labels = (values[1] * values[2] + rng.normal(size=900) > 0).astype(int)
    values[3, (labels == 1) & (rng.random(900) < 0.4)] = values[0] = np.nan
    trees = Trees.fit(values[:, :600], labels[:600], 15, 0)
    values[4, ::7] = np.nan
    np.testing.assert_allclose(trees(values), fitted[0].decision_function(values[1:].T), atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_a_split_by_record_keeps_matched_records_together(data, seed):
    pairs = np.random.default_rng(seed).integers(400, size=(300, 2))
    known = Matches("", pairs, np.arange(300) % 2)
    parts = replace(data, known=known, val_share=0.2).split(seed)
    groups = entities(known.positives, 400, 400)[0][pairs[:, 0]]
    assert len(set(zip(groups, parts, strict=True))) == len(set(groups))
    np.testing.assert_allclose(np.bincount(parts) / 300, [0.6, 0.2, 0.2], atol=0.08)


def test_trees_are_saved_whole_and_serve_a_few_new_records(tmp_path):
    data = matching.read_tables([SHOP, SUPPLIER], MATCHES, "name=title")
    matcher = matching.fit(data, {"seed": 0}, rounds=20)
    assert isinstance(matcher.judge(), TreeJudge)
    model = MatchingModel(matcher, matching.estimated_quality(matcher), {})
    model.save(tmp_path / "model")
    loaded = pairlab.load(tmp_path / "model", tables=(SHOP, SUPPLIER))
    pd.testing.assert_frame_equal(loaded.match(), model.match())
    shop, supplier, truth = mock_shops.generate(300, seed=1)
    few = loaded.match(shop[:15], supplier).query("accepted == 1")
    assert len(few.merge(truth)) >= max(9, len(few) - 1)


def test_a_list_with_one_of_two_matches_does_not_teach_to_refuse_the_other():
    twins = SUPPLIER.assign(id="twin " + SUPPLIER.id, title=SUPPLIER.title + " new")
    data = matching.read_tables([SHOP, pd.concat([SUPPLIER, twins])], MATCHES, "name=title")
    found = matching.match(matching.fit(data, {"seed": 0}, rounds=20)).query("accepted == 1")
    assert len(found.merge(MATCHES.assign(target="twin " + MATCHES.target))) > 0.85 * len(MATCHES)


def test_the_record_sets_do_not_give_their_answers_away():
    need(SOURCES["records"])
    table = records.read_duplicates("fake_1000")
    assert list(table.records.cells) == ["first_name", "surname", "dob", "city", "email"]
    assert len(set(table.truth)) == 251 and (np.diff(table.truth) == 0).mean() < 0.05


def test_the_magellan_reader():
    need(magellan.SOURCE)
    data = magellan.read("abt_buy")
    assert (len(data.sources), len(data.targets), len(data.truth)) == (1081, 1092, 1097)
    assert np.bincount(data.split(0)).tolist() == [5743, 1916, 1916]
    assert [field.kind for field in data.fields] == ["text", "text", "number"]


def test_ten_matches_without_a_conflict_do_not_rule_conflicts_out():
    need(magellan.SOURCE)
    data = magellan.read("abt_buy")
    settings = matching_settings(0, None, None, "cpu")
    unlabelled = replace(data, known=data.known[np.arange(0)])
    first = matching.fit(unlabelled, settings)
    candidates, before = first.own_candidates, matching.shortlist(first)
    conflict = candidates.values[candidates.own_signals.index(CONFLICT)] == 1
    pairs = candidates.pairs[candidates.among(candidates.pairs, data.truth) & ~conflict][:10]
    answers = Answers(pairs, np.ones(10, int), np.zeros(10, bool))
    after = matching.fit(replace(unlabelled, answers=answers), settings, earlier=first)
    assert matching.shortlist(after).accepted.sum() > 0.98 * before.accepted.sum()
