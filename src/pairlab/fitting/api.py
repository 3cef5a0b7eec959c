"""``fit`` and ``compare``."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pairlab.common.errors import Diverged, PairlabError
from pairlab.common.messages import log, suggestion
from pairlab.fitting import findings
from pairlab.fitting.crossmodal import CrossModal
from pairlab.fitting.directed import Directed
from pairlab.fitting.problem import Options, Problem
from pairlab.fitting.recipe import Recipe
from pairlab.fitting.similarity import Similarity
from pairlab.fitting.trials import Trial, Unsuited, baselines, run_trial
from pairlab.model.model import Model
from pairlab.model.quality import Quality
from pairlab.scoring.calibration import calibrate, threshold

PROBLEMS: dict[str, Any] = {kind.task: kind for kind in (Directed, Similarity, CrossModal)}


def fit(*tables: Any, head: str | None = None, **options: Any) -> Model:
    """Train a model on a table (a path, a DataFrame or a list of pairs) or an OBO file.

    ``task="similarity"`` takes one labelled table, and ``task="crossmodal"`` two. The other
    options are ``encoder``, ``vectors``, ``source``, ``target``, ``label``, ``header``,
    ``max_fpr``, ``steps`` and ``seed``. ``print(model.quality)`` shows how well it does.
    """
    recipe = _recipe(options)
    names = [recipe.check(head)] if head else recipe.default
    problem = PROBLEMS[recipe.options.task](tables, recipe.options)
    trial = max(_trials(problem, recipe, names), key=lambda trial: trial.val)
    (val_pos, val_neg), (pos, neg) = (problem.held_out(trial.scorer, s) for s in ("val", "test"))
    calibration = calibrate(
        np.r_[val_pos, pos], np.r_[val_neg, neg], problem.against, problem.balanced
    )
    cut = threshold(val_neg, pos, neg, problem.max_fpr) if problem.max_fpr else None
    others = " and ".join(name for name in names if name != trial.name)
    more = [f"Its head was chosen over {others} on validation data."] * bool(others)
    more += [f"Probabilities are calibrated against {problem.against}."]
    more += [str(cut)] * bool(cut)
    quality = findings.of_fit(problem, trial, _rivals(problem, recipe), more)
    sides = problem.sources, problem.targets
    return Model(
        problem.task, trial.scorer, *sides, problem.pairs, calibration, cut, quality, trial.settings
    )


def compare(*tables: Any, heads: Sequence[str] | None = None, **options: Any) -> Quality:
    """Train each of ``heads`` (by default, all) as :func:`fit` would, and recommend one."""
    recipe = _recipe(options)
    asked = heads.split(",") if isinstance(heads, str) else heads
    names = list(dict.fromkeys(recipe.check(name.strip()) for name in asked or recipe.heads))
    problem = PROBLEMS[recipe.options.task](tables, recipe.options)
    trials = _trials(problem, recipe, names)
    return findings.of_comparison(problem, trials, _rivals(problem, recipe))


def _trials(problem: Problem, recipe: Recipe, names: list[str]) -> list[Trial]:
    """A head that fails is left out, unless no other is left."""
    trials: list[Trial] = []
    for name in names:
        try:
            trials.append(run_trial(problem, recipe, name))
        except (Diverged, Unsuited) as error:
            if not trials and name == names[-1]:
                raise
            log.warning(f"Left out {name}. {error}")
    return trials


def _recipe(given: dict[str, Any]) -> Recipe:
    known = list(Options.__dataclass_fields__)
    for name in given.keys() - known:
        raise PairlabError(f"There is no option {name!r}.{suggestion(name, known)}")
    options = Options(**given)
    if options.task not in PROBLEMS:
        raise PairlabError(f"task is {options.task!r}; choose from {', '.join(PROBLEMS)}")
    if options.task != "directed" and (options.source or options.target or options.header is False):
        raise PairlabError("--source, --target and --no-header are for directed pairs only")
    return Recipe(options)


def _rivals(problem: Problem, recipe: Recipe) -> list[Trial]:
    controls = [run_trial(problem, recipe, name, may_mix=False) for name in recipe.controls]
    return [*baselines(problem), *controls]
