"""Read any OBO ontology."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pairlab.common.errors import DAMAGE, PairlabError
from pairlab.common.files import read_text

QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')


@dataclass(frozen=True)
class Ontology:
    """Live terms (id → text), their child → parent edges, and the file's ``data-version``."""

    terms: dict[str, str]
    edges: list[tuple[str, str]]
    version: str


def read_obo(
    path: Path, relations: Sequence[str] = ("is_a",), definitions: bool = False
) -> Ontology:
    """Obsolete terms are dropped with their edges. A text is the name, then the definition."""
    import obonet

    try:
        text = read_text(path)
        if not text.endswith("\n"):
            raise ValueError("it ends in the middle of a line, as a truncated file does")
        # obonet needs a header, and logs a warning if that names no ontology.
        header = "ontology: unnamed\n" + ("\n" if text.lstrip().startswith("[") else "")
        graph = obonet.read_obo(io.StringIO(header + text), ignore_obsolete=False)
    except DAMAGE as error:
        raise PairlabError(f"{path} is not a whole OBO file: {error}") from error

    terms = {}
    for term, tags in graph.nodes(data=True):
        if tags and tags.get("is_obsolete") != "true":
            terms[term] = tags.get("name", term)
            if definitions and (quoted := QUOTED.match(tags.get("def", ""))):
                terms[term] += ": " + re.sub(r"\\(.)", r"\1", quoted[1])
    edges = []
    for child, parent, relation in graph.edges(keys=True):
        if relation not in relations:
            continue
        if not graph.nodes[parent]:
            raise PairlabError(
                f"{path}: {child} {relation} {parent}, but the file defines no such term. "
                "Is it truncated?"
            )
        if child in terms and parent in terms:
            edges.append((child, parent))
    return Ontology(terms, edges, graph.graph.get("data-version", "unversioned"))
