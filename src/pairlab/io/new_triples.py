"""New terms for a SKOS or OWL file, stated as it states its own. Its triples all stay."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote as percent_encoded
from xml.sax.saxutils import escape, quoteattr

from rdflib import OWL, RDF, RDFS, SKOS, Literal, URIRef
from rdflib.namespace import split_uri

from pairlab.common.messages import log
from pairlab.io.additions import Extended, NewTerm
from pairlab.io.edits import encoded, raw_lines, with_lines
from pairlab.io.file import File
from pairlab.io.rdf import BASE, DESCRIPTIONS, JSON, NAMES, SYNONYMS, XML, hierarchy, parse_rdf
from pairlab.io.reading import quiet
from pairlab.io.terms import PREFIX, Taxonomy, Term

NOT_IN_IRI = re.compile(r'[\s<>"{}|^`\\]')
Statements = dict[URIRef, list[tuple[URIRef, Any]]]
"""Each subject's properties and values."""


class NewTriples:
    """``taken`` holds every id that the file mentions."""

    def __init__(self, file: File, taxonomy: Taxonomy) -> None:
        self.file, self.text, self.taxonomy = file, file.text(), taxonomy
        self.graph = parse_rdf(self.text, file.name)
        self.taken = {_address(n) for n in self.graph.all_nodes() if isinstance(n, URIRef)}
        self.prefixes = dict(re.findall(r"(?im)^\s*@?prefix\s+(\S*):\s*<([^>]*)>", self.text))
        self.prefixes |= dict(re.findall(r'xmlns:([\w.-]+)="([^"&]*)"', self.text[:100_000]))
        with quiet(log):
            self.is_owl = OWL.Class in hierarchy(self.graph, file.name)[1]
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
        statements = self._statements(extended)
        if JSON.match(self.text):
            return encoded(self.file, _json_ld(self.text, statements))
        if XML.match(self.text):
            return encoded(self.file, _xml(self.file.data.decode(self.file.encoding), statements))
        lines = raw_lines(self.file)
        return with_lines(self.file, lines, {len(lines): _turtle(statements, self.prefixes)})

    def _statements(self, extended: Extended) -> Statements:
        edges = [(self.nodes[child], self.nodes[parent]) for child, parent in self.taxonomy.edges]
        up = RDFS.subClassOf if self.is_owl else SKOS.broader
        states_children = 2 * sum((p, SKOS.narrower, c) in self.graph for c, p in edges) > len(
            edges
        )
        uses = Counter(kind for node in self.nodes for kind in self.graph.objects(node, RDF.type))
        kinds = sorted((kind for kind in uses if 2 * uses[kind] > len(self.nodes)), key=str)
        name = self._usual(NAMES, RDFS.label if self.is_owl else SKOS.prefLabel)
        description = self._usual(DESCRIPTIONS, RDFS.comment if self.is_owl else SKOS.definition)
        synonym, language = self._usual(SYNONYMS, SKOS.altLabel), self._language(name)

        found: Statements = defaultdict(list)
        for addition in extended.additions.values():
            term, node = addition.term, _node(addition.term.key)
            if addition.is_new:
                texts = [(name, term.name), (description, term.description)]
                texts += [(synonym, text) for text in term.synonyms]
                found[node] += [(RDF.type, kind) for kind in kinds]
                found[node] += [(p, Literal(text, lang=language)) for p, text in texts if text]
                found[node] += self._schemes(extended.path(term.key))
            for parent in map(_node, addition.parents):
                found[node].append((up, parent))
                if states_children:
                    found[parent].append((SKOS.narrower, node))
        return found

    def _usual(self, properties: Sequence[URIRef], otherwise: URIRef) -> URIRef:
        """The one of these properties that gives the most terms a text."""
        values = ((p, self.graph.value(node, p)) for p in properties for node in self.nodes)
        uses = Counter(p for p, value in values if isinstance(value, Literal))
        return max(uses, key=uses.__getitem__, default=otherwise)

    def _language(self, name: URIRef) -> str | None:
        """That of most of the names that were read."""
        tags: Counter[str | None] = Counter()
        for node, text in zip(self.nodes, self.taxonomy.terms.names, strict=True):
            labels = (
                label for label in self.graph.objects(node, name) if isinstance(label, Literal)
            )
            tags.update(label.language for label in labels if label.strip() == text)
        return max(tags, key=lambda tag: (tags[tag], -len(tag or "")), default=None)

    def _schemes(self, path: list[Term]) -> list[tuple[URIRef, Any]]:
        """A concept is in the schemes of its nearest ancestor that states any."""
        for term in reversed(path):
            if schemes := sorted(self.graph.objects(_node(term.key), SKOS.inScheme), key=str):
                return [(SKOS.inScheme, scheme) for scheme in schemes]
        return []


def _node(id_: str) -> URIRef:
    return URIRef(id_ if ":" in id_ else BASE + id_)


def _address(node: URIRef) -> str:
    return str(node).removeprefix(BASE)


def _turtle(statements: Statements, prefixes: dict[str, str]) -> list[str]:
    """Without prefixes, these lines are N-Triples too."""

    def text(node: Any) -> str:
        if isinstance(node, Literal):
            language = f"@{node.language}" if node.language else ""
            return json.dumps(str(node), ensure_ascii=False) + language
        for prefix, space in prefixes.items():
            if re.fullmatch(re.escape(space) + r"\w+(-\w+)*", node, re.ASCII):
                return f"{prefix}:{str(node).removeprefix(space)}"
        return f"<{_address(node)}>"

    return [f"{text(s)} {text(p)} {text(o)} ." for s, found in statements.items() for p, o in found]


def _xml(source: str, statements: Statements) -> str:
    end = "\r\n" if "\r\n" in source else "\n"
    root = re.search(r"<(?:[\w.-]+:)?RDF\b[^>]*>", source)
    declared = {
        space: prefix
        for prefix, space in re.findall(r'xmlns:([\w.-]+)="([^"]*)"', root[0] if root else "")
    }

    def tag(name: Any) -> tuple[str, str]:
        """The name with a prefix, and its declaration if the file's root has none."""
        space, local = split_uri(name)
        prefix = declared.get(str(space))
        return (f"{prefix}:{local}", "") if prefix else (f"p:{local}", f' xmlns:p="{space}"')

    lines = []
    rdf = "" if declared.get(str(RDF)) == "rdf" else f' xmlns:rdf="{RDF}"'
    for subject, found in statements.items():
        lines.append(f"  <rdf:Description{rdf} rdf:about={quoteattr(_address(subject))}>")
        for property_, value in found:
            name, space = tag(property_)
            if isinstance(value, Literal):
                language = f' xml:lang="{value.language}"' if value.language else ""
                lines.append(f"    <{name}{space}{language}>{escape(str(value))}</{name}>")
            else:
                lines.append(f"    <{name}{space} rdf:resource={quoteattr(_address(value))}/>")
        lines.append("  </rdf:Description>")
    closings = [found.start() for found in re.finditer(r"</(?:[\w.-]+:)?RDF\s*>", source)]
    at = closings[-1] if closings else len(source)
    return source[:at] + "".join(line + end for line in lines) + source[at:]


def _json_ld(source: str, statements: Statements) -> str:
    """Whole IRIs mean the same in any context."""
    nodes = []
    for subject, found in statements.items():
        node: dict[str, Any] = {"@id": _address(subject)}
        for property_, value in found:
            entry = (
                {"@value": str(value)} if isinstance(value, Literal) else {"@id": _address(value)}
            )
            if isinstance(value, Literal) and value.language:
                entry["@language"] = value.language
            node.setdefault(str(property_), []).append(entry)
        nodes.append(node)
    document = json.loads(source)
    if isinstance(document, dict) and isinstance(document.get("@graph"), list):
        document["@graph"] += nodes
    else:
        document = [*(document if isinstance(document, list) else [document]), *nodes]
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"
