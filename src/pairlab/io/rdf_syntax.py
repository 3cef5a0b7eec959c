"""Turtle, N-Triples, RDF/XML or JSON-LD as a graph. Nothing is fetched."""

import json
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.parsers import expat

from pairlab.common.errors import PairlabError
from pairlab.common.messages import quote

BASE = "file:///"  # For relative ids, which would otherwise get the current folder.
GROWTH = 20  # Entities that shorten addresses make a real file two or three times as long.
XML = re.compile(r"\s*<(?:[?!]|[\w:.-]+\s)")
JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
OTHER_OWL = re.compile(r"^(?:Prefix|Ontology)\s*(?:\(|:\s)", re.MULTILINE)
CONVERT = "Save it as RDF/XML or Turtle, as Protégé's 'Save as' does"


def parse_rdf(text: str, name: str) -> Any:
    """An ``rdflib`` graph. The syntax is told by content, since an ``.owl`` file may hold any."""
    import rdflib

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
    with _quiet():
        dataset, graph = rdflib.Dataset(), rdflib.Graph()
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


@contextmanager
def _quiet() -> Iterator[None]:
    """rdflib logs a traceback for each ill-formed date or number, and we read neither."""

    def drop(record: logging.LogRecord) -> bool:
        return False

    logger = logging.getLogger("rdflib.term")
    logger.addFilter(drop)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.removeFilter(drop)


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
