"""Verdicts on the role-aware heads' claims."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

import pandas as pd

from pairlab.metrics.intervals import Interval, interval
from pairlab.papers.divergence.evidence import (
    DIVERGENCES,
    HYPERLEX,
    TEXT,
    baseline,
    baseline_leads,
    for_direction,
    in_table,
    scales_note,
    untrained,
)
from pairlab.report.verdicts import (
    NOT_RUN,
    Effects,
    Finding,
    NotRun,
    Results,
    how_many,
    named,
    seeds_to_settle,
    verdict,
)

# Where the paper gives a direction and no figure, the least gain that we take it to mean.
LEAST_GAIN = 0.05
CITATION2_NODES = 2_927_963


def hyperlex_direction(results: Results, plain: float, role: float, tolerance: float) -> Finding:
    """Holds if the role-aware head reaches the paper's figure, and so does its gain."""
    without, ours = (for_direction(results, head) for head in ("bregman", "role_bregman"))
    levels = {"plain": results.mean(without, "d_acc"), "role-aware": results.mean(ours, "d_acc")}
    low, high = (level.mean for level in levels.values())
    gain = results.paired(ours, baseline(results), "d_acc")
    found = f"the plain head gets {low:.2f} and the role-aware one {high:.2f}."
    if results.stressed:
        levels["control"] = results.mean(for_direction(results, "generality"), "d_acc")
        found = (
            f"Selected for direction, {found} A control that never sees the pair gets "
            f"{levels['control'].mean:.2f}."
        )
    else:
        found = (
            f"Selected for ranking, {found} That is a gain of {gain.mean:.2f}, where the paper "
            f"has {role - plain:.2f}."
        )
        if count := untrained(without):
            found += f" In {count} of {len(without)} seeds the plain head ranks best untrained."
    holds = high >= role - tolerance and gain.mean >= role - plain - 2 * tolerance
    return Finding(
        verdict([holds], [gain.low > 0]),
        found,
        f"The role-aware head must reach {role - tolerance:.2f}, and lead by "
        f"{role - plain - 2 * tolerance:.2f}." + scales_note(results),
        [Effects("direction accuracy", levels, {"plain": plain, "role-aware": role}, 0.5)],
        f"{low:.2f} plain, {high:.2f} role-aware",
        seeds_to_settle([gain], role - plain),
    )


def roles_beat_plain(results: Results) -> Finding:
    """Holds for a data set if the paired gain's interval is above zero."""
    ours = {data: for_direction(results, "role_bregman", data) for data in TEXT}
    gains = {
        name: results.paired(ours[data], baseline(results, data), "d_acc")
        for data, (_, name) in TEXT.items()
    }
    ahead = {name: gain.low > 0 for name, gain in gains.items()}
    behind = {name: gain.high < 0 for name, gain in gains.items()}
    other = "the better of the plain head and the control" if results.stressed else "the plain head"
    # A data set's own note says, for one, that it is a sample.
    notes = (runs["note"].iloc[0] for runs in ours.values())
    return Finding(
        verdict(ahead.values()),
        f"Against {other}, the role-aware head is ahead on {named(ahead)}, and behind on "
        f"{named(behind)}. Its gain is {_span(gains.values())}." + _where_untrained(ours),
        f"We take the paper to mean a gain of at least {LEAST_GAIN:g}."
        + "".join(f" {note}" for note in notes if note),
        [Effects("gain in direction accuracy", gains)],
        f"ahead on {sum(ahead.values())} of {len(ahead)}",
        seeds_to_settle(gains.values(), LEAST_GAIN),
    )


def never_negative(results: Results, often: float) -> Finding:
    """Judged on unclamped float64 scores of true, reversed and corrupted test pairs."""
    found = [in_table(results, head, data) for data in TEXT for head in DIVERGENCES]
    if results.stressed:
        heads = ("bregman", "role_bregman")
        found += [for_direction(results, head, data) for data in TEXT for head in heads]
    bilinear = {
        name: interval(in_table(results, "bilinear", data)["neg_rate"])
        for data, (_, name) in TEXT.items()
    }
    rates = [rate.mean for rate in bilinear.values()]
    negative = pd.concat(runs["neg_rate"] for runs in found) != 0
    never = not negative.any()
    return Finding(
        verdict((never and rate >= often for rate in rates), [never]),
        f"A divergence is negative in {how_many(negative, 'runs')}, while {min(rates):.0%} to "
        f"{max(rates):.0%} of a data set's bilinear scores are.",
        "Scores are unclamped, in float64.",
        [Effects("share of bilinear scores below zero", bilinear, reference=often)],
        f"{negative.sum() or 'none'}; {min(rates):.0%} to {max(rates):.0%}",
    )


def shared_falls_back(results: Results, tolerance: float) -> Finding:
    """Holds if shared is near plain, and below role-aware by more than the tolerance."""
    runs = plain, shared, role = [for_direction(results, head) for head in DIVERGENCES]
    near, below = results.paired(shared, plain, "d_acc"), results.paired(role, shared, "d_acc")
    means = [f"{part['d_acc'].mean():.2f}" for part in runs]
    note = f"About equal means within {tolerance:g}, in direction accuracy on HyperLex."
    with suppress(NotRun):
        wide = results.runs("role_ablation", head="bregman_wide").groupby("scale")["d_acc"].mean()
        note += (
            " With as many parameters as the role-aware head, the plain one gets "
            f"{wide.max():.2f} at the better scale of inputs."
        )
    return Finding(
        verdict([abs(near.mean) <= tolerance and below.mean > tolerance], [below.low > 0]),
        f"The shared head gets {means[1]} in direction, against {means[0]} for the plain head and "
        f"{means[2]} for the role-aware one.",
        note,
        [Effects("direction accuracy", {"shared − plain": near, "role-aware − shared": below})],
        f"{means[1]} shared",
        seeds_to_settle([below], tolerance),
    )


def direction_weight(results: Results, low: float, high: float, small_cost: float) -> Finding:
    """Holds for a data set if direction rises from α = ``low`` to ``high`` and ranking holds up."""
    gains, costs, used = {}, {}, {}
    for data in (HYPERLEX, "sick"):
        more, less = (
            results.selected_on("d_acc", "direction_weight", data=data, alpha=alpha)
            for alpha in (high, low)
        )
        gains[TEXT[data][1]] = results.paired(more, less, "d_acc")
        costs[TEXT[data][1]] = results.paired(more, less, "r_acc")
        used[data] = more
    rises = {name: gain.low > 0 for name, gain in gains.items()}
    holds = [rises[name] and costs[name].mean >= -small_cost for name in gains]
    worst = min(cost.mean for cost in costs.values())
    return Finding(
        verdict(holds, rises.values()),
        f"From α = {low:g} to {high:g}, direction accuracy moves by {_each(gains)}, and ranking "
        f"accuracy by {worst:+.3f} at worst. The rise is clear on {named(rises)}."
        + _where_untrained(used),
        f"A small cost is at most {small_cost:g}.",
        [
            Effects("change in direction accuracy", gains),
            Effects("change in ranking accuracy", costs),
        ],
        f"{_span(gains.values())}; {worst:+.3f} at worst",
        seeds_to_settle(gains.values(), LEAST_GAIN),
    )


def citations(results: Results) -> Finding:
    """Judged on the real graph only. The stand-in is shown beside it."""
    effects, stand_in, figure = [], "", ""
    with suppress(NotRun):
        best, leads = baseline_leads(results, "hepth")
        role = results.runs("hepth", head="role_bregman")
        theirs, ours = results.runs("hepth", head=best)["mrr"].mean(), role["mrr"].mean()
        effects.append(Effects(f"stand-in hep-th: {best} − role-aware", leads))
        figure = f"stand-in: {theirs:.2f} against {ours:.2f}"
        stand_in = (
            f" On the stand-in hep-th, which decides nothing, the best such baseline (`{best}`) "
            f"has an MRR of {theirs:.3f}, and the role-aware head {ours:.3f}."
        )
        if count := untrained(role):
            stand_in += f" In {count} of {len(role)} seeds that head ranks best untrained."
    try:
        if (results.runs("citation2")["nodes"] != CITATION2_NODES).any():
            raise NotRun("The citation2 runs are not of the real graph.")
        best, leads = baseline_leads(results, "citation2")
    except NotRun as reason:
        return Finding(NOT_RUN, f"{reason}{stand_in}", "", effects, figure)
    holds = [lead.low > 0 for lead in leads.values()]
    return Finding(
        verdict(holds),
        f"The best such baseline, `{best}`, is ahead of the role-aware head in "
        f"{how_many(holds, 'metrics')}.",
        stand_in.strip(),
        [Effects(f"{best} − role-aware", leads), *effects],
        f"a lead of {leads['mrr'].mean:+.3f}",
    )


def diagnostics(results: Results, share: float) -> Finding:
    """Holds for a data set if φ is convex, and both the gap and the trace favour the true way."""
    traces, holds, direction, least = {}, [], {}, []
    for data, (_, name) in TEXT.items():
        runs = for_direction(results, "role_bregman", data)
        traces[name] = trace = results.mean(runs, "trace_acc")
        least.append(runs["least_eigenvalue"].min())
        # Convexity is built in, and the gap's sign is d_acc itself. Only the trace can fail.
        direction[name] = least[-1] > 0 and runs["d_acc"].mean() >= share and trace.low > 0.5
        holds.append(direction[name] and trace.mean >= share)
    wrong = {name: trace.high < 0.5 for name, trace in traces.items()}
    above_chance = (Interval(*(end - 0.5 for end in trace)) for trace in traces.values())
    return Finding(
        verdict(holds, direction.values()),
        f"The Hessian's trace tells a pair's direction on {named(direction)}, and points the wrong "
        f"way on {named(wrong)}.",
        f"Our reading: the trace must be lower at the target for {share:.0%} of pairs, since near "
        "a target the divergence grows with the curvature there. Convexity is built in (the least "
        f"eigenvalue is {min(least):.2f}), and the gap's sign is the head's own answer.",
        [Effects("share of pairs with the lower trace at the target", traces, reference=0.5)],
        unsettled=seeds_to_settle(above_chance, share - 0.5),
    )


def _where_untrained(found: Mapping[str, pd.DataFrame]) -> str:
    """A sentence on the data sets, if any, where most runs kept their first weights."""
    idle = {TEXT[data][1]: 2 * untrained(runs) > len(runs) for data, runs in found.items()}
    if not any(idle.values()):
        return ""
    return f" On {named(idle)} the head ranks best untrained, with no sense of direction."


def _span(changes: Iterable[Interval]) -> str:
    means = sorted(change.mean for change in changes)
    return " to ".join(dict.fromkeys(f"{mean:+z.2f}" for mean in (means[0], means[-1])))


def _each(changes: Mapping[str, Interval]) -> str:
    return " and ".join(f"{change.mean:+z.2f} on {name}" for name, change in changes.items())
