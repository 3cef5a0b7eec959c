import re
import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pairlab import PairlabError
from pairlab.io import (
    FieldKind,
    Reading,
    amounts,
    read_matches,
    read_record_pairs,
    read_records,
    read_records_and_rows,
)
from pairlab.io.numbers import are_amounts

NAN = float("nan")


@pytest.fixture
def file(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def tables(file):
    first = read_records(file("id,name\n0,kettle\n1,lamp\n2,fan\n", "a.csv"))
    return first, read_records(file("id,name\n1,a fan\n2,a lamp\n7,a kettle\n", "b.csv"))


@pytest.mark.parametrize(
    "cells, expected",
    [
        (["$44.00", "$1,299.50", "", "n/a"], [44, 1299.5, NAN, NAN]),
        (["1.299,00 €", "7,5", "1.299", "2,500"], [1299, 7.5, 1299, 2.5]),
        (["1,299", "12"], [1299, 12]),
        (["1.299", "12"], [1.299, 12]),
        (["1,234,567", "1 234.5", "CHF 1'234.50"], [1234567, 1234.5, 1234.5]),
        (["-$5", "$-5", "−5", "1e-05", "US$ 3", ".5"], [-5, -5, -5, 1e-5, 3, 0.5]),
        (["1.2.2020", "3 4", "5 kg", "1e+999"], [NAN] * 4),
    ],
)
def test_amounts(cells, expected):
    np.testing.assert_array_equal(amounts(cells), expected)


@given(st.lists(st.integers(0, 10**10), min_size=1), st.booleans())
def test_prices_read_back_in_either_convention(cents, european):
    cells = [f"{value / 100:,.2f} €" for value in cents]
    if european:
        cells = [cell.translate(str.maketrans(",.", ".,")) for cell in cells]
    assert are_amounts(cells) and amounts(cells).tolist() == [value / 100 for value in cents]


def test_each_column_gets_its_kind(file, caplog):
    text = ",id,name,price,ean,notes,row\n"
    text += "0,a,kettle,$44.00,4006381333931,,1\n1,b,N/A,,4006381333948,,2\n"
    records = read_records(file(text))
    assert records.ids == ["a", "b"] and records.cells["name"] == ["kettle", ""]
    assert records.kinds == {
        "name": FieldKind.TEXT,
        "price": FieldKind.NUMBER,
        "ean": FieldKind.TEXT,
    }
    assert "'notes', which is empty" in caplog.text and "'row', which numbers" in caplog.text


def test_a_dataframe_reads_as_its_file(file):
    path = file("id,name,year\n5,kettle,1999\n6,,\n7,lamp,2001\n")
    ours, theirs = read_records(path), read_records(pd.read_csv(path))
    assert (ours.ids, ours.cells, ours.digests) == (theirs.ids, theirs.cells, theirs.digests)


def test_new_tables_are_read_as_the_first(file):
    like = read_records(file("sku,name,size\na,kettle,large\nb,lamp,12\n"), "sku")
    new = read_records(file("size,extra,Name,sku\n12,x,lamp,z\n"), like=like)
    assert (new.ids, new.kinds, new.digests) == (["z"], like.kinds, like.digests[1:])
    with pytest.raises(PairlabError, match="has no column 'size'"):
        read_records(file("sku,name\na,kettle\n"), like=like)


@pytest.mark.parametrize(
    "text, message",
    [
        ("id,name\na,kettle\nb,lamp\na,fan\n", "line 4: the id 'a' is repeated.*line 2"),
        ("id,name\na,kettle\n,lamp\n", "line 3: 'id' is empty"),
        ("id\na\nb\n", "nothing to compare"),
        ("id,name\na,\nb,\n", "nothing to compare"),
        ("id,photo\na,gone.png\n", "line 2: there is no image 'gone.png'"),
    ],
)
def test_bad_tables(file, text, message):
    with pytest.raises(PairlabError, match=message):
        read_records(file(text))


def test_images_in_a_folder_or_a_column(tmp_path, file, caplog):
    (tmp_path / "photos" / "old").mkdir(parents=True)
    for shade, name in enumerate(["a.png", "old/b.JPG"]):
        Image.new("L", (4, 4), 99 * shade).save(tmp_path / "photos" / name)
    file("", "photos/notes.txt"), file("", "photos/._a.png")
    folder = read_records(tmp_path / "photos")
    assert folder.ids == ["a.png", "old/b.JPG"] and "'notes.txt'" in caplog.text
    table = read_records(file("id,path\nx,photos/a.png\ny,photos/old/b.JPG\n"), like=folder)
    assert (table.cells, table.digests) == (folder.cells, folder.digests)
    pairs = [("x", "a"), ("x", "photos/a.png"), ("y", "old/b.JPG")]
    assert read_record_pairs(pairs, table, folder).tolist() == [[0, 0], [0, 0], [1, 1]]


@pytest.mark.parametrize(
    "text",
    [
        "source,target\n0,7\n1,2\n",
        "0,7\n1,2\n",
        "idAbt,idBuy\n0,7\n1,2\n0,7\n",
        "target,source\n7,0\n2,1\n",
        "b,a\n7,0\n2,1\n",
        "_id,ltable_id,rtable_id,ltable_name\n5,0,7,kettle\n6,1.0,2.0,lamp\n",
        "0,7,1\n1,2,1\n2,2,0\n",
        "left;right;label\n0;7;yes\n1;2;TRUE\n2;2;no\n",
    ],
)
def test_matches_as_people_save_them(file, tables, text):
    assert read_matches(file(text), *tables).positives.tolist() == [[0, 2], [1, 1]]


def test_a_pair_in_two_splits_is_only_trained_on(file, tables):
    text = "source,target,split\n0,7,test\n1,2,valid\n0,7,train\n"
    assert read_matches(file(text), *tables).parts.tolist() == [0, 1]


@pytest.mark.parametrize(
    "text, message",
    [
        ("source,target\n0,7\n9,2\n", "line 3: the id '9' is in neither .*a.csv nor .*b.csv"),
        ("9,9\n0,7\n", "line 1: the id '9' is in neither"),
        ("source,target\n0,7\n1,0\n", "line 3: the id '0' is not in .*b.csv"),
        ("source,target,label\n0,7,1\n0,7,0\n", "line 3: .* other label on line 2"),
        ("source,target,same\n0,7,1\n1,7,0\n", "'same' looks like labels"),
        ("a,b,c\n0,7,x\n", "needs a 'source' and a 'target' column"),
    ],
)
def test_bad_matches(file, tables, text, message):
    with pytest.raises(PairlabError, match=message):
        read_matches(file(text), *tables)


def test_the_advice_on_labels_works(file, tables):
    path = file("source,target,same\n0,7,1\n1,7,0\n")
    assert read_matches(path, *tables, Reading(label="same")).labels.tolist() == [1, 0]
    assert read_matches(path, *tables, Reading(label="none")).labels.tolist() == [1, 1]


@pytest.mark.parametrize("text", ["x,7,0\ny,2,1\n", "note,b,a\nx,7,0\ny,2,1\n"])
def test_the_id_columns_may_be_chosen_by_place(file, tables, text):
    reading = Reading(source="column 3", target="column 2")
    assert read_matches(file(text), *tables, reading).positives.tolist() == [[0, 2], [1, 1]]


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("match_probability", ["0.98", "0.03", "0.6"]),
        ("p", ["0.98", "0.03", "0.6"]),
        ("checked", ["1", "0", "2"]),
        ("outcome", ["same", "different", "unsure"]),
        ("status", ["confirmed", "dismissed", "open"]),
        ("x", ["Y", "N", "y"]),
    ],
)
def test_a_column_of_verdicts_is_asked_about_and_the_advice_works(file, tables, heading, values):
    path = file("source,target,{}\n0,7,{}\n1,7,{}\n2,1,{}\n".format(heading, *values))
    with pytest.raises(PairlabError, match="looks like labels") as refusal:
        read_matches(path, *tables)
    advice = re.search(r"pass --label (\S+?)(?: --positive=(\S+))?\. If", str(refusal.value))
    reading = Reading(label=advice[1], positive=advice[2] and shlex.split(advice[2])[0])
    assert read_matches(path, *tables, reading).labels.tolist()[:2] == [1, 0]


@pytest.mark.parametrize(
    "column", ["confidence,0.9,0.7", "accepted,1,1", "price,0.5,12", "by,Al,Bo"]
)
def test_a_column_that_rejects_no_pair_is_passed_over(file, tables, column):
    path = file("source,target,{}\n0,7,{}\n1,2,{}\n".format(*column.split(",")))
    assert read_matches(path, *tables).labels.all()


@pytest.mark.parametrize(
    "header",
    [
        "guest_no,member_no",
        "idGuests,idMembers",
        "guests,members",
        "id_r,id_l",
        "id2,id1",
        "my_id_r,my_id_l",
        "right,left",
    ],
)
def test_the_headings_tell_which_table_an_id_belongs_to(file, header):
    members = read_records(file("member_no,name\n0,Ann\n1,Bo\n2,Cy\n", "members.csv"))
    guests = read_records(file("guest_no,name\n0,Bo\n1,Cy\n2,Ann\n", "guests.csv"))
    matches = read_matches(file(f"{header}\n2,0\n0,1\n"), members, guests)
    assert matches.pairs.tolist() == [[0, 2], [1, 0]]


@pytest.mark.parametrize(
    "prices",
    [
        "429,74;1299",
        "$429.74;$1,299.00",
        "429.740;1299.000",
        "429,740;1299,000",
        "429,74 €;1.299,- €",
        "US $429.74;1 299 руб.",
    ],
)
def test_the_same_prices_are_the_same_records(file, prices):
    plain = read_records(file("id,price\na,429.74\nb,1299\n"))
    other = read_records(file("id;price\na;{}\nb;{}\n".format(*prices.split(";"))))
    assert (other.cells, other.digests) == (plain.cells, plain.digests)


def test_an_open_decimal_mark_is_settled_by_the_rest_of_the_file(file):
    assert read_records(file("id;kg\na;1,250\n")).cells["kg"] == ["1.25"]
    assert read_records(file("id;n;kg\na;1.250;0,5\n")).cells["n"] == ["1250"]
    assert read_records(file('id,n\na,"1,250"\n')).cells["n"] == ["1250"]


@pytest.mark.parametrize("header", ["id,name,town,price", "Nummer,Ware,Ort,Preis"])
@pytest.mark.parametrize("above", ["", "Details,,,Values\n", "Name,,,Description\n"])
@pytest.mark.parametrize(
    "below",
    [
        "Total,,,5.5",
        ",,,5.5",
        ",,TOTAL:,9",
        "(2 rows affected),,,",
        ",Grand total,,5.5",
        "\nSource: the shop,,,",
    ],
)
def test_headings_above_and_a_total_below_are_no_records(file, header, above, below):
    records = read_records(file(f"{above}{header}\na1,Total,Oslo,2\na2,fan,Rome,3.5\n{below}\n"))
    assert records.ids == ["a1", "a2"] and list(records.cells) == header.split(",")[1:]


def test_a_last_row_of_a_name_and_numbers_is_a_total_only_if_it_adds_up(file):
    text = "name,sales\nShell,20\nEsso,30\nTotal,{}\n"
    assert [len(read_records(file(text.format(sales)))) for sales in (50, 40)] == [2, 3]


def test_a_table_without_ids_keeps_every_column_and_row(file):
    path = file("name,customer_id,note,n\nAnn,c1,N/A,007\nAnn,c1,,1.50\nBo,c2,,3\n")
    records, rows, _ = read_records_and_rows(path)
    assert (records.ids, records.id_column) == (["1", "2", "3"], None)
    assert list(records.cells) == ["name", "customer_id", "n"]
    assert rows.to_csv(index=False) == path.read_text()
    frame = pd.read_csv(path).set_axis([7, 8, 9])
    pd.testing.assert_frame_equal(read_records_and_rows(frame)[1], frame)


def test_distinct_names_serve_as_ids_and_are_still_compared(file):
    records = read_records(file("name,town\nAnn Lee,Oslo\nBo Ek,Oslo\n"))
    assert records.ids == records.cells["name"] == ["Ann Lee", "Bo Ek"]


def test_ids_with_a_repeat_are_not_taken_for_row_numbers(file, tables):
    records = read_records(file("shop_id,name\n2,kettle\n1,lamp\n1,fan\n"))
    with pytest.raises(PairlabError, match=r"'shop_id'.*repeated or empty cells"):
        read_matches([("2", "7")], records, tables[1])


def test_a_table_without_a_header_loses_no_record(file):
    assert read_records(file("k1,kettle,44.5\nk2,lamp,12\n")).ids == ["k1", "k2"]


@pytest.mark.parametrize("prices", ["1.299;429", "1.299 €;429 €", "¥1,299;¥429"])
def test_a_mark_among_whole_prices_groups_thousands(file, prices):
    records = read_records(file("id;price\na;{}\nb;{}\n".format(*prices.split(";"))))
    assert records.cells["price"] == ["1299", "429"]


def test_subtotals_are_no_records_and_a_formula_may_guard_an_id(file):
    text = 'id,name,town,price\n="01",a,b,2\nSubtotal,,,2\n="02",c,d,3\n'
    text += ',Acme Total,,3\n="03",e,f,4\n'
    assert read_records(file(text)).ids == ["01", "02", "03"]


@pytest.mark.parametrize("cells", ["97,33", "7.2,-3.1", "98%,3%", "x,", "1,", "TP,FP", "1,2"])
def test_any_other_column_of_many_matches_is_asked_about(file, tables, cells):
    rows = "0,7,{}\n1,7,{}\n".format(*cells.split(",")) * 4
    with pytest.raises(PairlabError, match="'q' looks like labels"):
        read_matches(file("source,target,q\n" + rows), *tables)
    assert read_matches(file("source,target,name_1\n" + rows.replace("FP", "b")), *tables)


def test_a_distance_is_never_read_as_a_probability(file, tables):
    path = file("source,target,distance\n0,7,0.1\n1,7,0.8\n")
    for reading, advice in [(Reading(), "turn it into"), (Reading(label="distance"), "0 or 1")]:
        with pytest.raises(PairlabError, match=advice):
            read_matches(path, *tables, reading)


def test_one_row_without_an_id_does_not_renumber_the_table(file):
    rows = "".join(f"p{n},thing {n},{n}.5\n" for n in range(30))
    with pytest.raises(PairlabError, match="line 2: 'sku' is empty"):
        read_records(file("sku,name,weight\n,,kg\n" + rows))
