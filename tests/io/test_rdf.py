import json

import pytest
import rdflib

from pairlab.common.errors import PairlabError
from pairlab.io import read_taxonomy

pytestmark = pytest.mark.usefixtures("no_network")

X = "http://example.org/tools#"
PREFIXES = f"""@prefix : <{X}> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix dct: <http://purl.org/dc/terms/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
SKOS = """
:scheme a skos:ConceptScheme; dct:created "last year"^^xsd:date .
:a a skos:Concept; skos:prefLabel "tool"@en, "Werkzeug"@de; skos:narrower :b .
:b skos:prefLabel "saw"@en-GB, "Säge"@de; skos:definition "Cuts"@en, "Schneidet"@de;
   skos:altLabel "blade"@en, "Blatt"@de .
:c xl:prefLabel [ xl:literalForm "saw"@en ]; skos:broader :b; skos:broaderTransitive :a, :b .
:d a skos:Concept; skos:prefLabel "Säbel"@de .
"""
OWL = """
<http://example.org/tools> a owl:Ontology; owl:imports <http://127.0.0.1:1/more.owl> .
:Tool a owl:Class; rdfs:label "tool"; rdfs:subClassOf owl:Thing, <http://example.org/all#Object> .
:HandSaw a owl:Class; rdfs:subClassOf :Tool, [ a owl:Restriction; owl:someValuesFrom :Tool ] .
:Jigsaw a owl:Class; rdfs:label "jigsaw"; rdfs:comment "Cuts curves";
   owl:equivalentClass [ owl:intersectionOf ( :HandSaw [ a owl:Restriction ] ) ] .
:Old a owl:Class; owl:deprecated true; dct:isReplacedBy :Jigsaw; rdfs:subClassOf :Tool .
"""
XML = """<?xml version="1.0" encoding="{encoding}"?>
<!DOCTYPE rdf:RDF [ <!ENTITY x "http://example.org/tools#"> {entities} ]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
         xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
<rdfs:Class rdf:about="&x;a"><rdfs:label>tool</rdfs:label></rdfs:Class>
<rdfs:Class rdf:about="&x;b"><rdfs:label>{label}</rdfs:label>
<rdfs:subClassOf rdf:resource="&x;a"/></rdfs:Class>
</rdf:RDF>
"""


@pytest.fixture
def read(tmp_path):
    def read(text, name="x.owl", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return read_taxonomy(tmp_path / name)

    return read


def xml(label="saw", entities="", encoding="UTF-8"):
    return XML.format(label=label, entities=entities, encoding=encoding)


@pytest.mark.parametrize("syntax", ["turtle", "nt", "xml", "pretty-xml", "json-ld"])
def test_skos_in_each_syntax_whatever_the_file_is_called(read, syntax, caplog):
    text = rdflib.Graph().parse(data=PREFIXES + SKOS).serialize(format=syntax)
    caplog.clear()
    for name in ("x.owl", "download"):
        found = read(text, name)
        terms = found.terms
        assert terms.keys == [X + letter for letter in "abcd"] and found.prefixes == [X]
        assert terms.names == ["tool", "saw", "saw", "Säbel"]
        assert (terms.descriptions[1], terms.synonyms[1]) == ("Cuts", ("blade",))
        assert found.edges.tolist() == [[1, 0], [2, 1]]
    assert "labels in 'en', not 'de'" in caplog.text and "Traceback" not in caplog.text


def test_owl_classes(read, caplog):
    found = read(PREFIXES + OWL)
    assert found.terms.names == ["Hand Saw", "jigsaw", "tool"]
    assert found.terms.descriptions[1] == "Cuts curves"
    assert found.edges.tolist() == [[0, 2], [1, 0]]
    assert found.obsolete == {X + "Old": (X + "Jigsaw",)}
    assert "1 edge to a term outside the file" in caplog.text


def test_a_few_skos_edges_do_not_hide_the_classes(read, caplog):
    assert read(PREFIXES + OWL + ":a skos:broader :b .").terms.names[1] == "jigsaw"
    assert "1 skos:broader edge and 4 rdfs:subClassOf edges" in caplog.text


def test_relative_ids_do_not_depend_on_the_folder(read):
    assert read(PREFIXES + "<saw> skos:broader <tool> .").terms.keys == ["saw", "tool"]


def test_json_ld_with_a_named_graph(read):
    context = {"up": {"@id": "http://www.w3.org/2004/02/skos/core#broader", "@type": "@id"}}
    document = {"@context": context, "@id": X, "@graph": [{"@id": X + "saw", "up": X + "tool"}]}
    assert read(json.dumps(document), "x.json").terms.names == ["saw", "tool"]


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_xml_with_entities_in_its_own_encoding(read, encoding):
    assert read(xml("Säge", encoding=encoding), encoding=encoding).terms.names == ["tool", "Säge"]


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(6))
ADDRESS = "http://127.0.0.1:1/context"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (xml("&e6;", LAUGHS), "line 6: its entities expand"),
        (xml("&e;", '<!ENTITY e SYSTEM "other.txt">'), "line 2: the entity 'e' names another file"),
        (json.dumps({"@context": ADDRESS}), "is not fetched"),
        (json.dumps({"@context": [{}, [ADDRESS]]}), "is not fetched"),
        (json.dumps({"@context": {"@import": ADDRESS}}), "is not fetched"),
        (json.dumps({"@context": {"a": {"@id": X, "@context": ADDRESS}}}), "is not fetched"),
        (xml()[:-20], "line 7: not valid XML"),
        (
            PREFIXES + ":a skos:broader :b .\n:c skos:broader nowhere:d .",
            "line 9: not valid Turtle",
        ),
        (PREFIXES + ":a skos:broader", "not valid Turtle"),
        ('{"@graph": [\n{]}', "line 2: not valid JSON"),
        (PREFIXES + ':a skos:prefLabel "a" .', "has no skos:broader"),
        (f"Prefix(:=<{X}>)\nOntology()", "functional or Manchester"),
        (f'<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="{X}"/>', "OWL/XML"),
    ],
    ids=range(13),
)
def test_what_cannot_be_read_safely_is_refused(read, text, cause):
    with pytest.raises(PairlabError, match=cause):
        read(text)


def test_every_kind_of_broader_counts_but_no_further_ancestor(read):
    text = """@prefix iso: <http://purl.org/iso25964/skos-thes#> .
    :kindOf rdfs:subPropertyOf skos:broader .
    :b skos:broader :a . :c iso:broaderGeneric :b; skos:broaderTransitive :a .
    :d skos:broaderTransitive :a, :b, :c . :d iso:narrowerPartitive :e . :f :kindOf :e ."""
    assert read(PREFIXES + text).edges.tolist() == [[n + 1, n] for n in range(5)]


def test_direct_and_nested_intersections(read):
    text = """:b owl:intersectionOf ( :a [ a owl:Restriction ] ) .
    :c owl:equivalentClass [ owl:intersectionOf ( [ owl:intersectionOf ( :b [] ) ] [] ) ] .
    :d rdfs:subClassOf :c, [ owl:unionOf ( :a :b ) ] . :e rdfs:subClassOf :b ."""
    assert read(PREFIXES + text).edges.tolist() == [[1, 0], [2, 1], [3, 2], [4, 1]]


def test_a_language_goes_before_its_regional_forms(read):
    text = ':a skos:prefLabel "lorry"@en-GB, "truck"@en . :b skos:broader :a .'
    assert read(PREFIXES + text).terms.names[0] == "truck"


def test_xml_is_read_in_the_encoding_that_it_declares(read):
    found = read(xml("šťáva", encoding="ISO-8859-2"), encoding="iso-8859-2")
    assert found.terms.names == ["tool", "šťáva"]


def test_a_class_that_equals_a_union_contains_its_members(read):
    text = """:a owl:equivalentClass [ owl:unionOf ( :b :c ) ] .
    :b <https://schema.org/name> "saw" . :c rdfs:label "axe" ."""
    found = read(PREFIXES + text)
    assert found.edges.tolist() == [[1, 0], [2, 0]] and found.terms.names[1] == "saw"
