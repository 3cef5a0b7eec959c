"""Verdicts on the structured ReLU networks' claims. They judge the head with the ReLU product."""

import pandas as pd

from pairlab.metrics.intervals import Interval, interval
from pairlab.papers.similarity.figures import bound_slope, slope
from pairlab.report.stats import select
from pairlab.report.verdicts import (
    PARTLY,
    Effects,
    Finding,
    NotRun,
    Results,
    how_many,
    optional,
    seeds_to_settle,
    verdict,
)

AGREEMENT = "bayes_agreement"


def fashion(
    results: Results, data: str, level: float, tolerance: float, lead: float = 0.0
) -> Finding:
    """Holds if the head reaches the paper's level, and its lead's interval lies above zero."""
    ours, theirs = (
        results.runs("fashion_pairs", data=data, head=head) for head in ("structured", "siamese")
    )
    if results.stressed and theirs["tuned_balanced_acc"].mean() > theirs["balanced_acc"].mean():
        tuned = theirs.filter(regex="^(seed|tuned_)")
        theirs = tuned.rename(columns=lambda name: name.removeprefix("tuned_"))
    score, baseline = (results.mean(runs, "balanced_acc") for runs in (ours, theirs))
    gap = results.paired(ours, theirs, "balanced_acc")
    reached, ahead = score.mean >= level - tolerance, gap.low > 0
    unsettled = seeds_to_settle([gap], lead)
    if unsettled:
        outcome = "The interval includes both the paper's lead and none"
    else:
        outcome = "It is ahead" if ahead else "The interval rules out the paper's lead"
    figure = f"{score.mean:.2%} against {baseline.mean:.2%}"
    return Finding(
        verdict([reached and ahead], [ahead]),
        f"The structured head gets {figure}. {outcome}.",
        f"The class pair is our choice. The paper's level is {'reached' if reached else 'missed'}, "
        f"with a tolerance of {tolerance:.0%}.",
        [Effects("lead in balanced accuracy", {"structured − baseline": gap}, lead)],
        figure,
        unsettled,
    )


def near_perfect(results: Results, level: float, tolerance: float, cells: int) -> Finding:
    """Holds in a cell whose mean balanced agreement with the true metric reaches the level."""
    grid = _grid(results, "structured", cells)
    agreement = grid.groupby(["uncertain", "classes"])[AGREEMENT].mean().tolist()
    if results.stressed:
        widths = results.runs("synthetic_spread", head="structured")
        agreement += widths.groupby(["uncertain", "spread"])[AGREEMENT].mean().tolist()
    accuracy, target = grid.groupby(["uncertain", "classes"])["accuracy"].mean(), level - tolerance
    holds = [share >= target for share in agreement]
    return Finding(
        verdict(holds),
        f"It gives the true metric's answer for at least {target:.1%} of pairs in "
        f"{how_many(holds, 'settings')}, and for {min(agreement):.1%} in the worst.",
        "The generator is ours, and agreement is balanced over similar and dissimilar pairs. "
        f"Accuracy on the noisy labels is {accuracy.min():.0%} to {accuracy.max():.0%}.",
        [Effects("the head's agreement, at each λ's worst m", _worst(grid), level, target)],
        f"{min(agreement):.1%}",
    )


def baseline_falls(
    results: Results, level: float, tolerance: float, widths: list[float], masses: list[float]
) -> Finding:
    """Holds at a width of the uncertain region if more of it takes the baseline to ``level``.

    The width is our choice, so a claim that holds at some of them is partly reproduced.
    """
    (little, much), levels, falls = masses, {}, {}
    for width in widths:
        before = results.runs("synthetic_spread", head="siamese", spread=width, uncertain=little)
        find = results.repeated if results.stressed else results.runs
        after = find("synthetic_spread", head="siamese", spread=width, uncertain=much)
        levels[width] = interval(after[AGREEMENT])
        falls[width] = results.paired(after, before, AGREEMENT).high < 0
    holds = {width: falls[width] and levels[width].mean <= level + tolerance for width in widths}
    within = [width for width in widths if holds[width]]
    narrowest, widest = levels[min(widths)].mean, levels[max(widths)].mean
    where = f"at widths up to {max(within):g}" if within else "at no width"
    found = verdict(holds.values(), falls.values())
    shown = {f"width {width:g}": value for width, value in levels.items()}
    return Finding(
        PARTLY if within and not all(holds.values()) else found,
        f"At λ = {much:g} the baseline gets {narrowest:.1%} if the uncertain region is "
        f"{min(widths):g} of a cluster wide, and {widest:.1%} if it is as wide as one. It falls to "
        f"{level + tolerance:.0%} or less {where}.",
        f"The paper's width is not known to us. From λ = {little:g} to {much:g}, with five "
        f"classes, the baseline clearly worsens at {how_many(falls.values(), 'widths')}."
        + _over_classes(results),
        [Effects(f"the baseline's agreement at λ = {much:g}", shown, level, level + tolerance)],
        f"{narrowest:.1%} to {widest:.1%}",
    )


def rate(results: Results, tolerance: float, sizes: int) -> Finding:
    """Holds if the fitted slope is as steep as the bound's; the direction, if the risk falls."""
    runs = results.runs("synthetic_rate", head="structured", loss="pair_hinge")
    if runs["train"].nunique() < sizes:
        raise NotRun(f"synthetic_rate has {runs['train'].nunique()} of {sizes} sizes.")
    fitted, bound = slope(runs), bound_slope(runs)
    return Finding(
        verdict([fitted.mean <= bound + tolerance], [fitted.high < 0]),
        f"From {runs['train'].min():,.0f} to {runs['train'].max():,.0f} training items, excess "
        f"risk falls as n to the power {fitted.mean:.2f}, where the bound has {bound:.2f}.",
        "This is one generator. A finite run can agree with an upper bound, but neither prove nor "
        "refute it.",
        [Effects("slope of log excess risk against log n", {"structured": fitted}, bound)],
        f"{fitted.mean:.2f}",
        seeds_to_settle([Interval(-fitted.mean, -fitted.high, -fitted.low)], -bound),
    )


def _grid(results: Results, head: str, cells: int) -> pd.DataFrame:
    runs = results.runs("synthetic_grid", head=head)
    if (found := runs.groupby(["uncertain", "classes"]).ngroups) < cells:
        raise NotRun(f"synthetic_grid has {found} of {cells} cells.")
    return runs


def _worst(runs: pd.DataFrame) -> dict[str, Interval]:
    """For each λ, the agreement in its worst cell."""
    worst = {}
    for mass, part in runs.groupby("uncertain"):
        cells = part.groupby("classes")[AGREEMENT]
        classes = cells.mean().idxmin()
        worst[f"λ = {mass:g}, m = {classes:g}"] = interval(cells.get_group(classes))
    return worst


@optional
def _over_classes(results: Results) -> str:
    """What the number of classes does to the baseline, in the widest region."""
    runs = results.runs("synthetic_grid", head="siamese")
    means = select(runs, uncertain=runs["uncertain"].max()).groupby("classes")[AGREEMENT].mean()
    return (
        f" In the widest region it gets {means.iloc[0]:.1%} with {means.index[0]:g} classes and "
        f"{means.iloc[-1]:.1%} with {means.index[-1]:g}."
    )
