"""Verdicts on the claims about homogeneous networks. A setting is a data set with a network."""

from collections.abc import Iterable

import pandas as pd

from pairlab.metrics.intervals import interval
from pairlab.papers.margin.tables import gain, predicted
from pairlab.report.stats import paired
from pairlab.report.verdicts import Finding, Results, verdict

SEEDS = 5
SMOOTH = ("linear_net", "smooth_net")
SETTINGS = [
    (data, head)
    for data in ("separable", "fashion_binary")
    for head in ("linear_net", "relu_net", "leaky_net", "smooth_net", "conv_net")
]
SHOWN = "fashion_binary/conv_net"  # The setting nearest to the paper's.


def monotone(results: Results, at_kinks: float) -> Finding:
    """M3. A finite step can cross a kink, so only there may γ̃ drop, by the share ``at_kinks``."""
    logistic = [results.runs("margin", SEEDS, method="flow_logistic")]
    every = pd.concat([*_settings(results, "flow").values(), *logistic])
    runs = every.dropna(subset="fit_step")
    smooth, kinked = runs[runs["head"].isin(SMOOTH)], runs[~runs["head"].isin(SMOOTH)]
    schedule = pd.concat(_settings(results, "loss_based").values())
    share = (schedule["falls"] / (schedule["steps"] - schedule["fit_step"])).mean()
    return Finding(
        verdict([*(smooth["falls"] == 0), *(kinked["largest_fall"] <= at_kinks)]),
        f"Linear and smooth networks: {smooth['falls'].sum():.0f} falls in {len(smooth)} runs. "
        f"With kinks: at most {kinked['largest_fall'].max():.1e} below its peak in "
        f"{len(kinked)} runs",
        f"Small steps, both losses; tolerance {at_kinks:g} with kinks. "
        f"{len(every) - len(runs)} runs never fitted and are left out. Under the loss-based "
        f"schedule γ̃ falls on {share:.0%} of steps.",
    )


def rates(results: Results, relative: float, absolute: float) -> Finding:
    """M4. Both exponents, as means over seeds, lie within either tolerance of the prediction."""
    settings, holds = _settings(results, "flow"), {}
    for name, runs in settings.items():
        holds[name] = all(
            abs(runs[metric].mean() - value) <= max(relative * value, absolute)
            for metric, value in predicted(runs["degree"].iloc[0]).items()
        )
    ours = "; ".join(
        f"L = {degree:g}: {interval(runs['norm_exponent']):.2f} and "
        f"{interval(runs['loss_exponent']):z.2f}"
        for degree, runs in pd.concat(settings.values()).groupby("degree")
    )
    return Finding(
        verdict(holds.values()),
        f"Exponents of norm and loss. {ours}",
        f"Within {relative:.0%} (or {absolute:g}) in {_where(holds)}.",
    )


def kkt(results: Results, svm_ratio: float, residual: float) -> Finding:
    """M5. Linear runs reach the SVM's margin; for the rest, the flow's KKT residual is small."""
    linear = results.runs("margin", SEEDS, method="loss_based", head="linear_net")["svm_ratio"]
    deep = {k: v for k, v in _settings(results, "flow").items() if "linear_net" not in k}
    small = {name: runs["kkt_residual"].mean() <= residual for name, runs in deep.items()}
    shrinks = {name: interval(gain(runs, "kkt_residual")).high < 0 for name, runs in deep.items()}
    runs = pd.concat(deep.values())
    return Finding(
        verdict([linear.min() >= svm_ratio, *small.values()], shrinks.values()),
        f"L = 1: {interval(linear):.4f} of the SVM's margin, at worst {linear.min():.4f}. "
        f"L > 1: the KKT residual goes from {runs['kkt_residual_at_fit'].mean():.2f} at the fit "
        f"to {interval(runs['kkt_residual']):.2f}",
        f"Targets {svm_ratio:g} and {residual:g}. For L > 1 the residual shrinks in "
        f"{_where(shrinks)}, and meets its target in {_where(small)}.",
    )


def schedule(results: Results, factor: float) -> Finding:
    """M6. After equally many steps, the schedule's margin is ``factor`` times the constant's."""
    fast, slow = _settings(results, "loss_based"), _settings(results, "constant")
    left_out = 0
    for name in fast:  # A run that never separates has no margin to compare.
        both = pd.concat([fast[name], slow[name]])
        failed = both.loc[both["margin"] <= 0, "seed"].unique()
        fast[name], slow[name] = (r[~r["seed"].isin(failed)] for r in (fast[name], slow[name]))
        left_out += len(failed)
    ratios = {k: fast[k]["margin"].mean() / slow[k]["margin"].mean() for k in fast}
    ahead = {k: paired(fast[k], slow[k], "margin").low > 0 for k in fast}
    large = {k: ahead[k] and ratios[k] >= factor for k in fast}
    return Finding(
        verdict(large.values(), ahead.values()),
        f"{_span(ratios.values())}× the constant step's margin. {SHOWN}: "
        f"{interval(fast[SHOWN]['margin']):.4f} against {interval(slow[SHOWN]['margin']):.4f}",
        f"Ahead in {_where(ahead)}; by {factor:g}× in {_where(large)}. Left out are the seeds "
        f"in which a run does not separate the data: {left_out}. The constant step is "
        "each run's largest stable one among 1, ½, ¼, …",
    )


def robustness(results: Results) -> Finding:
    """M7. From the fit to the end, the distance to a wrong answer grows, in training and test."""
    settings = _settings(results, "loss_based")
    train, test = (
        {name: interval(gain(runs, metric)) for name, runs in settings.items()}
        for metric in ("train_robustness", "robustness")
    )
    grows = [sum(change.low > 0 for change in part.values()) for part in (train, test)]
    return Finding(
        verdict(change.low > 0 for change in (*train.values(), *test.values())),
        f"Change in L2 distance, {SHOWN}: weakest training input {train[SHOWN]:+.3f}; "
        f"median test input {test[SHOWN]:+.3f}",
        f"Of {len(settings)} settings, the weakest training input gains in {grows[0]}. The median "
        f"test input gains in {grows[1]} and loses in {sum(c.high < 0 for c in test.values())}.",
    )


def _settings(results: Results, method: str) -> dict[str, pd.DataFrame]:
    return {
        f"{data}/{head}": results.runs("margin", SEEDS, data=data, head=head, method=method)
        for data, head in SETTINGS
    }


def _where(holds: dict[str, bool]) -> str:
    """How many settings hold, naming those on the shorter side."""
    yes, no = ([name for name in holds if bool(holds[name]) is side] for side in (True, False))
    names = ", ".join(yes) if len(yes) < len(no) else "not " + ", ".join(no)
    return f"{len(yes)} of {len(holds)} settings" + (f" ({names})" if yes and no else "")


def _span(values: Iterable[float]) -> str:
    positive = [value for value in values if value > 0] or [float("nan")]
    return f"{min(positive):.2f}–{max(positive):.2f}"
