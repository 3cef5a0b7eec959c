"""A SKOS thesaurus or an OWL ontology, as it is stated: no reasoner runs, and no import is read."""

import json
import logging
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote
from xml.parsers import expat

from rdflib import DCTERMS, OWL, RDF, RDFS, SDO, SKOS, Dataset, Graph, Literal, Namespace, URIRef

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote
from pairlab.io.reading import quiet
from pairlab.io.terms import Draft, Taxonomy, TaxonomyKind, Term

XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
ISO = Namespace("http://purl.org/iso25964/skos-thes#")
XKOS = Namespace("http://rdf-vocabulary.ddialliance.org/xkos#")
SCHEMA = Namespace("http://schema.org/")
OBO = Namespace("http://purl.obolibrary.org/obo/")
OBO_IN_OWL = Namespace("http://www.geneontology.org/formats/oboInOwl#")

# Of the names and of the descriptions, the first property that a term has is used.
NAMES = (SKOS.prefLabel, XL.prefLabel, RDFS.label, DCTERMS.title, SDO.name, SCHEMA.name)
DESCRIPTIONS = (SKOS.definition, OBO.IAO_0000115, DCTERMS.description, SKOS.scopeNote, RDFS.comment)
SCOPES = ("Exact", "Narrow", "Broad", "Related")
SYNONYMS = (SKOS.altLabel, XL.altLabel, *(OBO_IN_OWL[f"has{scope}Synonym"] for scope in SCOPES))
OTHER_IDS = (OBO_IN_OWL.id, OBO_IN_OWL.hasAlternativeId)
REPLACEMENTS = (DCTERMS.isReplacedBy, OBO.IAO_0100001)
KINDS = ("Generic", "Partitive", "Instantial")
BROADER = (SKOS.broader, XKOS.specializes, XKOS.isPartOf, *(ISO[f"broader{k}"] for k in KINDS))
NARROWER = (SKOS.narrower, XKOS.generalizes, XKOS.hasPart, *(ISO[f"narrower{k}"] for k in KINDS))
BUILT_IN = {OWL.Thing, OWL.Nothing, RDFS.Resource, SKOS.Concept}

BASE = "file:///"  # For relative ids, which would otherwise get the current folder.
GROWTH = 20  # Entities that shorten addresses make a real file two or three times as long.
XML = re.compile(r"\s*<(?:[?!]|[\w:.-]+\s)")
JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
OTHER_OWL = re.compile(r"^(?:Prefix|Ontology)\s*(?:\(|:\s)", re.MULTILINE)
CONVERT = "Save it as RDF/XML or Turtle, as Protégé's 'Save as' does"


def rdf_taxonomy(text: str, name: str) -> Taxonomy:
    """Concepts with their ``broader`` edges, or classes with their ``subClassOf`` edges."""
    graph = parse_rdf(text, name)
    edges, kinds = hierarchy(graph, name)
    typed = {node for kind in kinds for node in graph.subjects(RDF.type, kind) if _is_term(node)}
    nodes = sorted(typed.union(*edges), key=str)
    texts = _Texts(graph, nodes, name)
    names = {node: texts.best(node, NAMES) for node in nodes}
    labelled = any(names.values())
    children = {child for child, _ in edges}

    draft = Draft(name, lambda id_: f"{name}, term {id_}")
    unnamed = []
    for node in nodes:
        id_, other_ids = id_of(node), _values(graph, node, OTHER_IDS)
        if _is_deprecated(graph, node):
            replacements = tuple(_values(graph, node, REPLACEMENTS))
            draft.obsolete |= dict.fromkeys([id_, *other_ids], replacements)
        elif not labelled or node in children or (node, None, None) in graph:  # Else imported.
            description, synonyms = texts.best(node, DESCRIPTIONS), texts.every(node, SYNONYMS)
            draft.add_term(Term(id_, names[node] or _words(id_), description, (*synonyms,)), id_)
            draft.aliases |= dict.fromkeys(other_ids, id_)
            if not names[node]:
                unnamed.append(id_)
    if unnamed:
        log.warning(
            f"{name}: named {count(len(unnamed), 'term')} with no label by the end of the id, "
            f"such as {quote(_words(unnamed[0]))}"
        )
    for child, parent in sorted((id_of(child), id_of(parent)) for child, parent in edges):
        draft.add_edge(child, parent, child)
    return draft.finish(TaxonomyKind.RDF)


def hierarchy(graph: Graph, name: str) -> tuple[set[tuple[Any, Any]], list[URIRef]]:
    """The edges and the types of term of the larger hierarchy: a file may hold both kinds."""
    broader = {edge for edge in _broader(graph) if all(map(_is_term, edge))}
    subclass = {edge for edge in _subclasses(graph) if all(map(_is_term, edge))}
    if not broader and not subclass:
        raise PairlabError(f"{name} has no skos:broader, skos:narrower or rdfs:subClassOf edge")
    if broader and subclass:
        log.warning(
            f"{name} has {count(len(broader), 'skos:broader edge')} and "
            f"{count(len(subclass), 'rdfs:subClassOf edge')}; read only the larger hierarchy"
        )
    if len(broader) >= len(subclass):
        return broader, [SKOS.Concept]
    return subclass, [OWL.Class, RDFS.Class]


def _broader(graph: Graph) -> set[tuple[Any, Any]]:
    """Exports often add every ancestor as ``broaderTransitive``. Only the nearest are parents."""

    def stated(properties: Sequence[URIRef]) -> set[tuple[Any, Any]]:
        kinds = {
            k for each in properties for k in graph.transitive_subjects(RDFS.subPropertyOf, each)
        }
        return {edge for kind in kinds for edge in graph.subject_objects(kind)}

    direct = stated(BROADER) | {edge[::-1] for edge in stated(NARROWER)}
    loose = {*graph.subject_objects(SKOS.broaderTransitive)}
    loose |= {edge[::-1] for edge in graph.subject_objects(SKOS.narrowerTransitive)}
    above = defaultdict(set)
    for child, parent in direct | loose:
        if child != parent:
            above[child].add(parent)
    for child in {child for child, _ in loose - direct}:
        further: set[Any] = set()
        step = above[child]
        while step := {parent for node in step for parent in above[node]} - further:
            further |= step
        direct |= {(child, parent) for parent in above[child] - further}
    return direct


def _subclasses(graph: Graph) -> Iterator[tuple[Any, Any]]:
    """A "pizza that has cheese" is a pizza. A class that equals "A or B" contains both."""
    stated = list(graph.subject_objects(RDFS.subClassOf))
    yield from stated
    equal = list(graph.subject_objects(OWL.equivalentClass))
    equal = [pair for pair in equal + [pair[::-1] for pair in equal] if not _is_term(pair[1])]
    equal += [(n, n) for kind in (OWL.intersectionOf, OWL.unionOf) for n in graph.subjects(kind)]
    for node, expression in equal + [pair for pair in stated if not _is_term(pair[1])]:
        yield from ((node, member) for member in _members(graph, expression, OWL.intersectionOf))
    for node, expression in equal:
        yield from ((member, node) for member in _members(graph, expression, OWL.unionOf))


def _members(graph: Graph, expression: Any, kind: URIRef) -> Iterator[Any]:
    """Those of an intersection or a union, and of any that is nested in it."""
    cells, seen = list(graph.objects(expression, kind)), set()
    while cells:
        if (cell := cells.pop()) not in seen:  # A damaged list may be a ring.
            seen.add(cell)
            cells += graph.objects(cell, RDF.rest)
            for member in graph.objects(cell, RDF.first):
                yield member
                cells += () if _is_term(member) else graph.objects(member, kind)


class _Texts:
    """A term's texts in one language: English, unless it names too few of the terms."""

    def __init__(self, graph: Graph, nodes: Sequence[Any], name: str) -> None:
        self.graph = graph
        found = (self._found(node, NAMES) for node in nodes)
        uses = Counter(tag for texts in found for tag in {tag for tag, _ in texts} if tag)
        self.language = min(uses, key=lambda tag: (-uses[tag], tag), default="en")
        if 2 * uses["en"] >= uses[self.language]:
            self.language = "en"
        if others := sorted(uses.keys() - {self.language}):
            log.warning(f"{name}: read the labels in {quote(self.language)}, not {listing(others)}")

    def best(self, node: Any, properties: Sequence[URIRef]) -> str:
        """One text, in another language if need be."""
        found = self._found(node, properties)
        own = [text for tag, text in found if tag in (self.language, "")]
        return next(iter(own or [text for _, text in found]), "")

    def every(self, node: Any, properties: Sequence[URIRef]) -> list[str]:
        return [text for tag, text in self._found(node, properties) if tag in (self.language, "")]

    def _found(self, node: Any, properties: Sequence[URIRef]) -> list[tuple[str, str]]:
        """Language and text, in an order that does not depend on the file's."""
        found = []
        for property_ in properties:
            texts = []
            for value in map(self._literal, self.graph.objects(node, property_)):
                if isinstance(value, Literal) and value.strip():
                    language, _, region = (value.language or "").lower().partition("-")
                    texts.append((not language, language, region, value.strip()))
            found += [(language, text) for _, language, _, text in sorted(texts)]  # en, then en-GB.
        return found

    def _literal(self, value: Any) -> Any:
        """A label or a note may be a node of its own, which holds the text."""
        if isinstance(value, Literal):
            return value
        return self.graph.value(value, XL.literalForm) or self.graph.value(value, RDF.value)


def _is_term(node: Any) -> bool:
    return isinstance(node, URIRef) and node not in BUILT_IN


def _is_deprecated(graph: Graph, node: Any) -> bool:
    flags = {flag.lower() for flag in _values(graph, node, [OWL.deprecated])}
    return bool(flags & {"true", "1"}) or (node, RDF.type, OWL.DeprecatedClass) in graph


def _values(graph: Graph, node: Any, properties: Sequence[URIRef]) -> list[str]:
    return sorted(id_of(value) for each in properties for value in graph.objects(node, each))


def id_of(node: Any) -> str:
    return str(node).removeprefix(BASE)


def _words(id_: str) -> str:
    """``http://example.org/tools#HandSaw`` → ``Hand Saw``."""
    end = unquote(re.split(r"[/#:]", id_.rstrip("/#"))[-1]).replace("_", " ")
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", end).strip() or id_


def parse_rdf(text: str, name: str) -> Graph:
    """The syntax is told by content, since an ``.owl`` file may hold any."""
    if XML.match(text):
        syntax, title = "xml", "RDF/XML"
        _check_xml(text, name)
    elif JSON.match(text):
        syntax, title = "json-ld", "JSON-LD"
        _check_json(text, name)
    elif OTHER_OWL.search(text[:10_000]):
        raise PairlabError(f"{name} is in OWL's functional or Manchester syntax. {CONVERT}")
    else:
        syntax, title = "turtle", "Turtle"  # N-Triples is a part of Turtle.
    # rdflib logs a traceback for each ill-formed date or number, and we read neither.
    with quiet(logging.getLogger("rdflib.term")), warnings.catch_warnings(action="ignore"):
        dataset, graph = Dataset(), Graph()
        try:
            if syntax != "json-ld":
                return graph.parse(data=text, format=syntax, publicID=BASE)
            dataset.parse(data=text, format=syntax, publicID=BASE)
        except Exception as error:  # Its parsers raise many kinds, assertions among them.
            line = f", line {error.lines + 1}" if hasattr(error, "lines") else ""
            why = getattr(error, "_why", None) or str(error)[:200]
            raise PairlabError(f"{name}{line}: not valid {title} ({why})") from None
        for *triple, _ in dataset.quads():  # JSON-LD may hold several named graphs.
            graph.add(tuple(triple))  # type: ignore[arg-type]
    return graph


def _check_xml(text: str, name: str) -> None:
    """Refuse entities that name another file, or that expand far beyond the file's size."""
    parser, room = expat.ParserCreate(namespace_separator=" "), GROWTH * len(text)

    def refuse(why: str) -> PairlabError:
        return PairlabError(f"{name}, line {parser.CurrentLineNumber}: {why}")

    def spend(content: str) -> None:
        nonlocal room
        room -= len(content)
        if room < 0:
            raise refuse(f"its entities expand to over {GROWTH} times the size of the file")

    def element(tag: str, attributes: dict[str, str]) -> None:
        if tag == "http://www.w3.org/2002/07/owl# Prefix" or "ontologyIRI" in attributes:
            raise refuse(f"this is OWL/XML, not RDF/XML. {CONVERT}")
        spend("".join(["<>", *attributes.values()]))

    def entity(entity_name: str, is_parameter: int, value: str | None, *_: object) -> None:
        if value is None:
            raise refuse(f"the entity {quote(entity_name)} names another file, which is not read")

    parser.CharacterDataHandler = spend
    parser.StartElementHandler = element
    parser.EntityDeclHandler = entity
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        why = expat.ErrorString(error.code)
        raise PairlabError(f"{name}, line {error.lineno}: not valid XML ({why})") from None


def _check_json(text: str, name: str) -> None:
    """Refuse a context that is given by its address, which rdflib would fetch."""

    def check(members: dict[str, Any]) -> dict[str, Any]:
        contexts = [members.get("@context"), members.get("@import")]
        while contexts:
            context = contexts.pop()
            if isinstance(context, list):
                contexts += context
            elif isinstance(context, str):
                raise PairlabError(
                    f"{name} refers to the context {quote(context)}, which is not fetched. "
                    "Put that context's content in place of its address"
                )
        return members

    try:
        json.loads(text, object_hook=check)
    except json.JSONDecodeError as error:
        raise PairlabError(f"{name}, line {error.lineno}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise PairlabError(f"{name} is nested too deeply to be read") from None
