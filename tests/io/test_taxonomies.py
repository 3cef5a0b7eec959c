import io
import random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pairlab.common.errors import PairlabError
from pairlab.io import Reading, TaxonomyKind, read_pairs, read_taxonomy, read_terms

PATHS = ["Tools", "Tools > Saws", "Tools > Saws > Parts", "Tools > Nuts, bolts"]
PATHS += ["Tools > Nuts, bolts > Parts"]
NAMES = ["Tools", "Saws", "Parts", "Nuts, bolts", "Parts"]
EDGES = [[1, 0], [2, 1], [3, 0], [4, 3]]
TABLE = 'id,parent_id,name\n1,,Tools\n2,1,Saws\n3,2,Parts\n4,1,"Nuts, bolts"\n5,4,Parts\n'
IDS = list("12345")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(content, name="x.csv"):
        (folder / name).write_text(content, encoding="utf-8")
        return folder / name

    folder = tmp_path_factory.mktemp("taxonomies")
    return save


def keyed(taxonomy):
    keys = taxonomy.terms.keys
    return [(keys[child], keys[parent]) for child, parent in taxonomy.edges]


@pytest.mark.parametrize(
    ("lines", "keys"),
    [
        (PATHS, PATHS),
        (["# Version: 1", "", *PATHS, PATHS[1]], PATHS),
        ([PATHS[2], PATHS[4]], PATHS),
        ([path.replace(" > ", ">") for path in PATHS], PATHS),
        (["category", *(f'"{path}"' for path in PATHS)], PATHS),
        ([f"{n} - {path}" for n, path in enumerate(PATHS, 1)], IDS),
        (
            [f"gid://a/{n}   : {path}" for n, path in enumerate(PATHS, 1)],
            [f"gid://a/{n}" for n in IDS],
        ),
    ],
)
def test_path_lists(saved, lines, keys):
    for data in (saved("\n".join(lines), "x.txt"), saved("\r\n".join(lines)), lines):
        found = read_taxonomy(data)
        assert (found.kind, found.terms.keys, found.terms.names) == (
            TaxonomyKind.PATHS,
            keys,
            NAMES,
        )
        assert found.edges.tolist() == EDGES and found.terms.has_ids == (keys != PATHS)


def test_a_sheet_of_paths(tmp_path):
    pd.DataFrame(PATHS).to_excel(tmp_path / "x.xlsx", header=False, index=False)
    for data in (tmp_path / "x.xlsx", pd.DataFrame({"anything": PATHS})):
        assert read_taxonomy(data).terms.keys == PATHS


@pytest.mark.parametrize("root", ["Audio - Video", "Food, Drink", "Age >65"])
def test_a_name_that_looks_like_an_id_a_column_or_a_step(saved, root):
    for lines in ([f"{root} > a"], [f"{root} > a > b", f"{root} > c > d"]):
        assert read_taxonomy(saved("\n".join(lines))).terms.names[:2] == [root, "a"]


def test_one_id_on_two_paths_has_two_parents():
    found = read_taxonomy(["1 - A", "2 - B", "3 - A > C", "3 - B > C"])
    assert keyed(found) == [("3", "1"), ("3", "2")]
    assert found.aliases["A > C"] == found.aliases["B > C"] == 2


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.replace("1,,", "1,NULL,"),
        TABLE.replace("1,,", "1,0,"),
        TABLE.replace("1,,", "1,1,"),
        TABLE.replace("2,1,", "2,Tools,"),
        TABLE.replace("id,parent_id,name", "CategoryID,ParentCategoryID,CategoryName"),
        TABLE.replace("id,parent_id,name", "code,broader,label"),
        TABLE + "id,parent_id,name\n5,4,Parts\n",
        pd.read_csv(io.StringIO(TABLE)).to_csv(),
        pd.read_csv(io.StringIO(TABLE)).to_json(orient="records"),
    ],
    ids=range(10),
)
def test_tables_of_terms_and_parents(saved, text):
    found = read_taxonomy(saved(text))
    assert (found.kind, found.terms.keys, found.terms.names) == (TaxonomyKind.PARENTS, IDS, NAMES)
    assert found.edges.tolist() == EDGES


def test_columns_can_be_named_and_are_reported(saved):
    found = read_taxonomy(saved(TABLE.replace("parent_id", "up")), reading=Reading("id", "up"))
    assert found.edges.tolist() == EDGES and found.at(1).endswith("x.csv, line 4")
    assert found.columns == {"id": ["id"], "name": ["name"], "parent": ["up"]}


def test_several_parents(saved, caplog):
    expected = [("b", "a"), ("c", "a"), ("c", "b")]
    terms = saved("name,parents\na,\nb,a\nc,a | b\n")
    assert keyed(read_taxonomy(terms, separator="|")) == expected
    with pytest.raises(PairlabError, match=r"line 4: .* several parents. Pass --separator '\|'"):
        read_taxonomy(terms)
    lists = pd.DataFrame({"name": ["b", "c"], "parents": [["a"], ["a", "b"]]})
    assert keyed(read_taxonomy(lists)) == expected

    pairs = saved("source,target,label\nb,a,1\nc,a;b,0\n")
    found = read_taxonomy(pairs, separator=";")
    assert keyed(found) == expected and found.labels.tolist() == [1, 0, 0]
    assert found.at(2).endswith("line 3") and "--separator" not in caplog.text
    assert ("c", "a;b") in keyed(read_taxonomy(pairs)) and "--separator ';'" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "source,target\nA > B,A\nA > B > C,A > B\n",
        "A > B\tA\nA > B > C\tA > B\nA > D\tA\n",
        "My export\n\nproduct,category\nsaw,Tools > Saws\nnut,Tools > Nuts\n",
        "x > 1,x > 0\nx > 2,x > 1\n",
        '{"source": "A > B", "target": "A"}\n{"source": "A > C", "target": "A", "@id": 1}\n',
        "id,parent_id\n1,0\n2,1\n2,1\n3,3\n",
        "child,parent,label,split\nb,a,1,train\nc,a,0,test\n",
        "id,parent,label\nb,a,1\nc,a,0\n",
        "id,name,parent,source,target\n1,x,,b,a\n2,y,1,c,a\n",
    ],
    ids=range(9),
)
def test_a_table_of_pairs_stays_one(saved, text):
    pairs, found = read_pairs(saved(text)), read_taxonomy(saved(text))
    assert found.kind is TaxonomyKind.PAIRS and found.terms.keys == sorted(found.terms.keys)
    assert keyed(found) == list(zip(pairs.sources.names, pairs.targets.names, strict=True))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 - A\n2 - A > B\nA > C\n", "line 3: 'A > C' has no id"),
        ("1 - A\n2 - A > B\n3 - A > B\n", "line 3: this path has the id '3', and '2' at .*line 2"),
        ("1 - A\n2 - A > B\n2 - A > C\n", "line 3: the id '2' is 'C' here, and 'B' at .*line 2"),
        ("A\nA > B\nA > > C\n", "line 3: .* a step with no name"),
        (TABLE + "6,9,Axes\n", "line 7: the parent '9' is no row's id"),
        (TABLE + "6,Parts,Axes\n", "line 7: the parent 'Parts' is the name of several terms"),
        (TABLE + "5,1,Axes\n", "line 7: the id '5' is 'Axes' here"),
        (TABLE + "6,1,\n", "line 7: 'name' is empty"),
        (TABLE + "6,#N/A,Axes\n", "line 7: 'parent_id' .*#N/A"),
        ("source,target\na,b\nc,\n", "line 3: 'target' is empty"),
    ],
    ids=range(10),
)
def test_a_fault_is_named_with_its_line(saved, text, cause):
    with pytest.raises(PairlabError, match=cause):
        read_taxonomy(saved(text))


@given(st.integers(0, 10_000))
def test_a_random_tree_is_the_same_in_every_format(saved, seed):
    rng = random.Random(seed)
    words = ["saw", "nuts, bolts", "café", "A - Z", "5; 6", "7"]
    tree = {"T:0": (None, "root", "root")}
    for number in range(1, 15):
        parent, name = rng.choice(list(tree)), rng.choice(words)
        path = f"{tree[parent][2]} > {name}"
        if all(path != other for *_, other in tree.values()):
            tree[f"T:{number}"] = parent, name, path
    rows = rng.sample(list(tree.items()), len(tree))
    table = pd.DataFrame([(i, *row[:2]) for i, row in rows], columns=["id", "parent", "name"])
    stanzas = [
        f"[Term]\nid: {i}\nname: {n}" + (f"\nis_a: {p}" if p else "") for i, (p, n, _) in rows
    ]
    for found in (
        read_taxonomy(saved("\n".join(f"{i} - {path}" for i, (*_, path) in rows))),
        read_taxonomy(saved(table.to_csv(index=False, sep=rng.choice(",;\t")))),
        read_taxonomy(saved("\n".join(stanzas))),
        read_taxonomy(table.dropna()[["id", "parent"]], items=table),
    ):
        names = dict(zip(found.terms.keys, found.terms.names, strict=True))
        assert names == {i: name for i, (_, name, _) in rows}
        assert sorted(keyed(found)) == sorted((i, p) for i, (p, *_) in rows if p)


def test_a_taxonomy_from_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TABLE.encode())))
    assert read_taxonomy("-").terms.names == NAMES


ITEMS = "id,name,definition,synonyms,owner\nc,saw,Cuts,ripper | blade,Al\na,tool,,,\nb,saw,,,Bo\n"


def test_items_name_and_describe_the_ids_of_pairs(saved):
    found = read_taxonomy([("c", "a")], items=saved(ITEMS))
    terms = found.terms
    assert (terms.keys, terms.names) == (["a", "b", "c"], ["tool", "saw", "saw"])
    assert (terms.descriptions, terms.synonyms[2]) == (["", "", "Cuts"], ("ripper", "blade"))
    assert keyed(found) == [("c", "a")] and terms.has_ids and terms.at(1).endswith("line 4")
    with pytest.raises(PairlabError, match="row 0: 'd' is not among the ids of --items"):
        read_taxonomy([("d", "a")], items=saved(ITEMS))
    with pytest.raises(PairlabError, match=r"line 5: 'a' also stands at .*line 3"):
        read_taxonomy([("c", "a")], items=saved(ITEMS + "a,axe,,,\n"))


def test_items_without_ids_describe_terms_by_name_or_path():
    def read(*names):
        return read_taxonomy(PATHS, items=pd.DataFrame({"name": names, "description": names}))

    terms = read("Saws", PATHS[4], "Axes").terms
    assert (terms.keys, terms.names) == ([*PATHS, "Axes"], [*NAMES, "Axes"])
    assert terms.descriptions == ["", "Saws", "", "", PATHS[4], "Axes"]
    with pytest.raises(PairlabError, match="several terms are called 'Parts'"):
        read("Parts")
    with pytest.raises(PairlabError, match="No item, such as 'Axes'"):
        read("Axes")


def test_new_terms_keep_their_order_and_other_columns(saved):
    for name in ("new.csv", "new.txt"):
        terms = read_terms(str(saved(ITEMS, name)))
        assert terms.keys == ["c", "a", "b"] and terms.others["owner"] == ["Al", "", "Bo"]
    names = ["nuts, bolts", "saw", "saw"]
    quoted = '"nuts, bolts"\nsaw\nsaw\n'
    for data in (names, saved("\n".join(names), "new.txt"), saved(quoted), pd.Series(names)):
        terms = read_terms(data)
        assert terms.keys == terms.names == names and not terms.has_ids
    assert read_terms(saved("id,name\n7,saw\n,axe\n")).keys == ["7", "axe"]
    assert read_terms("saw").names == ["saw"]
    assert read_terms(saved("id,product\n1,saw\n")).names == ["saw"]
    with pytest.raises(PairlabError, match="Call the one with the terms 'name'"):
        read_terms(saved("id,a,b\n1,2,3\n"))
    with pytest.raises(PairlabError, match=r"Cannot read nowhere\.csv"):
        read_terms("nowhere.csv")
