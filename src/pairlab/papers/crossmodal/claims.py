"""Verdicts on C1–C4."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import pandas as pd

from pairlab.metrics.intervals import Interval, interval
from pairlab.papers.crossmodal.figures import with_progress
from pairlab.report.stats import paired
from pairlab.report.verdicts import Effects, Finding, NotRun, Results, how_many, verdict

Grid = dict[str, dict[str, list[str]]]
"""For each experiment, its ``data`` and its ``baselines``."""


def beats_earlier_methods(results: Results, grid: Grid, seeds: int) -> Finding:
    """C1 holds on a data set when the paired AUC gain over every baseline is above 0."""
    holds, leads = [], {}
    for data, runs in _data_sets(results, grid, seeds, ["auc"]):
        own = runs.pop("auc")
        gains = {method: paired(own, other, "auc") for method, other in runs.items()}
        closest = min(gains, key=lambda method: gains[method].mean)
        holds.append(all(gain.low > 0 for gain in gains.values()))
        leads[f"{data}, {closest}"] = gains[closest]
    behind = sum(lead.high < 0 for lead in leads.values())
    return Finding(
        verdict(holds),
        f"Its AUC is ahead of every baseline's on {how_many(holds, 'data sets')}, and behind the "
        f"best on {behind or 'none'}.",
        "Ahead and behind mean that the interval excludes zero. The CUHK faces are nearly solved "
        "without learning.",
        [Effects("AUC less the best baseline's", leads)],
    )


def copes_with_imbalance(
    results: Results, even: int, skewed: int, tolerance: float, seeds: int
) -> Finding:
    """C2 holds when AUC falls by at most ``tolerance`` and ends above the plain hinge's."""

    def at(method: str, ratio: int) -> pd.DataFrame:
        return results.runs("solver_stability", seeds, method=method, study=f"ratio_{ratio}")

    change = paired(at("auc", skewed), at("auc", even), "auc")
    plain = paired(at("auc", skewed), at("hinge", skewed), "auc")
    effects = {f"change from {even} to {skewed:,}": change, "less the plain hinge's": plain}
    note = f"It may fall by {tolerance:g}."
    if change.low < -tolerance < change.high:
        note += " The interval of its fall lies on both sides of that."
    with suppress(NotRun):  # The verdict does not rest on it.
        balanced = paired(at("auc", skewed), at("balanced_hinge", skewed), "auc")
        effects["less the balanced hinge's"] = balanced
        note += f" Against a hinge that balances the two classes it ends {balanced.mean:+.3f}."
    return Finding(
        verdict([change.mean >= -tolerance, plain.low > 0]),
        f"From {even} to {skewed:,} negatives a positive its AUC moves by {change.mean:+.3f}, and "
        f"ends {plain.mean:+.3f} from the plain hinge's.",
        note,
        [Effects(f"AUC at {skewed:,} negatives a positive", effects)],
    )


def partial_auc_competes(
    results: Results,
    grid: Grid,
    tolerance: float,
    seeds: int,
    trained: Sequence[str] = ("auc", "hinge", "balanced_hinge"),
) -> Finding:
    """C3 holds where ``pauc`` is within ``tolerance`` of the best other method, in both metrics."""
    leads: dict[str, dict[str, Interval]] = {"rank1": {}, "vr_at_1e-3": {}}
    for data, runs in _data_sets(results, grid, seeds, ["pauc", *trained]):
        own = runs.pop("pauc")
        for metric in leads:
            gaps = {method: paired(own, other, metric) for method, other in runs.items()}
            best = min(gaps, key=lambda method: gaps[method].mean)
            leads[metric][f"{data}, {best}"] = gaps[best]
    rank1, rate = ([gap.mean >= -tolerance for gap in part.values()] for part in leads.values())
    every = [gap for part in leads.values() for gap in part.values()]
    undecided = [gap.low < -tolerance < gap.high for gap in every]
    return Finding(
        verdict(rank1 + rate, undecided=all(undecided)),
        f"It keeps up with the best other method in Rank-1 on {how_many(rank1, 'data sets')}, and "
        f"in verification rate on {sum(rate) or 'none'}.",
        f"To keep up is to trail by at most {tolerance:g} on average. The interval lies on both "
        f"sides of that in {how_many(undecided, 'comparisons')}. Every method is tuned and "
        "selected on each metric in turn.",
        [
            Effects("Rank-1 less the best other method's", leads["rank1"]),
            Effects("verification rate less the best other method's", leads["vr_at_1e-3"]),
        ],
    )


def solver_is_stable(
    results: Results, methods: list[str], studies: list[str], progress: float, sd: float, seeds: int
) -> Finding:
    """C4 holds for a setting that keeps M definite and makes ``progress``, alike for all seeds."""
    cells = [
        results.runs("solver_stability", seeds, method=method, study=study)
        for method in methods
        for study in studies
    ]
    runs = with_progress(pd.concat(cells))
    groups = runs.groupby(["batch", "step_size"])
    mean, spread = groups["progress"].mean(), groups["progress"].std()
    holds = (mean >= progress) & (spread <= sd) & (groups["min_eigenvalue"].min() > 0)
    shares = {
        f"batch {batch:g}, step size {step:g}": interval(group["progress"])
        for (batch, step), group in groups
    }
    return Finding(
        verdict(holds),
        f"In {how_many(holds, 'settings')} it gets {progress:.0%} of the way to the lowest "
        f"objective, and no run takes more than {runs['cpu_seconds'].max():.1f} CPU seconds.",
        f"That share's sd over seeds is at most {spread.max():.3f}, and the lowest eigenvalue of "
        f"any M is {runs['min_eigenvalue'].min():.1e}.",
        [Effects("share of the way to the lowest objective", shares, reference=progress)],
    )


def _data_sets(
    results: Results, grid: Grid, seeds: int, trained: list[str]
) -> Iterator[tuple[str, dict[str, pd.DataFrame]]]:
    for experiment, part in grid.items():
        for data in part["data"]:
            methods = trained + part["baselines"]
            yield data, {m: results.runs(experiment, seeds, data=data, method=m) for m in methods}
