"""Train one head, and choose on validation data how much of the score it earns."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log
from pairlab.fitting.problem import Baseline, Measured, Problem
from pairlab.heads import FactorisedHead
from pairlab.metrics.intervals import difference
from pairlab.scoring.scorer import COSINE_ALONE, HEAD_ALONE, Mix, Scorer, Tower
from pairlab.tasks import tuning
from pairlab.tasks.recipe import HeadChoice, Recipe, name_of
from pairlab.tasks.scorers import Settings, Trained, train_scorer

SHARES = (1.0, 0.9, 0.8, 0.65, 0.5, 0.35, 0.2, 0.1)
TRACE = 1e-4  # A share too small to move a rank, which still tells the direction.


class Unsuited(PairlabError):
    """A head that cannot serve this data."""


@dataclass(frozen=True, eq=False)
class Trial:
    """A trained head in its chosen mix. ``share`` is its part of the spread of the scores."""

    choice: HeadChoice
    trained: Trained
    share: float
    val: float
    test: Measured
    alone: Measured
    tuned: bool = False
    """Whether the encoder was fine-tuned."""

    @property
    def name(self) -> str:
        """What a report calls the head."""
        return name_of(self.choice)


class _Mixed(NamedTuple):
    trained: Trained
    share: float
    mix: Mix
    val: float


def run_trial(problem: Problem, recipe: Recipe, head: HeadChoice, may_mix: bool = True) -> Trial:
    """Train ``head`` in each of its variants, mix it, and test the best."""
    name, variants = name_of(head), recipe.candidates(head, problem.size)
    for settings in variants:
        if why := problem.adapt(settings):
            raise Unsuited(f"The head {name} does not suit this data: {why}")
    log.info(f"Training {name}")

    def attempt(settings: Settings) -> tuple[float, _Mixed]:
        mixed = _mixed(problem, train_scorer(settings, problem.dataset), may_mix)
        return mixed.val, mixed

    return _tested(problem, head, tuning.choose(variants, attempt))


def assess(problem: Problem, head: HeadChoice, trained: Trained) -> Trial:
    """Mix and test a scorer that is trained already."""
    return _tested(problem, head, _mixed(problem, trained, may_mix=True))


def _tested(problem: Problem, head: HeadChoice, mixed: _Mixed) -> Trial:
    trained, share, mix, val = mixed
    tests = problem.measure(trained.scorer, "test", list(dict.fromkeys([mix, HEAD_ALONE])))
    trained = trained._replace(scorer=trained.scorer.mixed(mix))
    return Trial(head, trained, share, val, tests[0], tests[-1])


def baselines(problem: Problem, recipe: Recipe) -> list[Baseline]:
    """The cosine of the raw vectors; chance, across two tables; and the task's controls."""
    found = []
    if problem.comparable:
        found.append(_baseline(problem, "untrained", "the untrained baseline", problem.untrained()))
    if problem.two_tables:
        sides = problem.sources, problem.targets
        source, target = (Tower(side.everything().encoder, nn.Identity()) for side in sides)
        found.append(_baseline(problem, "chance", "chance", Scorer(source, target, _Constant())))
    found += problem.own_baselines()
    for name in recipe.controls:
        trial = run_trial(problem, recipe, name, may_mix=False)
        found.append(Baseline(name, "control", f"the control {name}", trial.val, trial.test))
    return found


def _baseline(problem: Problem, name: str, called: str, scorer: Scorer) -> Baseline:
    (val,), (test,) = (problem.measure(scorer, split, [HEAD_ALONE]) for split in ("val", "test"))
    return Baseline(name, "baseline", called, val.metrics[problem.metric], test)


class _Constant(FactorisedHead):
    def encode_source(self, x: torch.Tensor) -> torch.Tensor:
        return torch.zeros_like(x[..., :1])

    def encode_target(self, y: torch.Tensor) -> torch.Tensor:
        return self.encode_source(y)


def _mixed(problem: Problem, trained: Trained, may_mix: bool) -> _Mixed:
    """The share with the surest gain over the untrained cosine, or a trace if none is sure."""
    scorer = problem.over_items(trained.scorer)
    trained = trained._replace(scorer=scorer)
    if not (may_mix and problem.comparable):
        (alone,) = problem.measure(scorer, "val", [HEAD_ALONE])
        return _Mixed(trained, 1.0, HEAD_ALONE, alone.metrics[problem.metric])
    own_spread, plain_spread = _spread(scorer), _spread(scorer.cosine_alone())
    ratio = plain_spread / own_spread if own_spread and plain_spread else 1.0
    mixes = {share: Mix(share * ratio, 1 - share) for share in (*SHARES, TRACE)} | {1.0: HEAD_ALONE}
    *measured, plain = problem.measure(scorer, "val", [*mixes.values(), COSINE_ALONE])
    results = dict(zip(mixes, measured, strict=True))
    sure_gain = {share: difference(results[share].each, plain.each, 0.9).low for share in SHARES}
    surest = max(SHARES, key=sure_gain.__getitem__)
    share = surest if sure_gain[surest] > 0 else TRACE
    return _Mixed(trained, share, mixes[share], results[share].metrics[problem.metric])


def _spread(scorer: Scorer) -> float:
    """Of the scores of about 500 × 500 items; within a row, since only that moves a rank."""
    sizes = scorer.source.encoder.size, scorer.target.encoder.size
    x, y = (np.arange(0, size, math.ceil(size / 500)) for size in sizes)
    return float(scorer.order(scorer.all_sources(x), scorer.all_targets(y)).std(1).mean())
