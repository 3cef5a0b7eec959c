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
from pairlab.io import Reading, Taxonomy, TaxonomyKind
from pairlab.model.parts import Parts
from pairlab.placing.answer_file import read_answers
from pairlab.placing.answers import Answers
from pairlab.placing.candidates import Queries
from pairlab.placing.new_terms import look_up
from pairlab.placing.picks import Picks
from pairlab.placing.placer import Placer
from pairlab.placing.report import accepted_shares, rankings, standing
from pairlab.scoring.acceptance import Acceptance
from pairlab.scoring.quality import Quality
from pairlab.scoring.scorer import Scorer
from pairlab.signals.directed import DirectedSignals
from pairlab.signals.entries import Entries, Words
from pairlab.signals.weighted import WeightedSignals, of_known


def evaluate(model: Parts, file: Any, items: Any, vectors: Any, reading: Reading) -> Quality:
    """See :meth:`pairlab.Model.evaluate`."""
    placer = model.judge if isinstance(model.judge, Placer) else None
    known, edges = (placer.entries, placer.edges) if placer else (_entries(model), model.pairs)
    asked = read_answers(file, items, model.sources, reading)
    entries, own = look_up(asked.terms, model.sources, known, model.sources.read(vectors, reading))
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
    # The rivals are untrained, so they read no tuned vectors.
    plain = placer.untuned(entries, own) if placer else entries
    plain_known = placer.signals.known if placer and placer.frozen else known
    signals = DirectedSignals(
        plain_known.followed_by(plain[added]), edges[~is_asked], bool(placer and placer.hierarchy)
    )
    graph = signals.graph
    queries = Queries(plain[sources], row[sources], None, graph.pick(row[sources]) @ graph.parents)
    answers = Answers(true, Graph(edges, len(candidates)))

    scorer = model.scorer.over(*[CachedVectors(candidates.vectors)] * 2)
    everything = np.arange(len(candidates))
    picks = Picks.of(scorer, entries.vectors[sources], everything)
    ranked = rankings(picks, _weights(signals), signals, queries)
    notes = []
    if placer:
        barred = (graph.pick(own[sources]) @ graph.parents)[:, : len(known)]
        lists, confidence = placer.best(entries[sources], own[sources], barred)
        ranked = {"place": lists, **ranked}
        tested = Acceptance.of_top_picks(confidence, answers.right(lists))
        notes.append(accepted_shares(placer.acceptance, tested))
        if len(added):
            notes.append(
                f"The model lacks {count(len(added), 'target')} of {name}. `place` offers known "
                "terms only, so it misses those."
            )
    notes += _of_pairs(model.scorer.over(*[CachedVectors(entries.vectors)] * 2), pairs, related)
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
    ties = scorer.target.encoder.first_equal(everything)
    found = standing(model.quality.head, title, answers, ranked, ties)
    return replace(found, findings=found.findings + notes)


def _entries(model: Parts) -> Entries:
    """The items of a model without a judge, which has kept only their names."""
    known = model.sources.known
    return Entries(known.matrix, list(map(Words, known.ids)) if model.sources.encoder else None)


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
