"""From two encoded tables and their known pairs to a matcher."""

from dataclasses import replace

import numpy as np

from pairlab.data.splits import TEST, TRAIN
from pairlab.data.two_tables import TwoTables
from pairlab.matching.candidates import Candidates, folds_of
from pairlab.matching.heads import FoldHeads, train_fold_heads
from pairlab.matching.judge import ROUNDS, Judge, TrainingSet
from pairlab.matching.matcher import Competition, Matcher
from pairlab.matching.signals import FieldSignals
from pairlab.matching.tables import items_of
from pairlab.tasks.scorers import Settings


def fit(
    data: TwoTables,
    settings: Settings,
    parts: np.ndarray | None = None,
    *,
    fold_heads: FoldHeads | None = train_fold_heads,
    rounds: int = ROUNDS,
    signals: FieldSignals | None = None,
) -> Matcher:
    """Train the heads by ``settings``, shortlist the pairs, and fit a judge of ``rounds`` trees.

    ``parts`` gives each known pair its part, and the matcher knows nothing of those in the test.
    By default all pairs train. ``signals`` are those of an earlier fit on the same tables.
    """
    seed = settings["seed"]
    parts = np.full(len(data.known), TRAIN) if parts is None else parts
    signals = signals or FieldSignals(data.sources, data.targets, data.fields)
    folds = folds_of(data.sources.digests, seed)
    matches = data.known[parts == TRAIN].positives
    heads = fold_heads(settings, data, matches, folds) if fold_heads else []
    candidates = Candidates(signals, (data.x, data.y), data.shared_space, folds, heads)
    examples = TrainingSet(candidates, data.known, parts, seed, rounds)
    judge = Judge.fit(examples)
    matcher = Matcher(
        data=replace(data, known=data.known[parts != TEST], truth=None),
        source_items=items_of(data.sources, data.x, data.encoders[0]),
        target_items=items_of(data.targets, data.y, data.encoders[1]),
        seed=seed,
        heads=heads,
        differences=examples.differences,
        judges={Competition(): judge},
        thresholds=examples.baseline_thresholds(judge),
        examples=examples,
    )
    matcher.own_candidates = candidates
    return matcher
