"""Join a table of items, as ``--items`` names it, to a taxonomy."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log, quote
from pairlab.io.table import key
from pairlab.io.terms import Taxonomy, TaxonomyKind, Terms


class _Term(NamedTuple):
    """A term of the result, with its row in the taxonomy and its row in the items."""

    key: str
    name: str
    description: str
    synonyms: tuple[str, ...]
    term: int | None
    item: int | None


def described(taxonomy: Taxonomy, items: Terms) -> Taxonomy:
    """Terms get their items' texts. An item that is in no edge becomes a term too."""
    terms = taxonomy.terms
    rows = _distinct(items)
    found = _item_of_each_term(taxonomy, items, rows)
    _refuse_a_mismatch(taxonomy, items, found)
    extra = sorted(set(rows.values()) - set(found))
    if extra:
        log.warning(f"Kept {count(len(extra), 'item')} with no edge (first: {items.at(extra[0])})")
    used = {name for names in items.columns.values() for name in names}
    if ignored := [name for name in items.others if name not in used]:
        log.warning(f"--items: ignored {count(len(ignored), 'column')}: {listing(ignored)}")

    joined = [_joined(terms, term, items, item) for term, item in enumerate(found)]
    joined += [_Term(*_texts(items, item), None, item) for item in extra]
    if taxonomy.kind is TaxonomyKind.PAIRS:
        joined.sort(key=lambda each: key(each.key))
    moved = {each.term: row for row, each in enumerate(joined)}

    def at(row: int) -> str:
        term, item = joined[row].term, joined[row].item
        return terms.at(term or 0) if item is None else items.at(item)

    keys, names, descriptions, synonyms, *_ = map(list, zip(*joined, strict=True))
    has_ids = terms.has_ids or (items.has_ids and taxonomy.kind is not TaxonomyKind.PATHS)
    return replace(
        taxonomy,
        terms=Terms(keys, names, descriptions, synonyms, at, has_ids),
        edges=np.array([moved[term] for term in range(len(terms))], np.int64)[taxonomy.edges],
        aliases={alias: moved[term] for alias, term in taxonomy.aliases.items()},
        columns=taxonomy.columns | {f"item {role}": used for role, used in items.columns.items()},
    )


def _texts(terms: Terms, row: int) -> tuple[str, str, str, tuple[str, ...]]:
    return terms.keys[row], terms.names[row], terms.descriptions[row], terms.synonyms[row]


def _joined(terms: Terms, term: int, items: Terms, item: int | None) -> _Term:
    """Where both give a name or a description, the item's is used."""
    id_, name, description, synonyms = _texts(terms, term)
    if item is not None:
        if items.names[item] != items.keys[item]:
            name = items.names[item]
        description = items.descriptions[item] or description
        synonyms = tuple(dict.fromkeys(synonyms + items.synonyms[item]))
    return _Term(id_, name, description, synonyms, term, item)


def _refuse_a_mismatch(taxonomy: Taxonomy, items: Terms, found: list[int | None]) -> None:
    terms = taxonomy.terms
    only_ids = items.has_ids and terms.names == terms.keys
    if only_ids and None in found:
        row = found.index(None)
        raise PairlabError(
            f"{terms.at(row)}: {quote(terms.keys[row])} is not among the ids of --items, which "
            f"start with {quote(items.keys[0])} ({items.at(0)}). Add a row for it there"
        )
    if all(item is None for item in found):
        raise PairlabError(
            f"No item, such as {quote(items.keys[0])} ({items.at(0)}), is a term of "
            f"{taxonomy.name}, such as {quote(terms.keys[0])}"
        )


def _distinct(items: Terms) -> dict[str, int]:
    """The row of each key. A key may stand twice only with the same texts."""
    rows: dict[str, int] = {}
    for row, item in enumerate(items.keys):
        first = rows.setdefault(key(item), row)
        if any(texts[row] != texts[first] for texts in (items.names, items.descriptions)):
            raise PairlabError(
                f"{items.at(row)}: {quote(item)} also stands at {items.at(first)}, with another "
                "text. Give each item an 'id' of its own"
            )
    return rows


def _item_of_each_term(taxonomy: Taxonomy, items: Terms, rows: dict[str, int]) -> list[int | None]:
    """By key or alias. Items with no ids are found by name too, if one term alone has it."""
    terms = taxonomy.terms
    found = [rows.get(key(term)) for term in terms.keys]
    for alias, row in taxonomy.aliases.items():
        if found[row] is None:
            found[row] = rows.get(key(alias))
    if items.has_ids:
        return found
    uses = Counter(map(key, terms.names))
    taken = set(found)
    for row, name in enumerate(map(key, terms.names)):
        if name in rows and rows[name] not in taken:
            if uses[name] > 1:
                raise PairlabError(
                    f"{items.at(rows[name])}: several terms are called {quote(name)}. Put the "
                    f"one that is meant, such as {quote(terms.keys[row])}, in a column 'id'"
                )
            found[row] = rows[name]
    return found
