"""New terms for a taxonomy: which of them it lacks, and the key that each one gets."""

import re
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from types import MappingProxyType
from typing import Any, NamedTuple

from pairlab.common.errors import PairlabError
from pairlab.common.messages import quote
from pairlab.io.cells import key
from pairlab.io.codes import parents_by_code
from pairlab.io.headings import is_like
from pairlab.io.terms import PREFIX, Taxonomy, TaxonomyKind, Term

NUMBERED = re.compile(r"(.*?)(\d{1,18})")
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
SPELLINGS: list[Callable[[list[str]], str]] = [  # How an id may spell the words of its name.
    lambda words: "-".join(words).lower(),
    lambda words: "_".join(words).lower(),
    lambda words: "_".join(words).upper(),
    lambda words: "_".join(words),
    lambda words: "".join(word[0].upper() + word[1:] for word in words),
    lambda words: "".join([words[0].lower(), *(word.title() for word in words[1:])]),
]


class NewTerm(NamedTuple):
    """A term to add. ``parents`` are keys of the taxonomy, or other new terms' ids or names."""

    name: str
    parents: Sequence[str]
    id: str = ""
    description: str = ""
    synonyms: Sequence[str] = ()
    cells: Mapping[str, str] = MappingProxyType({})
    """By heading, what goes into the other columns of a table that has them."""


@dataclass
class Addition:
    """A term with the parents that it gains. One that the taxonomy has already is not new."""

    term: Term
    is_new: bool
    parents: list[str] = field(default_factory=list)
    cells: Mapping[str, str] = field(default_factory=dict)


class Extended:
    """A taxonomy as it will be. ``additions`` lists what it gains, parents before children."""

    def __init__(self, taxonomy: Taxonomy, by_id: bool, taken: Collection[str] = ()) -> None:
        self.taxonomy, self.by_id = taxonomy, by_id
        self.terms = {term.key: term for term in taxonomy.terms.rows()}
        self.parents: dict[str, list[str]] = defaultdict(list)
        keys = taxonomy.terms.keys
        for child, parent in taxonomy.related():
            self.parents[child].append(parent)
        self.additions: dict[str, Addition] = {}
        self._keys = {key(alias): keys[row] for alias, row in taxonomy.aliases.items()}
        self._keys |= {key(id_): id_ for id_ in keys}
        self._taken = {*self._keys, *taxonomy.obsolete, *taken}
        self._named: dict[str, list[str]] = defaultdict(list)
        for term in self.terms.values():
            self._named[key(term.name)].append(term.key)
        self._style = _IdStyle(taxonomy, self._taken) if taxonomy.terms.has_ids else None

    def add_all(self, terms: Sequence[NewTerm]) -> list[str]:
        """The key of each term."""
        self._taken |= {key(term.id) for term in terms}
        found: dict[int, str] = {}
        new: dict[str, str] = {}
        while waiting := [row for row in range(len(terms)) if row not in found]:
            for row in waiting:
                term = terms[row]
                parents = [self._keys.get(key(p)) or new.get(key(p), "") for p in term.parents]
                if all(parents):
                    found[row] = new[key(term.id or term.name)] = self._add(term, parents)
            if found.keys().isdisjoint(waiting):
                term = terms[waiting[0]]
                lost = next(p for p in term.parents if key(p) not in self._keys | new)
                raise PairlabError(
                    f"{self.taxonomy.name} has no term {quote(lost)}, the parent of "
                    f"{quote(term.name)}. Is it the taxonomy that the model was fitted on?"
                )
        return [found[row] for row in range(len(terms))]

    def _add(self, term: NewTerm, parents: list[str]) -> str:
        if not term.name.strip() or not parents:
            raise PairlabError(
                f"The new term {quote(term.id or term.name)} needs a name and a parent"
            )
        by_name = self.taxonomy.kind in (TaxonomyKind.PAIRS, TaxonomyKind.PARENTS)
        if self._style is None and not by_name:
            # Without ids a term is its path, so it is a term of its own under each parent.
            paths = [self._link(term, f"{up} > {term.name.strip()}", [up]) for up in parents]
            return paths[0]
        return self._link(term, self._key_of(term, parents), parents)

    def _key_of(self, term: NewTerm, parents: list[str]) -> str:
        if self._style is None:
            return ((term.id if self.by_id else "") or term.name).strip()
        if known := self._keys.get(key(term.id)):
            if key(term.name) not in (key(self.terms[known].name), key(term.id)):
                raise PairlabError(
                    f"{self.taxonomy.name} uses the id {quote(term.id)} for "
                    f"{quote(self.terms[known].name)}. Give {quote(term.name)} another one"
                )
            return known
        if term.id in self.taxonomy.obsolete:
            raise PairlabError(
                f"The id {quote(term.id)} is obsolete. Give {quote(term.name)} another"
            )
        twins = (k for k in self._named[key(term.name)] if set(parents) & set(self.parents[k]))
        if id_ := term.id or next(twins, ""):
            return id_
        candidates = self._style.candidates(term.name, parents[0])
        return next(id_ for id_ in candidates if key(id_) not in self._taken)

    def _link(self, term: NewTerm, id_: str, parents: list[str]) -> str:
        if (known := self._keys.get(key(id_))) is None:
            self.terms[id_] = Term(id_, term.name.strip(), term.description, (*term.synonyms,))
            self.additions[id_] = Addition(self.terms[id_], is_new=True, cells=term.cells)
            self._named[key(term.name)].append(id_)
            self._taken.add(key(id_))
            known = self._keys[key(id_)] = id_
        for parent in parents:
            if known in self.above(parent):
                raise PairlabError(
                    f"{quote(term.name)} cannot go under {quote(parent)}, which it contains"
                )
            if parent not in self.parents[known]:
                self.parents[known].append(parent)
                addition = self.additions.setdefault(known, Addition(self.terms[known], False))
                addition.parents.append(parent)
        return known

    def above(self, id_: str) -> set[str]:
        """A term and all its ancestors."""
        found, step = set(), {id_}
        while step:
            found |= step
            step = {parent for child in step for parent in self.parents[child]} - found
        return found

    def path(self, id_: str) -> list[Term]:
        """From a root down to a term, by first parents."""
        ids = [id_]
        while (parents := self.parents[ids[0]]) and parents[0] not in ids:
            ids.insert(0, parents[0])
        return [self.terms[each] for each in ids]

    def edges(self) -> Iterator[tuple[Term, str]]:
        """Each new edge's child, and its parent's key."""
        return ((a.term, parent) for a in self.additions.values() for parent in a.parents)


class _IdStyle:
    """Makes ids like a taxonomy's own: the next number, a UUID, or the words of the name."""

    def __init__(self, taxonomy: Taxonomy, taken: Collection[str]) -> None:
        self.name, ids, edges = taxonomy.name, taxonomy.terms.keys, taxonomy.edges.tolist()
        by_code = set(enumerate(parents_by_code(ids) or ()))
        spelled = sum((child, parent) in by_code for child, parent in edges)
        steps = [ids[c].removeprefix(ids[p]) for c, p in edges if ids[c].startswith(ids[p])]
        extends = 3 * len(steps) > 2 * len(edges)
        # What stands between a parent's id and the count of its children, if ids are built so.
        counted = [re.fullmatch(r"([-_/:])\d+|[1-9]", step) for step in steps]
        self.joint = _usual([found and (found[1] or "") for found in counted]) if extends else None
        # An id is the file's own affair, but somebody gives out the codes of a classification.
        roles = [role for role in ("id", "codes", "levels") if role in taxonomy.columns]
        heading = taxonomy.columns[roles[0]][-1] if roles else "id"
        is_own = self.joint is not None and is_like(heading, "id")
        is_outline = "depth" in taxonomy.columns or "indent" in taxonomy.columns
        is_read = taxonomy.kind is TaxonomyKind.CODES and not is_outline
        self.is_code = is_read or (not is_own and (extends or 3 * spelled > 2 * len(edges)))

        self.prefix = _usual([found[0] if (found := PREFIX.match(i)) else "" for i in ids]) or ""
        own = [term for term in taxonomy.terms.rows() if term.key.startswith(self.prefix)]
        ends = [term.key.removeprefix(self.prefix) for term in own]
        self.is_uuid = _usual([bool(UUID.fullmatch(end)) for end in ends])
        self.stem = _usual([found and found[1] for found in map(NUMBERED.fullmatch, ids)])
        used = [f[2] for f in map(NUMBERED.fullmatch, taken) if f and f[1] == self.stem]
        self.width = max((len(digits) for digits in used if digits[0] == "0"), default=1)
        self.numbers = count(max(map(int, used), default=0) + 1)
        words = [_words(term.name) for term in own]
        fits = [sum(map(str.__eq__, map(spell, words), ends)) for spell in SPELLINGS]
        is_spelled = self.prefix or 2 * max(fits) > len(own)
        self.spell = SPELLINGS[fits.index(max(fits))] if is_spelled else None

    def candidates(self, name: str, parent: str) -> Iterator[str]:
        """Ids for a term, of which the first unused one is taken."""
        if self.is_code:
            raise self._no_id(name, parent, "spell their parents")
        if self.joint is not None:
            return (f"{parent}{self.joint}{n}" for n in count(1))
        if self.is_uuid:
            seeds = (f"{parent}/{name}/{n}" for n in count())
            return (self.prefix + str(uuid.uuid5(uuid.NAMESPACE_URL, seed)) for seed in seeds)
        if self.stem is not None:
            return (f"{self.stem}{n:0{self.width}}" for n in self.numbers)
        if spell := self.spell:
            return (self.prefix + spell(_words(name) + [str(n)] * (n > 1)) for n in count(1))
        raise self._no_id(name, parent, "follow no known rule")

    def _no_id(self, name: str, parent: str, why: str) -> PairlabError:
        return PairlabError(
            f"No id can be made up for {quote(name)}: the ids of {self.name} {why}. Give it one "
            f"that belongs under {quote(parent)}, in a column 'id' of the new terms"
        )


def _usual(values: list[Any]) -> Any:
    """The value that most of these are, if any."""
    value, uses = Counter(values).most_common(1)[0]
    return value if 2 * uses > len(values) else None


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name) or ["term"]
