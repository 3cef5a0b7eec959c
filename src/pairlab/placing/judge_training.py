"""Fit a judge, and get a held-out confidence for every training query at no extra cost."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit

from pairlab.placing.judge import Judge, log_odds
from pairlab.placing.shortlist import Shortlist

SAMPLE = 100_000  # Candidates that give each signal's mean and spread.


@dataclass(frozen=True)
class Schedule:
    """A judge's size and training: ``passes`` over the queries, in ``least`` to ``most`` steps.

    ``prior`` weighs the squared weights against the summed loss, so it matters on little data.
    """

    members: int = 5
    hidden: int = 32
    batch_size: int = 64
    passes: float = 10
    least: int = 100
    most: int = 900
    rate: float = 0.015
    prior: float = 8


def fit_judge(
    shortlist: Shortlist, labels: np.ndarray, folds: np.ndarray, seed: int, schedule: Schedule
) -> tuple[Judge, np.ndarray]:
    """The judge, and each candidate's confidence ``(n, k)`` from a member that never saw it.

    ``labels`` ``(n, k)`` are 1 for a right candidate, 0 for a wrong one and −1 where unknown. Any
    right one counts. In a row without one, the answer is "none of these" or an unknown candidate.
    ``folds`` ``(n,)`` gives each query the member that leaves it out.
    """
    rng = np.random.default_rng(seed)
    present = shortlist.candidates >= 0
    labels = np.where(present, labels, -1).astype(np.int8)
    judge = _untrained(shortlist, schedule, rng)
    pools = [np.flatnonzero(folds != member) for member in range(schedule.members)]
    if all(map(len, pools)):  # With one fold, nothing can be held out and nothing is learnt.
        _train(judge, shortlist, labels, pools, schedule, rng)
    chances = judge.votes(shortlist)[folds, np.arange(len(folds))]
    rows = np.flatnonzero((labels == 1).any(1) | ((labels >= 0) == present).all(1))
    best = rows, chances.argmax(1).numpy()[rows]
    judge.calibration.copy_(_line(log_odds(chances[best]).numpy(), labels[best] == 1))
    return judge, judge.calibrated(chances, shortlist)


def _untrained(shortlist: Shortlist, schedule: Schedule, rng: np.random.Generator) -> Judge:
    rows, slots = np.nonzero(shortlist.candidates >= 0)
    drawn = rng.permutation(len(rows))[:SAMPLE]
    sample = torch.from_numpy(shortlist.values[rows[drawn], slots[drawn]])
    missing = ~sample.isfinite()
    sample[missing] = torch.nan
    optional = [name for name, gap in zip(shortlist.names, missing.any(0), strict=True) if gap]
    judge = Judge(shortlist.names, optional, schedule.members, schedule.hidden)
    judge.reset(torch.Generator().manual_seed(int(rng.integers(2**63))))
    judge.mean.copy_(sample.nanmean(0).nan_to_num())
    spread = (sample - judge.mean).square().nanmean(0).sqrt()
    # A signal that never varied has taught nothing, so no later value of it may count.
    judge.spread.copy_(spread.where(spread > 1e-6, 1e30))
    return judge


@torch.enable_grad()
def _train(
    judge: Judge,
    shortlist: Shortlist,
    labels: np.ndarray,
    pools: list[np.ndarray],
    schedule: Schedule,
    rng: np.random.Generator,
) -> None:
    size = min(schedule.batch_size, len(pools[0]))
    wanted = math.ceil(schedule.passes * len(pools[0]) / size)
    steps = min(max(wanted, schedule.least), schedule.most)
    inputs = judge.inputs(torch.from_numpy(shortlist.values))
    present, answers = torch.from_numpy(shortlist.candidates >= 0), torch.from_numpy(labels)
    draws = [np.resize(rng.permutation(pool), (steps, size)) for pool in pools]
    optimizer = torch.optim.AdamW(judge.parameters(), weight_decay=0, fused=True)
    weights = [weight for name, weight in judge.named_parameters() if name.endswith("weight")]
    penalty = schedule.prior / (len(pools[0]) * schedule.members)
    for step, rows in enumerate(torch.from_numpy(np.stack(draws, 1))):
        optimizer.param_groups[0]["lr"] = schedule.rate * min(1, 2 * (1 - step / steps))
        optimizer.zero_grad()
        batch = inputs.index_select(0, rows.flatten()).unflatten(0, rows.shape)
        odds, logits = judge(batch, present[rows])
        loss = judge.loss(odds, logits, answers[rows])
        (loss + penalty * sum(weight.square().sum() for weight in weights)).backward()
        optimizer.step()


def _line(odds: np.ndarray, right: np.ndarray) -> torch.Tensor:
    """Platt's scaling of the top picks, drawn towards no change where they are few."""

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        logits, change = line[0] * odds + line[1], line - [1, 0]
        error = expit(logits) - right
        value = (np.logaddexp(0, logits) - right * logits).sum() + change @ change
        return value, np.array([error @ odds, error.sum()]) + 2 * change

    return torch.from_numpy(minimize(loss, [1, 0], jac=True, bounds=[(0.1, None), (None, None)]).x)
