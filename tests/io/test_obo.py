import gzip
import hashlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import need

from pairlab.common.errors import PairlabError
from pairlab.data.readers import go
from pairlab.io import read_obo, read_taxonomy, stray_id

OBO = """format-version: 1.2
data-version: test/1

[Term]
id: T:1
name: root

[Term]
id: T:2
name: whole
def: "A \\"quoted\\" word." [ref:1]
is_a: T:1 ! root

[Term]
id: T:3
name: part
is_a: T:1
relationship: part_of T:2 ! whole

[Term]
id: T:4
name: old
is_a: T:1
is_obsolete: true

[Typedef]
id: part_of
is_a: overlaps
"""


TERMS = {"T:1": "root", "T:2": "whole", "T:3": "part"}
EDGES = [("T:2", "T:1"), ("T:3", "T:1")]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(content, name="x.obo"):
        path = folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    folder = tmp_path_factory.mktemp("obo")
    return save


def test_terms_relations_and_definitions(saved):
    path = saved(gzip.compress(OBO.encode()), "x.obo.gz")
    plain = read_obo(path)
    assert (plain.terms, plain.edges, plain.version) == (TERMS, EDGES, "test/1")
    rich = read_obo(path, ["is_a", "part_of"], definitions=True)
    assert rich.terms["T:2"] == 'whole: A "quoted" word.' and ("T:3", "T:2") in rich.edges


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n\n", "\n"),
        ("\n", "\n\n"),
        ("\n", "\r"),
        ("\n", " \t\r\n  "),
        ("overlaps\n", "overlaps"),
        ("[Term]", "! a comment: [Term] \\\n[Term] ! another"),
        ("format-version: 1.2\ndata-version: test/1\n\n", "\ufeff"),
        (": T:", ":T:"),
        ("part_of T:2", "part_of \t T:2"),
        ("T:1 ! root", "T:1!root"),
        ("T:1 ! root", 'T:1{source="a ! b"}'),
        ("name: whole", 'name: whole {source="a } b", n="2"} ! all of it'),
        ("name: whole", "name: wh\\\nole"),
        ("name: whole", "name: whole\ncomment: see C:\\"),
        ("name: part\n", "name: part\n\n[Term]\nid: T:3\n"),
        ("is_a: T:1 ! root", "relationship: is_a T:1"),
        ("is_a: T:1 ! root", "is_a: T:1\nis_a: T:1"),
        ("is_a: T:1 ! root", "intersection_of: T:1 ! root\nintersection_of: part_of T:3"),
        ("name: whole", 'name: whole\nis_a: T:3 {gci_relation="part_of", gci_filler="X:1"}'),
        ("root\n\n[Term]\nid: T:2", "root\nalt_id: T:10\n[Term]\nid: T:2\nis_a: T:10"),
        ("is_obsolete: true", "is_obsolete: True ! since 2009"),
        ("[Typedef]", "[Instance]\nid: I:1\nis_a: T:1\n[Typedef]"),
        ('\\"quoted\\"', '"quoted"'),
        ('"A \\"quoted\\" word."', 'A "quoted" word.'),
    ],
)
def test_another_spelling_reads_the_same(saved, old, new):
    assert old in OBO
    found = read_obo(saved(OBO.replace(old, new)), ["is_a", "part_of"], definitions=True)
    assert found.terms == TERMS | {"T:2": 'whole: A "quoted" word.'}
    assert found.edges == [*EDGES, ("T:3", "T:2")]


@given(
    st.text('ab !{}"\\=:,[]\n\té\u2028', min_size=1, max_size=12).filter(lambda t: t == t.strip())
)
def test_any_escaped_text_comes_back(saved, text):
    special = {"\n": "\\n", "\t": "\\t"} | {c: "\\" + c for c in '!{}"\\:,[]'}
    escaped = "".join(special.get(character, character) for character in text)
    stanza = (
        f'[Term]\nid: T:1\nname: {escaped} {{a="b"}} ! c\ndef: "{escaped}" [x:1 "y"]\n'
        f'synonym: "x{escaped}" EXACT TYPE []\n'
    )
    terms = read_taxonomy(saved(stanza)).terms
    assert (terms.names, terms.descriptions, terms.synonyms) == ([text], [text], [("x" + text,)])


@pytest.mark.parametrize("name", ["Yahoo! Japan", "2-{amino}ethanol", "the set {a, b}", '5" nail'])
def test_a_name_that_should_have_been_escaped_is_kept(saved, name):
    assert read_obo(saved(OBO.replace("name: root", f"name: {name}"))).terms["T:1"] == name


@pytest.mark.parametrize(
    ("parent", "note"),
    [
        ("THING:9", "1 edge to a term outside the file (first: 'T:3' → 'THING:9', "),
        ("T:3", "1 edge from a term to itself"),
        ("T:4", "2 edges to or from an obsolete term"),
    ],
)
def test_an_edge_that_cannot_be_used_is_dropped_and_counted(saved, caplog, parent, note):
    assert read_obo(saved(OBO.replace("name: part", f"name: part\nis_a: {parent}"))).edges == EDGES
    assert note in caplog.text and "x.obo, line 17" in caplog.text


def test_alternative_obsolete_and_unknown_ids(saved):
    text = OBO.replace("name: part", "name: part\nalt_id: T:30\nalt_id: T:5")
    text = text.replace("name: old", "name: old\nreplaced_by: T:3\nalt_id: T:40")
    found = read_taxonomy(saved(text + "[Term]\nid: T:5\nis_obsolete: true\n"))
    assert found.aliases == {"T:30": 2, "T:5": 2}

    def why(text):
        return stray_id(text, found.prefixes, found.obsolete)

    assert why("T:4") == why("T:40") == "is obsolete; it was replaced by 'T:3'"
    assert all("no such term" in why(text) for text in ("T:999", "t:2", "T_2"))
    assert not any(map(why, ["T cell", "T: a letter", "T_shirt", "3:1"]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (OBO.replace("name: root", "name: root\nis_a: T:2"), "cycle: T:. → T:. → T:."),
        (OBO[: OBO.index("word")], "line 11: the quote in .* is not closed"),
        (OBO[: OBO.index("is_a") + 3], "line 12: 'is_' is neither"),
        (OBO.replace("[Term]\nid: T:3", "[Term\nid: T:3"), r"line 14: '\[Term' is neither"),
        (OBO.replace("[Term]\nid: T:3", "id: T:3"), "line 14: a second id"),
        (OBO.replace("[Term]\nid: T:1", "id: T:1"), r"line 4: an id with no \[Term\]"),
        (OBO.replace("id: T:3\n", ""), r"line 14: this \[Term\] has no id"),
        (OBO.replace("part_of T:2", "part_of"), "line 18: this relationship names no term"),
        (OBO.replace("name: root", "name: " + "x" * 100_001), "line 4: .* characters in a name"),
        ("format-version: 1.2\n", r"has no \[Term\]"),
        (gzip.compress(OBO.encode())[:-20], "Cannot read .*x.obo"),
    ],
    ids=range(11),
)
def test_a_broken_ontology_is_refused_with_its_line(saved, content, cause):
    with pytest.raises(PairlabError, match=cause):
        go.read("edges", path=str(saved(content)))


def test_another_encoding_can_be_named(saved):
    path = saved(OBO.replace("root", "корень").encode("cp1251"))
    assert read_obo(path, charset="cp1251").terms["T:1"] == "корень"


def test_a_gene_ontology_that_lacks_a_parent_is_taken_for_truncated(tmp_path, monkeypatch):
    (tmp_path / "go").mkdir()
    (tmp_path / "go/go-basic.obo").write_text(OBO.replace("T:1 ! root", "T:9"))
    monkeypatch.setenv("PAIRLAB_DATA", str(tmp_path))
    with pytest.raises(PairlabError, match="truncated"):
        go.read("edges")


def test_the_gene_ontology_of_the_published_runs_keeps_its_terms_and_order():
    need(go.SOURCE)
    with go.SOURCE.open() as (path,):
        found = read_obo(path, definitions=True)
    if found.version != "releases/2018-09-19":
        pytest.skip("the published runs used another release")
    content = json.dumps([found.terms, found.edges]).encode()
    assert hashlib.sha256(content).hexdigest()[:16] == "e1ff9e7a1a4af8e7"


def test_a_file_that_stops_within_a_line_and_lacks_a_parent_is_refused(saved):
    with pytest.raises(PairlabError, match=r"cut short.*'T:9'"):
        read_taxonomy(saved(OBO.replace("T:1 ! root", "T:9").partition("me: part")[0] + "me: pa"))
