"""A taxonomy with new terms is read back with exactly those added, in its own form."""

import gzip
import io
import random

import pandas as pd
import pronto
import pytest
import rdflib
from openpyxl import load_workbook
from rdflib import OWL, RDF, RDFS, SKOS
from taxonomy_shapes import EDGES, NAMES, SHAPES, named_edges, saved, workbook

from pairlab import PairlabError
from pairlab.io import NewTerm, Reading, read_taxonomy, write_taxonomy

ODD = 'Bow saws, "fine" & <small> é'
# The ids of a new child of Saws and of Small Pans, where a code must spell its parent.
CODES = {
    "codes with points": ("01.1.9", "02.1.1.1"),
    "codes saved as floats": ("1019.0", "20111.0"),
    "codes of letters": ("AAZ", "BAAA"),
    "sections": ("019", "0311"),
    "codes among other numbers": ("019", "0311"),
    "sections without a header": ("019", "0311"),
    "ranges": ("1119", "22111"),
    "two digits a level": ("10010900", "11010101"),
    "one digit a level": ("1190", "2111"),
    "check digits and languages": ("01190000-1", "02111000-2"),
}
CODES |= dict.fromkeys(
    [shape for shape in SHAPES if "code" in shape and shape not in CODES and "pairs" not in shape]
    + ["descriptions as names", "headings in another language"],
    ("1019", "20111"),
)


def new_terms(taxonomy, ids=("", "")):
    keys = dict(zip(taxonomy.terms.names, taxonomy.terms.keys, strict=True))
    return [NewTerm(ODD, [keys["Saws"]], ids[0]), NewTerm("Egg Pans", [keys["Small Pans"]], ids[1])]


def check(taxonomy):
    assert named_edges(taxonomy) == sorted([*EDGES, (ODD, "Saws"), ("Egg Pans", "Small Pans")])
    assert sorted(taxonomy.terms.names) == sorted([*NAMES, ODD, "Egg Pans"])


def is_subsequence(old, new):
    rest = iter(new)
    return all(any(line.startswith(kept) for line in rest) for kept in old)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gains_the_new_edges_once(tmp_path, shape):
    path = saved(tmp_path, SHAPES[shape])
    before, out, again = path.read_bytes(), path.with_stem("out"), path.with_stem("again")
    terms = new_terms(read_taxonomy(path), CODES.get(shape, ("", "")))
    written = write_taxonomy(path, terms, out)
    check(read_taxonomy(out))
    assert (written.terms, written.edges, path.read_bytes()) == (2, 2, before)
    if path.suffix == ".csv":
        assert is_subsequence(path.read_text().splitlines(), out.read_text().splitlines())
    assert write_taxonomy(out, terms, again)[:3] == (written.keys, 0, 0)
    assert again.read_bytes() == out.read_bytes()


@pytest.mark.parametrize("shape", CODES)
def test_a_code_that_spells_its_parent_is_asked_for(tmp_path, shape):
    path = saved(tmp_path, SHAPES[shape])
    with pytest.raises(PairlabError, match=r"spell their parents.*column 'id'"):
        write_taxonomy(path, new_terms(read_taxonomy(path)), tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("shape", ["parents", "pairs", "levels", "outline", "id and path"])
@pytest.mark.parametrize("form", ["frame", ".parquet", ".jsonl", ".json", ".xlsx", ".tsv.gz"])
def test_every_format_keeps_its_rows_and_types(tmp_path, shape, form):
    frame = pd.read_csv(io.StringIO(SHAPES[shape])).assign(price=2.5)
    options = {"orient": "records", "lines": form == ".jsonl"}
    save, load = {
        ".parquet": (frame.to_parquet, pd.read_parquet),
        ".xlsx": (lambda p: frame.to_excel(p, index=False), pd.read_excel),
        ".tsv.gz": (lambda p: frame.to_csv(p, sep="\t", index=False), pd.read_table),
    }.get(form, (lambda p: frame.to_json(p, **options), lambda p: pd.read_json(p, **options)))
    if form == "frame":
        result = write_taxonomy(frame, new_terms(read_taxonomy(frame))).data
        check(read_taxonomy(result))
    else:
        save(path := tmp_path / f"in{form}")
        write_taxonomy(path, new_terms(read_taxonomy(path)), out := tmp_path / f"out{form}")
        check(read_taxonomy(out))
        result = load(out)
    old = result[result.price.notna()][frame.columns].reset_index(drop=True)
    pd.testing.assert_frame_equal(old, frame, check_dtype=form == "frame")


@pytest.mark.parametrize("shape", ["outline", "levels, indented", "paths with ids", "parents"])
def test_many_terms_may_go_under_each_other(tmp_path, shape):
    path, rng = saved(tmp_path, SHAPES[shape]), random.Random(0)
    old = read_taxonomy(path).terms
    names, terms, edges = dict(zip(old.keys, old.names, strict=True)), [], list(EDGES)
    for n in range(40):
        parent = rng.choice(list(names))
        terms.append(NewTerm(f"Thing {n}", [parent]))
        edges.append((f"Thing {n}", names[parent]))
        names[f"Thing {n}"] = f"Thing {n}"
    write_taxonomy(path, rng.sample(terms, 40), tmp_path / "out.csv")
    assert named_edges(read_taxonomy(tmp_path / "out.csv")) == sorted(edges)


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (["7", "40", "12"], "41"),
        (["T-007", "T-001", "T-099"], "T-100"),
        (["t1", "t11", "t12"], "t111"),
        (["ap", "ap-1", "ap-2"], "ap-1-1"),
        (["tools", "hand-saws", "bow-saw"], "bow-saw-2"),
        (["x:Tools", "x:HandSaws", "x:Drills"], "x:BowSaw"),
    ],
)
def test_a_new_id_is_unused_and_in_the_files_style(ids, expected):
    frame = pd.DataFrame({"id": ids, "name": ["Tools", "Hand saws", "Drills"]})
    frame["parent"] = [None, ids[0], ids[0]]
    assert write_taxonomy(frame, [NewTerm("Bow saw", [ids[1]])]).keys == [expected]


def test_a_text_file_keeps_its_encoding_line_ends_and_other_columns(tmp_path):
    text = (
        'My list\r\n\r\nid;name;parents;note;synonyms\r\n1;Tööl;;;\r\n2;Saw;1;"two\r\nlines";\r\n'
    )
    path = saved(tmp_path, text.encode("utf-16"), "in.csv")
    terms = [NewTerm("=Axe", ["1", "2"], "a7", synonyms=["hatchet", "adze"]), NewTerm("Saw", ["1"])]
    write_taxonomy(path, terms, tmp_path / "out.csv", separator="|")
    expected = text + "a7;'=Axe;1|2;;hatchet|adze\r\n"
    assert (tmp_path / "out.csv").read_bytes() == expected.encode("utf-16")


def test_new_pairs_are_labelled_as_the_tables_own(tmp_path):
    text = "a,b,verdict,split\nsaw,tool,fits,Train\nsaw,pan,no,Test\n"
    reading = Reading(label="verdict", positive="fits")
    write_taxonomy(
        saved(tmp_path, text), [NewTerm("axe", ["tool"])], tmp_path / "o.csv", None, reading
    )
    assert (tmp_path / "o.csv").read_text() == text + "axe,tool,fits,Train\n"


def test_python_lists_are_extended():
    assert write_taxonomy(["A > B", "C"], [NewTerm("D", ["A"])]).data == ["A > B", "A > D", "C"]
    assert write_taxonomy([("b", "a")], [NewTerm("c", ["b"])]).data == [("b", "a"), ("c", "b")]


def test_a_workbook_keeps_its_formulas_and_other_sheets(tmp_path):
    def edit(sheet):
        sheet["D1"], sheet["D28"] = "length", "=LEN(C28)"
        sheet.parent.create_sheet("About")["A1"] = "Made in March"

    path = saved(tmp_path, workbook(SHAPES["levels"], edit=edit))
    write_taxonomy(path, new_terms(read_taxonomy(path)), out := tmp_path / "out.xlsx")
    check(read_taxonomy(out))
    book = load_workbook(out)
    assert (book.active["D28"].value, book["About"]["A1"].value) == ("=LEN(C28)", "Made in March")


OBO = """format-version: 1.2
ontology: t
remark: kept ! as it is

[Term]
id: T:0001
name: tool
namespace: shop

[Term]
id: T:0002
name: saw
namespace: shop
is_a: T:0001 ! tool

[Term]
id: T:0003
name: blade

[Term]
id: T:0009
name: old
is_obsolete: true

[Typedef]
id: part_of
"""


def test_obo_is_read_by_pronto(tmp_path):
    name, definition = "bow saw {big} ! new", 'Has a "frame"\nand a \\'
    terms = [NewTerm(name, ["T:0002", "T:0003"], "", definition, ["swede saw"])]
    terms.append(NewTerm("blade", ["T:0001"], "T:0003"))
    path, out = saved(tmp_path, gzip.compress(OBO.encode()), "in.obo.gz"), tmp_path / "out.obo"
    assert write_taxonomy(path, terms, out)[:3] == (["T:0010", "T:0003"], 1, 3)
    assert is_subsequence(OBO.splitlines(), out.read_text().splitlines())
    ontology = pronto.Ontology(str(out), threads=1, encoding="utf-8")
    term = ontology["T:0010"]
    assert (term.name, term.definition.strip(), term.namespace) == (name, definition, "shop")
    assert [synonym.description for synonym in term.synonyms] == ["swede saw"]
    assert term.superclasses(1, with_self=False).to_set().ids == {"T:0002", "T:0003"}
    assert ontology["T:0003"].superclasses(1, with_self=False).to_set().ids == {"T:0001"}


X = rdflib.Namespace("http://example.org/")
GRAPHS = {
    SKOS.broader: """:c1 a skos:Concept; skos:prefLabel "tool"@en; skos:narrower :c2 .
        :c2 a skos:Concept; skos:prefLabel "saw"@en, "Säge"@de; skos:inScheme :s; :by [ :n 1 ] .""",
    RDFS.subClassOf: """:c1 a owl:Class; rdfs:label "tool"@en .
        :c2 a owl:Class; rdfs:label "saw"@en; rdfs:subClassOf :c1 .""",
}


@pytest.mark.parametrize("syntax", ["turtle", "nt", "xml", "pretty-xml", "json-ld"])
@pytest.mark.parametrize("up", GRAPHS, ids=["skos", "owl"])
def test_rdf_keeps_every_triple(tmp_path, syntax, up):
    prefixes = {"": X, "skos": SKOS, "owl": OWL, "rdfs": RDFS}
    text = "".join(f"@prefix {name}: <{space}> .\n" for name, space in prefixes.items())
    old = rdflib.Graph().parse(data=text + GRAPHS[up])
    path, out = saved(tmp_path, old.serialize(format=syntax), "in.rdf"), tmp_path / "out.rdf"
    terms = [NewTerm(ODD, [str(X.c2)], "", "two\nlines"), NewTerm("axe", [str(X.c1)], "n 7")]
    assert write_taxonomy(path, terms, out).keys == [str(X.c3), str(X["n%207"])]
    new = rdflib.Graph().parse(out, format=syntax.removeprefix("pretty-"))
    is_skos = up == SKOS.broader
    assert set(new.predicate_objects(X.c3)) == {
        (RDF.type, SKOS.Concept if is_skos else OWL.Class),
        (SKOS.prefLabel if is_skos else RDFS.label, rdflib.Literal(ODD, lang="en")),
        (SKOS.definition if is_skos else RDFS.comment, rdflib.Literal("two\nlines", lang="en")),
        (up, X.c2),
        *[(SKOS.inScheme, X.s)] * is_skos,
    }
    assert ((X.c2, SKOS.narrower, X.c3) in new) == is_skos
    for node in (X.c3, X["n%207"]):
        new.remove((node, None, None)).remove((None, None, node))
    assert new.isomorphic(old)
    assert write_taxonomy(out, terms, tmp_path / "again.rdf").edges == 0


@pytest.mark.parametrize(
    ("shape", "term", "out", "cause"),
    [
        ("parents", NewTerm("Axes", ["99"]), "o.csv", "has no term '99'"),
        ("parents", NewTerm("Axes", ["1"], "2"), "o.csv", "uses the id '2' for 'Saws'"),
        ("parents", NewTerm("Tools", ["2"], "1"), "o.csv", "which it contains"),
        ("parents", NewTerm("Axes", ["1"]), "taxonomy.csv", "never changed"),
        ("parents", NewTerm("Axes", ["1"]), "o.xlsx", "end it in .csv"),
        ("codes", NewTerm("Axes", ["10"], "209"), "o.csv", "a code must spell it"),
        ("paths", NewTerm("Axes > Big", ["Tools"]), "o.csv", "holds? a mark"),
    ],
)
def test_what_cannot_be_written_is_refused(tmp_path, shape, term, out, cause):
    path = saved(tmp_path, SHAPES[shape])
    with pytest.raises(PairlabError, match=cause):
        write_taxonomy(path, [term], tmp_path / out)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == SHAPES[shape]


def test_a_new_row_keeps_up_its_level_and_path_and_brings_its_other_cells(tmp_path):
    text = "id,name,parent,level,path,owner\n1,a,,2,a,\n2,b,1,4,a » b,\n3,c,1,4,a » c,\n"
    term = NewTerm("d", ["1"], cells={"Owner": "Ann", "parent": "3", "price": "7"})
    write_taxonomy(saved(tmp_path, text), [term], tmp_path / "o.csv")
    assert (tmp_path / "o.csv").read_text() == text + "4,d,1,4,a » d,Ann\n"
