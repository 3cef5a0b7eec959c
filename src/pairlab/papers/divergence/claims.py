"""Verdicts on the role-aware heads' claims.

``data``, ``scales`` and ``scale`` narrow a claim to the cells that ``robustness`` repeats.
"""

import itertools
from collections.abc import Sequence
from contextlib import suppress

import pandas as pd

from pairlab.metrics.intervals import Interval, interval
from pairlab.papers.divergence.evidence import (
    DIVERGENCES,
    SEEDS,
    TEXT,
    ablation,
    baseline_leads,
    control_note,
    direction_accuracy,
    table,
    untuned_note,
)
from pairlab.report.stats import mean_of, paired
from pairlab.report.verdicts import (
    NOT_RUN,
    Effects,
    Finding,
    NotRun,
    Results,
    how_many,
    too_wide,
    verdict,
)

# Where the paper gives a direction and no figure, the least gain that we take it to mean.
LEAST_GAIN = 0.05
SCALES = ("unit", "standard")
CITATION2_NODES = 2_927_963


def hyperlex_direction(
    results: Results, plain: float, role: float, tolerance: float, scales: Sequence[str] = SCALES
) -> Finding:
    """Holds at a scale if role-aware reaches the paper's figure and so does its gain."""
    levels: dict[str, Interval] = {}
    paper: dict[str, float] = {}
    gains, holds = {}, []
    for scale in scales:
        runs = {head: ablation(results, head, scale) for head in ("bregman", "role_bregman")}
        levels |= {f"{head}, {scale}": mean_of(runs[head], "d_acc") for head in runs}
        paper |= {f"bregman, {scale}": plain, f"role_bregman, {scale}": role}
        gains[scale] = gain = paired(runs["role_bregman"], runs["bregman"], "d_acc")
        top = runs["role_bregman"]["d_acc"].mean()
        holds.append(top >= role - tolerance and gain.mean >= role - plain - 2 * tolerance)
    without, with_roles = (
        direction_accuracy(results, head, scales) for head in ("bregman", "role_bregman")
    )
    undecided = too_wide(gains.values(), role - plain)
    return Finding(
        verdict(holds, (gain.low > 0 for gain in gains.values()), undecided),
        f"With each head tuned, the plain one gets {without:.2f} and the role-aware one "
        f"{with_roles:.2f}.",
        "These are means over unit-length and standardised inputs."
        + control_note(results, scales)
        + untuned_note(results),
        [
            Effects("direction accuracy on HyperLex", levels, paper, reference=0.5),
            Effects("direction accuracy, role-aware − plain", gains, role - plain),
        ],
    )


def roles_beat_plain(
    results: Results, data: Sequence[str] = tuple(TEXT), scales: Sequence[str] = SCALES
) -> Finding:
    """Holds for a data set and scale if the paired gain's interval is above zero."""
    gains = {
        f"{name}, {scale}": paired(
            ablation(results, "role_bregman", scale, name),
            ablation(results, "bregman", scale, name),
            "d_acc",
        )
        for name, scale in itertools.product(data, scales)
    }
    ahead = [gain.low > 0 for gain in gains.values()]
    behind = sum(gain.high < 0 for gain in gains.values())
    mean = sum(gain.mean for gain in gains.values()) / len(gains)
    # A data set's own note says, for one, that it is a sample.
    notes = (ablation(results, "bregman", scales[0], name)["note"].iloc[0] for name in data)
    return Finding(
        verdict(ahead, undecided=too_wide(gains.values(), LEAST_GAIN)),
        f"The role-aware head is ahead in {how_many(ahead, 'settings')} and behind in "
        f"{behind or 'none'}, with a mean gain of {mean:+.3f}.",
        f"A setting is a data set at one input scale. We take the paper to mean a gain of at least "
        f"{LEAST_GAIN:g}."
        + control_note(results, scales, data)
        + "".join(f" {note}" for note in notes if note),
        [Effects("direction accuracy, role-aware − plain", gains)],
    )


def never_negative(
    results: Results, often: float, data: Sequence[str] = tuple(TEXT), scale: str | None = None
) -> Finding:
    """Judged on unclamped float64 scores of true, reversed and corrupted test pairs."""
    runs = pd.concat(table(results, name, head, scale) for name in data for head in DIVERGENCES)
    bilinear = {
        name: interval(table(results, name, "bilinear", scale)["neg_rate"]) for name in data
    }
    rates, negative = [rate.mean for rate in bilinear.values()], runs["neg_rate"] != 0
    never = not negative.any()
    return Finding(
        verdict((never and rate >= often for rate in rates), [never]),
        f"A divergence is negative in {how_many(negative, 'runs')}, while {min(rates):.0%} to "
        f"{max(rates):.0%} of a data set's bilinear scores are.",
        "Scores are unclamped, in float64.",
        [Effects("share of bilinear scores below zero", bilinear, reference=often)],
    )


def shared_falls_back(
    results: Results, tolerance: float, scales: Sequence[str] = SCALES
) -> Finding:
    """Holds at a scale if shared is near plain, and below role-aware by more than the tolerance."""
    gaps, holds, direction = {}, [], []
    for scale in scales:
        plain, shared, role = (ablation(results, head, scale) for head in DIVERGENCES)
        gaps[f"shared − plain, {scale}"] = near = paired(shared, plain, "d_acc")
        gaps[f"role-aware − shared, {scale}"] = below = paired(role, shared, "d_acc")
        holds.append(abs(near.mean) <= tolerance and below.mean > tolerance)
        direction.append(below.low > 0)
    means = [direction_accuracy(results, head, scales) for head in DIVERGENCES]
    note = f"About equal means within {tolerance:g}, in direction accuracy."
    with suppress(NotRun):
        wide = direction_accuracy(results, "bregman_wide", scales)
        note += f" The plain head with as many parameters as the role-aware one gets {wide:.2f}."
    return Finding(
        verdict(holds, direction),
        f"On HyperLex the shared head gets {means[1]:.2f} and the plain one {means[0]:.2f}, and "
        f"the role-aware head's {means[2]:.2f} is ahead of the shared one at "
        f"{how_many(direction, 'input scales')}.",
        note,
        [Effects("differences in direction accuracy on HyperLex", gaps)],
    )


def direction_weight(
    results: Results,
    low: float,
    high: float,
    small_cost: float,
    data: Sequence[str] = ("hyperlex_random", "sick"),
) -> Finding:
    """Holds for a data set if direction rises from α = ``low`` to ``high`` and ranking holds up."""
    gains, costs = {}, {}
    for name in data:
        more, less = (
            results.runs("direction_weight", SEEDS, data=name, alpha=a) for a in (high, low)
        )
        gains[name], costs[name] = paired(more, less, "d_acc"), paired(more, less, "r_acc")
    rises = [gains[name].low > 0 for name in data]
    holds = [gains[name].low > 0 and costs[name].mean >= -small_cost for name in data]
    change = f"as α goes from {low:g} to {high:g}"
    return Finding(
        verdict(holds, rises, too_wide(gains.values(), LEAST_GAIN)),
        f"Direction accuracy moves by {_span(gains)} {change}, a clear rise on "
        f"{how_many(rises, 'data sets')}, and ranking accuracy by {_span(costs)}.",
        f"A small cost is at most {small_cost:g}.",
        [
            Effects(f"change in direction accuracy {change}", gains),
            Effects(f"change in ranking accuracy {change}", costs),
        ],
    )


def citations(results: Results) -> Finding:
    """Judged on the real graph only. The small graphs are shown beside it."""
    effects, note = [], ""
    with suppress(NotRun):
        small = baseline_leads(results, "citation_small", "cora_ml")
        small |= baseline_leads(results, "citation_small", "citeseer")
        effects.append(Effects("stand-ins: best baseline − role-aware", small))
        note = (
            "Cora-ML and CiteSeer are stand-ins, which decide nothing. There the best baseline is "
            f"ahead in {how_many((lead.low > 0 for lead in small.values()), 'comparisons')}."
        )
    try:
        if (results.runs("citation2", SEEDS)["nodes"] != CITATION2_NODES).any():
            raise NotRun("The citation2 runs are not of the real graph.")
        leads = baseline_leads(results, "citation2", "citation2")
    except NotRun as reason:
        return Finding(NOT_RUN, str(reason), note, effects)
    holds = [lead.low > 0 for lead in leads.values()]
    return Finding(
        verdict(holds),
        f"The best such baseline is ahead of the role-aware head in {how_many(holds, 'metrics')}.",
        note,
        [Effects("best baseline − role-aware", leads), *effects],
    )


def diagnostics(
    results: Results, share: float, data: Sequence[str] = tuple(TEXT), scale: str | None = None
) -> Finding:
    """Holds for a data set if φ is convex, and both the gap and the trace favour the true way."""
    traces, holds, direction, least = {}, [], [], []
    for name in data:
        runs = table(results, name, "role_bregman", scale)
        traces[name] = trace = mean_of(runs, "trace_acc")
        least.append(runs["least_eigenvalue"].min())
        # Convexity is built in, and the gap's sign is d_acc itself. Only the trace can fail.
        direction.append(least[-1] > 0 and runs["d_acc"].mean() >= share and trace.low > 0.5)
        holds.append(direction[-1] and trace.mean >= share)
    wrong = sum(trace.high < 0.5 for trace in traces.values())
    above_chance = (Interval(*(end - 0.5 for end in trace)) for trace in traces.values())
    return Finding(
        verdict(holds, direction, too_wide(above_chance, share - 0.5)),
        f"The Hessian's trace points the right way on {how_many(direction, 'data sets')}, and the "
        f"wrong way on {wrong or 'none'}.",
        f"Our reading: the trace must be lower at the target for {share:.0%} of pairs, since near "
        "a target the divergence grows with the curvature there. Convexity is built in (the least "
        f"eigenvalue is {min(least):.2f}), and the gap's sign is the head's own answer.",
        [Effects("share of pairs with the lower trace at the target", traces, reference=0.5)],
    )


def _span(changes: dict[str, Interval]) -> str:
    means = sorted(change.mean for change in changes.values())
    return " to ".join(dict.fromkeys(f"{mean:+.2f}" for mean in (means[0], means[-1])))
