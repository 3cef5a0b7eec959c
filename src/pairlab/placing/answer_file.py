"""``evaluate`` on a user's file: pairs, or a taxonomy with new terms."""

import os
import re
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from pairlab import metrics
from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log, quote
from pairlab.data.graph import Graph, matrix_of
from pairlab.data.relation import Relation
from pairlab.data.splits import VAL, split_pairs
from pairlab.encoders.items import CachedVectors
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
from pairlab.placing.answers import Answers
from pairlab.placing.candidates import Queries
from pairlab.placing.evaluation import HeldOut, accepted_shares, evaluate
from pairlab.placing.new_terms import look_up
from pairlab.placing.placer import Placer
from pairlab.scoring.acceptance import Acceptance
from pairlab.scoring.known_items import Items
from pairlab.scoring.quality import Quality
from pairlab.scoring.scorer import Scorer
from pairlab.signals.directed import DirectedSignals
from pairlab.signals.entries import Entries, Words
from pairlab.signals.weighted import WeightedSignals, of_known

LIKE_AN_ID = re.compile(r"\S*\d\S*")


def evaluate_file(
    file: Any,
    items: Any,
    vectors: Any,
    reading: Reading,
    *,
    head: str,
    scorer: Scorer,
    known_items: Items,
    pairs: np.ndarray,
    placer: Placer | None,
) -> Quality:
    """See :meth:`pairlab.Model.evaluate`. The keywords are the model's, which may have no judge."""
    known, edges = (placer.entries, placer.edges) if placer else (_entries(known_items), pairs)
    asked = _read_answers(file, items, known_items, reading)
    entries, own = look_up(asked.terms, known_items, known, known_items.read(vectors, reading))
    (pairs, related), name = _to_test(asked, own, Relation.of(edges, len(known))), asked.name

    # A target that the model has never seen becomes a candidate without edges.
    added = np.unique(pairs[related & (own[pairs[:, 1]] < 0), 1])
    row = own.copy()
    row[added] = len(known) + np.arange(len(added))
    candidates = known.followed_by(entries[added])
    sources, query = np.unique(pairs[related, 0], return_inverse=True)
    true = matrix_of(np.c_[query, row[pairs[related, 1]]], (len(sources), len(candidates)))
    rows = row[pairs[related]]
    is_asked = Relation.of(rows[rows[:, 0] >= 0], len(candidates)).contains(*edges.T)
    # The baselines are untrained, so they read no tuned vectors.
    plain = placer.untuned(entries, own) if placer else entries
    plain_known = placer.signals.known if placer else known
    signals = DirectedSignals(
        plain_known.followed_by(plain[added]), edges[~is_asked], bool(placer and placer.hierarchy)
    )
    graph = signals.graph
    queries = Queries(plain[sources], row[sources], None, graph.pick(row[sources]) @ graph.parents)
    answers = Answers(true, Graph(edges, len(candidates)))

    placed, notes = None, []
    if placer:
        barred = (graph.pick(own[sources]) @ graph.parents)[:, : len(known)]
        placed, confidence = placer.best(entries[sources], own[sources], barred)
        tested = Acceptance.of_top_picks(confidence, answers.right(placed))
        held_out = placer.acceptance
        if placer.acceptance_by_name and not any(w.description for w in plain[sources].words or ()):
            held_out = placer.acceptance_by_name
        notes.append(accepted_shares(held_out, tested))
        if len(added):
            notes.append(
                f"The model lacks {count(len(added), 'target')} of {name}. `place` offers known "
                "terms only, so it misses those."
            )
    notes += _of_pairs(scorer.over(*[CachedVectors(entries.vectors)] * 2), pairs, related)
    if unanswered := len(np.setdiff1d(pairs[:, 0], sources)):
        notes.append(f"The table leaves out {count(unanswered, 'source')} with no true pair.")
    if is_asked.any():
        notes.append(
            f"The model was fitted on {is_asked.sum():,} of these pairs, so it looks too good."
        )
        log.warning(notes[-1])
    title = (
        f"Test on {count(len(sources), 'source')} of {name}, each placed among "
        f"{count(len(candidates), 'item')}:"
    )
    scorer = scorer.over(CachedVectors(entries.vectors[sources]), CachedVectors(candidates.vectors))
    evaluation = evaluate(HeldOut(signals, queries, answers), placed, scorer, _weights(signals))
    return evaluation.quality(head, title, notes)


def _entries(items: Items) -> Entries:
    """The items of a model without a judge, which has kept only their names."""
    return Entries(items.known.matrix, list(map(Words, items.known.ids)) if items.encoder else None)


def _to_test(asked: Taxonomy, own: np.ndarray, fitted: Relation) -> tuple[np.ndarray, np.ndarray]:
    """The pairs to test, and which are related. Of a whole taxonomy, only new edges count."""
    pairs = asked.edges
    related = np.ones(len(pairs), bool) if asked.labels is None else asked.labels == 1
    kept = pairs[:, 0] != pairs[:, 1]
    is_new = (own[pairs] < 0).any(1) | ~fitted.contains(*own[pairs].T)
    if asked.kind is not TaxonomyKind.PAIRS and is_new.any():
        kept &= is_new
    if not kept.any():
        raise PairlabError(f"{asked.name} has no edge to test")
    return pairs[kept], related[kept]


def _weights(signals: DirectedSignals) -> WeightedSignals:
    """The baseline's weights, chosen on some of the model's own pairs, hidden for that."""
    edges, size = signals.graph.edges, len(signals.known)
    if len(edges) < 2:
        return WeightedSignals.unchosen(of_known(signals, np.arange(1)))
    is_val = split_pairs(edges, np.ones(len(edges), bool), None, 0)[0] == VAL
    sources, targets = edges[is_val].T
    evidence = of_known(signals.with_edges(edges[~is_val]), sources)
    return WeightedSignals.chosen_on(evidence, targets, matrix_of(edges, (size, size))[sources])


@torch.no_grad()
def _of_pairs(scorer: Scorer, pairs: np.ndarray, related: np.ndarray) -> list[str]:
    """What ``score`` makes of the file's own pairs."""
    exact, notes = scorer.exact(), []
    forward = pairs[related]
    one_way = forward[~Relation.of(forward, pairs.max() + 1).contains(*forward.T[::-1])]
    if len(one_way):
        d_acc = metrics.d_acc(exact.pairs(one_way), exact.pairs(one_way[:, ::-1]))
        notes.append(f"`score` prefers the given direction for {d_acc:.1%} of the related pairs.")
    if not related.all():
        ours, theirs = (
            metrics.auc(each.pairs(forward), each.pairs(pairs[~related]))
            for each in (exact, exact.cosine_alone())
        )
        notes.append(
            f"Against the {count(int((~related).sum()), 'pair')} labelled 0, its AUC is "
            f"{ours:.3f}, and the untrained cosine's {theirs:.3f}."
        )
    return notes


def _read_answers(file: Any, items: Any, known: Items, reading: Reading) -> Taxonomy:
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
