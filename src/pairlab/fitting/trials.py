"""Train one head, and choose on validation data how much of the score it earns."""

import copy
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log
from pairlab.fitting.problem import Measured, Problem, Rival
from pairlab.heads import FactorisedHead
from pairlab.metrics.intervals import difference
from pairlab.scoring.scorer import COSINE_ALONE, HEAD_ALONE, Mix, Scorer, Tower
from pairlab.tasks import build, tuning
from pairlab.tasks.loop import threads, train
from pairlab.tasks.recipe import HeadChoice, Recipe, name_of

SHARES = (1.0, 0.9, 0.8, 0.65, 0.5, 0.35, 0.2, 0.1)
TRACE = 1e-4  # A share too small to move a rank, which still tells the direction.
RECORDED = ("seed", "datamodule", "loss", "optimizer", "task", "trainer")


class Unsuited(PairlabError):
    """A head that cannot serve this data."""


@dataclass(frozen=True, eq=False)
class Trial:
    """A trained head in its chosen mix. ``share`` is its part of the spread of the scores."""

    choice: HeadChoice
    scorer: Scorer
    share: float
    val: float
    test: Measured
    alone: Measured
    settings: build.Settings
    head: build.Settings
    """The ``_target_`` and the arguments that rebuild the head."""
    tuned: bool = False
    """Whether the encoder was fine-tuned."""

    @property
    def name(self) -> str:
        """What a report calls the head."""
        return name_of(self.choice)

    @property
    def record(self) -> dict[str, Any]:
        """The settings that a saved model keeps."""
        record = copy.deepcopy({k: self.settings[k] for k in RECORDED if k in self.settings})
        if self.tuned:
            record["finetune"] = self.settings.get("finetune")
        if "head" in record.get("datamodule", {}):  # It may be a class.
            record["datamodule"]["head"] = self.head["_target_"]
        return record


class _Mixed(NamedTuple):
    scorer: Scorer
    share: float
    mix: Mix
    val: Measured


def run_trial(problem: Problem, recipe: Recipe, head: HeadChoice, may_mix: bool = True) -> Trial:
    """Train ``head`` in each of its variants, mix it, and test the best."""
    name, variants = name_of(head), recipe.candidates(head, problem.size)
    for settings in variants:
        if why := problem.adapt(settings):
            raise Unsuited(f"The head {name} does not suit this data: {why}")
    log.info(f"Training {name}")

    def attempt(settings: build.Settings) -> tuple[float, Any]:
        with torch.random.fork_rng(devices=[]), threads(settings["threads"]):
            task: Any = train(settings, problem.dataset)[0]
            config = build.head_config(settings, task)
        mixed = _mixed(problem, problem.over_items(task.scorer), may_mix)
        return mixed.val.metrics[problem.metric], (mixed, settings, config)

    return _tested(problem, head, *tuning.choose(variants, attempt))


def assess(
    problem: Problem,
    head: HeadChoice,
    scorer: Scorer,
    settings: build.Settings,
    config: build.Settings,
) -> Trial:
    """Mix and test a ``scorer`` that is trained already. ``config`` rebuilds its head."""
    mixed = _mixed(problem, problem.over_items(scorer), may_mix=True)
    return _tested(problem, head, mixed, settings, config)


def _mixed(problem: Problem, scorer: Scorer, may_mix: bool) -> _Mixed:
    if may_mix and problem.comparable:
        return _best_mix(problem, scorer)
    return _Mixed(scorer, 1.0, HEAD_ALONE, problem.measure(scorer, "val", [HEAD_ALONE])[0])


def _tested(
    problem: Problem,
    head: HeadChoice,
    mixed: _Mixed,
    settings: build.Settings,
    config: build.Settings,
) -> Trial:
    scorer, share, mix, val = mixed
    tests = problem.measure(scorer, "test", list(dict.fromkeys([mix, HEAD_ALONE])))
    score = val.metrics[problem.metric]
    return Trial(head, scorer.mixed(mix), share, score, tests[0], tests[-1], settings, config)


def rivals(problem: Problem, recipe: Recipe) -> list[Rival]:
    """The cosine of the raw vectors; chance, across two tables; and the task's controls."""
    found = []
    if problem.comparable:
        found.append(_baseline(problem, "untrained", "the untrained baseline", problem.untrained()))
    if problem.two_tables:
        sides = problem.sources, problem.targets
        source, target = (Tower(side.everything().encoder, nn.Identity()) for side in sides)
        found.append(_baseline(problem, "chance", "chance", Scorer(source, target, _Constant())))
    found += problem.own_rivals()
    for name in recipe.controls:
        trial = run_trial(problem, recipe, name, may_mix=False)
        found.append(Rival(name, "control", f"the control {name}", trial.val, trial.test))
    return found


def _baseline(problem: Problem, name: str, called: str, scorer: Scorer) -> Rival:
    (val,), (test,) = (problem.measure(scorer, split, [HEAD_ALONE]) for split in ("val", "test"))
    return Rival(name, "baseline", called, val.metrics[problem.metric], test)


class _Constant(FactorisedHead):
    def encode_source(self, x: torch.Tensor) -> torch.Tensor:
        return torch.zeros_like(x[..., :1])

    def encode_target(self, y: torch.Tensor) -> torch.Tensor:
        return self.encode_source(y)


def _best_mix(problem: Problem, scorer: Scorer) -> _Mixed:
    """The share with the surest gain over the untrained cosine, or a trace if none is sure."""
    own_spread, plain_spread = _spread(scorer), _spread(scorer.cosine_alone())
    ratio = plain_spread / own_spread if own_spread and plain_spread else 1.0
    mixes = {share: Mix(share * ratio, 1 - share) for share in (*SHARES, TRACE)} | {1.0: HEAD_ALONE}
    *measured, plain = problem.measure(scorer, "val", [*mixes.values(), COSINE_ALONE])
    results = dict(zip(mixes, measured, strict=True))
    sure_gain = {share: difference(results[share].each, plain.each, 0.9).low for share in SHARES}
    surest = max(SHARES, key=sure_gain.__getitem__)
    share = surest if sure_gain[surest] > 0 else TRACE
    return _Mixed(scorer, share, mixes[share], results[share])


def _spread(scorer: Scorer) -> float:
    """Of the scores of about 500 × 500 items; within a row, since only that moves a rank."""
    sizes = scorer.source.encoder.size, scorer.target.encoder.size
    x, y = (np.arange(0, size, math.ceil(size / 500)) for size in sizes)
    return float(scorer.order(scorer.all_sources(x), scorer.all_targets(y)).std(1).mean())
