"""The loop for records: `review`, a person's answers, and `fit` or `dedupe` with `--reviewed`."""

import logging
from contextlib import chdir

import mock_people
import mock_shops
import numpy as np
import openpyxl
import pandas as pd
import pytest

import pairlab
from pairlab import PairlabError
from pairlab.cli.main import main
from pairlab.reviewing.choosing import unlike

SHOP, SUPPLIER, TRUTH = mock_shops.generate(300)


def pairs_of(table):
    return set(zip(table.source, table.target, strict=True))


def fit(**options):
    return pairlab.fit(SHOP, SUPPLIER, columns="name=title", **options)


@pytest.fixture(scope="module")
def model():
    return fit()


def test_a_review_shows_both_records_side_by_side(model):
    review = model.review(count=20)
    assert list(review)[:6] == [
        *("source", "target", "label", "confidence"),
        *("name (source)", "title (target)"),
    ]
    assert len(pairs_of(review)) == 20
    assert (
        review["title (target)"].tolist() == SUPPLIER.set_index("id").title[review.target].tolist()
    )
    drawn, doubtful = (review[review.chosen == how] for how in ("at random", "doubtful"))
    assert len(drawn) == 4 and drawn.accepted.all()
    everything = model.match()
    assert (doubtful.confidence - 0.5).abs().mean() < (everything.confidence - 0.5).abs().mean()
    with pytest.raises(PairlabError, match="its own tables"):
        model.review(SHOP)


def test_alike_pairs_are_not_all_chosen():
    features = np.repeat(np.eye(3), [20, 1, 1], axis=0)
    assert {20, 21} < set(unlike(np.r_[np.full(20, 0.5), 0.7, 0.3], features, 3))


def test_even_a_surprising_answer_stands_and_is_not_asked_again(model, tmp_path):
    review = model.review(count=20)
    review["label"] = np.where(review.accepted == 1, "no", "yes")
    fit(reviewed=review).save(tmp_path / "model")
    again = pairlab.load(tmp_path / "model", tables=(SHOP, SUPPLIER))
    assert (
        again.match(pairs=review[["source", "target"]]).accepted.tolist()
        == (1 - review.accepted).tolist()
    )
    assert not pairs_of(review) & pairs_of(again.review(count=200))
    assert "overturned 100%" in " ".join(again.quality.findings)


def test_a_result_is_never_written_over_the_models_tables(tmp_path):
    with chdir(mock_shops.write(tmp_path, size=80)):
        main(["fit", "shop.csv", "supplier.csv", "--columns", "name=title", "--out", "model"])
        with pytest.raises(SystemExit, match="which is read"):
            main(["match", "model", "--out", "shop.csv"])


def test_dedupe_writes_a_workbook_and_takes_it_back(tmp_path, caplog):
    with chdir(mock_people.write(tmp_path, 200)):
        main(["dedupe", "people.csv", "--out", "1.csv", "--review", "1.xlsx", "--count", "10"])
        book = openpyxl.load_workbook("1.xlsx", rich_text=True)
        source, target, label, *_, accepted, chosen = book.active[11]
        assert (accepted.value, chosen.value) == (1, "at random")
        label.value = "no"
        book.save("1.xlsx")
        with caplog.at_level(logging.INFO, "pairlab"):
            after = pairlab.dedupe("people.csv", reviewed="1.xlsx", review="2.csv")
        before, second = pd.read_csv("1.csv"), pd.read_csv("2.csv", dtype=str)
    pair = source.value, target.value
    rows = before.iloc[:, 0].astype(str).isin(pair)
    assert (before.group[rows].nunique(), after.group[rows].nunique()) == (1, 2)
    assert pair not in pairs_of(second) and "took back 1 accepted pair" in caplog.text


def test_answers_follow_their_records_when_a_table_without_ids_is_sorted(tmp_path):
    with chdir(mock_people.write(tmp_path, 200)):
        people = pd.read_csv("people.csv").drop(columns="id")
        pairlab.dedupe(people, review="1.csv", count=10)
        review = pd.read_csv("1.csv", dtype=str)
    review["label"] = np.where(review.accepted == "1", "no", "yes")
    review["born (source)"] = "1/2/2003"  # As a spreadsheet rewrites a date.
    review = review.tail(1)
    after = pairlab.dedupe(people[::-1], reviewed=review)
    pair = [int(review[end].item()) - 1 for end in ("source", "target")]
    assert after.group[pair].nunique() == 2
    with pytest.raises(PairlabError, match="does not hold"):
        pairlab.dedupe(people.drop(index=pair), reviewed=review)


def test_answers_for_swapped_tables_are_refused(model):
    review = model.review(count=10).assign(label="yes")
    with pytest.raises(PairlabError, match="in the same order"):
        pairlab.fit(SUPPLIER, SHOP, columns="title=name", reviewed=review)
