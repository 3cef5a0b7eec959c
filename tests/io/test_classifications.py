"""Every shape of one classification gives the same names and edges."""

import io
import json
import random

import pandas as pd
import pytest
import taxonomy_shapes as shapes
from taxonomy_shapes import EDGES, NAMES, SHAPES, named_edges, saved, table, workbook

from pairlab import PairlabError
from pairlab.io import Reading, TaxonomyKind, read_taxonomy


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_tree(tmp_path, shape):
    found = read_taxonomy(saved(tmp_path, SHAPES[shape]))
    assert (sorted(found.terms.names), named_edges(found)) == (NAMES, EDGES)


@pytest.mark.parametrize(
    "shape", ["codes", "id and path", "levels", "levels with codes", "outline"]
)
def test_a_dataframe_or_a_sheet_is_read_as_its_file(tmp_path, shape):
    frame = pd.read_csv(io.StringIO(SHAPES[shape]))
    for data in (frame, saved(tmp_path, workbook("A title\n\n" + SHAPES[shape]))):
        assert named_edges(read_taxonomy(data)) == EDGES


def test_chosen_columns_of_codes_still_get_their_names(tmp_path, caplog):
    path = saved(tmp_path, SHAPES["descriptions as names"])
    assert named_edges(read_taxonomy(path, reading=Reading("tariff_no", "parent"))) == EDGES
    assert "Dropped 3 edges to a term outside the file" in caplog.text


def test_labelled_pairs_of_codes_get_their_names(tmp_path):
    text = "source,target,label,title\n11,1,1,Saws\n12,1,1,Drills\n1,9,1,Tools\n11,12,0,Saws\n"
    found = read_taxonomy(saved(tmp_path, text))
    assert found.terms.names == ["Tools", "Saws", "Drills", "9"] and found.labels.sum() == 3


def test_an_outline_counts_past_nine(tmp_path):
    codes = ["1", *(f"1.{n}" for n in range(1, 13)), "1.1.1", "2"]
    text = table("No,Heading", lambda code: [code, f"Topic {code}"], codes)
    edges = dict(named_edges(read_taxonomy(saved(tmp_path, text.replace("No,", "Code,")))))
    assert (edges["Topic 1.12"], edges["Topic 1.1.1"]) == ("Topic 1", "Topic 1.1")


@pytest.mark.parametrize(
    "ids",
    [
        range(1, 200),
        range(100, 300),
        [f"T{n:04}" for n in range(1, 200)],
        sorted(random.Random(0).sample(range(11, 300), 170) + list(range(1, 9))),
        random.Random(0).sample(range(10**6), 200),
    ],
    ids=range(5),
)
def test_ids_that_spell_nothing_are_no_hierarchy_and_no_pairs(tmp_path, ids):
    path = saved(tmp_path, table("id,name", lambda id_: [id_, f"thing {id_}"], ids))
    with pytest.raises(PairlabError, match="neither a column nor their codes give their parents"):
        read_taxonomy(path)
    assert read_taxonomy(path, reading=Reading("id", "name")).kind is TaxonomyKind.PAIRS


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("genre,premise,hypothesis", lambda p: p),
        ("child_code,parent_code,label", lambda p: [shapes.plain(p), shapes.plain(p[:2]), 1]),
        ("category,subcategory", lambda p: p[1:]),
        ("thing,kind,Notes", lambda p: p[::-1]),
        ("sku,category", lambda p: [f"k{shapes.serial(p)}", " > ".join(p[:2])]),
    ],
)
def test_pairs_beside_other_columns_stay_pairs(tmp_path, header, row):
    found = read_taxonomy(saved(tmp_path, table(header, row, shapes.LEAVES)))
    assert found.kind is TaxonomyKind.PAIRS


def test_levels_keep_namesakes_apart_and_may_skip_one(tmp_path):
    text = "L1,L2,L3,Description\nA,B,Other,rest of B\nA,B,C,\nA,,D,\nE,Other,,\n"
    found = read_taxonomy(saved(tmp_path, text))
    assert found.terms.keys == [
        "A",
        "A > B",
        "A > B > Other",
        "A > B > C",
        "A > D",
        "E",
        "E > Other",
    ]
    assert found.terms.descriptions[2] == "rest of B"


def test_a_formula_that_was_never_computed_is_refused_with_its_cell(tmp_path):
    path = saved(tmp_path, workbook(shapes.PARENTS.replace("Saws,1", "Saws,=A2", 1)))
    with pytest.raises(PairlabError, match=r"row 3: 'parent' .*never calculated \(cell C3\)"):
        read_taxonomy(path)


def test_a_folder_of_parquet_parts_is_one_table(tmp_path):
    frame = pd.read_csv(io.StringIO(shapes.PARENTS), dtype=str)
    for start in (0, 10, 20):
        frame[start : start + 10].to_parquet(tmp_path / f"part-{start}.parquet")
    (tmp_path / "_SUCCESS").touch()
    assert named_edges(read_taxonomy(tmp_path)) == EDGES


def test_a_level_that_a_sheet_first_uses_far_down_is_read(tmp_path):
    rows = [f"{n},Tools,Group {n // 9},Kind {n}" for n in range(60)] + [
        "99,Tools,Group 6,Kind 59,Deep"
    ]
    found = read_taxonomy(saved(tmp_path, workbook("\n".join(rows))))
    assert ("Deep", "Kind 59") in named_edges(found)


@pytest.mark.parametrize("rows", ["x,b\n,c\ny,e\n,f\n", "x,\nx,b\nx,c\ny,\ny,e\ny,f\n"])
def test_two_levels_with_empty_cells(tmp_path, rows):
    found = read_taxonomy(saved(tmp_path, "Department,Aisle\n" + rows))
    assert named_edges(found) == [("b", "x"), ("c", "x"), ("e", "y"), ("f", "y")]


@pytest.mark.parametrize(
    "parents",
    [
        {"ap": "", "ap-2": "ap", "ap-2-1": "ap-2", "ap-2-10": "ap-2", "ap-2-1-10": "ap-2-1"},
        {"1": "", "101": "1", "10121": "101", "9": "", "10": "", "1001": "10"},
        {"1": "", "2": "", "10": "", "101": "1", "201": "2", "1001": "10", "10121": "101"},
        {"1.0": "", "1.1": "1.0", "1.1.1": "1.1", "2.0": "", "2.1": "2.0", "10.0": ""},
        {"03-XX": "", "03Axx": "03-XX", "03A05": "03Axx", "03Bxx": "03-XX"},
        {"I": "", "A00-A09": "I", "A00": "A00-A09", "II": "", "I10": "II", "I10.1": "I10"},
    ],
    ids=["hyphens", "lost zeros", "lost zeros, sorted", "tops", "wildcards", "chapters"],
)
def test_codes_whose_beginnings_mislead(tmp_path, parents):
    text = table("code,title", lambda code: [code, f"Topic {code}"], parents)
    found = read_taxonomy(saved(tmp_path, text))
    assert dict(found.related()) == {code: parent for code, parent in parents.items() if parent}


def test_a_name_may_hold_the_separator_of_its_path(tmp_path):
    text = table("name,path", lambda p: [p[-1], "/".join(p)]).replace("Saws", "CD/DVD")
    expected = [tuple(name.replace("Saws", "CD/DVD") for name in edge) for edge in EDGES]
    assert named_edges(read_taxonomy(saved(tmp_path, text))) == sorted(expected)


def test_parents_that_may_be_repeated_by_empty_cells_are_asked_for(tmp_path):
    with pytest.raises(PairlabError, match="may mark a root, or repeat the cell above"):
        read_taxonomy(saved(tmp_path, "parent,child\na,b\n,c\nb,d\n,e\nc,f\n,g\n"))


def test_a_column_of_groups_stands_above_its_members(tmp_path):
    found = read_taxonomy(saved(tmp_path, "Department,Aisle\nx,b\nx,c\ny,e\ny,f\n"))
    assert named_edges(found) == [("b", "x"), ("c", "x"), ("e", "y"), ("f", "y")]


@pytest.mark.parametrize("indent", [None, 1])
def test_json_with_nested_children_in_a_wrapper(tmp_path, indent):
    def nodes(above):
        paths = [path for path in shapes.TREE if path[:-1] == above]
        return [{"id": shapes.serial(p), "name": p[-1], "children": nodes(p)} for p in paths]

    for document in (nodes(()), {"more": False, "results": nodes(())}):
        path = saved(tmp_path, json.dumps(document, indent=indent), "tree.json")
        assert named_edges(read_taxonomy(path)) == EDGES


def test_chapters_and_headings_may_share_a_column(tmp_path):
    text = "Heading,Code,Title\n01,,Animals\n01.01,,Horses\n,0101.21,Ponies\n,0101.30,Asses\n"
    found = read_taxonomy(saved(tmp_path, text + "01.02,,Cattle\n,0102.21,Cows\n"))
    assert dict(named_edges(found)) == {
        **{"Horses": "Animals", "Cattle": "Animals"},
        **{"Ponies": "Horses", "Asses": "Horses", "Cows": "Cattle"},
    }


def test_codes_and_titles_under_any_headings_are_no_pairs(tmp_path):
    with pytest.raises(PairlabError, match="neither a column nor their codes"):
        read_taxonomy(saved(tmp_path, "Number,Caption\n512,Algebra\n620,Engineering\n"))


def test_a_cell_may_list_the_children(tmp_path):
    path = saved(tmp_path, "Category,Subcategories\na,b; c\nb,d\n")
    with pytest.raises(PairlabError, match="pass --separator ';'"):
        read_taxonomy(path)
    found = read_taxonomy(path, separator=";")
    assert named_edges(found) == [("b", "a"), ("c", "a"), ("d", "b")]


def test_a_chosen_parent_without_a_row_is_named_by_the_title_beside_it(tmp_path):
    text = table(
        "code,definition,up,category",
        lambda p: [*shapes.coded(p), *shapes.coded(p[:2])],
        shapes.LEAVES,
    )
    found = read_taxonomy(saved(tmp_path, text), reading=Reading("code", "up"))
    assert named_edges(found) == sorted((p[2], p[1]) for p in shapes.LEAVES)
