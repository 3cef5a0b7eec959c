"""A user's tables → a problem → trials of some heads → a model, or a comparison."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pairlab.common.errors import Diverged, PairlabError
from pairlab.common.messages import log
from pairlab.encoders.spec import make_encoder
from pairlab.encoders.trainable import check_trainable
from pairlab.fitting import findings, finetune, matching
from pairlab.fitting.crossmodal import CrossModal
from pairlab.fitting.directed import Directed
from pairlab.fitting.options import Options
from pairlab.fitting.problem import Baseline, Problem
from pairlab.fitting.similarity import Similarity
from pairlab.fitting.trials import Trial, Unsuited, baselines, run_trial
from pairlab.io import describe_columns
from pairlab.model.model import Model
from pairlab.scoring.calibration import Calibration, calibrate, threshold
from pairlab.scoring.quality import Quality
from pairlab.scoring.scorer import Scorer
from pairlab.tasks.devices import trainer_on
from pairlab.tasks.recipe import HeadChoice, Recipe, name_of

PROBLEMS: dict[str, Any] = {kind.task: kind for kind in (Directed, Similarity, CrossModal)}
FLAT = 0.02  # Probabilities that lie closer together than this tell nothing.


def fit(tables: Sequence[Any], head: HeadChoice | None, options: Options) -> Model:
    """Train ``head``, or the task's default heads, and keep the best on validation data."""
    if options.is_matching(tables):
        options.check_tables(tables)
        return matching.fit(tables, head, options)
    recipe = _recipe(options)
    heads = [recipe.check(head)] if head else recipe.default
    problem = frozen_problem = read_problem(tables, options)
    trials = _trials(problem, recipe, heads)
    trial = frozen = max(trials, key=lambda trial: trial.val)
    notes, passed_over = [], None
    if others := [other.name for other in trials if other is not trial]:
        notes.append(f"Its head was chosen over {' and '.join(others)} on validation data.")
    if options.finetune:
        tuned = finetune.tune(problem, recipe, frozen)
        passed_over = tuned.trial if tuned else None
        notes.append(finetune.reason(problem.metric, frozen, passed_over))
        if tuned and finetune.prefers(tuned.trial, frozen):
            (problem, trial), passed_over = tuned, frozen
    model = final_model(problem, trial, baselines(frozen_problem, recipe), notes, passed_over)
    frozen_problem.add_judge(model, frozen.trained.settings)
    return model


def final_model(
    problem: Problem,
    trial: Trial,
    baselines: Sequence[Baseline],
    notes: Sequence[str],
    other_encoder: Trial | None = None,
) -> Model:
    """``trial`` as a calibrated model, without a judge. ``notes`` join its report."""
    calibration, remarks = _calibrate(problem, trial.trained.scorer)
    notes = [*notes, *remarks]
    cut = None
    if problem.max_fpr:
        val, test = (problem.held_out(trial.trained.scorer, split) for split in ("val", "test"))
        cut = threshold(val[1], *test, problem.max_fpr)
        notes.append(str(cut))
    notes += _columns_used(problem)
    quality = findings.of_fit(problem, trial, baselines, notes, other_encoder)
    sides = problem.sources, problem.targets
    model = Model.of(problem.task, trial.trained, sides, problem.pairs, calibration, quality)
    return replace(model, threshold=cut)


def compare(tables: Sequence[Any], heads: Sequence[HeadChoice] | None, options: Options) -> Quality:
    """Train ``heads``, or all of the task's, and recommend the best on validation data."""
    recipe = _recipe(options)
    checked = list(dict.fromkeys(map(recipe.check, heads or recipe.heads)))
    problem = read_problem(tables, options)
    trials = _trials(problem, recipe, checked)
    if options.finetune:  # It takes minutes a head, so of all heads only the best gets it.
        for frozen in list(trials) if heads else [max(trials, key=lambda trial: trial.val)]:
            if tuned := finetune.tune(problem, recipe, frozen):
                trials.append(tuned.trial)
    return findings.of_comparison(
        problem, trials, baselines(problem, recipe), _columns_used(problem)
    )


def _recipe(options: Options) -> Recipe:
    """The ways to train the task's heads, if this machine and this encoder allow them."""
    trainer_on(options.device)
    if options.finetune:
        check_trainable(make_encoder(options.encoder, options.prompt), "--encoder", "--finetune")
    return Recipe(options.task, options.seed, options.steps, options.max_fpr, options.device)


def read_problem(tables: Sequence[Any], options: Options) -> Problem:
    """The tables, read, split and encoded for the task."""
    options.check_tables(tables)
    if options.is_matching(tables):
        raise PairlabError("Directed pairs come in one table. Two need --task crossmodal")
    problem = PROBLEMS[options.task](tables, options)
    if options.finetune and not any(problem.dataset.inputs):
        raise PairlabError(
            "--finetune trains an encoder, and these items are numbers, which need none. Leave out "
            "--finetune, or name a column of texts with --text"
        )
    return problem


def _columns_used(problem: Problem) -> list[str]:
    sides = {"Columns": problem.sources}
    if problem.two_tables:
        sides = {"Columns of the first table": problem.sources, "Of the second": problem.targets}
    lines = []
    for heading, items in sides.items():
        columns = dict(items.columns)
        if items.known.columns:
            columns["features"] = items.known.columns
        if columns:
            lines.append(f"{heading}: {describe_columns(columns)}.")
    return lines


def _trials(problem: Problem, recipe: Recipe, heads: Sequence[HeadChoice]) -> list[Trial]:
    """A head that fails is left out, unless no other is left."""
    trials: list[Trial] = []
    for head in heads:
        try:
            trials.append(run_trial(problem, recipe, head))
        except (Diverged, Unsuited) as error:
            if not trials and head == heads[-1]:
                raise
            log.warning(f"Left out {name_of(head)}. {error}")
    return trials


def _calibrate(problem: Problem, scorer: Scorer) -> tuple[Calibration, list[str]]:
    """The probabilities, fitted to validation and test pairs, and what to tell the user of them."""
    calibration, flat = _fit_probabilities(problem, scorer)
    notes = []
    if flat and not problem.balanced:
        notes.append(
            "The model scores the pairs labelled 0 no worse than the related ones, so they cannot "
            "calibrate it, and a high probability does not rule out such a pair."
        )
        calibration, flat = _fit_probabilities(problem.against_random(), scorer)
    if flat:
        notes.append(
            "The scores do not tell related held-out pairs from unrelated ones, so every "
            "probability is about the same, and means nothing."
        )
    for note in notes:
        log.warning(note)
    if not flat:
        notes.append(f"Probabilities are calibrated against {calibration.against}.")
    return calibration, notes


def _fit_probabilities(problem: Problem, scorer: Scorer) -> tuple[Calibration, bool]:
    """The calibration, and whether it gives all held-out pairs about the same probability."""
    val, test = (problem.held_out(scorer, split) for split in ("val", "test"))
    pos, neg = np.r_[val[0], test[0]], np.r_[val[1], test[1]]
    calibration = calibrate(pos, neg, problem.against, problem.balanced)
    return calibration, bool(np.ptp(calibration(np.r_[pos, neg])) < FLAT)
