"""The file that a directed model is evaluated on: pairs, or a taxonomy with new terms."""

import os
import re
from dataclasses import replace
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log, quote
from pairlab.io import (
    Reading,
    Table,
    Taxonomy,
    TaxonomyKind,
    Terms,
    as_text,
    key,
    load,
    pair_table,
    pairs_of,
    read_hierarchy,
    read_terms,
)
from pairlab.scoring.known_items import Items
from pairlab.signals.entries import Words

LIKE_AN_ID = re.compile(r"\S*\d\S*")


def read_answers(file: Any, items: Any, known: Items, reading: Reading) -> Taxonomy:
    """``items`` describes the file's new ids. Two spellings of one known item become one term."""
    if isinstance(file, str | os.PathLike):
        file = load(file, reading.charset)
    found = read_hierarchy(file, None, reading, known.index)
    words = {}
    if found is None:
        by_id = known.by_id or items is not None or bool(known.aliases)
        found = _pairs(pair_table(file, reading, known.columns), known, reading, by_id)
        words = _named_by_place(pair_table(file, reading, known.columns))
    if items is not None:
        given = read_terms(items, reading.charset)
        described = map(Words, given.names, given.descriptions, given.synonyms)
        words |= dict(zip(map(key, given.keys), described, strict=True))
    terms = _described(found.terms, words)
    strays = [
        row
        for row, (id_, name) in enumerate(zip(terms.keys, terms.names, strict=True))
        if id_ == name and key(id_) not in known.index and LIKE_AN_ID.fullmatch(id_)
    ]
    if strays and known.encoder and (known.aliases or items is not None):
        log.warning(
            f"Read {count(len(strays), 'unknown item')} such as {quote(terms.keys[strays[0]])} as "
            f"text (first: {terms.at(strays[0])}). If they are ids, give their names with --items"
        )
    return replace(found, terms=terms)


def _pairs(table: Table, known: Items, reading: Reading, by_id: bool) -> Taxonomy:
    pairs = pairs_of(table, reading, by_id=by_id, fitted=known.columns)
    cells = [*pairs.sources.names, *pairs.targets.names]
    first: dict[str | int, int] = {}
    places = [first.setdefault(known.index.get(key(c), key(c)), at) for at, c in enumerate(cells)]
    distinct, numbers = np.unique(places, return_inverse=True)
    edges = numbers.reshape(2, -1).T
    keys = [cells[place] for place in distinct]
    terms = Terms.named(keys, lambda term: pairs.at(int(distinct[term]) % len(edges)))
    related = edges[:, 0] != edges[:, 1]
    if not (related if pairs.labels is None else related & (pairs.labels == 1)).any():
        raise PairlabError(f"{pairs.name} has no related pair of two different items")
    return Taxonomy(pairs.name, TaxonomyKind.PAIRS, terms, edges, pairs.at, pairs.labels)


def _named_by_place(table: Table) -> dict[str, Words]:
    """A reviewed output of ``place`` names and describes its own sources."""
    if not {"source", "source_name"} <= set(table.header):
        return {}
    rows = (dict(zip(table.header, map(as_text, cells), strict=False)) for _, cells in table)
    return {
        key(row["source"]): Words(row["source_name"] or row["source"], row.get("description", ""))
        for row in rows
    }


def _described(terms: Terms, words: dict[str, Words]) -> Terms:
    own = map(Words, terms.names, terms.descriptions, terms.synonyms)
    chosen = [words.get(key(id_), usual) for id_, usual in zip(terms.keys, own, strict=True)]
    names, descriptions, synonyms = map(list, zip(*chosen, strict=True))
    return replace(terms, names=names, descriptions=descriptions, synonyms=synonyms)
