"""Read any OBO ontology."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote
from pairlab.io import obo_syntax as syntax
from pairlab.io.draft import Draft
from pairlab.io.terms import Taxonomy, TaxonomyKind
from pairlab.io.text import File, load

SYNONYMS = {"synonym", "exact_synonym", "narrow_synonym", "broad_synonym", "related_synonym"}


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
class _Term:
    """What all the stanzas with one id say. ``links`` holds relation, target and line."""

    line: int
    name: str = ""
    escaped_definition: str = ""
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
    texts = dict(zip(ids, taxonomy.terms.names, strict=True))
    if definitions:
        for id_ in ids:
            # The published runs read an escaped line break as "n", so these texts still do.
            if definition := syntax.ESCAPE.sub(r"\1", stanzas[id_].escaped_definition):
                texts[id_] += f": {definition}"
    edges = [(ids[child], ids[parent]) for child, parent in taxonomy.edges.tolist()]
    return Ontology(texts, edges, version, len(draft.outside))


def obo_taxonomy(file: File) -> Taxonomy:
    """The live terms and their ``is_a`` edges."""
    return _draft(_parse(file.lines(), file.name)[0], file.name, ("is_a",)).finish(TaxonomyKind.OBO)


def _draft(stanzas: dict[str, _Term], name: str, relations: Sequence[str]) -> Draft:
    draft = Draft(name, lambda line: f"{name}, line {line}")
    for id_, term in stanzas.items():
        if term.obsolete:
            draft.obsolete |= dict.fromkeys([*term.alt_ids, id_], tuple(term.replaced_by))
        else:
            definition = syntax.unescape(term.escaped_definition)
            draft.add_term(id_, term.name or id_, term.line, definition, term.synonyms)
            draft.aliases |= dict.fromkeys(term.alt_ids, id_)
        # The published splits depend on this order: is_a first, then as the file has them.
        links = sorted(term.links, key=lambda link: link[0] != "is_a")
        wanted = {target: line for relation, target, line in links if relation in relations}
        for target in dict.fromkeys(target for _, target, _ in links):
            if target in wanted:
                draft.add_edge(id_, target, wanted[target])
    return draft


def _parse(lines: Iterable[str], name: str) -> tuple[dict[str, _Term], str]:
    """Each term by id, and the ``data-version``."""
    terms: dict[str, _Term] = {}
    version, heading = "unversioned", None
    stanza: list[syntax.Clause] = []
    kinds: Counter[str] = Counter()
    for clause in syntax.clauses(lines, name):
        if clause.tag == "[":
            _add_stanza(terms, heading, stanza, name)
            heading, stanza = clause, []
            kinds[clause.value] += 1
        elif heading:
            stanza.append(clause)
        elif clause.tag == "data-version":
            version = syntax.plain(clause.value)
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
    terms: dict[str, _Term], heading: syntax.Clause | None, stanza: list[syntax.Clause], name: str
) -> None:
    ids = {syntax.identifier(value): line for line, tag, value in stanza if tag == "id"}
    if len(ids) > 1:
        line = list(ids.values())[1]
        raise PairlabError(f"{name}, line {line}: a second id in one stanza. Put [Term] above it")
    if heading is None or heading.value != "Term":
        return
    if not any(ids):
        raise PairlabError(f"{name}, line {heading.line}: this [Term] has no id")
    term = terms.setdefault(next(iter(ids)), _Term(heading.line))
    for line, tag, value in stanza:
        if tag == "name":
            term.name = syntax.plain(value)
        elif tag == "def":
            term.escaped_definition = _quoted(value, name, line)
        elif tag in SYNONYMS:
            term.synonyms.append(syntax.unescape(_quoted(value, name, line)))
        elif tag == "is_obsolete":
            term.obsolete = syntax.identifier(value).lower() == "true"
        elif tag == "alt_id":
            term.alt_ids.append(syntax.identifier(value))
        elif tag == "replaced_by":
            term.replaced_by.append(syntax.identifier(value))
        elif tag in ("is_a", "relationship"):
            link = syntax.identifier(f"is_a {value}" if tag == "is_a" else value).split(None, 1)
            if len(link) < 2:
                raise PairlabError(f"{name}, line {line}: this {tag} names no term")
            term.links.append((link[0], link[1], line))


def _quoted(value: str, name: str, line: int) -> str:
    """A definition or a synonym, still escaped. Some writers leave out the quotes."""
    if not value.startswith('"'):
        return value.partition(" [")[0].partition(" ! ")[0]
    if (text := syntax.quoted(value)) is None:
        raise PairlabError(f"{name}, line {line}: the quote in {quote(value)} is not closed")
    return text
