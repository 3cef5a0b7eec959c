"""OBO 1.0 to 1.4: stanzas of ``tag: value {modifiers} ! comment`` lines.

This is no library call because ``obonet`` ends a stanza at a blank line, decodes no escape and
names no line, and ``fastobo`` refuses releases of the Gene Ontology.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote
from pairlab.io.file import File, load
from pairlab.io.terms import Draft, Taxonomy, TaxonomyKind, Term

SYNONYMS = {"synonym", "exact_synonym", "narrow_synonym", "broad_synonym", "related_synonym"}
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


@dataclass(slots=True)
class _Stanza:
    """What all the stanzas with one id say. ``links`` holds relation, target and line."""

    line: int
    name: str = ""
    definition: str = ""
    obsolete: bool = False
    synonyms: list[str] = field(default_factory=list)
    alt_ids: list[str] = field(default_factory=list)
    replaced_by: list[str] = field(default_factory=list)
    links: list[tuple[str, str, int]] = field(default_factory=list)


def read_obo(
    path: Path,
    relations: Sequence[str] = ("is_a",),
    definitions: bool = False,
    charset: str | None = None,
) -> Ontology:
    """Obsolete terms are dropped with their edges. A text is the name, then the definition."""
    file = load(path, charset)
    stanzas, version = _parse(file.lines(), file.name)
    draft = _draft(stanzas, file.name, relations)
    taxonomy = draft.finish(TaxonomyKind.OBO)
    ids = taxonomy.terms.keys
    texts = {
        term.key: f"{term.name}: {term.description}"
        if definitions and term.description
        else term.name
        for term in taxonomy.terms.rows()
    }
    edges = [(ids[child], ids[parent]) for child, parent in taxonomy.edges.tolist()]
    return Ontology(texts, edges, version, len(draft.outside))


def obo_taxonomy(file: File) -> Taxonomy:
    """The live terms and their ``is_a`` edges."""
    draft = _draft(_parse(file.lines(), file.name)[0], file.name, ("is_a",))
    taxonomy = draft.finish(TaxonomyKind.OBO)
    lost = [edge.parent for edge in draft.outside if edge.parent.startswith((*taxonomy.prefixes,))]
    if lost and not file.text().endswith("\n"):
        raise PairlabError(
            f"{file.name} seems to be cut short: it ends within a line, and lacks the parent "
            f"{quote(lost[0])}. If it is whole, end it with a line break"
        )
    return taxonomy


def _draft(stanzas: dict[str, _Stanza], name: str, relations: Sequence[str]) -> Draft:
    draft = Draft(name, lambda line: f"{name}, line {line}")
    for id_, term in stanzas.items():
        if term.obsolete:
            draft.obsolete |= dict.fromkeys([*term.alt_ids, id_], tuple(term.replaced_by))
        else:
            draft.add_term(
                Term(id_, term.name or id_, term.definition, (*term.synonyms,)), term.line
            )
            draft.aliases |= dict.fromkeys(term.alt_ids, id_)
        # The published splits depend on this order: is_a first, then as the file has them.
        links = sorted(term.links, key=lambda link: link[0] != "is_a")
        wanted = {target: line for relation, target, line in links if relation in relations}
        for target in dict.fromkeys(target for _, target, _ in links):
            if target in wanted:
                draft.add_edge(id_, target, wanted[target])
    return draft


def _parse(lines: Iterable[str], name: str) -> tuple[dict[str, _Stanza], str]:
    """Each term by id, and the ``data-version``."""
    terms: dict[str, _Stanza] = {}
    version, heading = "unversioned", None
    stanza: list[Clause] = []
    kinds: Counter[str] = Counter()
    for clause in _clauses(lines, name):
        if clause.tag == "[":
            _add_stanza(terms, heading, stanza, name)
            heading, stanza = clause, []
            kinds[clause.value] += 1
        elif heading:
            stanza.append(clause)
        elif clause.tag == "data-version":
            version = _plain(clause.value)
        elif clause.tag == "id":
            raise PairlabError(f"{name}, line {clause.line}: an id with no [Term] above it")
    _add_stanza(terms, heading, stanza, name)
    if not terms:
        raise PairlabError(f"{name} has no [Term], so it is no OBO ontology")
    if unknown := sorted(kinds.keys() - {"Term", "Typedef", "Instance", "Annotation"}):
        skipped = count(sum(kinds[kind] for kind in unknown), "stanza")
        log.warning(f"{name}: skipped {skipped} of an unknown kind: {listing(unknown)}")
    return terms, version


def _add_stanza(
    terms: dict[str, _Stanza], heading: Clause | None, stanza: list[Clause], name: str
) -> None:
    ids = {_identifier(value): line for line, tag, value in stanza if tag == "id"}
    if len(ids) > 1:
        line = list(ids.values())[1]
        raise PairlabError(f"{name}, line {line}: a second id in one stanza. Put [Term] above it")
    if heading is None or heading.value != "Term":
        return
    if not any(ids):
        raise PairlabError(f"{name}, line {heading.line}: this [Term] has no id")
    term = terms.setdefault(next(iter(ids)), _Stanza(heading.line))
    for line, tag, value in stanza:
        if tag == "name":
            term.name = _plain(value)
        elif tag == "def":
            term.definition = _quoted(value, name, line)
        elif tag in SYNONYMS:
            term.synonyms.append(_quoted(value, name, line))
        elif tag == "is_obsolete":
            term.obsolete = _identifier(value).lower() == "true"
        elif tag == "alt_id":
            term.alt_ids.append(_identifier(value))
        elif tag == "replaced_by":
            term.replaced_by.append(_identifier(value))
        elif CONDITIONAL.search(value):
            continue
        elif tag == "intersection_of" and len(genus := _identifier(value).split()) == 1:
            term.links.append(("is_a", genus[0], line))
        elif tag in ("is_a", "relationship"):
            link = _identifier(f"is_a {value}" if tag == "is_a" else value).split(None, 1)
            if len(link) < 2:
                raise PairlabError(f"{name}, line {line}: this {tag} names no term")
            term.links.append((link[0], link[1], line))


def _quoted(value: str, name: str, line: int) -> str:
    """A definition or a synonym. Some writers leave out the quotes."""
    if not value.startswith('"'):
        return _unescape(value.partition(" [")[0].partition(" ! ")[0])
    if not (found := QUOTED.match(value) or STRICTLY_QUOTED.match(value)):
        raise PairlabError(f"{name}, line {line}: the quote in {quote(value)} is not closed")
    return _unescape(found[1])


def _clauses(lines: Iterable[str], name: str) -> Iterator[Clause]:
    """Every heading and clause. Blank lines and comments mean nothing."""
    for number, line in _joined(lines):
        if line[0] == "[" and (heading := HEADING.fullmatch(line)):
            yield Clause(number, "[", heading[1].capitalize())
            continue
        tag, colon, value = line.partition(":")
        if not colon or line[0] == "[":
            raise PairlabError(
                f"{name}, line {number}: {quote(line)} is neither 'tag: value' nor a heading such "
                "as [Term]. Is this a whole OBO file?"
            )
        yield Clause(number, tag.rstrip(), value.lstrip())


def _joined(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The lines that say something. One that ends in a backslash goes on in the next."""
    start = 0
    parts: list[str] = []
    for number, raw in enumerate(lines, 1):
        line = raw.strip()
        if parts and STRUCTURE.match(line):  # The backslash was only text, as in C:\.
            yield start, "".join(parts) + "\\"
            parts = []
        if not parts and (not line or line[0] == "!"):
            continue
        if not parts:
            start = number
        text = raw.rstrip() if parts else line
        if line.endswith("\\") and (len(line) - len(line.rstrip("\\"))) % 2:
            parts.append(text[:-1])
        elif parts:
            if whole := "".join([*parts, text]).strip():
                yield start, whole
            parts = []
        else:
            yield number, line
    if parts:
        yield start, "".join(parts) + "\\"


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
