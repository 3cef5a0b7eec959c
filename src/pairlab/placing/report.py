"""How ``place`` and ``rank`` stand beside their rivals, on terms whose parents are known."""

import numpy as np

from pairlab.common.messages import count
from pairlab.encoders.items import CachedVectors
from pairlab.metrics.intervals import difference
from pairlab.placing.answers import Answers
from pairlab.placing.candidates import LIKELY, Queries
from pairlab.placing.picks import PICKS, Picks
from pairlab.scoring.acceptance import Acceptance
from pairlab.scoring.quality import Quality, margin_of
from pairlab.scoring.scorer import untrained
from pairlab.signals.directed import DirectedSignals
from pairlab.signals.weighted import WeightedSignals

KINDS = {"place": "judge", "rank": "model", "signals": "rival", "untrained": "baseline"}
CALLED = {
    "place": "`place`",
    "rank": "`rank`",
    "signals": "the untrained signals",
    "untrained": "the untrained cosine",
}
PRECISIONS = (0.8, 0.9, 0.95)


def rankings(
    picks: Picks, weighted: WeightedSignals, signals: DirectedSignals, queries: Queries
) -> dict[str, np.ndarray]:
    """The best candidates by ``rank``, whose ``picks`` are given, and by its rivals."""
    hidden, known = queries.hidden(signals), CachedVectors(signals.known.vectors)
    nearest = Picks.of(untrained(known, known), queries.entries.vectors, np.arange(known.size))
    return {
        "rank": picks.without(hidden).items,
        "signals": weighted.best(signals, queries.entries, queries.own, hidden, PICKS),
        "untrained": nearest.without(hidden).items,
    }


def standing(
    head: str, title: str, answers: Answers, ranked: dict[str, np.ndarray], first_equal: np.ndarray
) -> Quality:
    """A row for each of ``ranked``, and which command to use. A win is a win in first picks.

    Terms with equal vectors, as ``first_equal`` gives them, tie for whatever reads vectors alone.
    """
    ties = {"rank": first_equal, "untrained": first_equal}
    rows, hits = [], {}
    for name, lists in ranked.items():
        rows.append({"method": name, "kind": KINDS[name], **answers.metrics(lists, ties.get(name))})
        hits[name] = answers.ranks(lists, ties.get(name)) == 1
    ours = "rank"
    findings = []
    if "place" in ranked:
        gain = difference(hits["place"], hits["rank"])
        ours = "rank" if gain.high < 0 else "place"
        advice = "use `place`, which also gives a confidence"
        if ours == "rank":
            advice = "use `rank`, unless you need the confidence that `place` gives"
        findings.append(f"`place` {_beside(hits, 'place', 'rank')}")
        findings.append(f"To choose a term's parent, {advice}.")
    rivals = ("signals", "untrained")
    unbeaten = [name for name in rivals if not difference(hits[ours], hits[name]).low > 0]
    rival = max(unbeaten or rivals, key=lambda name: hits[name].mean())
    findings.append(f"{CALLED[ours]} {_beside(hits, ours, rival)}")
    return Quality(head, not unbeaten, title, rows, findings)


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


def _beside(hits: dict[str, np.ndarray], ours: str, theirs: str) -> str:
    gain = difference(hits[ours], hits[theirs])
    margin = margin_of("hits_at_1", gain)
    if gain.low > 0:
        return f"beats {CALLED[theirs]}: {margin}."
    if gain.high < 0:
        return f"is worse than {CALLED[theirs]}: {margin}."
    return f"is no better than {CALLED[theirs]}, as far as this test shows: {margin}."
