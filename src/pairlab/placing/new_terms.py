"""Terms that a user brings to a model: which of them it knows, and the entries of the others."""

from dataclasses import replace

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log, quote
from pairlab.data.taxonomy import full_text
from pairlab.io import Names, Terms, Vectors, key, stray_id
from pairlab.scoring.known_items import Items
from pairlab.signals.entries import Entries, Words


def look_up(
    terms: Terms, items: Items, known: Entries, given: Vectors | None
) -> tuple[Entries, np.ndarray]:
    """The entries of ``terms``, and each one's row among the ``known`` entries, or −1."""
    own = _rows(terms, items, known)
    words = None
    if known.words is not None:
        words = [
            _words(terms, row, known.words[term] if term >= 0 else None)
            for row, term in enumerate(own)
        ]
    if not items.encoder:
        found = items.find(Names(terms.keys, terms.at), given)
        return Entries(found.encoder(found.ids).numpy(), words), own
    assert words is not None and known.words is not None
    if not known.described and any(terms.descriptions):
        log.warning(
            "The model was fitted without descriptions, so it makes little use of these. Give "
            "`fit` some with --items"
        )
    vectors = known.vectors[own]
    fresh = [row for row, term in enumerate(own) if term < 0 or words[row] != known.words[term]]
    if given:
        there = np.array([given.index.get(key(name), -1) for name in terms.keys])
        vectors[there >= 0] = given.matrix[there[there >= 0]]
        fresh = [row for row in fresh if there[row] < 0]
    if fresh:
        vectors[fresh] = _encoded([words[row] for row in fresh], items, known.described)
    return Entries(vectors, words, known.described), own


def read_again(entries: Entries, own: np.ndarray, known: Entries, items: Items) -> Entries:
    """What :func:`look_up` found, with the vectors of ``items``: the same terms' before tuning."""
    words, vectors = entries.words, items.known.matrix[own]
    assert words is not None and known.words is not None
    if fresh := [
        row for row, term in enumerate(own) if term < 0 or words[row] != known.words[term]
    ]:
        vectors[fresh] = _encoded([words[row] for row in fresh], items, known.described)
    return replace(entries, vectors=vectors)


def _encoded(words: list[Words], items: Items, described: bool) -> np.ndarray:
    names = [key(term.name) for term in words]
    if not described:
        return items.encode(names)
    return items.encode(list(map(full_text, names, (term.description for term in words))), names)


def _rows(terms: Terms, items: Items, known: Entries) -> np.ndarray:
    own = np.array([items.index.get(key(name), -1) for name in terms.keys])
    clashes = []
    for row, (id_, name) in enumerate(zip(terms.keys, terms.names, strict=True)):
        if name == id_:
            why = own[row] < 0 and items.prefixes and stray_id(id_, items.prefixes, items.obsolete)
            if why:
                raise PairlabError(f"{terms.at(row)}: {quote(id_)} {why}")
        elif own[row] < 0 and terms.has_ids and known.words is not None:
            # The ids may be the user's own, beside a name that the model goes by.
            term = items.known.index.get(key(name), -1)
            own[row] = -1 if key(id_).startswith(tuple(items.prefixes)) else term
        elif own[row] >= 0 and items.encoder and not _is_called(known, own[row], name):
            clashes.append(row)
            own[row] = items.index.get(key(name), -1)
    if clashes:
        log.warning(
            f"The model knows {count(len(clashes), 'id')} under another name, and goes by the "
            f"name given here (first: {terms.at(clashes[0])})"
        )
    return own


def _is_called(known: Entries, term: int, name: str) -> bool:
    return known.words is None or key(known.words[term].name).casefold() == key(name).casefold()


def _words(terms: Terms, row: int, known: Words | None) -> Words:
    """What the user says of a term, and for the rest what the model knows."""
    given = Words(terms.names[row], terms.descriptions[row], terms.synonyms[row])
    if known is None:
        return given
    return Words(
        known.name, given.description or known.description, given.synonyms or known.synonyms
    )
