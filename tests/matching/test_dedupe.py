"""`dedupe`, in Python and in the shell."""

import logging
import re
import shlex
from contextlib import chdir

import mock_people
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import pair_confusion_matrix
from support import ROOT

import pairlab
from pairlab import PairlabError
from pairlab.cli.main import main
from pairlab.matching.groups import join, pair_counts

PEOPLE, PERSON = mock_people.generate(500)


def f1(groups, truth):
    (_, extra), (missed, right) = pair_confusion_matrix(truth, groups)
    return 2 * right / (2 * right + extra + missed)


def labelled(*rows):
    return pd.DataFrame(rows, columns=["source", "target", "label"])


@pytest.fixture(scope="module")
def found():
    return pairlab.dedupe(PEOPLE)


def test_a_catalogues_sizes_and_colours_are_no_duplicates():
    brands, colours = PEOPLE.surname.dropna().unique()[:12], ["red", "green", "black"]
    titles = [f"{b} shirt {size} {c}" for b in brands for size in "SML" for c in colours]
    table = pd.DataFrame({"id": range(1, len(titles) + 2), "title": [*titles, titles[0].upper()]})
    table["price"] = np.r_[np.random.default_rng(0).uniform(10, 60, len(titles)).round(2), 0]
    table.loc[len(titles), "price"] = table.price[0]
    found = pairlab.dedupe(table)
    assert found.index[found.duplicated("group", keep=False)].tolist() == [0, len(titles)]


def test_every_row_and_column_of_a_frame_comes_back():
    people = PEOPLE.head(60).assign(group="sales", confidence="high")
    frame = pd.concat([people[:30], pd.DataFrame(index=[-1]), people[30:]])
    found = pairlab.dedupe(frame)
    assert found.index.equals(frame.index) and found.index[found.group.isna()].tolist() == [-1]
    assert found.group.drop(-1).tolist() == pairlab.dedupe(people).group.tolist()
    assert set(found.group_original.dropna()) == {"sales"}
    assert list(pairlab.dedupe(PEOPLE.email.dropna())) == ["email", "group", "confidence"]


def test_every_row_comes_back_with_its_group(found):
    assert list(found) == [*PEOPLE, "group", "confidence"] and found[list(PEOPLE)].equals(PEOPLE)
    assert f1(found.group, PERSON) > 0.98 and found.confidence.between(0, 1).all()


def test_the_guide(tmp_path, found):
    guide = (ROOT / "docs" / "dedupe.md").read_text()
    with chdir(mock_people.write(tmp_path)):
        for line in re.search(r"```sh\n(.*?)```", guide, re.DOTALL)[1].splitlines():
            main(shlex.split(line)[1:])
        exec(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1], {})
    assert pd.read_csv(tmp_path / "groups.csv").group.tolist() == found.group.tolist()


def test_ids_and_row_order_change_no_group(found):
    shuffled = PEOPLE.drop(columns="id").sample(frac=1, random_state=0)
    assert f1(pairlab.dedupe(shuffled).sort_index().group, found.group) == 1


def test_a_table_without_duplicates():
    assert pairlab.dedupe(mock_people.generate(500, repeats=0)[0]).group.is_unique


@pytest.mark.parametrize("size", [1, 2, 12])
def test_a_tiny_table(size):
    people, person = mock_people.generate(size, seed=3, repeats=0.5)
    assert pairlab.dedupe(people).group.tolist() == (pd.factorize(np.array(person))[0] + 1).tolist()


def test_equal_rows_are_one_group_unless_they_say_nothing(found):
    blank = pd.DataFrame({"surname": ["Unknown"] * 3, "town": "Oslo"})
    table = pd.concat([PEOPLE, PEOPLE.loc[[0] * 5000], blank]).drop(columns="id")
    groups = pairlab.dedupe(table).group.to_numpy()
    assert set(groups[500:-3]) == {groups[0]} and len(set(groups[-3:])) == 3
    assert f1(groups[:500], found.group) == 1
    assert set(pairlab.dedupe(PEOPLE.loc[[0] * 50].drop(columns="id")).group) == {1}


def test_places_are_told_apart_by_their_coordinates():
    rng = np.random.default_rng(0)
    points, place = [48, 11] + rng.random((300, 2)) / 5, np.r_[0:300, 0:100]
    lat, lon = (points[place] + rng.normal(0, 4e-5, (400, 2))).round(5).T
    kinds = rng.choice(["bus stop", "pharmacy", "post box"], 300)[place]
    found = pairlab.dedupe(pd.DataFrame({"kind": kinds, "lat": lat, "lon": lon}))
    assert f1(found.group, place) > 0.9


def test_relatives_and_neighbours_are_no_duplicates():
    homes = mock_people.generate(120, repeats=0)[0][["surname", "street", "town", "email"]]
    members = mock_people.generate(360, seed=1, repeats=0)[0][["first_name", "born"]]
    people = members.join(homes.loc[np.arange(360) // 3].reset_index(drop=True))
    copies = people[:90].assign(street=people.street.str.replace("Road", "Rd"))
    assert f1(pairlab.dedupe(pd.concat([people, copies])).group, np.r_[0:360, 0:90]) > 0.95

    houses = [
        f"{number} {street}" for street in homes.street.unique()[:30] for number in range(1, 11)
    ]
    table = pd.DataFrame({"address": houses + [house[:-3] + "d" for house in houses[::3]]})
    assert f1(pairlab.dedupe(table).group, np.r_[0:300, 0:300:3]) > 0.95


def test_labels_always_hold(found):
    first, second, *_ = found.id[found.group == found.group.mode()[0]]
    lone = found.id[~found.group.duplicated(keep=False)].tolist()
    table = pd.concat([PEOPLE, PEOPLE[PEOPLE.id == lone[2]].assign(id="copy")])
    matches, answers = labelled((first, second, 0), (*lone[:2], 1)), labelled(("copy", lone[2], 0))
    groups = pairlab.dedupe(table, matches=matches, reviewed=answers).set_index("id").group
    assert groups[first] != groups[second] and groups["copy"] != groups[lone[2]]
    assert groups[lone[0]] == groups[lone[1]]
    with pytest.raises(PairlabError, match="'r0' and 'r2' are labelled 0"):
        pairlab.dedupe(PEOPLE, matches=labelled(("r0", "r1", 1), ("r2", "r1", 1), ("r2", "r0", 0)))


@pytest.mark.parametrize("columns", [slice(None), slice(1, None)])
def test_earlier_ids_are_kept(columns):
    table = PEOPLE.iloc[:, columns]
    before = pairlab.dedupe(table[100:]).assign(group=lambda rows: 3 * rows.group)
    after = pairlab.dedupe(table, previous=before)
    assert (after.group[100:] == before.group).mean() > 0.98
    assert set(after.group[after.group <= before.group.max()]) <= set(before.group)


def test_merges_and_splits_are_reported(found, caplog):
    caplog.set_level(logging.INFO, "pairlab")
    before = found.assign(group="g" + found.group.astype(str))
    lone = before.index[~before.group.duplicated(keep=False)]
    before.loc[before.index[before.group.duplicated()][0], "group"] = "parted"
    before.loc[lone[:2], "group"] = "joined"
    assert list(pairlab.dedupe(found, previous=before)) == list(found)
    assert re.search(r"1 merge .*parted", caplog.text) and re.search(
        r"1 split .*joined", caplog.text
    )
    with pytest.raises(PairlabError, match="no column 'group'"):
        pairlab.dedupe(PEOPLE, previous=PEOPLE)


def test_one_wrong_link_joins_no_two_groups():
    pairs = np.array([[0, 1], [0, 2], [1, 2], [3, 4], [2, 3]])
    assert join(pairs, np.array([1, 1, 1, 1, 0.99]), 0.5, np.arange(5)).tolist() == [0, 0, 0, 3, 3]


@given(
    st.lists(
        st.tuples(st.integers(0, 7), st.integers(0, 7), st.sampled_from([-np.inf, 0.6, 1])),
        min_size=1,
    )
)
def test_records_that_are_kept_apart_share_no_group(rows):
    pairs, scores = np.array([row[:2] for row in rows]), np.array([row[2] for row in rows])
    groups = join(pairs, scores, 0.5, np.arange(8))
    assert all(groups[i] != groups[j] or i == j for i, j in pairs[scores < 0])
    truth = np.arange(8) // 3
    (_, extra), (missed, right) = pair_confusion_matrix(truth, groups) // 2
    assert pair_counts(groups, truth) == (right, right + extra, right + missed)
