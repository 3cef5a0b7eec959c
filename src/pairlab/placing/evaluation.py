"""How ``place`` and ``rank`` compare with their baselines, on terms whose parents are known."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pairlab.common.messages import count
from pairlab.encoders.items import CachedVectors
from pairlab.metrics.intervals import difference
from pairlab.placing.answers import Answers
from pairlab.placing.candidates import LIKELY, Queries
from pairlab.placing.picks import PICKS, Picks
from pairlab.scoring.acceptance import Acceptance
from pairlab.scoring.quality import Quality, verdict
from pairlab.scoring.scorer import Scorer, untrained
from pairlab.signals.directed import DirectedSignals
from pairlab.signals.weighted import WeightedSignals

# Each method's kind, and its name in a sentence.
METHODS = {
    "place": ("judge", "`place`"),
    "rank": ("model", "`rank`"),
    "signals": ("baseline", "the untrained signals"),
    "untrained": ("baseline", "the untrained cosine"),
}
PRECISIONS = (0.8, 0.9, 0.95)


class HeldOut(NamedTuple):
    """Terms to place in the taxonomy of ``signals``, and their true parents."""

    signals: DirectedSignals
    queries: Queries
    answers: Answers


@dataclass(frozen=True, eq=False)
class Evaluation:
    """``ranked`` holds each method's best candidates for each query, ``(n, k)``.

    ``first_equal`` gives each term the first one with the same vector. Such terms tie for the
    methods that read vectors alone.
    """

    test: HeldOut
    ranked: dict[str, np.ndarray]
    first_equal: np.ndarray | None

    def metrics(self, method: str) -> dict[str, float]:
        """The usual metrics; and the accuracy apart where a description names a parent."""
        (signals, queries, answers), lists = self.test, self.ranked[method]
        found = answers.metrics(lists) | {"queries": len(lists)}
        if signals.mentions is not None and queries.entries.words is not None:
            mentioned = signals.mentions.in_descriptions(queries.entries.words)
            is_named = mentioned.multiply(answers.parents).sum(axis=1) > 0
            is_right, found["named_queries"] = answers.ranks(lists) == 1, int(is_named.sum())
            for name, rows in (("hits_if_named", is_named), ("hits_if_unnamed", ~is_named)):
                if rows.any():
                    found[name] = float(is_right[rows].mean())
        return found

    def quality(self, head: str, title: str, notes: list[str]) -> Quality:
        """A row for each method, and which command to use. A win is a win in first picks."""
        answers, rows, hits = self.test.answers, [], {}
        for name, lists in self.ranked.items():
            ties = self.first_equal if name in ("rank", "untrained") else None
            rows.append({"method": name, "kind": METHODS[name][0], **answers.metrics(lists, ties)})
            hits[name] = answers.ranks(lists, ties) == 1

        def compared(ours: str, theirs: str) -> str:
            gain = difference(hits[ours], hits[theirs])
            return verdict(METHODS[ours][1], METHODS[theirs][1], "hits_at_1", gain)

        ours, findings = "rank", []
        if "place" in hits:
            advice = "use `rank`, unless you need the confidence that `place` gives"
            if not difference(hits["place"], hits["rank"]).high < 0:
                ours, advice = "place", "use `place`, which also gives a confidence"
            findings += [compared("place", "rank"), f"To choose a term's parent, {advice}."]
        baselines = ("signals", "untrained")
        unbeaten = [name for name in baselines if not difference(hits[ours], hits[name]).low > 0]
        findings.append(compared(ours, max(unbeaten or baselines, key=lambda m: hits[m].mean())))
        return Quality(head, not unbeaten, title, rows, findings + notes)


def evaluate(
    test: HeldOut,
    placed: np.ndarray | None = None,
    scorer: Scorer | None = None,
    baseline: WeightedSignals | None = None,
) -> Evaluation:
    """Rank the parents of ``test``'s terms by the untrained cosine, and by each method given.

    ``placed`` is the judge's ranking. The ids of ``scorer`` are the queries and the known terms.
    """
    signals, queries, _ = test
    hidden, terms = queries.hidden(signals), np.arange(len(signals.known))

    def nearest(by: Scorer) -> np.ndarray:
        vectors = by.source.encoder(np.arange(len(queries.own))).cpu().numpy()
        return Picks.of(by, vectors, terms).without(hidden).items

    ranked = {} if placed is None else {"place": placed}
    if scorer:
        ranked["rank"] = nearest(scorer)
    if baseline:
        ranked["signals"] = baseline.best(signals, queries.entries, queries.own, hidden, PICKS)
    vectors = queries.entries.vectors, signals.known.vectors
    ranked["untrained"] = nearest(untrained(*map(CachedVectors, vectors)))
    return Evaluation(test, ranked, scorer.target.encoder.first_equal(terms) if scorer else None)


def accepted_shares(held_out: Acceptance, tested: Acceptance | None = None) -> str:
    """What ``--precision`` accepts of the ``held_out`` picks, or else of the ``tested`` ones."""
    parts = []
    for precision in PRECISIONS:
        cut = held_out.at_precision(precision, LIKELY)
        if tested is not None:
            cut = tested.at(cut.threshold)
        share = f"{cut.share:.0%}" if cut.share else "none"
        right = f" ({cut.precision:.0%} of them right)" if cut.share else ""
        parts.append(f"{share} at {precision:g}{right}")
    picks = count(len(held_out.right), "held-out pick")
    if tested is not None:
        picks = f"this file's {count(len(tested.right), 'pick')}"
    return f"Of {picks}, `place --precision` accepts {', '.join(parts[:-1])} and {parts[-1]}."
