"""`fit A B` with few known matches or none, and with a person's answers."""

import itertools

import mock_people
import mock_shops
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import pairlab
from pairlab import PairlabError, matching
from pairlab.matching import linking

SHOP, SUPPLIER, TRUTH = mock_shops.generate(300)


def accepted(found):
    return found.loc[found.accepted == 1, ["source", "target"]]


def f1(found, truth):
    return 2 * len(accepted(found).merge(truth)) / (len(accepted(found)) + len(truth))


@pytest.fixture(scope="module")
def model():
    return pairlab.fit(SHOP, SUPPLIER, columns="name=title")


def test_it_learns_from_the_tables_and_calls_its_figures_estimates(model):
    assert f1(model.match(), TRUTH) > 0.95
    report = " ".join(str(model.quality).split())
    assert "every figure here is an estimate" in report and "No encoder was used" in report
    assert abs(int(report.split("An estimated ")[1].split()[0]) - 60) < 12


def test_tables_with_nothing_in_common(model):
    shop = SHOP[SHOP.id.isin(TRUTH.source[::2])]
    supplier = SUPPLIER[~SUPPLIER.id.isin(TRUTH.target[::2])]
    people = mock_people.generate(600, repeats=0)[0]
    assert pairlab.fit(people[:300], people[300:]).match().accepted.sum() < 3
    assert model.match(shop, supplier).accepted.mean() < 0.05


def test_both_tables_may_hold_duplicates():
    people, person = mock_people.generate(600, repeats=0.75)
    ids = people[["id"]].assign(person=person)
    truth = ids[:300].merge(ids[300:], on="person").set_axis(["source", "_", "target"], axis=1)
    assert f1(pairlab.fit(people[:300], people[300:]).match(), truth) > 0.9


def test_few_known_matches_give_the_precision_that_is_asked_for():
    model = pairlab.fit(SHOP, SUPPLIER, matches=TRUTH[:20], columns="name=title", encoder="hashing")
    for precision in (None, 0.3, 0.9):
        found = model.match(precision=precision)
        assert found.confidence[found.accepted == 1].min() >= 0.5
        right = len(accepted(found).merge(TRUTH))
        assert right / found.accepted.sum() >= model.judge.judge().estimates.default.least > 0.9
        assert right > 0.9 * len(TRUTH)


def test_answers_stand_and_measure_nothing(model, tmp_path):
    surest = model.match().nlargest(1, "confidence").iloc[0]
    pairs = [(surest.source, surest.target, 0), ("s0", "p0", 1)]
    answers = pd.DataFrame(pairs, columns=["source", "target", "label"])
    pairlab.fit(SHOP, SUPPLIER, columns="name=title", reviewed=answers).save(tmp_path / "model")
    reviewed = pairlab.load(tmp_path / "model", tables=(SHOP, SUPPLIER))
    assert "every figure here is an estimate" in reviewed.quality.title
    for options in ({}, {"precision": 0.9999}, {"one_to_one": True}):
        found = accepted(reviewed.match(SHOP[::-1], SUPPLIER, **options))
        assert found.merge(answers).label.tolist() == [1]
    shortlist = matching.shortlist(reviewed.judge)
    rows = np.flatnonzero(shortlist.answers >= 0)
    assert shortlist.accepted[rows].tolist() == shortlist.answers[rows].tolist() and len(rows) == 2
    assert np.isfinite(shortlist.signals(rows)).all()

    other = mock_shops.generate(300, seed=1)[:2]  # The same ids, for other records.
    assert reviewed.match(*other, pairs=answers).accepted.tolist() == [0, 0]
    with pytest.raises(PairlabError, match="'nowhere'"):
        pairlab.fit(SHOP, SUPPLIER, columns="name=title", reviewed=answers.assign(source="nowhere"))


def test_a_few_wrong_answers_do_not_spoil_the_judge(model):
    ids = {name: f"{row:04}" for row, name in enumerate(SHOP.id)}
    surest = model.match().nlargest(3, "confidence")[["source", "target"]].assign(label=0)
    surest["source"] = surest.source.map(ids).astype(int)  # As a spreadsheet saves them.
    shop = SHOP.assign(id=ids.values())
    found = pairlab.fit(shop, SUPPLIER, columns="name=title", reviewed=surest).match()
    assert 3 <= model.match().accepted.sum() - found.accepted.sum() <= 6


def test_thousands_of_equal_rows_get_few_candidates():
    shop, supplier = (
        pd.concat([t, t[:1].loc[[0] * 3000]]).assign(id=range(3300)) for t in (SHOP, SHOP)
    )
    assert len(pairlab.fit(shop, supplier).judge.own_candidates.pairs) < 30 * 3300


def test_the_messages_give_the_exact_chances_on_a_tree():
    """Against a sum over every set of matches."""

    class Path:
        pairs = np.array([[0, 0], [0, 1], [1, 1], [0, 2]])

    odds, priors = np.array([1.0, 0.5, -1.0, 2.0]), [linking.Prior(3, 0.1), linking.Prior(2, 0.4)]
    sets, weights = np.array(list(itertools.product([0, 1], repeat=4))), []
    for chosen in sets:
        weights.append(np.exp(odds @ chosen))
        for side, (first, further) in enumerate(priors):
            for count in filter(None, np.bincount(Path.pairs[:, side], chosen)):
                weights[-1] *= first * further ** (count - 1)
    found = expit(odds + linking._messages(Path, odds, priors).sum(0))
    np.testing.assert_allclose(found, np.average(sets, 0, weights))
