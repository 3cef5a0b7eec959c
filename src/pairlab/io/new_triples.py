"""New terms for a SKOS or OWL file, stated as it states its own. Its triples all stay."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote as percent_encoded
from xml.sax.saxutils import escape, quoteattr

from rdflib import OWL, RDF, RDFS, SKOS, Literal, URIRef
from rdflib.namespace import split_uri

from pairlab.io.additions import Extended, NewTerm
from pairlab.io.edits import encoded, raw_lines, with_lines
from pairlab.io.file import File
from pairlab.io.rdf import BASE, DESCRIPTIONS, JSON, NAMES, SYNONYMS, XML, parse_rdf
from pairlab.io.terms import PREFIX, Taxonomy

Statements = dict[URIRef, list[tuple[URIRef, Any]]]
"""Each subject's properties and values."""


class NewTriples:
    """``taken`` holds every id that the file mentions."""

    def __init__(self, file: File, taxonomy: Taxonomy) -> None:
        self.file, self.text, self.taxonomy = file, file.text(), taxonomy
        self.graph = parse_rdf(self.text, file.name)
        self.taken = {
            str(node).removeprefix(BASE)
            for node in self.graph.all_nodes()
            if isinstance(node, URIRef)
        }
        self.prefixes = dict(re.findall(r"(?im)^\s*@?prefix\s+(\S*):\s*<([^>]*)>", self.text))
        self.prefixes |= dict(re.findall(r'xmlns:([\w.-]+)="([^"&]*)"', self.text[:100_000]))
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
        return re.sub(
            r'[\s<>"{}|^`\\]',
            lambda found: percent_encoded(found[0]),
            id_ if colon else self.namespace + id_,
        )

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
        graph, edges = self.graph, [(self.nodes[c], self.nodes[p]) for c, p in self.taxonomy.edges]
        is_owl = 2 * sum(
            (c, RDFS.subClassOf, None) in graph or (c, RDF.type, OWL.Class) in graph
            for c, _ in edges
        ) > len(edges)
        is_owl = is_owl and not any((c, SKOS.broader, p) in graph for c, p in edges[:100])
        kinds = Counter(kind for node in self.nodes for kind in graph.objects(node, RDF.type))
        states_children = 2 * sum((p, SKOS.narrower, c) in graph for c, p in edges) > len(edges)
        name = self._usual(NAMES, RDFS.label if is_owl else SKOS.prefLabel)
        description = self._usual(DESCRIPTIONS, RDFS.comment if is_owl else SKOS.definition)
        synonym = self._usual(SYNONYMS, SKOS.altLabel)
        named = zip(self.nodes, self.taxonomy.terms.names, strict=True)
        tags = Counter(
            v.language
            for node, text in named
            for v in graph.objects(node, name)
            if isinstance(v, Literal) and v.strip() == text
        )
        language = max(tags, key=lambda tag: (tags[tag], -len(tag or "")), default=None)

        found: Statements = {}
        for addition in extended.additions.values():
            term, node = addition.term, _node(addition.term.key)
            own = found.setdefault(node, [])
            if addition.is_new:
                own += [
                    (RDF.type, kind)
                    for kind in sorted(kinds, key=str)
                    if 2 * kinds[kind] > len(self.nodes)
                ]
                texts = [
                    (name, term.name),
                    (description, term.description),
                    *((synonym, s) for s in term.synonyms),
                ]
                own += [
                    (property_, Literal(text, lang=language)) for property_, text in texts if text
                ]
                nearest = (_node(up.key) for up in extended.path(term.key)[::-1])
                schemes = next(
                    filter(
                        None, (sorted(graph.objects(up, SKOS.inScheme), key=str) for up in nearest)
                    ),
                    [],
                )
                own += [(SKOS.inScheme, scheme) for scheme in schemes]
            for parent in map(_node, addition.parents):
                own.append((RDFS.subClassOf if is_owl else SKOS.broader, parent))
                if states_children:
                    found.setdefault(parent, []).append((SKOS.narrower, node))
        return found

    def _usual(self, properties: Sequence[URIRef], otherwise: URIRef) -> URIRef:
        """The one of these properties that gives the most terms a text."""
        uses = Counter(
            p
            for p in properties
            for node in self.nodes
            if isinstance(self.graph.value(node, p), Literal)
        )
        return max(uses, key=uses.__getitem__, default=otherwise)


def _node(id_: str) -> URIRef:
    return URIRef(id_ if ":" in id_ else BASE + id_)


def _address(node: URIRef) -> str:
    return str(node).removeprefix(BASE)


def _turtle(statements: Statements, prefixes: dict[str, str]) -> list[str]:
    """Without prefixes, these lines are N-Triples too."""

    def text(node: Any) -> str:
        if isinstance(node, Literal):
            return json.dumps(str(node), ensure_ascii=False) + (
                f"@{node.language}" if node.language else ""
            )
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
            text = {"@value": str(value)} | (
                {"@language": value.language} if getattr(value, "language", None) else {}
            )
            node.setdefault(str(property_), []).append(
                text if isinstance(value, Literal) else {"@id": _address(value)}
            )
        nodes.append(node)
    document = json.loads(source)
    if isinstance(document, dict) and isinstance(document.get("@graph"), list):
        document["@graph"] += nodes
    else:
        document = [*(document if isinstance(document, list) else [document]), *nodes]
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"
