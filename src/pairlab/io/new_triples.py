"""New terms for a SKOS or OWL file, stated as it states its own. Its triples all stay."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote as percent_encoded

from rdflib import OWL, RDF, RDFS, SKOS, Graph, Literal, URIRef

from pairlab.common.messages import log
from pairlab.io import rdf
from pairlab.io.additions import Extended, NewTerm
from pairlab.io.edits import encoded, raw_lines, with_lines
from pairlab.io.file import File
from pairlab.io.reading import quiet
from pairlab.io.terms import PREFIX, Taxonomy, Term

NOT_IN_IRI = re.compile(r'[\s<>"{}|^`\\]')


class NewTriples:
    """``taken`` holds every id that the file mentions."""

    def __init__(self, file: File, taxonomy: Taxonomy) -> None:
        self.file, self.text, self.taxonomy = file, file.text(), taxonomy
        self.graph = rdf.parse_rdf(self.text, file.name)
        self.taken = {rdf.id_of(n) for n in self.graph.all_nodes() if isinstance(n, URIRef)}
        self.prefixes = dict(re.findall(r"(?i)(?<!\S)@?prefix\s+(\S*):\s*<([^>]*)>", self.text))
        self.prefixes |= dict(re.findall(r'xmlns:([\w.-]+)="([^"&]*)"', self.text[:100_000]))
        with quiet(log):
            self.is_owl = OWL.Class in rdf.hierarchy(self.graph, file.name)[1]
        self.nodes = [_node(id_) for id_ in taxonomy.terms.keys]
        spaces = Counter(found[0] for id_ in taxonomy.terms.keys if (found := PREFIX.match(id_)))
        self.namespace = max(spaces, key=spaces.__getitem__, default="")

    def with_iri(self, term: NewTerm, terms: Sequence[NewTerm]) -> NewTerm:
        """An id such as ``n7`` or ``ex:n7`` must become an IRI, also where it is a parent."""
        ids = {other.id for other in terms}
        parents = [self._iri(parent) if parent in ids else parent for parent in term.parents]
        return term._replace(id=term.id and self._iri(term.id), parents=parents)

    def _iri(self, id_: str) -> str:
        prefix, colon, rest = id_.partition(":")
        if id_ in self.taken or id_ in self.taxonomy.aliases:
            return id_
        if colon and prefix in self.prefixes:
            id_ = self.prefixes[prefix] + rest
        iri = id_ if colon else self.namespace + id_
        return NOT_IN_IRI.sub(lambda found: percent_encoded(found[0]), iri)

    def added(self, extended: Extended) -> bytes:
        """The file's content with the additions."""
        new = Graph("SimpleMemory", bind_namespaces="core")
        for prefix, space in self.prefixes.items():
            new.bind(prefix, space)
        for triple in self._triples(extended):  # A relative id stays relative.
            s, p, o = (URIRef(rdf.id_of(n)) if isinstance(n, URIRef) else n for n in triple)
            new.add((s, p, o))
        if rdf.JSON.match(self.text):
            return encoded(self.file, _with_json_ld(self.text, new))
        if rdf.XML.match(self.text):
            return encoded(self.file, _with_xml(self.file.data.decode(self.file.encoding), new))
        lines, text = raw_lines(self.file), new.serialize(format="ttl" if self.prefixes else "nt")
        return with_lines(self.file, lines, {len(lines): text.strip().split("\n")})

    def _triples(self, extended: Extended) -> Iterator[tuple[Any, Any, Any]]:
        edges = [(self.nodes[child], self.nodes[parent]) for child, parent in self.taxonomy.edges]
        downward = sum((parent, SKOS.narrower, child) in self.graph for child, parent in edges)
        uses = Counter(kind for node in self.nodes for kind in self.graph.objects(node, RDF.type))
        kinds = sorted((kind for kind in uses if 2 * uses[kind] > len(self.nodes)), key=str)
        name = self._usual(rdf.NAMES, RDFS.label if self.is_owl else SKOS.prefLabel)
        description = self._usual(
            rdf.DESCRIPTIONS, RDFS.comment if self.is_owl else SKOS.definition
        )
        synonym, language = self._usual(rdf.SYNONYMS, SKOS.altLabel), self._language()

        for addition in extended.additions.values():
            term, node = addition.term, _node(addition.term.key)
            if addition.is_new:
                texts = [(name, term.name), (description, term.description)]
                texts += [(synonym, text) for text in term.synonyms]
                yield from ((node, RDF.type, kind) for kind in kinds)
                yield from ((node, p, Literal(text, lang=language)) for p, text in texts if text)
                for scheme in self._schemes(extended.path(term.key)):
                    yield node, SKOS.inScheme, scheme
            for parent in map(_node, addition.parents):
                yield node, RDFS.subClassOf if self.is_owl else SKOS.broader, parent
                if 2 * downward > len(edges):
                    yield parent, SKOS.narrower, node

    def _usual(self, properties: Sequence[URIRef], otherwise: URIRef) -> URIRef:
        """The one of these properties that gives the most terms a text."""
        values = ((p, self.graph.value(node, p)) for p in properties for node in self.nodes)
        uses = Counter(p for p, value in values if isinstance(value, Literal))
        return max(uses, key=uses.__getitem__, default=otherwise)

    def _language(self) -> str | None:
        """That of most of the names that were read."""
        names = set(self.taxonomy.terms.names)
        texts = (value for value in self.graph.objects() if isinstance(value, Literal))
        tags = Counter(text.language for text in texts if text.strip() in names)
        return max(tags, key=lambda tag: (tags[tag], -len(tag or "")), default=None)

    def _schemes(self, path: list[Term]) -> list[Any]:
        """A concept is in the schemes of its nearest ancestor that states any."""
        stated = (self.graph.objects(_node(term.key), SKOS.inScheme) for term in reversed(path))
        return next(filter(None, (sorted(schemes, key=str) for schemes in stated)), [])


def _node(id_: str) -> URIRef:
    return URIRef(id_ if ":" in id_ else rdf.BASE + id_)


def _with_xml(source: str, new: Graph) -> str:
    """The new descriptions go before the end, and declare the namespaces that they use."""
    text = new.serialize(format="xml")
    _, spaces, body, _ = re.split(r"(?s)<rdf:RDF(.*?)>\n(.*)</rdf:RDF>", text)
    body = body.replace("<rdf:Description", " ".join(["<rdf:Description", *spaces.split()]))
    closings = [found.start() for found in re.finditer(r"</(?:[\w.-]+:)?RDF\s*>", source)]
    at = closings[-1] if closings else len(source)
    return source[:at] + body.replace("\n", "\r\n" if "\r\n" in source else "\n") + source[at:]


def _with_json_ld(source: str, new: Graph) -> str:
    """Whole IRIs mean the same in any context."""
    document = json.loads(source)
    nodes = sorted(json.loads(new.serialize(format="json-ld")), key=lambda node: node["@id"])
    if isinstance(document, dict) and isinstance(document.get("@graph"), list):
        document["@graph"] += nodes
    else:
        document = [*(document if isinstance(document, list) else [document]), *nodes]
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"
