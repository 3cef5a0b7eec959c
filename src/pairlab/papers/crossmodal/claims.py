"""Verdicts on C1–C4."""

from collections.abc import Iterator

import pandas as pd

from pairlab.papers.crossmodal.figures import with_progress
from pairlab.report.stats import paired
from pairlab.report.verdicts import Finding, Results, verdict

Grid = dict[str, dict[str, list[str]]]
"""For each experiment, its ``data`` and its ``baselines``."""

TRAINED = ["auc", "pauc", "hinge", "balanced_hinge"]


def beats_earlier_methods(results: Results, grid: Grid, seeds: int) -> Finding:
    """C1 holds on a data set when the paired AUC gain over every baseline is above 0."""
    holds, ours, classic = [], [], 0
    for data, runs in _data_sets(results, grid, seeds):
        gains = {m: paired(runs["auc"], runs[m], "auc") for m in runs if m not in TRAINED}
        closest = min(gains, key=lambda method: gains[method].mean)
        holds.append(all(gain.low > 0 for gain in gains.values()))
        classic += gains["cca"].low > 0 and gains["pls"].low > 0
        ours.append(f"{data} {gains[closest]:+.4f} (`{closest}`)")
    note = (
        f"Clearly ahead of every baseline on {sum(holds)} of {len(holds)} data sets, and of "
        f"`cca` and `pls` on {classic}. The CUHK faces are nearly solved without learning."
    )
    return Finding(verdict(holds), "AUC less the best baseline's: " + "; ".join(ours), note)


def copes_with_imbalance(
    results: Results, even: int, skewed: int, tolerance: float, seeds: int
) -> Finding:
    """C2 holds when AUC falls by at most ``tolerance`` and ends above the plain hinge's."""

    def at(method: str, ratio: int) -> pd.DataFrame:
        return results.runs("solver_stability", seeds, method=method, study=f"ratio_{ratio}")

    change = paired(at("auc", skewed), at("auc", even), "auc")
    plain, balanced = (paired(at("auc", skewed), at(m, skewed), "auc") for m in TRAINED[2:])
    ours = (
        f"From {even} to {skewed:,} negatives a positive, AUC changes by {change:+.3f}; "
        f"there it differs from the plain hinge's by {plain:+.3f}"
    )
    note = f"Tolerance {tolerance}. Against the class-balanced hinge: {balanced:+.3f}."
    return Finding(verdict([change.mean >= -tolerance, plain.low > 0]), ours, note)


def partial_auc_competes(results: Results, grid: Grid, tolerance: float, seeds: int) -> Finding:
    """C3 holds where ``pauc`` is within ``tolerance`` of the best other method, in both metrics."""
    holds, misses = [], []
    for data, runs in _data_sets(results, grid, seeds):
        own = runs.pop("pauc")
        for metric in ("rank1", "vr_at_1e-3"):
            gaps = {method: paired(own, other, metric) for method, other in runs.items()}
            best = min(gaps, key=lambda method: gaps[method].mean)
            holds.append(gaps[best].mean >= -tolerance)
            if not holds[-1]:
                misses.append(f"{data} `{metric}` {gaps[best]:+.3f} (`{best}`)")
    ours = (
        f"Within {tolerance} of the best other method, or ahead, in Rank-1 on {sum(holds[::2])} of "
        f"{len(holds) // 2} data sets, and in verification rate on {sum(holds[1::2])}"
    )
    return Finding(verdict(holds), ours, f"Behind: {'; '.join(misses)}." if misses else "")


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
    ours = (
        f"{holds.sum()} of {len(holds)} settings get {progress:.0%} of the way to the lowest "
        f"objective; sd over seeds at most {spread.max():.3f}; lowest eigenvalue "
        f"{runs['min_eigenvalue'].min():.1e}; at most {runs['cpu_seconds'].max():.1f} CPU seconds"
    )
    short = [f"batch {b:g}, step size {s:g} ({v:.0%})" for (b, s), v in mean[~holds].items()]
    return Finding(verdict(holds), ours, f"Short: {'; '.join(short)}." if short else "")


def _data_sets(
    results: Results, grid: Grid, seeds: int
) -> Iterator[tuple[str, dict[str, pd.DataFrame]]]:
    for experiment, part in grid.items():
        for data in part["data"]:
            methods = TRAINED + part["baselines"]
            yield data, {m: results.runs(experiment, seeds, data=data, method=m) for m in methods}
