"""Train one head, and choose on validation data how much of the score it earns."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.special import stdtrit

from pairlab import training
from pairlab.heads import Cosine
from pairlab.model.messages import log
from pairlab.model.problems.base import Measured, Problem
from pairlab.model.recipe import Recipe
from pairlab.model.scorer import UNTRAINED, Mix, Scorer

SHARES = (1.0, 0.9, 0.8, 0.65, 0.5, 0.35, 0.2, 0.1)
TRACE = 1e-4  # A share too small to move a rank, which still tells the direction.
RECORDED = ("seed", "datamodule", "loss", "optimizer", "task", "trainer")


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
    """Train the head ``name``, mix it, and test it."""
    settings = recipe.settings(name, problem.size)
    log.info(f"Training {name}")
    with torch.random.fork_rng(devices=[]), training.threads(settings["threads"]):
        task, _ = training.train(settings, problem.dataset)
    config = settings["head"] | task.data.head_args
    scorer = Scorer(task.head.cpu(), config, problem.scalers(task), problem.sources.dim)
    if may_mix and problem.comparable:
        share, mix, val = _choose(problem, scorer)
    else:
        share, mix, val = 1.0, Mix(), problem.measure(scorer, "val", [Mix()])[0]
    tests = problem.measure(scorer, "test", list(dict.fromkeys([mix, Mix()])))
    record = {key: settings[key] for key in RECORDED}
    score = val.metrics[problem.metric]
    return Trial(name, scorer.mixed(mix), share, score, tests[0], tests[-1], record)


def untrained(problem: Problem) -> Trial:
    """The cosine of the raw vectors."""
    raw = torch.nn.Identity(), torch.nn.Identity()
    scorer = Scorer(Cosine(problem.sources.dim), {}, raw, problem.sources.dim)
    (val,), (test,) = (problem.measure(scorer, split, [Mix()]) for split in ("val", "test"))
    return Trial("untrained", scorer, 0.0, val.metrics[problem.metric], test, test, {})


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
