"""Train one head, and choose on validation data how much of the score it earns."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.special import stdtrit

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log
from pairlab.encoders.scaling import Scaler
from pairlab.fitting.problem import Measured, Problem
from pairlab.fitting.recipe import Recipe
from pairlab.heads import FactorisedHead
from pairlab.scoring.scorer import UNTRAINED, Mix, Scorer, untrained_scorer
from pairlab.training import loop as training

SHARES = (1.0, 0.9, 0.8, 0.65, 0.5, 0.35, 0.2, 0.1)
TRACE = 1e-4  # A share too small to move a rank, which still tells the direction.
RECORDED = ("seed", "datamodule", "loss", "optimizer", "task", "trainer")


class Unsuited(PairlabError):
    """A head that cannot serve this data."""


@dataclass(frozen=True, eq=False)
class Trial:
    """A trained head in its chosen mix. ``share`` is its part of the spread of the scores."""

    name: str
    scorer: Scorer
    share: float
    val: float
    test: Measured
    alone: Measured
    settings: dict[str, Any]


def gain(ours: np.ndarray, theirs: np.ndarray, level: float = 0.95) -> tuple[float, float]:
    """The mean paired difference, and half of its two-sided interval."""
    difference = ours.astype(float) - theirs
    if len(difference) < 2:
        return float(difference.mean()), math.inf
    error = difference.std(ddof=1) / math.sqrt(len(difference))
    return float(difference.mean()), float(stdtrit(len(difference) - 1, (1 + level) / 2) * error)


def run_trial(problem: Problem, recipe: Recipe, name: str, may_mix: bool = True) -> Trial:
    """Train the head ``name`` in each of its variants, mix it, and test the best."""
    found: list[tuple[float, Scorer, float, Mix, dict[str, Any]]] = []
    for settings in recipe.candidates(name, problem.size):
        if why := problem.adapt(settings):
            raise Unsuited(f"The head {name} does not suit this data: {why}")
        if not found:
            log.info(f"Training {name}")
        with torch.random.fork_rng(devices=[]), training.threads(settings["threads"]):
            task: Any = training.train(settings, problem.dataset)[0]
        config = settings["head"] | task.data.head_args
        scorer = Scorer(task.head.cpu(), config, problem.scalers(task), problem.sources.dim)
        if may_mix and problem.comparable:
            share, mix, val = _choose(problem, scorer)
        else:
            share, mix, val = 1.0, Mix(), problem.measure(scorer, "val", [Mix()])[0]
        found.append((val.metrics[problem.metric], scorer, share, mix, settings))
    score, scorer, share, mix, settings = max(found, key=lambda candidate: candidate[0])
    tests = problem.measure(scorer, "test", list(dict.fromkeys([mix, Mix()])))
    record = {key: settings[key] for key in RECORDED}
    return Trial(name, scorer.mixed(mix), share, score, tests[0], tests[-1], record)


def baselines(problem: Problem) -> list[Trial]:
    """The cosine of the raw vectors; and across two tables, where that may be void, chance."""
    scorers, dims = {}, (problem.sources.dim, problem.targets.dim)
    if problem.comparable:
        scorers["untrained"] = untrained_scorer(dims[0])
    if problem.sources is not problem.targets:
        raw = Scaler(dims[0], "none"), Scaler(dims[1], "none")
        scorers["chance"] = Scorer(_Constant(), {}, raw, dims[0])
    trials = []
    for name, scorer in scorers.items():
        (val,), (test,) = (problem.measure(scorer, split, [Mix()]) for split in ("val", "test"))
        trials.append(Trial(name, scorer, 0.0, val.metrics[problem.metric], test, test, {}))
    return trials


class _Constant(FactorisedHead):
    def encode_source(self, x: torch.Tensor) -> torch.Tensor:
        return torch.zeros_like(x[..., :1])

    def encode_target(self, y: torch.Tensor) -> torch.Tensor:
        return self.encode_source(y)


def _choose(problem: Problem, scorer: Scorer) -> tuple[float, Mix, Measured]:
    """The share with the surest gain over the untrained cosine, or a trace if none is sure."""
    x, y = (_sample(side.known.matrix) for side in (problem.sources, problem.targets))
    own = scorer.order(scorer.encode_source(x), scorer.encode_target(y))
    own_spread, plain_spread = (_spread(scores) for scores in (own, scorer.cosine.matrix(x, y)))
    ratio = plain_spread / own_spread if own_spread and plain_spread else 1.0
    mixes = {share: Mix(share * ratio, 1 - share) for share in (*SHARES, TRACE)} | {1.0: Mix()}
    *measured, plain = problem.measure(scorer, "val", [*mixes.values(), UNTRAINED])
    results = dict(zip(mixes, measured, strict=True))
    gains = {share: gain(results[share].each, plain.each, 0.9) for share in SHARES}
    surest = max(SHARES, key=lambda share: gains[share][0] - gains[share][1])
    share = surest if gains[surest][0] > gains[surest][1] else TRACE
    return share, mixes[share], results[share]


def _sample(matrix: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(matrix[:: -(-len(matrix) // 500)].copy())


def _spread(scores: torch.Tensor) -> float:
    """Within a row, since only that moves a rank."""
    return float(scores.std(1).mean())
