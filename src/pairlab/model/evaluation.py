"""``evaluate`` for a directed model: a labelled file that it was not fitted on."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from pairlab import metrics
from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log
from pairlab.data.graph import Graph, matrix_of
from pairlab.data.relation import Relation
from pairlab.data.splits import VAL, split_pairs
from pairlab.encoders.items import CachedVectors
from pairlab.io.pairs import read_pairs
from pairlab.io.reading import Reading
from pairlab.io.table import key
from pairlab.io.taxonomy import read_terms
from pairlab.io.terms import Terms
from pairlab.judge.acceptance import Acceptance
from pairlab.judge.answers import Answers
from pairlab.judge.parents import Queries
from pairlab.model.new_terms import look_up
from pairlab.model.parts import Parts
from pairlab.model.placing import Placer
from pairlab.model.quality import Quality
from pairlab.model.standing import accepted_shares, rankings, standing
from pairlab.scoring.scorer import Scorer
from pairlab.signals.directed import DirectedSignals
from pairlab.signals.entries import Entries, Words
from pairlab.signals.weighted import WeightedSignals, of_known


def evaluate(model: Parts, file: Any, items: Any, vectors: Any, reading: Reading) -> Quality:
    """See :meth:`pairlab.Model.evaluate`."""
    placer = model.judge if isinstance(model.judge, Placer) else None
    known, edges = (placer.entries, placer.edges) if placer else (_entries(model), model.pairs)
    terms, pairs, related, name = _read(model, file, items, reading)
    entries, own = look_up(terms, model.sources, known, model.sources.read(vectors, reading))

    # A target that the model has never seen becomes a candidate without edges.
    added = np.unique(pairs[related & (own[pairs[:, 1]] < 0), 1])
    row = own.copy()
    row[added] = len(known) + np.arange(len(added))
    candidates = known.followed_by(entries[added])
    sources, query = np.unique(pairs[related, 0], return_inverse=True)
    true = matrix_of(np.c_[query, row[pairs[related, 1]]], (len(sources), len(candidates)))
    asked = row[pairs[related]]
    is_asked = Relation.of(asked[asked[:, 0] >= 0], len(candidates)).contains(*edges.T)
    signals = DirectedSignals(candidates, edges[~is_asked], placer.hierarchy if placer else False)
    graph = signals.graph
    queries = Queries(
        entries[sources], row[sources], None, graph.pick(row[sources]) @ graph.parents
    )
    answers = Answers(true, Graph(edges, len(candidates)))

    scorer = model.scorer.over(*[CachedVectors(candidates.vectors)] * 2)
    everything = np.arange(len(candidates))
    ranked = rankings(scorer, _weights(signals), signals, queries, everything)
    notes = []
    if placer:
        barred = (graph.pick(own[sources]) @ graph.parents)[:, : len(known)]
        lists, confidence = placer.best(queries.entries, own[sources], barred)
        ranked = {"place": lists, **ranked}
        tested = Acceptance.of_top_picks(confidence, answers.right(lists))
        notes.append(accepted_shares(placer.acceptance, tested))
        if len(added):
            notes.append(
                f"The model lacks {count(len(added), 'target')} of {name}. `place` offers known "
                "terms only, so it misses those."
            )
    notes += _of_pairs(model.scorer.over(*[CachedVectors(entries.vectors)] * 2), pairs, related)
    if is_asked.any():
        notes.append(
            f"The model was fitted on {is_asked.sum():,} of these pairs, so it looks too good."
        )
        log.warning(notes[-1])
    title = (
        f"Test on {count(len(sources), 'source')} of {name}, each placed among "
        f"{count(len(candidates), 'item')}:"
    )
    found = standing(model.quality.head, title, answers, ranked)
    return replace(found, findings=found.findings + notes)


def _entries(model: Parts) -> Entries:
    """The items of a model without a judge, which has kept only their names."""
    known = model.sources.known
    return Entries(known.matrix, list(map(Words, known.ids)) if model.sources.encoder else None)


def _read(
    model: Parts, file: Any, items: Any, reading: Reading
) -> tuple[Terms, np.ndarray, np.ndarray, str]:
    """The file's distinct terms, its pairs as rows of them, which are related, and its name."""
    side = model.sources
    by_id = side.by_id or items is not None or bool(side.aliases)
    table = read_pairs(file, reading, by_id=by_id, fitted=side.columns)
    cells = [*table.sources.names, *table.targets.names]
    first: dict[str | int, int] = {}
    places = [first.setdefault(side.index.get(key(c), key(c)), at) for at, c in enumerate(cells)]
    distinct, numbers = np.unique(places, return_inverse=True)
    pairs = numbers.reshape(2, -1).T
    related = np.ones(len(pairs), bool) if table.labels is None else table.labels == 1
    kept = pairs[:, 0] != pairs[:, 1]
    if not (related & kept).any():
        raise PairlabError(f"{table.name} has no related pair of two different items")
    keys = [cells[place] for place in distinct]
    terms = Terms.named(keys, lambda term: table.at(int(distinct[term]) % len(pairs)))
    if items is not None:
        terms = _described(terms, read_terms(items, reading.charset), model)
    return terms, pairs[kept], related[kept], table.name


def _described(terms: Terms, items: Terms, model: Parts) -> Terms:
    rows = {key(id_): row for row, id_ in enumerate(items.keys)}
    words = []
    for term, id_ in enumerate(terms.keys):
        if (row := rows.get(key(id_))) is not None:
            words.append(Words(items.names[row], items.descriptions[row], items.synonyms[row]))
        elif key(id_) in model.sources.index or not items.has_ids:
            words.append(Words(id_))
        else:
            raise PairlabError(f"{terms.at(term)}: '{id_}' is neither in the model nor in --items")
    names, descriptions, synonyms = map(list, zip(*words, strict=True))
    return replace(terms, names=names, descriptions=descriptions, synonyms=synonyms)


def _weights(signals: DirectedSignals) -> WeightedSignals:
    """The rival's weights, chosen on some of the model's own pairs, which are hidden for that."""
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
