"""Verdicts on the claims about homogeneous networks. A setting is a data set with a network."""

import pandas as pd

from pairlab.metrics.intervals import interval
from pairlab.papers.margin.tables import gain, predicted
from pairlab.report.stats import paired, ratio
from pairlab.report.verdicts import Effects, Finding, Results, how_many, verdict

SEEDS = 5
SMOOTH = ("linear_net", "smooth_net")
EXPONENTS = {"norm_exponent": "exponent of the norm", "loss_exponent": "exponent of the loss"}
PAPERS_RATIO = 1.2e-3 / 1.8e-4
SETTINGS = [
    (data, head)
    for data in ("separable", "fashion_binary")
    for head in ("linear_net", "relu_net", "leaky_net", "smooth_net", "conv_net")
]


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
        f"γ̃ falls in {how_many(smooth['falls'] > 0, 'runs')} of linear and smooth networks, and "
        f"by at most {kinked['largest_fall'].max():.2%} in {len(kinked)} runs with kinks.",
        f"Steps are small, and both losses count. A finite step can cross a kink, so there a fall "
        f"of {at_kinks:.1%} is allowed. {len(every) - len(runs)} runs never fitted and are left "
        f"out. Under the loss-based schedule γ̃ falls on {share:.0%} of steps.",
    )


def rates(results: Results, relative: float, absolute: float) -> Finding:
    """M4. Both exponents, as means over seeds, lie within either tolerance of the prediction."""
    settings, holds = _settings(results, "flow"), {}
    for name, runs in settings.items():
        holds[name] = all(
            abs(runs[metric].mean() - value) <= max(relative * value, absolute)
            for metric, value in predicted(runs["degree"].iloc[0]).items()
        )
    effects = [
        Effects(
            measure,
            {name: interval(runs[metric]) for name, runs in settings.items()},
            {name: predicted(runs["degree"].iloc[0])[metric] for name, runs in settings.items()},
            reference=None,
        )
        for metric, measure in EXPONENTS.items()
    ]
    return Finding(
        verdict(holds.values()),
        f"Both fitted exponents lie near the predicted ones in "
        f"{how_many(holds.values(), 'settings')}.",
        f"Near means within {relative:.0%} or {absolute:g}.",
        effects,
    )


def kkt(results: Results, svm_ratio: float, residual: float) -> Finding:
    """M5. Linear runs reach the SVM's margin; for the rest, the flow's KKT residual is small."""
    linear = results.runs("margin", SEEDS, method="loss_based", head="linear_net")["svm_ratio"]
    deep = {k: v for k, v in _settings(results, "flow").items() if "linear_net" not in k}
    small = {name: runs["kkt_residual"].mean() <= residual for name, runs in deep.items()}
    shrinks = {name: interval(gain(runs, "kkt_residual")).high < 0 for name, runs in deep.items()}
    residuals = {name: interval(runs["kkt_residual"]) for name, runs in deep.items()}
    runs = pd.concat(deep.values())
    return Finding(
        verdict([linear.min() >= svm_ratio, *small.values()], shrinks.values()),
        f"Linear networks reach at least {linear.min():.1%} of the SVM's margin, and for deeper "
        f"ones the KKT residual falls from {runs['kkt_residual_at_fit'].mean():.2f} to "
        f"{runs['kkt_residual'].mean():.2f}.",
        f"The targets are {svm_ratio:.0%} and {residual:g}. The residual shrinks in "
        f"{how_many(shrinks.values(), 'settings')}, and meets its target in "
        f"{sum(small.values()) or 'none'}.",
        [Effects("KKT residual at the last step", residuals, reference=residual)],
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
    ratios = {k: ratio(fast[k], slow[k], "margin") for k in fast}
    ahead = {k: paired(fast[k], slow[k], "margin").low > 0 for k in fast}
    large = {k: ahead[k] and ratios[k].mean >= factor for k in fast}
    means = pd.Series([times.mean for times in ratios.values()])
    return Finding(
        verdict(large.values(), ahead.values()),
        f"The schedule is ahead in {how_many(ahead.values(), 'settings')}, with {means.min():.1f} "
        f"to {means.max():.1f} times the constant step's margin.",
        f"Much faster means {factor:g} times. The constant step is each run's largest stable one "
        f"among 1, ½, ¼, … Seeds in which a run does not separate the data ({left_out}) are left "
        "out.",
        [Effects("margin, as a multiple of the constant step's", ratios, PAPERS_RATIO, 1.0)],
    )


def robustness(results: Results) -> Finding:
    """M7. From the fit to the end, the distance to a wrong answer grows, in training and test."""
    settings = _settings(results, "loss_based")
    train, test = (
        {name: interval(gain(runs, metric)) for name, runs in settings.items()}
        for metric in ("train_robustness", "robustness")
    )
    weakest, median = ([change.low > 0 for change in part.values()] for part in (train, test))
    loses = sum(change.high < 0 for change in test.values())
    return Finding(
        verdict(weakest + median),
        f"The weakest training input grows more robust in {how_many(weakest, 'settings')}, while "
        f"the median test input gains in {sum(median) or 'none'} and loses in {loses or 'none'}.",
        "Robustness is the L2 distance to a wrong answer, from the fit to the last step.",
        [
            Effects("change in robustness, weakest training input", train),
            Effects("change in robustness, median test input", test),
        ],
    )


def _settings(results: Results, method: str) -> dict[str, pd.DataFrame]:
    return {
        f"{data}/{head}": results.runs("margin", SEEDS, data=data, head=head, method=method)
        for data, head in SETTINGS
    }
