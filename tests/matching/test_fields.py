"""Each kind of field is compared in the way that suits it."""

import mock_shops
import numpy as np
import pandas as pd
import pytest

import pairlab
from pairlab.data.two_tables import pair_fields
from pairlab.io import read_records
from pairlab.matching.signals import FieldSignals, Signal
from pairlab.matching.words import tokens

RNG = np.random.default_rng(0)
NAMES = ["".join(RNG.choice(mock_shops.SYLLABLES, 4)) for _ in range(100)]


def accepted(first, second, known=40):
    """The pairs of rows that are accepted, if the first ``known`` rows are known to match."""
    first, second = (
        pd.DataFrame(table).rename_axis("id").reset_index() for table in (first, second)
    )
    matches = pd.DataFrame({"source": range(known), "target": range(known)}) if known else None
    found = pairlab.fit(
        first, second, matches=matches, encoder="hashing" if known else None
    ).match()
    found = found[found.accepted == 1]
    return set(zip(found.source.astype(int), found.target.astype(int), strict=True))


def diagonal(size):
    return {(row, row) for row in range(size)}


@pytest.mark.parametrize(
    "first, second, same",
    [
        ("2.5 l", "2,50 L", True),
        ("1,000 m", "1000 m", True),
        ("½ inch", "1/2 inch", True),
        ("555.123.4567", "555-123-4567", True),
        ("0.75 kg", "0.75KG", True),
        ("1 1/2 kg", "1/2 kg", False),
        ("Müller", "MULLER", True),
        ("2.5 l", "25 l", False),
        ("-5 °C", "5 °C", False),
        ("1/2 inch", "12 inch", False),
        ("C++", "C#", False),
        ("किताब", "कुतुब", False),
    ],
)
def test_words(first, second, same):
    assert (tokens(first) == tokens(second)) == same


@pytest.mark.parametrize("known", [0, 40])
@pytest.mark.parametrize(
    "ours, theirs", [("2.5 l", "25L"), ("-5 l", "5L"), ("1/2 l", "12L"), ("5 l", "5ML")]
)
def test_another_number_is_another_product(ours, theirs, known):
    sizes = RNG.choice(["0.75", "1.5", "3", "6", "10"], (45, 2), replace=True)
    sizes[:, 1] = np.where(sizes[:, 0] == sizes[:, 1], "20", sizes[:, 1])
    same = [(name, size) for name, both in zip(NAMES, sizes, strict=False) for size in both]
    first = [f"{name} paint {size} l" for name, size in same]
    second = [f"{name} PAINT {size}L" for name, size in same]
    first += [f"{name} paint {ours}" for name in NAMES[90:]]
    second += [f"{name} PAINT {theirs}" for name in NAMES[90:]]
    assert accepted({"name": first}, {"name": second}, known) == diagonal(90)


def test_other_vowel_signs_make_another_word():
    consonants = RNG.choice(list("कखगघचजझटडतथदधनपफबभमरलसह"), (100, 4))
    first, second = ["ु".join(word) + "ु स्टोर" for word in consonants], []
    for row, word in enumerate(consonants):
        second.append(("ु" if row < 90 else "े").join([*word, " भंडार"]))
    assert accepted({"name": first}, {"name": second}) == diagonal(90)


@pytest.mark.parametrize("nothing", ["Unknown", "not given", "zzz"])
def test_records_that_say_nothing_match_nothing(nothing):
    table = {field: [*np.roll(NAMES, shift), nothing] for shift, field in enumerate("abc")}
    table = {
        field: [field + cell if cell != nothing else cell for cell in cells]
        for field, cells in table.items()
    }
    assert accepted(table, table) == diagonal(100)


@pytest.mark.parametrize("known", [0, 40])
def test_places_count_by_their_distance(known):
    kinds, points = RNG.choice(["bus stop", "pharmacy"], 150), [48, 11] + RNG.random((150, 2)) / 5
    moved = points + RNG.normal(0, 4e-5, points.shape)
    tables = (
        {"name": kinds, "lat": p[:, 0].round(5), "lon": p[:, 1].round(5)} for p in (points, moved)
    )
    assert accepted(*tables, known) == diagonal(150)


def test_dates_count_by_their_difference_in_any_format():
    days = pd.Timestamp("2001-01-01") + pd.to_timedelta(40 * RNG.permutation(150), "D")
    later, payees = (
        days + pd.to_timedelta(RNG.integers(3, size=150), "D"),
        RNG.choice(NAMES[:3], 150),
    )
    first = {"payee": payees, "day": days.strftime("%Y-%m-%d")}
    found = accepted(first, {"payee": payees, "day": later.strftime("%m/%d/%Y")})
    assert len(found & diagonal(150)) >= 145 and len(found) <= 150


def test_relatives_are_no_matches():
    homes = {
        "surname": NAMES,
        "street": [f"{name} road" for name in NAMES[::-1]],
        "phone": [f"0{n}" for n in RNG.integers(10**8, 10**9, 100)],
    }
    given = (
        ["Ann", "Robert", "Maria", "Yusuf", "Chloe"],
        ["Peter", "Linda", "Omkar", "Sofie", "Hugh"],
    )
    assert not accepted(*(homes | {"first name": RNG.choice(names, 100)} for names in given), 0)


def test_the_comparison_follows_from_the_content():
    cells = {
        "name": ["Ann Lee", "Lee, Ann", "Bob Ray"],
        "text": ["red kettle 2 l", "blue kettle 3 l", "green lamp 40 w"],
        "code": ["AB-1234", "ab 1243", "XY-9"],
        "e-mail address": ["ann+shop@example.org", "ANN@example.com", "bob@example.org"],
        "date": ["3 May 1990", "1990-05-05", "1985-01-01"],
        "whole number": ["1999", "2001", "7"],
        "number": ["1.5", "2.25", "7"],
        "coordinates": ["48.1000, 11.5000", "48.1010, 11.5000", "52.5000, 13.4000"],
    }
    records = read_records(pd.DataFrame(cells | {"id": list("xyz")}))
    signals = FieldSignals(records, records, pair_fields(records, records))
    assert signals.comparisons == list(cells)
    found = {signal: values[0] for signal, values in signals(np.array([[0, 1]]))}
    alike = [
        found[Signal("spelling", "", f, "similarity")] for f in ("name", "e-mail address", "code")
    ]
    assert alike == pytest.approx([1, 1, 5 / 6])
    assert np.expm1(found[Signal("numbers", "", "date", "difference")]) == pytest.approx(2)
    assert np.expm1(found[Signal("numbers", measure="metres")]) == pytest.approx(111.2, abs=0.1)


def test_a_rare_value_counts_for_more():
    records = read_records(
        pd.DataFrame({"id": range(22), "a": ["Smith"] * 20 + ["Zyx"] * 2, "b": NAMES[:22]})
    )
    signals = FieldSignals(records, records, pair_fields(records, records))
    common, rare = dict(signals(np.array([[0, 1], [20, 21]])))[
        Signal("spelling", "words", "a", "shared")
    ]
    assert rare > 4 * common
