"""A user's pairs or taxonomy as a data set, and its terms as a model's items."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log, quote
from pairlab.data.graph import Graph
from pairlab.data.hierarchy import TooManyAncestors
from pairlab.data.pairs import Split
from pairlab.data.relation import Relation
from pairlab.data.splits import SPLITS, TRAIN, latest_occurrences, split_pairs
from pairlab.data.taxonomy import TaxonomyData, full_text, implied
from pairlab.encoders.spec import make_encoder
from pairlab.encoders.text import NameAndText
from pairlab.fitting.options import Options
from pairlab.io import Names, Taxonomy, TaxonomyKind, key
from pairlab.scoring.known_items import Items

FEWEST = 3  # One related pair for each split.


def split_taxonomy(taxonomy: Taxonomy, options: Options) -> tuple[TaxonomyData, bool]:
    """The data set, still without vectors, and whether held-out sources are unseen in training."""
    terms, size = taxonomy.terms, len(taxonomy.terms)
    labels = np.ones(len(taxonomy.edges), int) if taxonomy.labels is None else taxonomy.labels
    kept = _clean(taxonomy, labels)
    pairs, related = taxonomy.edges[kept], labels[kept] == 1
    log.info(f"Read {count(len(pairs), 'pair')} of {count(size, 'item')} from {taxonomy.name}")
    if related.sum() < FEWEST:
        found = count(int(related.sum()), "related pair")
        raise PairlabError(f"{taxonomy.name} has {found}; it needs {FEWEST}, and hundreds to learn")
    given = None if taxonomy.splits is None else taxonomy.splits[kept]
    splits, unseen = split_pairs(pairs, related, given, options.seed)
    split_of_term = np.full(size, TRAIN)
    if unseen:  # A held-out term takes its pairs labelled 0 along.
        split_of_term[pairs[related, 0]] = splits[related]
        latest = split_of_term[pairs].max(1)
        splits = np.where(latest == TRAIN, splits, latest)
    parts = []
    for number, name in enumerate(SPLITS):
        here = splits == number
        if not (here & related).any():
            raise PairlabError(f"{taxonomy.name}: no related pair is left for the {name} split")
        pool = np.flatnonzero(split_of_term == TRAIN) if number == TRAIN else np.arange(size)
        parts.append(Split(pairs[here & related], pool, unrelated=pairs[here & ~related]))
    closure = _closure(taxonomy, kept[related]) if options.hierarchy else None
    train, val, test = parts
    has_words = options.vectors is None or terms.names != terms.keys or any(terms.descriptions)
    data = TaxonomyData(
        train=train,
        val=val,
        test=test,
        known=closure or Relation.of(pairs[related], size),
        known_in_training=(implied if closure else Relation.of)(train.pairs, size),
        texts=terms.keys,
        names=terms.names if has_words else None,
        descriptions=terms.descriptions,
        synonyms=terms.synonyms,
        described=options.vectors is None and any(terms.descriptions),
        hierarchy=closure is not None,
    )
    return data, unseen


def trained_on(data: TaxonomyData, answers: np.ndarray) -> TaxonomyData:
    """``data``, with a person's ``(n, 3)`` answers among its training pairs.

    The held-out parts stay as they were, so an answer that touches them is not trained on.
    """
    size, splits = data.known.size, (data.train, data.val, data.test)
    listed = np.concatenate([p for s in splits for p in (s.pairs, s.unrelated) if p is not None])
    pairs, labels = answers[:, :2], answers[:, 2]
    is_usable = np.isin(pairs, data.train.pool).all(1) & ~Relation.of(listed, size).contains(
        *pairs.T
    )
    if not is_usable.any():
        return data
    assert data.train.unrelated is not None
    train = replace(
        data.train,
        pairs=np.r_[data.train.pairs, pairs[is_usable & (labels == 1)]],
        unrelated=np.r_[data.train.unrelated, pairs[is_usable & (labels == 0)]],
    )
    related = implied if data.hierarchy else Relation.of
    known = related(np.r_[train.pairs, data.val.pairs, data.test.pairs], size)
    return replace(data, train=train, known=known, known_in_training=related(train.pairs, size))


def items_of(taxonomy: Taxonomy, options: Options) -> Items:
    """The terms with their vectors. A term answers to its id, and to a name that no other has."""
    terms, encoder = taxonomy.terms, make_encoder(options.encoder, options.prompt)
    shown, names = terms.keys, list(map(key, terms.names))
    uses = Counter(names)
    if options.vectors is not None or (terms.names == terms.keys and not any(terms.descriptions)):
        items = Items.of(Names(shown, terms.at), encoder, options.vectors, options.reading)
    else:
        if taxonomy.kind is TaxonomyKind.OBO:
            shown = [
                name if uses[key(name)] == 1 else f"{name} ({id_})"
                for id_, name in zip(terms.keys, terms.names, strict=True)
            ]
        items = Items.encoded(shown, *_reading(encoder, names, terms.descriptions))
    aliases = {name: row for row, name in enumerate(names) if uses[name] == 1}
    aliases |= {key(alias): row for alias, row in taxonomy.aliases.items()}
    aliases |= {key(id_): row for row, id_ in enumerate(terms.keys)}
    items.aliases = {name: row for name, row in aliases.items() if name not in items.known.index}
    items.columns, items.prefixes = taxonomy.columns, taxonomy.prefixes
    items.obsolete = dict(taxonomy.obsolete)
    return items


def _reading(encoder: Any, names: list[str], descriptions: list[str]) -> tuple[Any, ...]:
    """The encoder and what it reads: the names, beside the whole texts if any has a description."""
    if not any(descriptions):
        return encoder, names
    return NameAndText(encoder, encoder), list(map(full_text, names, descriptions)), names


def _closure(taxonomy: Taxonomy, rows: np.ndarray) -> Relation | None:
    """What the edges in ``rows`` imply as a hierarchy, unless they cannot be one."""
    edges, size = taxonomy.edges[rows], len(taxonomy.terms)
    try:
        closure = implied(edges, size)
    except TooManyAncestors:
        log.warning(
            f"{taxonomy.name} is too deep for a taxonomy, so only its listed pairs count as "
            "related. --no-hierarchy says so without this note"
        )
        return None
    if (cyclic := rows[Graph(edges, size).on_cycle]).size:
        log.warning(
            f"{count(len(cyclic), 'pair')} lie on a cycle (first: {taxonomy.at(int(cyclic.min()))})"
            ", and no ancestors are inferred through them. If the pairs are no hierarchy, pass "
            "--no-hierarchy"
        )
    return closure


def _clean(table: Taxonomy, labels: np.ndarray) -> np.ndarray:
    """The rows to keep, sorted by pair. Of a repeated pair, the latest split keeps it."""
    pairs, size = table.edges, len(table.terms)

    def report(rows: np.ndarray, what: str) -> None:
        if len(rows):
            log.warning(f"{what} (first: {table.at(int(rows.min()))})")

    def shown(row: int) -> str:
        return " → ".join(quote(table.terms.keys[term]) for term in pairs[row])

    own = pairs[:, 0] == pairs[:, 1]
    report(np.flatnonzero(own), f"Dropped {count(int(own.sum()), 'self-pair')}")
    splits = np.zeros(len(pairs), int) if table.splits is None else table.splits
    standing = latest_occurrences(pairs, splits)
    is_repeat = standing != np.arange(len(pairs))
    repeats = np.flatnonzero(is_repeat & ~own)
    if (clash := repeats[labels[repeats] != labels[standing[repeats]]]).size:
        a, b = sorted((int(clash[0]), int(standing[clash[0]])))
        raise PairlabError(
            f"{table.at(b)}: {shown(b)} has the label {labels[b]}, and {labels[a]} at {table.at(a)}"
        )
    report(repeats, f"Dropped {count(len(repeats), 'duplicate pair')}")
    leaks = repeats[splits[repeats] != splits[standing[repeats]]]
    report(leaks, f"Of those, {len(leaks):,} stood in two splits, and stay in the later one")
    kept = np.flatnonzero(~is_repeat & ~own)
    kept = kept[np.lexsort((pairs[kept, 1], pairs[kept, 0]))]
    related = kept[labels[kept] == 1]
    mutual = related[Relation.of(pairs[related], size).contains(*pairs[related].T[::-1])]
    both = count(len(mutual) // 2, "pair")
    report(mutual, f"Kept {both} given in both directions, as having no direction")
    return kept
