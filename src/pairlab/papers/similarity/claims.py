"""Verdicts on the structured ReLU networks' claims. They judge the head with the ReLU product."""

import pandas as pd

from pairlab.papers.similarity.figures import bound_slope, slope
from pairlab.report.stats import paired
from pairlab.report.verdicts import Finding, NotRun, Results, verdict

CELL = ["uncertain", "classes"]


def fashion(
    results: Results, data: str, level: float, tolerance: float, lead: float = 0.0
) -> Finding:
    """Holds if the head reaches the paper's level, and its lead's interval lies above zero."""
    ours, baseline = (
        results.runs("fashion_pairs", 10, data=data, head=head)
        for head in ("structured", "siamese")
    )
    mean, gap = ours["balanced_acc"].mean(), paired(ours, baseline, "balanced_acc")
    reached, ahead = mean >= level - tolerance, gap.low > 0
    # An interval over seeds alone is too narrow to rule the paper's lead out.
    covers_items = "balanced_acc_parts" in ours
    undecided = not ahead and (lead <= gap.high or (gap.high >= 0 and not covers_items))
    covered = "seeds and test images" if covers_items else "seeds only"
    return Finding(
        verdict([reached and ahead], [ahead], undecided),
        f"{mean:.2%} against {baseline['balanced_acc'].mean():.2%}; gap {gap:+.2%}",
        f"The paper's level is {'reached' if reached else 'missed'}, with a tolerance of "
        f"{tolerance:.0%}; its sampling error is ±{1.96 * ours['balanced_acc_se'].mean():.1%}. "
        f"The gap's interval covers {covered}. The class pair is our choice.",
    )


def near_perfect(results: Results, level: float, tolerance: float, cells: int) -> Finding:
    """Holds in a cell whose mean balanced agreement with the true metric reaches the level."""
    runs = _grid(results, "structured", cells)
    means = runs.groupby(CELL)[["bayes_agreement", "accuracy"]].mean()
    agreement, accuracy = means["bayes_agreement"], means["accuracy"]
    holds = agreement >= level - tolerance
    return Finding(
        verdict(holds),
        f"at least {level - tolerance:.1%} in {holds.sum()} of {len(holds)} cells; "
        f"lowest {_lowest(agreement)}",
        "Balanced agreement with the true metric, on our generator. Accuracy on the noisy labels "
        f"is {accuracy.min():.0%} to {accuracy.max():.0%}.",
    )


def baseline_falls(results: Results, level: float, tolerance: float, cells: int) -> Finding:
    """Holds if the grid falls along both axes, and as far as the paper's level.

    An axis falls if the paired interval of its last value less its first lies below zero. The
    direction holds if one axis falls. Tighter regions are shown, and decide nothing.
    """
    runs = _grid(results, "siamese", cells)
    changes = []
    for axis in CELL:
        means = runs.groupby([axis, "seed"], as_index=False)["bayes_agreement"].mean()
        last, first = (means[means[axis] == end] for end in (runs[axis].max(), runs[axis].min()))
        changes.append(paired(last, first, "bayes_agreement"))
    falls = [change.high < 0 for change in changes]
    grid = runs.groupby(CELL)["bayes_agreement"].mean()
    spreads = results.runs("synthetic_spread", 5, head="siamese")
    tight = spreads.groupby(["uncertain", "spread"])["bayes_agreement"].mean()
    mass, spread = tight.idxmin()
    return Finding(
        verdict([all(falls) and grid.min() <= level + tolerance], falls),
        f"lowest {_lowest(grid)}; change along λ {changes[0]:+.1%}, along m {changes[1]:+.1%}",
        "The uncertain region is as wide as a cluster there. Over its spreads, the lowest is "
        f"{tight.min():.1%} (spread {spread:g}, λ = {mass:g}). The baseline's learning rate was "
        "not tuned for each cell, so its fall may be a failure to train.",
    )


def rate(results: Results, tolerance: float, sizes: int) -> Finding:
    """Holds if the fitted slope is as steep as the bound's; the direction, if the risk falls."""
    runs = results.runs("synthetic_rate", 5, head="structured", loss="pair_hinge")
    if runs["train"].nunique() < sizes:
        raise NotRun(f"synthetic_rate has {runs['train'].nunique()} of {sizes} sizes.")
    fitted, bound = slope(runs), bound_slope(runs)
    return Finding(
        verdict([fitted.mean <= bound + tolerance], [fitted.high < 0]),
        f"slope {fitted:.2f} against the bound's {bound:.2f}",
        f"n from {runs['train'].min():,} to {runs['train'].max():,}, on one generator. A finite "
        "run can agree with an upper bound, but neither prove nor refute it.",
    )


def _grid(results: Results, head: str, cells: int) -> pd.DataFrame:
    runs = results.runs("synthetic_grid", 5, head=head)
    if (found := runs.groupby(CELL).ngroups) < cells:
        raise NotRun(f"synthetic_grid has {found} of {cells} cells.")
    return runs


def _lowest(means: pd.Series) -> str:
    mass, classes = means.idxmin()
    return f"{means.min():.1%} (λ = {mass:g}, m = {classes})"
