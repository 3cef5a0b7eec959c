"""``place`` and ``audit``: where new terms go, and which edges look wrong."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log
from pairlab.data.graph import matrix_of
from pairlab.io import Reading, Terms, key, read_terms
from pairlab.placing.candidates import LIKELY, shortlist_parents
from pairlab.placing.new_terms import look_up
from pairlab.placing.placer import Placer
from pairlab.signals.directed import blocks


def place(
    placer: Placer, new: Any, top: int, precision: float, vectors: Any, reading: Reading
) -> pd.DataFrame:
    """See :meth:`pairlab.Model.place`."""
    if not isinstance(top, int | np.integer) or top < 1:
        raise PairlabError(f"top is {top!r}; it must be a whole number of at least 1")
    cut = placer.acceptance.at_precision(precision, LIKELY)
    terms = read_terms(new, reading.charset)
    entries, own = look_up(terms, placer.items, placer.entries, placer.items.read(vectors, reading))
    candidates, confidence = placer.best(entries, own, _namesakes(placer, terms, own))
    is_shown = candidates[:, :top] >= 0
    is_shown[:, 0] = True  # A term with no candidate, such as the only root, still gets a row.
    query, slot = np.nonzero(is_shown)
    target, confidence = candidates[query, slot], confidence[query, slot]
    accepted = (slot == 0) & (target >= 0) & (confidence >= cut.threshold)
    if math.isinf(cut.threshold):
        picks = count(len(placer.acceptance.right), "held-out pick")
        log.warning(
            f"Nothing is accepted: the model's {picks} do not support a precision of "
            f"{precision:g}. Review the picks by their confidence"
        )
    else:
        log.info(
            f"Accepted {accepted.sum():,} of {count(len(terms), 'term')}: a precision of "
            f"{precision:g} needs a confidence of {cut.threshold:.3f}"
        )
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
