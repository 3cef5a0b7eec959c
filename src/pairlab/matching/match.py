"""``match``, ``score`` and ``rank``: what a matcher says of the pairs of two tables."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from pairlab.common.arguments import check_top
from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log
from pairlab.io import (
    AS_FOUND,
    Reading,
    Records,
    as_file,
    find_records,
    id_columns,
    read_names,
    read_record_pairs,
    within,
)
from pairlab.matching.candidates import Candidates, labels_of, places
from pairlab.matching.estimates import Estimates
from pairlab.matching.linear import Regression
from pairlab.matching.matcher import Matcher
from pairlab.matching.shortlists import Shortlist

SUREST = 1e-12  # A score is a logarithm, so no confidence counts as nearer to 0 or 1.


def match(
    matcher: Matcher,
    sources: Any = None,
    targets: Any = None,
    pairs: Any = None,
    one_to_one: bool = False,
    precision: float | None = None,
    reading: Reading = AS_FOUND,
    id: str | None = None,
    fields: bool = False,
) -> pd.DataFrame:
    """``source, target, confidence, accepted``; see :meth:`pairlab.Model.match`."""
    if (sources is None) != (targets is None):
        raise PairlabError("`match` takes both tables, or neither for those that it was fitted on")
    if sources is None:
        first, second = matcher.data.sources, matcher.data.targets
    else:
        given = zip(matcher.layouts, (sources, targets), id_columns(id), strict=True)
        first, second = (
            layout.read(table, named, reading.charset) for layout, table, named in given
        )
    judge = matcher.judge(matcher.competition(len(first), len(second)))
    threshold = _threshold(judge.estimates, precision)
    asked = None if pairs is None else read_record_pairs(pairs, first, second, reading)

    candidates = matcher.own_candidates if sources is None else matcher.candidates(first, second)
    answers = matcher.answers.within(first, second)
    judged = _with(candidates, answers.pairs) if asked is None else asked
    confidence = matcher.confidence(candidates, judged)
    is_confirmed = labels_of(judged, answers.pairs, answers.labels) == 1
    accepted = (confidence >= threshold) | is_confirmed
    if one_to_one:
        accepted = _one_to_one(judged, confidence + is_confirmed, accepted) | is_confirmed
    log.info(f"Accepted {count(int(accepted.sum()), 'pair')}")
    if asked is None:
        lone = np.setdiff1d(
            np.arange(len(first)), judged[:, 0]
        )  # They share nothing with a target.
        judged = np.r_[judged, np.c_[lone, np.full(len(lone), -1)]]
        confidence, accepted = (np.pad(values, (0, len(lone))) for values in (confidence, accepted))
        place = places(judged[:, 0], confidence)
        rows = np.flatnonzero(accepted | (place == 0))
        rows = rows[np.lexsort((place[rows], judged[rows, 0]))]
        judged, confidence, accepted = judged[rows], confidence[rows], accepted[rows]
    found = _ids(first, second, judged) | {
        "confidence": confidence,
        "accepted": accepted.astype(int),
    }
    for side, (end, records) in (
        enumerate({"source": first, "target": second}.items()) if fields else ()
    ):
        found |= {
            f"{end}_{name}": _at(cells, judged[:, side]) for name, cells in records.cells.items()
        }
    return pd.DataFrame(found)


def score(matcher: Matcher, pairs: Any, targets: Any, reading: Reading) -> pd.DataFrame:
    """The judge's word on pairs of ids. The score is the log-odds against a match."""
    first, second = matcher.data.sources, matcher.data.targets
    if targets is None:
        pairs = read_record_pairs(pairs, first, second, reading)
    else:
        i, j = (
            _rows(pairs, "source", first, second, reading),
            _rows(targets, "target", second, first, reading),
        )
        if len(i) != len(j):
            raise PairlabError(
                f"There are {len(i)} sources and {len(j)} targets; `score` takes them in pairs"
            )
        pairs = np.c_[i, j]
    confidence = matcher.confidence(matcher.own_candidates, pairs)
    scores = {"score": _score(confidence), "reverse_score": np.nan, "probability": confidence}
    return pd.DataFrame(_ids(first, second, pairs) | scores)


def rank(matcher: Matcher, queries: Any, offered: Any, top: int, reading: Reading) -> pd.DataFrame:
    """Each query's ``top`` best targets: of those ``offered``, or else of its shortlist."""
    check_top(top)
    first, second, listed = matcher.data.sources, matcher.data.targets, matcher.own_candidates.pairs
    asked = pd.DataFrame({"source": _rows(queries, "source", first, second, reading)}).reset_index()
    if offered is None:
        asked = asked.merge(pd.DataFrame(listed, columns=["source", "target"]))
    else:
        targets = pd.DataFrame(
            {"target": pd.unique(_rows(offered, "candidate", second, first, reading))}
        )
        within("rows of a ranking", len(asked) * len(targets), "rank")
        asked = asked.merge(targets, how="cross")
    pairs, query = asked[["source", "target"]].to_numpy(), asked["index"].to_numpy()
    confidence = matcher.confidence(matcher.own_candidates, pairs)
    place = places(query, confidence)
    rows = np.lexsort((place, query))
    rows = rows[place[rows] < top]
    ids = _ids(first, second, pairs[rows])
    columns = ids["source"], place[rows] + 1, ids["target"], _score(confidence[rows])
    return pd.DataFrame(dict(zip(("source", "rank", "target", "score"), columns, strict=True)))


def shortlist(matcher: Matcher) -> Shortlist:
    """The judged pairs of the training tables, and those that have been answered."""
    data, candidates = matcher.data, matcher.own_candidates
    pairs, answers = _with(candidates, data.answers.pairs), data.answers
    confidence = matcher.confidence(candidates, pairs)
    threshold = matcher.judge_of(candidates).estimates.default.threshold
    answered = labels_of(pairs, answers.pairs, answers.labels)
    names, values = candidates.own_signals, candidates.values
    scaling = Regression.over(names, values)

    def signals(rows: np.ndarray) -> np.ndarray:
        return scaling.features(names, candidates.compute(pairs[rows]))[:-1].T.astype(np.float32)

    return Shortlist(
        sources=data.sources,
        targets=data.targets,
        fields=data.fields,
        pairs=pairs,
        confidence=confidence,
        accepted=confidence >= threshold,
        threshold=threshold,
        answers=np.where(
            answered < 0, labels_of(pairs, data.known.pairs, data.known.labels), answered
        ),
        random=labels_of(pairs, answers.pairs, answers.random) == 1,
        signals=signals,
    )


def _threshold(estimates: Estimates, precision: float | None) -> float:
    found = estimates.default if precision is None else estimates.at_precision(precision)
    if found is None:
        assert precision is not None
        log.warning(f"Nothing is accepted. {estimates.why_not(precision)}")
        return np.inf
    if found.precision:
        basis = "by held-out pairs" if estimates.measured else "by estimate"
        log.info(
            f"Accepting from a confidence of {found.threshold:.3f}. "
            f"On the training tables that gives, {basis}, {found}"
        )
    return found.threshold


def _rows(ids: Any, role: str, records: Records, others: Records, reading: Reading) -> np.ndarray:
    names = read_names(as_file(ids), role, reading, by_id=True, known=records.index)
    return find_records(names, records, others)


def _with(candidates: Candidates, more: np.ndarray) -> np.ndarray:
    return np.r_[candidates.pairs, np.unique(more[~candidates.find(more)[1]], axis=0)]


def _ids(sources: Records, targets: Records, pairs: np.ndarray) -> dict[str, np.ndarray]:
    return {"source": _at(sources.ids, pairs[:, 0]), "target": _at(targets.ids, pairs[:, 1])}


def _at(cells: list[str], rows: np.ndarray) -> np.ndarray:
    """The row −1 is empty."""
    return np.array([*cells, ""], object)[rows]


def _score(confidence: np.ndarray) -> np.ndarray:
    return -logit(confidence.clip(SUREST, 1 - SUREST))


def _one_to_one(pairs: np.ndarray, confidence: np.ndarray, accepted: np.ndarray) -> np.ndarray:
    """The surest pairs first. A record that is taken is in no other pair."""
    target_of: dict[int, int] = {}
    taken, kept = set(), np.zeros(len(pairs), bool)
    rows = np.flatnonzero(accepted)
    for row in rows[np.argsort(-confidence[rows], kind="stable")]:
        source, target = pairs[row].tolist()
        if source not in target_of and target not in taken:
            target_of[source] = target
            taken.add(target)
        kept[row] = target_of.get(source) == target
    return kept
