"""Verdicts on C1–C4."""

from collections.abc import Iterator, Sequence

import pandas as pd

from pairlab.metrics.intervals import Interval, interval
from pairlab.papers.crossmodal.figures import with_progress
from pairlab.report.verdicts import Effects, Finding, Results, how_many, verdict

Grid = dict[str, dict[str, list[str]]]
"""For each experiment: its ``data``, its ``baselines``, and the ``retuned`` among its methods."""

CONTROLS = ["hinge", "balanced_hinge"]  # The paper's own metric, trained without its loss.
FACES = "fs2k"


def beats_earlier_methods(results: Results, grid: Grid) -> Finding:
    """C1 holds on a data set when the paired AUC gain over every baseline is above 0."""
    holds, leads, figure = [], {}, ""
    for experiment, data in _data_sets(grid):
        others = grid[experiment]["baselines"] + CONTROLS * results.stressed
        runs = _runs(results, experiment, data, ["auc", *others])
        gains = {method: results.paired(runs["auc"], runs[method], "auc") for method in others}
        best = min(gains, key=lambda method: gains[method].mean)
        holds.append(all(gain.low > 0 for gain in gains.values()))
        leads[f"{data}, {best}"] = gains[best]
        if data == FACES:
            figure = f"{runs['auc']['auc'].mean():.4f} against {runs[best]['auc'].mean():.4f}"
    behind = sum(lead.high < 0 for lead in leads.values())
    others_are = "those and both hinge losses" if results.stressed else "every earlier method"
    return Finding(
        verdict(holds),
        f"In AUC it is ahead of {others_are} on {how_many(holds, 'data sets')}, and behind the "
        f"best on {behind or 'none'}." + f" On the FS2K faces it gets {figure}." * bool(figure),
        "The earlier methods are CCA, PLS, cluster CCA, and the cosine with or without PCA. Three "
        "of the data sets are the CUHK faces, which are nearly solved without learning.",
        [Effects("AUC less the best baseline's", leads)],
        figure,
    )


def copes_with_imbalance(results: Results, even: int, skewed: int, tolerance: float) -> Finding:
    """C2 holds when AUC falls by at most ``tolerance`` and ends above a hinge's."""

    def at(method: str, ratio: int) -> pd.DataFrame:
        return results.runs("solver_stability", method=method, study=f"ratio_{ratio}")

    ours = at("auc", skewed)
    hinges = {name: at(name, skewed) for name in (CONTROLS if results.stressed else ["hinge"])}
    best = max(hinges, key=lambda name: hinges[name]["auc"].mean())
    change = results.paired(ours, at("auc", even), "auc")
    lead = results.paired(ours, hinges[best], "auc")
    hinge = "a plain hinge loss" if best == "hinge" else "a hinge loss that balances the classes"
    figure = f"{ours['auc'].mean():.3f} against {hinges[best]['auc'].mean():.3f}"
    effects = {f"change from {even} to {skewed:,}": change, f"lead over {best}": lead}
    return Finding(
        verdict([change.mean >= -tolerance, lead.low > 0]),
        f"From {even} to {skewed:,} negatives for each positive, its AUC moves by "
        f"{change.mean:+.3f}. It ends at {figure} for {hinge}, which is "
        f"{'a' if lead.low > 0 else 'no'} clear lead.",
        f"It may fall by {tolerance:g}, and must end ahead of the hinge.",
        [Effects(f"AUC at {skewed:,} negatives a positive", effects)],
        figure,
    )


def partial_auc_competes(results: Results, grid: Grid, tolerance: float) -> Finding:
    """C3 holds where ``pauc`` is within ``tolerance`` of the best other method, in both metrics."""
    leads: dict[str, dict[str, Interval]] = {"rank1": {}, "vr_at_1e-3": {}}
    figures = []
    for experiment, data in _data_sets(grid):
        others = grid[experiment]["baselines"] + ["auc", *CONTROLS] * results.stressed
        for metric in leads:
            runs = _runs(results, experiment, data, others)
            for method in grid[experiment]["retuned"] * results.stressed:
                found = results.selected_on(metric, experiment, data=data, method=method)
                runs[f"retuned {method}"] = found
            ours = results.selected_on(metric, experiment, data=data, method="pauc")
            best = max(runs, key=lambda method: runs[method][metric].mean())
            leads[metric][f"{data}, {best}"] = results.paired(ours, runs[best], metric)
            if data == FACES:
                figures.append(f"{ours[metric].mean():.3f} against {runs[best][metric].mean():.3f}")
    rank1, rate = ([gap.mean >= -tolerance for gap in part.values()] for part in leads.values())
    on_faces = " On the FS2K faces it gets {} in Rank-1, and {} in verification rate."
    return Finding(
        verdict(rank1 + rate),
        f"It keeps up with the best {'other' if results.stressed else 'earlier'} method on "
        f"{how_many(rank1, 'data sets')} in Rank-1, and on {sum(rate) or 'none'} in verification "
        "rate." + (on_faces.format(*figures) if figures else ""),
        f"To keep up is to trail by at most {tolerance:g} on average.",
        [
            Effects("Rank-1 less the best other method's", leads["rank1"]),
            Effects("verification rate less the best other method's", leads["vr_at_1e-3"]),
        ],
        "; ".join(figures),
    )


def solver_is_stable(
    results: Results, methods: list[str], studies: list[str], progress: float, sd: float
) -> Finding:
    """C4 holds for a setting that keeps M definite and makes ``progress``, alike for all seeds."""
    cells = [
        results.runs("solver_stability", method=method, study=study)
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
        f"With {how_many(holds, 'choices')} of batch and step size, the solver gets "
        f"{progress:.0%} of the way to the lowest objective, and with the worst {mean.min():.0%}. "
        f"No run takes more than {runs['cpu_seconds'].max():.1f} CPU seconds.",
        f"That share's sd over seeds is at most {spread.max():.3f}, and the lowest eigenvalue of "
        f"any M is {runs['min_eigenvalue'].min():.1e}.",
        [Effects("share of the way to the lowest objective", shares, reference=progress)],
        f"{holds.sum()} of {len(holds)}",
    )


def _data_sets(grid: Grid) -> Iterator[tuple[str, str]]:
    return ((experiment, data) for experiment, part in grid.items() for data in part["data"])


def _runs(
    results: Results, experiment: str, data: str, methods: Sequence[str]
) -> dict[str, pd.DataFrame]:
    return {method: results.runs(experiment, data=data, method=method) for method in methods}
