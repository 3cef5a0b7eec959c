"""``place`` and ``audit``: where new terms go, and which edges look wrong."""

import math
from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from pairlab.common.arguments import check_precision, check_top
from pairlab.common.messages import count, log
from pairlab.data.graph import matrix_of
from pairlab.data.relation import Relation
from pairlab.io import Reading, Terms, key, read_terms
from pairlab.placing.candidates import LIKELY, shortlist_parents
from pairlab.placing.new_terms import look_up
from pairlab.placing.placer import Placer
from pairlab.scoring.acceptance import Acceptance
from pairlab.signals.directed import blocks
from pairlab.signals.entries import Entries


class Proposals(NamedTuple):
    """Some terms' ``entries``, and ``(n, k)`` arrays of their parents, the likeliest first.

    A parent that a person has ``approved`` comes first, and is accepted with confidence 1.
    """

    entries: Entries
    parents: np.ndarray
    confidence: np.ndarray
    accepted: np.ndarray
    approved: np.ndarray


def propose(
    placer: Placer, terms: Terms, precision: float, vectors: Any, reading: Reading
) -> Proposals:
    """Judge the candidates of ``terms``, and accept the first picks that ``precision`` allows."""
    check_precision(precision)
    terms = _as_reviewed(placer, terms)
    entries, own = look_up(terms, placer.items, placer.entries, placer.items.read(vectors, reading))
    parents, confidence = placer.best(entries, own, _namesakes(placer, terms, own))
    accepted, approved = np.zeros((2, *parents.shape), bool)
    for rows, held_out, kind in _by_kind(placer, entries):
        threshold = held_out.at_precision(precision, LIKELY).threshold
        accepted[rows, 0] = (parents[rows, 0] >= 0) & (confidence[rows, 0] >= threshold)
        if math.isinf(threshold):
            picks = count(len(held_out.right), "held-out pick")
            log.warning(
                f"Nothing{kind} is accepted: the model's {picks} do not support a precision of "
                f"{precision:g}. Review the picks by their confidence"
            )
        else:
            log.info(
                f"Accepted {accepted[rows].sum():,} of {count(int(rows.sum()), 'term')}{kind}: a "
                f"precision of {precision:g} needs a confidence of {threshold:.3f}"
            )
    yes, width = placer.approved, parents.shape[1]
    for row in np.flatnonzero(np.isin(own, yes[:, 0])):
        given = yes[yes[:, 0] == own[row], 1]
        others = ~np.isin(parents[row], given)
        parents[row] = np.r_[given, parents[row, others]][:width]
        confidence[row] = np.r_[np.ones(len(given)), confidence[row, others]][:width]
        accepted[row] = approved[row] = np.arange(width) < len(given)
    if approved.any():
        log.info(f"A reviewer has placed {count(int(approved.any(1).sum()), 'term')}")
    return Proposals(entries, parents, confidence, accepted, approved)


def _as_reviewed(placer: Placer, terms: Terms) -> Terms:
    """A review may have come back from a spreadsheet with 7 for the new term 007."""
    reviewed = {(placer.keys[term], placer.names[term]) for term in placer.answers[:, 0]}
    keys = []
    for id_, name in zip(terms.keys, terms.names, strict=True):
        short = id_.lstrip("0")
        is_cut = id_.isdigit() and (short, name if terms.has_ids else short) in reviewed
        keys.append(short if is_cut else id_)
    return replace(terms, keys=keys)


def _by_kind(placer: Placer, entries: Entries) -> list[tuple[np.ndarray, Acceptance, str]]:
    """Terms without a description are harder, so they get a threshold of their own."""
    is_bare = np.zeros(len(entries), bool)
    if placer.acceptance_by_name is None or entries.words is None:
        return [(~is_bare, placer.acceptance, "")]
    is_bare = np.array([not words.description for words in entries.words])
    kinds = [
        (~is_bare, placer.acceptance, " with a description"),
        (is_bare, placer.acceptance_by_name, " without a description"),
    ]
    return [kind for kind in kinds if kind[0].any()]


def place(
    placer: Placer, new: Any, top: int, precision: float, vectors: Any, reading: Reading
) -> pd.DataFrame:
    """See :meth:`pairlab.Model.place`."""
    check_top(top)
    terms = read_terms(new, reading.charset)
    entries, parents, confidence, accepted, _ = propose(placer, terms, precision, vectors, reading)
    is_shown = (parents >= 0) & (np.arange(parents.shape[1]) < top) | accepted
    is_shown[:, 0] = True  # A term with no candidate, such as the only root, still gets a row.
    query, slot = np.nonzero(is_shown)
    target, confidence, accepted = (part[query, slot] for part in (parents, confidence, accepted))
    names = [words.name for words in entries.words] if entries.words else terms.names
    table = {
        "source": _column(terms.keys, query),
        "rank": slot + 1,
        "target": _column(placer.keys, target),
        "confidence": confidence,
        "accepted": accepted.astype(int),
        "source_name": _column(names, query),
        "target_name": _column(placer.names, target),
    }
    for name, cells in terms.others.items():
        while name in table:
            name = f"input_{name}"
        table[name] = _column(cells, query)
    return pd.DataFrame(table)


def audit(placer: Placer) -> pd.DataFrame:
    """See :meth:`pairlab.Model.audit`."""
    edges = placer.edges[np.lexsort(placer.edges.T[::-1])]
    # An edge is judged without its term's other parents, which would take a share of its chance.
    parts = [_judged(placer, edges[rows]) for rows in blocks(len(edges), "Auditing")]
    confidence, suggested, its_confidence = map(np.concatenate, zip(*parts, strict=True))
    confidence[Relation.of(placer.approved, len(placer.keys)).contains(*edges.T)] = 1
    suggested = np.where(its_confidence > confidence, suggested, -1)
    names = placer.names
    table = {
        "source": _column(placer.keys, edges[:, 0]),
        "target": _column(placer.keys, edges[:, 1]),
        "confidence": confidence,
        "suggested": _column(placer.keys, suggested),
        "suggested_confidence": np.where(suggested >= 0, its_confidence, np.nan),
        "source_name": _column(names, edges[:, 0]),
        "target_name": _column(names, edges[:, 1]),
        "suggested_name": _column(names, suggested),
    }
    return pd.DataFrame(table).sort_values("confidence", kind="stable", ignore_index=True)


def _judged(placer: Placer, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each edge's confidence, its term's best other candidate, and the confidence of that."""
    terms, graph, rows = edges[:, 0], placer.signals.graph, np.arange(len(edges))
    queries = placer.queries(placer.entries[terms], terms)
    barred = (queries.barred + graph.pick(terms) @ graph.parents).sign() - graph.pick(edges[:, 1])
    queries = queries._replace(barred=barred, wanted=edges[:, 1:])
    shortlist = shortlist_parents(placer.signals, queries)
    chances = placer.judge.votes(shortlist)[placer.members[terms], rows]
    confidence = placer.judge.calibrated(chances, shortlist)
    is_edge = shortlist.candidates == edges[:, 1:]
    others = np.where(is_edge, 0, confidence)
    best = rows, others.argmax(1)
    return (confidence * is_edge).sum(1), shortlist.candidates[best], others[best]


def _namesakes(placer: Placer, terms: Terms, own: np.ndarray) -> sparse.csr_array | None:
    """A bare name that several known terms share may mean any of them, so all are barred."""
    if terms.has_ids or placer.entries.words is None:
        return None
    known = defaultdict(list)
    for term, words in enumerate(placer.entries.words):
        known[key(words.name)].append(term)
    pairs = [(row, t) for row in np.flatnonzero(own < 0) for t in known[key(terms.names[row])]]
    if not pairs:
        return None
    rows, namesakes = np.array(pairs).T
    which = matrix_of(np.c_[rows, np.arange(len(rows))], (len(terms), len(rows)))
    return which @ placer.signals.subtrees(namesakes)


def _column(cells: list[str], rows: np.ndarray) -> np.ndarray:
    """``cells[rows]``, with an empty cell for −1."""
    return np.array([*cells, ""], object)[rows]
