"""Verdicts on the structured ReLU networks' claims. They judge the head with the ReLU product."""

import pandas as pd

from pairlab.metrics.intervals import Interval, interval
from pairlab.papers.similarity.figures import bound_slope, slope
from pairlab.report.stats import mean_of, paired
from pairlab.report.verdicts import (
    Effects,
    Finding,
    NotRun,
    Results,
    how_many,
    optional,
    too_wide,
    verdict,
)

SEEDS = 3
CELL = {"uncertain": "λ", "classes": "m"}


def fashion(
    results: Results, data: str, level: float, tolerance: float, lead: float = 0.0
) -> Finding:
    """Holds if the head reaches the paper's level, and its lead's interval lies above zero."""
    runs = [
        results.runs("fashion_pairs", SEEDS, data=data, head=head)
        for head in ("structured", "siamese")
    ]
    ours, baseline = (mean_of(part, "balanced_acc") for part in runs)
    gap = paired(runs[0], runs[1], "balanced_acc")
    reached, ahead = ours.mean >= level - tolerance, gap.low > 0
    undecided = gap.low <= 0 <= lead <= gap.high
    if undecided:
        outcome = "too close to tell the paper's lead from none"
    elif ahead:
        outcome = "and is ahead"
    else:
        outcome = "which rules out the paper's lead"
    note = (
        f"The class pair is our choice. The paper's level is {'reached' if reached else 'missed'}, "
        f"with a tolerance of {tolerance:.0%}."
    )
    levels = {"structured": ours, "baseline": baseline}
    paper = {"structured": level, "baseline": level - lead}
    return Finding(
        verdict([reached and ahead], [ahead], undecided),
        f"The structured head gets {ours.mean:.2%} against {baseline.mean:.2%}, {outcome}.",
        note,
        [
            Effects("balanced accuracy", levels, paper, reference=None),
            Effects("lead in balanced accuracy", {"structured − baseline": gap}, lead),
        ],
    )


def near_perfect(results: Results, level: float, tolerance: float, cells: int) -> Finding:
    """Holds in a cell whose mean balanced agreement with the true metric reaches the level."""
    runs = _grid(results, "structured", cells)
    means = runs.groupby(list(CELL))[["bayes_agreement", "accuracy"]].mean()
    agreement, accuracy, target = means["bayes_agreement"], means["accuracy"], level - tolerance
    holds = agreement >= target
    return Finding(
        verdict(holds),
        f"It agrees with the true metric on at least {target:.1%} of pairs in "
        f"{how_many(holds, 'cells')}, and on {agreement.min():.1%} in the worst.",
        "The generator is ours, and agreement is balanced over similar and dissimilar pairs. "
        f"Accuracy on the noisy labels is {accuracy.min():.0%} to {accuracy.max():.0%}.",
        [Effects("the head's agreement, at each λ's worst m", _worst(runs), level, target)],
    )


def baseline_falls(results: Results, level: float, tolerance: float, cells: int) -> Finding:
    """Holds if the grid falls along both axes, and as far as the paper's level.

    An axis falls if the paired interval of its last value less its first lies below zero. The
    direction holds if one axis falls. Tighter regions are shown, and decide nothing.
    """
    runs = _grid(results, "siamese", cells)
    changes, falls = {}, {}
    for axis, symbol in CELL.items():
        first, last = runs[axis].min(), runs[axis].max()
        if first < last:
            means = runs.groupby([axis, "seed"], as_index=False)["bayes_agreement"].mean()
            change = paired(
                means[means[axis] == last], means[means[axis] == first], "bayes_agreement"
            )
            changes[f"{symbol} from {first:g} to {last:g}"] = change
            falls[symbol] = change.high < 0
    lowest = runs.groupby(list(CELL))["bayes_agreement"].mean().min()
    along = [symbol for symbol in falls if falls[symbol]]
    trend = f"worsens with {' and with '.join(along)}" if along else "does not clearly worsen"
    if along and (others := [symbol for symbol in falls if not falls[symbol]]):
        trend += f" but not with {others[0]}"
    note = "The uncertain region is as wide as a cluster." + _other_widths(results)
    worst = _worst(runs)
    drops = (Interval(-mean, -high, -low) for mean, low, high in changes.values())
    undecided = too_wide(drops, 1 - level)
    return Finding(
        verdict([all(falls.values()) and lowest <= level + tolerance], falls.values(), undecided),
        f"The baseline {trend}, and its lowest agreement with the true metric is {lowest:.1%}.",
        note,
        [
            Effects(
                "the baseline's agreement, at each λ's worst m", worst, {[*worst][-1]: level}, None
            ),
            Effects("change in the baseline's agreement", changes),
        ],
    )


def rate(results: Results, tolerance: float, sizes: int) -> Finding:
    """Holds if the fitted slope is as steep as the bound's; the direction, if the risk falls."""
    runs = results.runs("synthetic_rate", SEEDS, head="structured", loss="pair_hinge")
    if runs["train"].nunique() < sizes:
        raise NotRun(f"synthetic_rate has {runs['train'].nunique()} of {sizes} sizes.")
    fitted, bound = slope(runs), bound_slope(runs)
    undecided = fitted.low <= bound and fitted.high >= 0
    return Finding(
        verdict([fitted.mean <= bound + tolerance], [fitted.high < 0], undecided),
        f"From {runs['train'].min():,.0f} to {runs['train'].max():,.0f} training items, excess "
        f"risk has a log–log slope of {fitted.mean:.2f}, against the bound's {bound:.2f}.",
        "This is one generator. A finite run can agree with an upper bound, but neither prove nor "
        "refute it.",
        [Effects("slope of log excess risk against log n", {"structured": fitted}, bound)],
    )


def _grid(results: Results, head: str, cells: int) -> pd.DataFrame:
    runs = results.runs("synthetic_grid", SEEDS, head=head)
    if (found := runs.groupby(list(CELL)).ngroups) < cells:
        raise NotRun(f"synthetic_grid has {found} of {cells} cells.")
    return runs


def _worst(runs: pd.DataFrame) -> dict[str, Interval]:
    """For each λ, the agreement in its worst cell."""
    worst = {}
    for mass, part in runs.groupby("uncertain"):
        cells = part.groupby("classes")["bayes_agreement"]
        classes = cells.mean().idxmin()
        worst[f"λ = {mass:g}, m = {classes:g}"] = interval(cells.get_group(classes))
    return worst


@optional
def _other_widths(results: Results) -> str:
    """How far the baseline falls when the uncertain region's width varies too."""
    runs = results.runs("synthetic_spread", SEEDS, head="siamese")
    means = runs.groupby(["uncertain", "spread"])["bayes_agreement"].mean()
    mass, spread = means.idxmin()
    return (
        f" Over other widths the lowest agreement is {means.min():.1%}, at {spread:g} of a "
        f"cluster's width and λ = {mass:g}."
    )
