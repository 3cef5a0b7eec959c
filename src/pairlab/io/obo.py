"""OBO 1.0 to 1.4: stanzas of ``tag: value {modifiers} ! comment`` lines.

This is no library call because ``obonet`` ends a stanza at a blank line, decodes no escape and
names no line, and ``fastobo`` refuses releases of the Gene Ontology.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote
from pairlab.io.file import File, load
from pairlab.io.terms import Draft, Taxonomy, TaxonomyKind, Term

SYNONYMS = {"synonym", "exact_synonym", "narrow_synonym", "broad_synonym", "related_synonym"}
LINKS = {"is_a", "relationship", "intersection_of"}
KINDS = {"Term", "Typedef", "Instance", "Annotation"}
HEADING = re.compile(r"\[\s*(\w+)\s*\]\s*(?:!.*)?")
STRUCTURE = re.compile(r"\[\w+\]|(?:id|name|def|is_a|relationship|is_obsolete):")
# In a name, as in "Yahoo! Japan" or "2-{amino}ethanol", a bare ! or { is often just text.
AFTER_TEXT = re.compile(
    r'(?<!\S)(?:!|\{(?=\s*+(?:\}|[^\s={}]++\s*+=))(?:"(?:[^"\\]|\\.)*+"|[^{}])*+\}\s*+(?:!|$))'
)
IDENTIFIER = re.compile(r"(?:[^!{\\]++|\\.)*+")
# Some writers escape no inner quote, so the closing one is told by what follows it.
QUOTED = re.compile(
    r'"((?:[^"\\]++|\\.|"(?!(?:\s++[A-Z][\w:]*+(?:\s++[\w:-]++)?)?\s*+(?:[\[{!]|$)))*+)"'
)
STRICTLY_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
CONDITIONAL = re.compile(r"\{[^}]*\bgci_(?:relation|filler)\s*=")  # Holds for some members only.
ESCAPE = re.compile(r"\\(.)")
ESCAPES = {"n": "\n", "t": "\t", "W": " "}


class Clause(NamedTuple):
    """A ``tag: value`` line. A stanza's heading has the tag ``[`` and its kind as the value."""

    line: int
    tag: str
    value: str


@dataclass(frozen=True)
class Ontology:
    """Live terms (id → text), their child → parent edges, and the file's ``data-version``.

    ``outside`` counts the edges that were dropped because the file lacks their parent.
    """

    terms: dict[str, str]
    edges: list[tuple[str, str]]
    version: str
    outside: int = 0


def read_obo(
    path: Path,
    relations: Sequence[str] = ("is_a",),
    definitions: bool = False,
    charset: str | None = None,
) -> Ontology:
    """Obsolete terms are dropped with their edges. A text is the name, then the definition."""
    draft, version = _draft(load(path, charset), relations)
    taxonomy = draft.finish(TaxonomyKind.OBO)
    texts = {
        id_: f"{name}: {description}" if definitions and description else name
        for id_, name, description, _ in taxonomy.terms.rows()
    }
    return Ontology(texts, taxonomy.related(), version, len(draft.outside))


def obo_taxonomy(file: File) -> Taxonomy:
    """The live terms and their ``is_a`` edges."""
    draft, _ = _draft(file, ("is_a",))
    taxonomy = draft.finish(TaxonomyKind.OBO)
    lost = [edge.parent for edge in draft.outside if edge.parent.startswith((*taxonomy.prefixes,))]
    if lost and not file.text().endswith("\n"):
        raise PairlabError(
            f"{file.name} seems to be cut short: it ends within a line, and lacks the parent "
            f"{quote(lost[0])}. If it is whole, end it with a line break"
        )
    return taxonomy


def _draft(file: File, relations: Sequence[str]) -> tuple[Draft, str]:
    """The terms, and the ``data-version``. Several stanzas may speak of one term."""
    draft = Draft(file.name, lambda line: f"{file.name}, line {line}")
    (_, *header), *stanzas = _stanzas(file)
    version = "unversioned"
    for line, tag, value in header:
        if tag == "id":
            raise PairlabError(f"{draft.at(line)}: an id with no [Term] above it")
        version = _plain(value) if tag == "data-version" else version
    terms: dict[str, list[Clause]] = defaultdict(list)
    for stanza in stanzas:
        ids = {_identifier(value): line for line, tag, value in stanza if tag == "id"}
        if len(ids) > 1:
            place = draft.at(list(ids.values())[1])
            raise PairlabError(f"{place}: a second id in one stanza. Put [Term] above it")
        if stanza[0].value == "Term":
            if not any(ids):
                raise PairlabError(f"{draft.at(stanza[0].line)}: this [Term] has no id")
            terms[next(iter(ids))] += stanza
    if not terms:
        raise PairlabError(f"{file.name} has no [Term], so it is no OBO ontology")
    if unknown := [stanza[0].value for stanza in stanzas if stanza[0].value not in KINDS]:
        kinds = listing(sorted(set(unknown)))
        log.warning(f"{file.name}: skipped {count(len(unknown), 'stanza')} of the kind {kinds}")
    for id_, clauses in terms.items():
        _add_term(draft, id_, clauses, relations)
    return draft, version


def _add_term(draft: Draft, id_: str, clauses: list[Clause], relations: Sequence[str]) -> None:
    name, definition, synonyms, links = "", "", [], []
    ids: dict[str, list[str]] = defaultdict(list)
    for line, tag, value in clauses:
        if tag == "name":
            name = _plain(value)
        elif tag == "def":
            definition = _quoted(value, draft.at(line))
        elif tag in SYNONYMS:
            synonyms.append(_quoted(value, draft.at(line)))
        elif tag in ("is_obsolete", "alt_id", "replaced_by"):
            ids[tag].append(_identifier(value))
        elif tag in LINKS and not CONDITIONAL.search(value):
            link = _identifier(value if tag == "relationship" else f"is_a {value}").split(None, 1)
            if len(link) < 2:
                raise PairlabError(f"{draft.at(line)}: this {tag} names no term")
            if tag != "intersection_of" or len(link[1].split()) == 1:  # Only its genus is a parent.
                links.append((link[0], link[1], line))
    if "true" in map(str.lower, ids["is_obsolete"][-1:]):
        draft.obsolete |= dict.fromkeys([*ids["alt_id"], id_], tuple(ids["replaced_by"]))
    else:
        draft.add_term(Term(id_, name or id_, definition, tuple(synonyms)), clauses[0].line)
        draft.aliases |= dict.fromkeys(ids["alt_id"], id_)
    # The published splits depend on this order: is_a first, then as the file has them.
    links.sort(key=lambda link: link[0] != "is_a")
    wanted = {target: line for relation, target, line in links if relation in relations}
    for target in dict.fromkeys(target for _, target, _ in links if target in wanted):
        draft.add_edge(id_, target, wanted[target])


def _quoted(value: str, place: str) -> str:
    """A definition or a synonym. Some writers leave out the quotes."""
    if not value.startswith('"'):
        return _unescape(value.partition(" [")[0].partition(" ! ")[0])
    if not (found := QUOTED.match(value) or STRICTLY_QUOTED.match(value)):
        raise PairlabError(f"{place}: the quote in {quote(value)} is not closed")
    return _unescape(found[1])


def _stanzas(file: File) -> list[list[Clause]]:
    """The header and each stanza, as a heading and its clauses."""
    stanzas = [[Clause(0, "[", "Header")]]
    for number, line in _joined(file.lines()):
        tag, colon, value = line.partition(":")
        if heading := HEADING.fullmatch(line):
            stanzas.append([Clause(number, "[", heading[1].capitalize())])
        elif not colon or line[0] == "[":
            raise PairlabError(
                f"{file.name}, line {number}: {quote(line)} is neither 'tag: value' nor a heading "
                "such as [Term]. Is this a whole OBO file?"
            )
        elif tag not in ("xref", "property_value"):  # Most of a large ontology, and never read.
            stanzas[-1].append(Clause(number, tag.rstrip(), value.lstrip()))
    return stanzas


def _joined(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The lines that say something. One that ends in a backslash goes on in the next."""
    start, begun = 0, ""
    for number, line in enumerate(lines, 1):
        if begun and STRUCTURE.match(line.strip()):  # The backslash was only text, as in C:\.
            yield start, begun
            begun = ""
        start, whole, begun = start if begun else number, (begun[:-1] + line).strip(), ""
        if not whole or whole[0] == "!":
            continue
        if (len(whole) - len(whole.rstrip("\\"))) % 2:
            begun = whole
        else:
            yield start, whole
    if begun:
        yield start, begun


def _plain(value: str) -> str:
    """An unquoted value, without its modifiers and comment."""
    end = AFTER_TEXT.search(value)
    return _unescape(value[: end.start()].rstrip() if end else value)


def _identifier(value: str) -> str:
    """An id, without its modifiers and comment."""
    found = IDENTIFIER.match(value)
    return _unescape(found[0].strip()) if found else ""


def _unescape(text: str) -> str:
    """``\\n``, ``\\t`` and ``\\W`` are white space. Any other escape is the character itself."""
    return ESCAPE.sub(lambda found: ESCAPES.get(found[1], found[1]), text) if "\\" in text else text
