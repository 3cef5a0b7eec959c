"""Which column plays which role, and that the advice in each refusal works."""

import re
import shlex

import pytest

from pairlab.common.errors import PairlabError
from pairlab.io import (
    Reading,
    describe_columns,
    read_all_labelled,
    read_labelled,
    read_names,
    read_pairs,
)

KINDS = ["saw", "drill"]


@pytest.fixture
def table(tmp_path):
    def write(header, *rows, name="t.csv"):
        """A row is a text, or a function of 0 to 11."""
        lines = [line for r in rows for line in (map(r, range(12)) if callable(r) else [r])]
        (tmp_path / name).write_text("\n".join([header, *lines]).strip("\n") + "\n")
        return tmp_path / name

    return write


def first_pair(path, fitted=None, **options):
    pairs = read_pairs(path, Reading(**options), fitted=fitted, known=fitted and ())
    return pairs.sources.names[0], pairs.targets.names[0]


def advised(read, option):
    """The value that a refusal gives for an option."""
    with pytest.raises(PairlabError) as refusal:
        read()
    return shlex.split(re.search(rf"--{option}[ =](\S+?)[;.,]?(\s|$)", str(refusal.value))[1])[0]


@pytest.mark.parametrize(
    "header",
    [
        "parent,child",
        "hypernym,hyponym",
        "hypothesis,premise",
        "to,from",
        "Target,Source",
        "Parent ID,Child ID",
        "parentName,childName",
        "category,subcategory",
        "parent,breed",
        "target,breed",
    ],
)
def test_a_known_header_decides_the_direction(table, header):
    assert first_pair(table(header, "dog,beagle")) == ("beagle", "dog")
    assert first_pair(table(",".join(header.split(",")[::-1]), "beagle,dog")) == ("beagle", "dog")


def test_the_fitted_header_decides_the_direction(table):
    fitted = read_pairs(table("breed,kind", "pug,dog")).columns
    assert describe_columns(fitted) == "source 'breed'; target 'kind'"
    for header, row in [
        ("KIND,breed", "dog,pug"),
        ("kind,x", "dog,pug"),
        ("kind,n,breed", "dog,1,pug"),
    ]:
        assert first_pair(table(header, row), fitted) == ("pug", "dog")
    assert first_pair(table("target,source", "dog,pug"), fitted) == ("pug", "dog")

    downwards = read_pairs(table("child,parent", "pug,dog"), Reading("parent", "child")).columns
    assert first_pair(table("child,parent", "pug,dog"), downwards) == ("dog", "pug")


def test_the_fitted_places_decide_where_neither_file_has_a_header(table):
    fitted = {"source": ["column 2"], "target": ["column 1"]}
    assert first_pair(table("", "dog,pug"), fitted, header=False) == ("pug", "dog")
    assert first_pair(table("a,b", "pug,dog"), fitted) == ("pug", "dog")


def test_python_pairs_are_taken_as_they_are():
    fitted = {"source": ["target"], "target": ["source"]}
    assert first_pair([("#N/A", "dog")], fitted) == ("#N/A", "dog")


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("", lambda i: f"{i}\tsaw {i}\tsaw", {}),
        ("", lambda i: f"{i}\tsaw {i}\tsaw", {"source": "column 2", "target": "column 3"}),
        (
            "",
            lambda i: f"x,saw {i},saw",
            {"source": "column 2", "target": "column 3", "header": False},
        ),
        ("child,parent,weight", lambda i: f"saw {i},saw,{i}", {}),
        ("n,thing,kind,Notes", lambda i: f"{i},saw {i},saw,", {}),
        ("label,parent", lambda i: f"saw {i},saw", {}),
        ("id,label,kind", lambda i: f"T{i},saw {i},saw", {"source": "label", "target": "kind"}),
        ("source,target,label", lambda i: f"saw {i},saw,the saw of size {i}", {}),
        ("source,target,label", lambda i: f"saw {i},saw,is a", {}),
        ("source,target,label", lambda i: f"saw {i},saw,{KINDS[i % 2]}", {"label": "none"}),
    ],
)
def test_pairs_among_other_columns(table, header, row, options):
    pairs = read_pairs(table(header, row), Reading(**options))
    assert pairs.sources.names == [f"saw {i}" for i in range(12)]
    assert (pairs.targets.names, pairs.labels) == (["saw"] * 12, None)


def test_row_numbers_that_another_column_refers_to_are_not_dropped(table):
    with pytest.raises(PairlabError, match="Choose them with --source and --target"):
        read_pairs(table("n,thing,above", lambda i: f"{i},saw {i},{i // 2}"))


@pytest.mark.parametrize("labels", [("entailment", "neutral"), ("+1", "-1"), ("1", "2")])
def test_positive_says_which_label_means_related(table, labels):
    path = table("a,b,label", lambda i: f"saw {i},saw,{labels[i % 2]}")
    positive = advised(lambda: read_pairs(path), "positive")
    assert read_pairs(path, Reading(positive=positive)).labels.tolist() == [1, 0] * 6
    assert read_pairs(path, Reading(positive=labels[1].upper())).labels.tolist() == [0, 1] * 6
    assert read_pairs(path, Reading(positive=",".join(labels))).labels.all()
    with pytest.raises(PairlabError, match="--positive is 'other', but"):
        read_pairs(path, Reading(positive="other"))


def test_labels_under_another_name_are_not_passed_over(table):
    path = table("child,parent,valid", lambda i: f"saw {i},saw,{i % 2}")
    label = advised(lambda: read_pairs(path), "label")
    assert read_pairs(path, Reading(label=label)).labels.tolist() == [0, 1] * 6
    with pytest.raises(PairlabError, match="--positive needs labels"):
        read_pairs(table("a,b", "x,y"), Reading(positive=1))


def item(i):
    """Cells that the headers below choose from."""
    text, x = f"the {KINDS[i % 2]} of size {i} is here", i * 7 % 5 + 0.5
    return {
        **dict.fromkeys(["", "Unnamed: 0", "n"], i),
        **dict.fromkeys(["index", "user_id", "zip"], i * 7 % 12),
        **dict.fromkeys(["id", "sku"], f"k{i}"),
        **dict.fromkeys(["text", "sentence", "blurb", "Notes"], text),
        **{
            "x": x,
            "y": -x,
            "label": KINDS[i % 2],
            "name": f"red saw {i}",
            "city": ["Oslo", "Rome", "Bern"][i % 3],
        },
        **{"photo": f"img/{i}.JPG", "date": f"2024-01-{i + 10}"},
    }


def labelled(table, header, **options):
    path = table(header, lambda i: ",".join(str(item(i)[name]) for name in header.split(",")))
    return read_labelled(path, Reading(**options))


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("id,x,label", "id 'id'; features 'x'"),
        ("x,y,label", "features 'x', 'y'"),
        ("sku,x,label", "id 'sku'; features 'x'"),
        (",x,label", "id 'column 1'; features 'x'"),
        (",id,x,y,label", "id 'id'; features 'x', 'y'"),
        (",Unnamed: 0,sku,x,label", "id 'sku'; features 'x'"),
        ("id,index,x,user_id,n,label", "id 'id'; features 'x'"),
        ("n,x,label", "features 'x'"),
        ("name,x,y,label", "id 'name'; features 'x', 'y'"),
        ("label,y,x,name", "id 'name'; features 'y', 'x'"),
        ("photo,x,y,label", "id 'photo'; features 'x', 'y'"),
        ("id,x,y,city,Notes,label", "id 'id'; features 'x', 'y'"),
        ("label,blurb", "text 'blurb'"),
        ("id,text,zip,label", "id 'id'; text 'text'"),
        ("sku,blurb,date,label", "id 'sku'; text 'blurb'"),
        ("sentence,city,label", "text 'sentence'"),
        (",name,label", "id 'column 1'; text 'name'"),
        ("photo,sentence,label", "id 'photo'; text 'sentence'"),
    ],
)
def test_the_columns_of_a_labelled_table(table, header, columns):
    found = labelled(table, header)
    assert describe_columns(found.columns) == columns + "; label 'label'"
    assert found.labels == KINDS * 6
    if "text" in found.columns:
        assert found.items.names[1] == item(1)[found.columns["text"][0]]
    else:
        assert found.vectors.matrix[1].tolist() == [item(1)[c] for c in found.columns["features"]]


@pytest.mark.parametrize(
    ("header", "text", "features"),
    [
        ("sentence,zip,label", item(0)["text"], ["zip"]),
        ("id,label,name,city,zip", "red saw 0 Oslo", ["zip"]),
        ("blurb,x,y,label", item(0)["text"], ["x", "y"]),
        ("name,city,label", "red saw 0", None),
    ],
)
def test_an_ambiguous_table_names_the_options_that_settle_it(table, header, text, features):
    option = advised(lambda: labelled(table, header), "text")
    assert labelled(table, header, text=option).items.names[0] == text
    if features:
        option = advised(lambda: labelled(table, header), "features")
        assert labelled(table, header, features=option).vectors.columns == features


def test_a_labelled_table_without_a_header_or_with_text_called_label(table):
    path = table("", lambda i: f"{KINDS[i % 2]},{i * i}.5,0.25")
    found = read_labelled(path, Reading(label="column 1", header=False))
    assert (found.labels, found.vectors.matrix.shape) == (KINDS * 6, (12, 2))
    found = read_labelled(table("label,kind", "red saw,saw", "label,kind"), Reading(label="kind"))
    assert (found.items.names, found.labels) == (["red saw"], ["saw"])


@pytest.mark.parametrize(
    "header", ["photo,label", "id,photo,label", "photo,zip,label", "photo,city,label"]
)
def test_image_paths_are_never_learned_as_text(table, header):
    with pytest.raises(PairlabError, match="image"):
        labelled(table, header)


def test_image_paths_may_be_ids(table):
    path = table("source,target", "a.png,dog", "b.png,cat")
    for read in (read_pairs, lambda path, by_id: read_names(path, "source", by_id=by_id)):
        assert read(path, by_id=True)
        with pytest.raises(PairlabError, match=r"line 2: 'a\.png' is the path of an image"):
            read(path, by_id=False)


@pytest.mark.parametrize(
    ("header", "row", "options", "expected"),
    [
        ("id,text", "1,red saw", {}, "red saw"),
        ("id,text", "1,red saw", {"by_id": True}, "1"),
        ("id,title", "1,red saw", {"known": {"1"}}, "red saw"),
        ("id,name", "T:1,red saw", {"known": {"T:1"}}, "T:1"),
        ("id,name", "T:2,red saw", {"known": {"T:1"}}, "red saw"),
        ("parent,child", "saw,red saw", {}, "red saw"),
        (",term", "0,red saw", {}, "red saw"),
        ("breed", "pug", {"fitted": {"source": ["breed"]}}, "pug"),
        ("city,name", "Oslo,Ann", {"fitted": {"text": ["name", "city"]}}, "Ann Oslo"),
        ("id,title,body", "1,a,b", {"reading": Reading(text="body")}, "b"),
        ("", "1,a", {"reading": Reading(text="column 2", header=False)}, "a"),
    ],
)
def test_the_column_of_queries(table, header, row, options, expected):
    assert read_names(table(header, row), "source", **{"by_id": False} | options).names == [
        expected
    ]


def test_queries_in_a_table_that_has_no_suffix_or_two_texts(table):
    assert read_names(table("id\ttext", "1\tsaw", name="q"), "source", by_id=False).names == ["saw"]
    path = table("id,title,body", "1,a,b")
    assert advised(lambda: read_names(path, "source", by_id=False), "text") == "title"


def test_two_tables_share_out_the_chosen_columns(table):
    texts = table("id,caption,year", lambda i: f"k{i},saw {i},{i % 3}", name="a.csv")
    numbers = table("id,note text,x,y", lambda i: f"k{i},a b,{i}.5,{i % 3}", name="b.csv")
    first, second = read_all_labelled(
        [texts, numbers], Reading(text="caption", features="x:y"), False
    )
    assert (first.columns["text"], second.columns["features"]) == (["caption"], ["x", "y"])
    with pytest.raises(PairlabError, match="no column 'captoin'"):
        read_all_labelled([texts, numbers], Reading(text="captoin"), False)
