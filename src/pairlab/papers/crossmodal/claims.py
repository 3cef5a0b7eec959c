"""Verdicts on C1–C4."""

from collections.abc import Iterator

import pandas as pd

from pairlab.metrics.intervals import Interval, interval
from pairlab.papers.crossmodal.figures import with_progress
from pairlab.report.stats import paired
from pairlab.report.verdicts import Effects, Finding, Results, how_many, verdict

Grid = dict[str, dict[str, list[str]]]
"""For each experiment, its ``data`` and its ``baselines``."""

TRAINED = ["auc", "pauc", "hinge", "balanced_hinge"]


def beats_earlier_methods(results: Results, grid: Grid, seeds: int) -> Finding:
    """C1 holds on a data set when the paired AUC gain over every baseline is above 0."""
    holds, classic, leads = [], [], {}
    for data, runs in _data_sets(results, grid, seeds):
        gains = {m: paired(runs["auc"], runs[m], "auc") for m in runs if m not in TRAINED}
        closest = min(gains, key=lambda method: gains[method].mean)
        holds.append(all(gain.low > 0 for gain in gains.values()))
        classic.append(gains["cca"].low > 0 and gains["pls"].low > 0)
        leads[f"{data}, {closest}"] = gains[closest]
    return Finding(
        verdict(holds),
        f"Its AUC is ahead of every baseline's on {how_many(holds, 'data sets')}.",
        f"It is ahead of `cca` and `pls` on {how_many(classic, 'data sets')}. The CUHK faces are "
        "nearly solved without learning.",
        [Effects("AUC less the best baseline's", leads)],
    )


def copes_with_imbalance(
    results: Results, even: int, skewed: int, tolerance: float, seeds: int
) -> Finding:
    """C2 holds when AUC falls by at most ``tolerance`` and ends above the plain hinge's."""

    def at(method: str, ratio: int) -> pd.DataFrame:
        return results.runs("solver_stability", seeds, method=method, study=f"ratio_{ratio}")

    change = paired(at("auc", skewed), at("auc", even), "auc")
    plain, balanced = (paired(at("auc", skewed), at(m, skewed), "auc") for m in TRAINED[2:])
    effects = {
        f"change from {even} to {skewed:,}": change,
        "less the plain hinge's": plain,
        "less the balanced hinge's": balanced,
    }
    return Finding(
        verdict([change.mean >= -tolerance, plain.low > 0]),
        f"From {even} to {skewed:,} negatives a positive its AUC moves by {change.mean:+.3f}, and "
        f"ends {plain.mean:+.3f} from the plain hinge's.",
        f"It may fall by {tolerance:g}. Against a hinge that balances the two classes it ends "
        f"{balanced.mean:+.3f}.",
        [Effects(f"AUC at {skewed:,} negatives a positive", effects)],
    )


def partial_auc_competes(results: Results, grid: Grid, tolerance: float, seeds: int) -> Finding:
    """C3 holds where ``pauc`` is within ``tolerance`` of the best other method, in both metrics."""
    leads: dict[str, dict[str, Interval]] = {"rank1": {}, "vr_at_1e-3": {}}
    for data, runs in _data_sets(results, grid, seeds):
        own = runs.pop("pauc")
        for metric in leads:
            gaps = {method: paired(own, other, metric) for method, other in runs.items()}
            best = min(gaps, key=lambda method: gaps[method].mean)
            leads[metric][f"{data}, {best}"] = gaps[best]
    rank1, rate = ([gap.mean >= -tolerance for gap in part.values()] for part in leads.values())
    return Finding(
        verdict(rank1 + rate),
        f"It keeps up with the best other method in Rank-1 on {how_many(rank1, 'data sets')}, and "
        f"in verification rate on {sum(rate) or 'none'}.",
        f"To keep up is to trail by at most {tolerance:g}.",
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
    results: Results, grid: Grid, seeds: int
) -> Iterator[tuple[str, dict[str, pd.DataFrame]]]:
    for experiment, part in grid.items():
        for data in part["data"]:
            methods = TRAINED + part["baselines"]
            yield data, {m: results.runs(experiment, seeds, data=data, method=m) for m in methods}
