"""From two tables, and any known pairs, to a matcher."""

from dataclasses import replace

import numpy as np

from pairlab.data.splits import TEST, TRAIN
from pairlab.data.two_tables import TwoTables
from pairlab.io import Matches
from pairlab.matching.candidates import Candidates, folds_of
from pairlab.matching.encoding import Extras, choose_extras, probed, with_vectors
from pairlab.matching.heads import FoldHeads, train_fold_heads
from pairlab.matching.judge import ROUNDS, TrainingSet, TreeJudge
from pairlab.matching.layout import Layout, Remembered
from pairlab.matching.linking import LinearJudge
from pairlab.matching.matcher import Competition, Judge, Matcher
from pairlab.matching.samples import covers_look_alikes
from pairlab.matching.signals import FieldSignals
from pairlab.tasks.scorers import Settings

LEAST_FOR_TREES = 200  # With fewer known matches, the tables themselves teach more.


def fit(
    data: TwoTables,
    settings: Settings,
    parts: np.ndarray | None = None,
    *,
    extras: Extras | None = None,
    fold_heads: FoldHeads = train_fold_heads,
    rounds: int = ROUNDS,
    earlier: Matcher | None = None,
) -> Matcher:
    """Shortlist the pairs, and fit the judge that suits the known pairs.

    ``parts`` gives each known pair its part, and the matcher knows nothing of those in the test.
    By default all pairs train. ``extras`` says whether to use the encoder and heads, which train
    by ``settings``; by default a check decides. An ``earlier`` fit of the same tables saves work.
    """
    seed = settings["seed"]
    parts = np.full(len(data.known), TRAIN) if parts is None else parts
    matches, seen = data.known[parts == TRAIN].positives, data.known[parts != TEST]
    folds = folds_of(data.sources.digests, seed)
    candidates = None
    if earlier:
        signals, extras = earlier.own_candidates.fields, earlier.extras
        data = replace(data, x=earlier.data.x, y=earlier.data.y)
        candidates = None if extras.head else earlier.own_candidates
    else:
        signals = FieldSignals(data.sources, data.targets, data.fields)
        if signals.has_text or signals.numbers:
            candidates = Candidates(signals, folds)
        extras = extras or choose_extras(data, candidates, matches)
        candidates = None if extras.encoder else candidates
    heads = []
    if candidates is None:
        data = with_vectors(data)
        heads = fold_heads(settings, data, matches, folds) if extras.head else []
        vectors = data.x, data.y
        candidates = Candidates(signals, folds, vectors, data.shared_space, heads, extras.search)

    has_many = len(data.known.positives) >= LEAST_FOR_TREES
    judge: Judge | None = None
    examples = None
    if not heads and not (has_many and covers_look_alikes(candidates, seen)):
        judge = linear = LinearJudge.fit(candidates, seen, data.answers, seed)
        if has_many and not _is_partial(seen, linear, candidates, data):
            judge = None
    if judge is None:
        examples = TrainingSet(candidates, data.known, parts, seed, rounds, data.answers)
        judge = TreeJudge.fit(examples)

    tables, encoders = (
        (data.sources, data.targets),
        data.encoders if extras.encoder else (None, None),
    )
    matcher = Matcher(
        layouts=list(map(Layout.of, tables, data.paths, signals.usual_fields())),
        fields=data.fields,
        comparisons=signals.comparisons,
        frequencies=signals.frequencies(),
        rests_on_numbers=signals.rests_on_numbers,
        extras=extras,
        encoders=list(map(probed, tables, encoders)),
        shared_space=extras.encoder and data.shared_space,
        seed=seed,
        heads=heads,
        judges={Competition(): judge},
        known=Remembered.of(seen.pairs, seen.labels, *tables),
        answers=Remembered.of(
            data.answers.pairs, data.answers.labels, *tables, data.answers.random
        ),
        examples=examples,
    )
    matcher.data, matcher.own_candidates = replace(data, known=seen, truth=None), candidates
    return matcher


def _is_partial(
    known: Matches, judge: LinearJudge, candidates: Candidates, data: TwoTables
) -> bool:
    """Whether many listed records have a sure match that is not listed.

    Trees take a listed record's other candidates to be wrong, and would learn to refuse matches.
    """
    sure = candidates.pairs[judge.of_pairs(candidates, candidates.pairs, data.answers) > 0.9]
    unlisted = sure[~candidates.among(sure, known.pairs)]
    return any(np.isin(known.positives[:, s], unlisted[:, s]).mean() > 0.1 for s in (0, 1))
