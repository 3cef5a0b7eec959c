"""A new term's likely parents: those of the head, the vote and the spelling, with the evidence."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from pairlab.placing.picks import Picks
from pairlab.placing.shortlist import Shortlist, join
from pairlab.placing.signals import parent_signals, proposals
from pairlab.signals.directed import DirectedSignals, Evidence, at, blocks
from pairlab.signals.entries import Entries

WIDTH = 64  # Candidates that the judge sees.
LIKELY = 0.5  # A pick that is more likely wrong than right is not accepted.


class Queries(NamedTuple):
    """Terms to place. ``own`` is each one's row among the known terms, or −1 if it is new.

    ``barred``, a queries × terms matrix, marks further terms that may not be offered. The terms
    in ``wanted`` ``(n, w)`` are judged even if nothing proposes them.
    """

    entries: Entries
    own: np.ndarray
    picks: Picks | None
    barred: sparse.csr_array | None = None
    wanted: np.ndarray | None = None

    def hidden(self, signals: DirectedSignals) -> sparse.csr_array:
        """A queries × terms matrix of all that may not be offered."""
        subtrees = signals.subtrees(self.own)
        return subtrees if self.barred is None else (subtrees + self.barred).sign()

    def rows(self, rows: np.ndarray) -> "Queries":
        """Some of the queries."""
        return Queries(
            self.entries[rows],
            self.own[rows],
            None if self.picks is None else self.picks.rows(rows),
            None if self.barred is None else self.barred[rows],
            None if self.wanted is None else self.wanted[rows],
        )


def shortlist_parents(signals: DirectedSignals, queries: Queries) -> Shortlist:
    """Each query's candidates. A known term is judged as if it and its subtree were absent."""
    shape, whole = (len(queries.own), min(WIDTH, len(signals.known))), None
    for rows in blocks(shape[0]):
        part = _shortlist(signals, queries.rows(rows), shape[1])
        if whole is None:
            values = np.empty((*shape, len(part.names)), np.float32)
            whole = Shortlist(np.empty(shape, np.int64), part.names, values)
        whole.candidates[rows], whole.values[rows] = part.candidates, part.values
    assert whole is not None, "There is no query"
    return whole


def _shortlist(signals: DirectedSignals, queries: Queries, width: int) -> Shortlist:
    hidden = queries.hidden(signals)
    evidence = Evidence(signals, queries.entries, queries.own, hidden)
    lists = proposals(evidence, width)
    picks = None if queries.picks is None else queries.picks.without(hidden)
    if picks is not None:
        lists.insert(0, picks.items)
    if queries.wanted is not None:
        lists = [*np.hsplit(queries.wanted, queries.wanted.shape[1]), *lists]
    # Places that no list fills go to the terms with the most children.
    common = np.argsort(-signals.graph.child_counts, kind="stable")[:width]
    *lists, fillers = (
        np.where(at(hidden, part), -1, part)
        for part in (*lists, np.tile(common, (len(queries.own), 1)))
    )
    joined = join([np.hstack([join(lists, width), fillers])], width)
    candidates = np.pad(joined, ((0, 0), (0, width - joined.shape[1])), constant_values=-1)
    found = parent_signals(evidence, candidates)
    return Shortlist.of(candidates, found if picks is None else found | picks.signals(candidates))
