"""``match``: the accepted pairs of two tables."""

from typing import Any

import numpy as np
import pandas as pd

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log
from pairlab.data.two_tables import encoded_kind, encoder_inputs, number_vectors
from pairlab.io import (
    AS_FOUND,
    FieldKind,
    Reading,
    Records,
    id_columns,
    read_record_pairs,
    read_records,
)
from pairlab.matching.candidates import places
from pairlab.matching.judge import Judge
from pairlab.matching.matcher import Competition, Matcher
from pairlab.scoring.acceptance import NOTHING, Cut
from pairlab.scoring.known_items import Items


def match(
    matcher: Matcher,
    sources: Any = None,
    targets: Any = None,
    pairs: Any = None,
    one_to_one: bool = False,
    precision: float | None = None,
    reading: Reading = AS_FOUND,
    id: str | None = None,
) -> pd.DataFrame:
    """``source, target, confidence, accepted``; see :meth:`pairlab.Model.match`."""
    if (sources is None) != (targets is None):
        raise PairlabError("`match` takes both tables, or neither for those that it was fitted on")
    first, second, are_new = matcher.data.sources, matcher.data.targets, sources is not None
    if are_new:
        named = id_columns(id)
        first = read_records(sources, named[0], reading.charset, like=first)
        second = read_records(targets, named[1], reading.charset, like=second)
    judge = matcher.judge(_competition(matcher, first, second))
    cut = _cut(judge, precision)
    asked = None if pairs is None else read_record_pairs(pairs, first, second, reading)

    if are_new:
        x = _vectors(first, matcher.data.sources, matcher.source_items)
        y = _vectors(second, matcher.data.targets, matcher.target_items)
        candidates = matcher.candidates(first, second, (x, y))
    else:
        candidates = matcher.own_candidates
    judged = candidates.pairs if asked is None else asked
    confidence = judge.of_pairs(candidates, matcher.differences, judged)
    accepted = confidence >= cut.threshold
    if one_to_one:
        accepted = _one_to_one(judged, confidence, accepted)
    rows = np.arange(len(judged))
    if asked is None:
        place = places(judged[:, 0], confidence)
        rows = np.lexsort((place, judged[:, 0]))
        rows = rows[(accepted | (place == 0))[rows]]
    log.info(f"Accepted {count(int(accepted.sum()), 'pair')}")
    return pd.DataFrame(
        {
            "source": np.array(first.ids, object)[judged[rows, 0]],
            "target": np.array(second.ids, object)[judged[rows, 1]],
            "confidence": confidence[rows],
            "accepted": accepted[rows].astype(int),
        }
    )


def _competition(matcher: Matcher, sources: Records, targets: Records) -> Competition:
    competition = matcher.competition(len(sources), len(targets))
    for records, competes in ((sources, competition.target), (targets, competition.source)):
        if not competes:
            log.info(f"{records.name} is small, so its records are not weighed against each other")
    return competition


def _cut(judge: Judge, precision: float | None) -> Cut:
    held_out = judge.acceptance
    cut = held_out.at_best_f1() if precision is None else held_out.at_precision(precision)
    if cut == NOTHING:
        wanted = "any threshold" if precision is None else f"a precision of {precision:g}"
        log.warning(
            f"The held-out pairs do not support {wanted}, so nothing is accepted. "
            "Ask for a lower --precision, or fit on more matches"
        )
    else:
        log.info(
            f"Accepting from a confidence of {cut.threshold:.3f}, which on held-out pairs had a "
            f"precision of {cut.precision:.3f} and a recall of {cut.recall:.3f}"
        )
    return cut


def _vectors(records: Records, trained: Records, items: Items) -> np.ndarray:
    """A record that the model has seen keeps its vector, and needs no encoder."""
    if encoded_kind(records) == FieldKind.NUMBER:
        return number_vectors(records, trained)
    inputs = encoder_inputs(records)
    rows = np.full(len(records), -1)
    if encoded_kind(records) == FieldKind.TEXT:  # The image at a known path may have changed.
        seen = {text: row for row, text in enumerate(encoder_inputs(trained))}
        rows = np.array([seen.get(text, -1) for text in inputs])
    vectors = items.known.matrix[rows]
    if (new := np.flatnonzero(rows < 0)).size:
        vectors[new] = items.encode([inputs[row] for row in new])
    return vectors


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
