"""The experiment ``reviewing``: rounds of answers, with the true matches as the reviewer."""

from dataclasses import replace

import numpy as np

from pairlab import matching
from pairlab.common.errors import PairlabError
from pairlab.data.two_tables import Answers, TwoTables
from pairlab.reviewing import choose_pairs
from pairlab.tasks.base import Outcome
from pairlab.tasks.scorers import Settings


def run(settings: Settings, data: TwoTables, method: str, count: int, rounds: int) -> Outcome:
    """From no known pairs, answer ``count`` pairs a round, and fit again on all answers so far.

    The ``method`` is ``review``, which chooses as the command does, or ``random``, which draws from
    the shortlist. F1 is over the whole tables, so it counts the answered pairs too.
    """
    if method not in ("review", "random"):
        raise PairlabError(f"pipeline.method is '{method}'; choose review or random")
    if not isinstance(data, TwoTables) or (truth := data.truth) is None:
        raise PairlabError("This experiment needs two tables whose matches are all known")
    data = replace(data, known=data.known[np.zeros(0, int)], answers=Answers())
    rng, matcher, f1s = np.random.default_rng(settings["seed"]), None, []
    for _ in range(rounds + 1):
        matcher = matching.fit(data, settings, earlier=matcher)
        shortlist = matching.shortlist(matcher)
        is_right = matcher.own_candidates.among(shortlist.pairs, truth)
        f1s.append(2 * is_right[shortlist.accepted].sum() / (shortlist.accepted.sum() + len(truth)))

        rows = rng.permutation(np.flatnonzero(shortlist.answers < 0))[:count]
        drawn = rows[:0]
        if method == "review":
            doubtful, drawn = choose_pairs(shortlist, count, settings["seed"])
            rows = np.r_[doubtful, drawn]
        so_far = data.answers
        answers = Answers(
            np.r_[so_far.pairs, shortlist.pairs[rows]],
            np.r_[so_far.labels, is_right[rows]],
            np.r_[so_far.random, np.isin(rows, drawn)],
        )
        data = replace(data, answers=answers)
    answered = [count * number for number in range(rounds + 1)]
    metrics = {f"f1_after_{size}": float(f1) for size, f1 in zip(answered, f1s, strict=True)}
    return Outcome(metrics, {"f1": {"x": answered, "y": list(map(float, f1s))}})
