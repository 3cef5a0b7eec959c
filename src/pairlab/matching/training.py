"""``fit A B --matches FILE``: test a judge on held-out pairs, then fit it again on all of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log
from pairlab.data.modalities import TEST, TRAIN
from pairlab.data.two_tables import TwoTables
from pairlab.fitting.options import Options
from pairlab.fitting.trials import RECORDED
from pairlab.io import FieldKind
from pairlab.matching.candidates import HEAD, Candidates, TrainedHead
from pairlab.matching.evaluation import Exam
from pairlab.matching.heads import prepare_lesson, random_pairs, train_fold_heads, train_head
from pairlab.matching.judge import ROUNDS, Lesson, PairJudge
from pairlab.matching.matcher import RIVALRIES, Matcher, Rivalry
from pairlab.matching.report import quality_of
from pairlab.matching.signals import FieldSignals, Signal
from pairlab.matching.tables import checked_parts, encode, read_two_tables
from pairlab.model.model import Model
from pairlab.scoring.calibration import Calibration, calibrate
from pairlab.scoring.known_items import Items
from pairlab.scoring.quality import Quality
from pairlab.tasks import build
from pairlab.tasks.devices import trainer_on

POOR_SHORTLIST = 0.5  # The share of the known matches below which the user is warned.


def fit(tables: Sequence[Any], head: Any, options: Options) -> Model:
    """A model that can ``match``. Its report is about the test, before the second fit."""
    if head not in (None, "joint_metric"):
        raise PairlabError("With --matches the head is joint_metric. Leave out --head")
    if options.finetune:
        raise PairlabError("With --matches the encoder stays frozen. Leave out --finetune")
    data = read_two_tables(tables, options)
    parts = checked_parts(data, options.seed)
    data, sources, targets = encode(data, options)
    settings, signals = _settings(options), FieldSignals(data.sources, data.targets, data.fields)
    quality = _test(settings, data, signals, parts)

    log.info("Fitting again, on all the known pairs")
    lesson = prepare_lesson(settings, data, signals, np.full(len(parts), TRAIN), train_fold_heads)
    return model_of(settings, data, (sources, targets), lesson, quality)


def model_of(
    settings: build.Settings,
    data: TwoTables,
    items: tuple[Items, Items],
    lesson: Lesson,
    quality: Quality,
    rounds: int = ROUNDS,
) -> Model:
    """Judges fitted to ``lesson``, with a head trained on all of ``data.known``."""
    judges = {rivalry: PairJudge.fit(lesson, rivalry.allows, rounds) for rivalry in RIVALRIES}
    matcher = Matcher(
        sources=data.sources,
        targets=data.targets,
        vectors=(data.x, data.y),
        fields=data.fields,
        shared_space=data.shared_space,
        seed=lesson.seed,
        known=data.known,
        heads=list(lesson.candidates.heads),
        differences=lesson.differences,
        judges=judges,
        thresholds=_thresholds(lesson, judges[Rivalry()]),
    )
    matcher.own_candidates = lesson.candidates
    final, head = train_head(settings, data, data.known.positives)
    return Model(
        task="matching",
        scorer=final.scorer,
        head=head,
        sources=items[0],
        targets=items[1],
        pairs=data.known.positives,
        calibration=_calibration(final, lesson.candidates, data),
        quality=quality,
        training={key: settings[key] for key in RECORDED},
        judge=matcher,
    )


def _settings(options: Options) -> build.Settings:
    overrides = ["+recipe=matching", f"seed={options.seed}", "threads=null"]
    if options.steps:
        overrides.append(f"trainer.max_steps={options.steps}")
    if options.max_fpr:
        overrides.append(f"task.max_fpr={options.max_fpr}")
    settings = build.settings_for(overrides)
    settings["trainer"] |= trainer_on(options.device)
    return settings


def _test(
    settings: build.Settings, data: TwoTables, signals: FieldSignals, parts: np.ndarray
) -> Quality:
    log.info("Training the head and the judge")
    lesson = prepare_lesson(settings, data, signals, parts, train_fold_heads)
    judge, known = PairJudge.fit(lesson), data.known
    test, seen = known[parts == TEST], known[parts != TEST].positives
    exam = Exam(lesson.candidates, lesson.differences, judge, test, seen)
    notes = []
    if data.fields:
        names = [a if a == b else f"{a}={b}" for a, b, _ in data.fields]
        notes.append(f"Fields compared: {listing(names)}.")
    if lesson.draws_negatives:
        notes.append(
            "Non-matches were drawn from the other candidates of the sources that have a known "
            "match, so list all the matches of each such source."
        )
    if (held := lesson.candidates.among(seen, lesson.candidates.pairs).mean()) < POOR_SHORTLIST:
        notes.append(
            f"Only {held:.0%} of the known matches are among their records' nearest candidates. "
            f"Check that the first id column of {known.name} is for {data.sources.name}."
        )
        log.warning(notes[-1])
    notes.append(
        f"The saved model was then fitted again, on all {count(len(known), 'known pair')}."
    )
    quality = quality_of(exam, judge, _thresholds(lesson, judge), "held-out pairs", notes)
    if data.targets.fields(FieldKind.IMAGE) and not signals.has_text and not quality.better:
        quality.findings.append(
            "Without text to compare, much rests on the encoder. For images that are all framed "
            "alike, such as portraits, try --encoder hog."
        )
    return quality


def _thresholds(lesson: Lesson, judge: PairJudge) -> dict[Signal, float]:
    return {signal: picks.at_best_f1().threshold for signal, picks in lesson.alone(judge).items()}


def _calibration(head: TrainedHead, candidates: Candidates, data: TwoTables) -> Calibration:
    """The head has seen every match, so the fold heads' scores are put on its scale instead."""
    matches = np.random.default_rng(0).permutation(data.known.positives)[:4096]
    pos, neg = (
        head.mean - head.spread * candidates.evidence(pairs)[candidates.signals.index(HEAD)]
        for pairs in (matches, random_pairs(data))
    )
    return calibrate(pos, neg, "as many pairs of records drawn at random", balanced=True)
