"""Verdicts on the claims about homogeneous networks. A setting is a data set with a network."""

import pandas as pd

from pairlab.metrics.intervals import interval
from pairlab.papers.margin.tables import PAPERS_RATIO, gain, predicted
from pairlab.report.stats import paired, ratio
from pairlab.report.verdicts import Effects, Finding, Results, how_many, optional, verdict

MNIST_SEEDS = 3
SMOOTH = ("linear_net", "smooth_net")
DEEP = ("relu_net", "leaky_net", "smooth_net", "conv_net")
EXPONENTS = {"norm_exponent": "exponent of the norm", "loss_exponent": "exponent of the loss"}
SETTINGS = tuple(
    f"{data}/{head}" for data in ("separable", "fashion_binary") for head in ("linear_net", *DEEP)
)
MNIST = "mnist_subset/mnist_net"


def monotone(results: Results, at_kinks: float) -> Finding:
    """M3. A finite step can cross a kink, so only there may γ̃ drop, by the share ``at_kinks``."""
    logistic = results.runs("margin", method="flow_logistic")
    every = pd.concat([*_runs(results, "flow").values(), logistic])
    runs = every.dropna(subset="fit_step")
    smooth, kinked = runs[runs["head"].isin(SMOOTH)], runs[~runs["head"].isin(SMOOTH)]
    schedule = pd.concat(_runs(results, "loss_based").values())
    share = (schedule["falls"] / (schedule["steps"] - schedule["fit_step"])).mean()
    note = (
        f"Both losses count. A finite step can cross a kink, so there a fall of {at_kinks:.1%} is "
        f"allowed. {len(every) - len(runs)} runs never fitted and are left out. Under the "
        f"loss-based schedule γ̃ falls on {share:.0%} of steps."
    )
    return Finding(
        verdict([*(smooth["falls"] == 0), *(kinked["largest_fall"] <= at_kinks)]),
        f"γ̃ falls in {how_many(smooth['falls'] > 0, 'runs')} of linear and smooth networks, and "
        f"by at most {kinked['largest_fall'].max():.2%} in {len(kinked)} runs with kinks.",
        note,
        figure=f"{smooth['largest_fall'].max():.2%}; {kinked['largest_fall'].max():.2%}",
    )


def rates(results: Results, relative: float, absolute: float) -> Finding:
    """M4. Both exponents, as means over seeds, lie within either tolerance of the prediction.

    The rates are asymptotic, so the deep networks on images are judged by their long runs.
    """
    flows, holds = _runs(results, "flow") | _long_runs(results), {}
    for name, runs in flows.items():
        holds[name] = all(
            abs(runs[metric].mean() - value) <= max(relative * value, absolute)
            for metric, value in predicted(runs["degree"].iloc[0]).items()
        )
    effects = [
        Effects(
            measure,
            {name: interval(runs[metric]) for name, runs in flows.items()},
            {name: predicted(runs["degree"].iloc[0])[metric] for name, runs in flows.items()},
            reference=None,
        )
        for metric, measure in EXPONENTS.items()
    ]
    return Finding(
        verdict(holds.values()),
        f"Both fitted exponents lie near the predicted ones in "
        f"{how_many(holds.values(), 'settings')}.",
        f"Near means within {relative:.0%} or {absolute:g}. The deep networks on images are the "
        "long runs of `margin_kkt`.",
        effects,
        f"{sum(holds.values())} of {len(holds)}",
    )


def kkt(results: Results, svm_ratio: float, residual: float) -> Finding:
    """M5. Linear runs reach the SVM's margin; for the rest, the flow's residual is small."""
    linear = results.runs("margin", method="loss_based", head="linear_net")["svm_ratio"]
    deep = _long_runs(results)
    along_path = {name: interval(runs["path_residual"]) for name, runs in deep.items()}
    bounds = {name: interval(runs["kkt_residual"]) for name, runs in deep.items()}
    ends = [found.mean for found in along_path.values()]
    small = [end <= residual for end in ends]
    shrinks = [interval(gain(runs, "kkt_residual")).high < 0 for runs in deep.values()]
    return Finding(
        verdict([linear.min() >= svm_ratio, *small], shrinks),
        f"Linear networks reach at least {linear.min():.1%} of the SVM's margin, and the KKT "
        f"residual of deeper ones ends below {residual:g} in {how_many(small, 'settings')}."
        + _residual_by_length(results),
        f"The SVM's margin is reached at {svm_ratio:.0%}. At a kink the residual takes the "
        "subgradients that training followed. With autograd's one subgradient, which gives an "
        "upper bound, it ends below the target in "
        f"{how_many((bound.mean <= residual for bound in bounds.values()), 'settings')}.",
        [
            Effects("KKT residual at the last step", along_path, reference=residual),
            Effects("its upper bound from one subgradient", bounds, reference=residual),
        ],
        f"{linear.min():.1%}; {min(ends):.2f} to {max(ends):.2f}",
    )


def schedule(results: Results, factor: float) -> Finding:
    """M6. After equally many steps, the schedule's margin is ``factor`` times the constant's."""
    fast, slow = _runs(results, "loss_based"), _runs(results, "constant")
    constants = [_mnist(results, "sgd_constant")]
    if results.stressed:
        constants.append(results.repeated("margin_mnist", MNIST_SEEDS, method="sgd_tuned"))
    constant = max(constants, key=lambda runs: runs["layer_margin"].mean())
    # The paper's figures divide the margin by the product of the layers' norms.
    for side, runs in ((fast, _mnist(results, "sgd_loss_based")), (slow, constant)):
        side[MNIST] = runs.assign(margin=runs["layer_margin"])
    left_out = 0
    for name in fast:  # A run that never separates has no margin to compare.
        both = pd.concat([fast[name], slow[name]])
        failed = both.loc[both["margin"] <= 0, "seed"].unique()
        fast[name], slow[name] = (r[~r["seed"].isin(failed)] for r in (fast[name], slow[name]))
        left_out += len(failed)
    ratios = {k: ratio(fast[k], slow[k], "margin") for k in fast}
    ahead = {k: paired(fast[k], slow[k], "margin").low > 0 for k in fast}
    large = {k: ahead[k] and ratios[k].mean >= factor for k in fast}
    small = pd.Series([ratios[name].mean for name in SETTINGS])
    ours = (
        f"With the paper's network on a subset of MNIST, the schedule reaches "
        f"{ratios[MNIST].mean:.1f} times the margin of "
    )
    if results.stressed:
        ours += "a tuned constant step."
    else:
        ours += (
            f"the paper's constant step. On our small networks it reaches {small.min():.1f} to "
            f"{small.max():.1f} times that of the largest stable one."
        )
    margins = (f"{side[MNIST]['margin'].mean():.1e}".replace("e-0", "e-") for side in (fast, slow))
    return Finding(
        verdict(large.values(), ahead.values()),
        ours,
        f"Much faster means {factor:g} times, after equally many steps that were kept. The "
        f"schedule is ahead in {how_many(ahead.values(), 'settings')}. Seeds in which a run does "
        f"not separate the data ({left_out}) are left out." + _ratio_by_length(results),
        [Effects("margin, as a multiple of the constant step's", ratios, {MNIST: PAPERS_RATIO}, 1)],
        f"{' against '.join(margins)} ({ratios[MNIST].mean:.1f}×)",
    )


def robustness(results: Results) -> Finding:
    """M7. From the fit to the end, the distance to a wrong answer grows, in training and test."""
    trained = _runs(results, "loss_based") | {MNIST: _mnist(results, "sgd_loss_based")}
    train, test = (
        {name: interval(gain(runs, metric)) for name, runs in trained.items()}
        for metric in ("train_robustness", "robustness")
    )
    weakest, median = ([change.low > 0 for change in part.values()] for part in (train, test))
    loses = sum(change.high < 0 for change in test.values())
    figure = f"test {test[MNIST].mean:+.2f}"
    if results.stressed:
        found = f"On test inputs alone, the gain appears in {how_many(median, 'settings')}."
        return Finding(verdict(median), found, figure=figure)
    return Finding(
        verdict(weakest + median),
        f"The weakest training input gets more robust in {how_many(weakest, 'settings')}. The "
        f"median test input gets more robust in {sum(median) or 'none'}, and less so in "
        f"{loses or 'none'}. With the paper's network, on a subset of MNIST, the two distances "
        f"change by {train[MNIST].mean:+.2f} and {test[MNIST].mean:+.2f}.",
        "Robustness is the L2 distance to a wrong answer, from the fit to the last step.",
        [
            Effects("change in robustness, weakest training input", train),
            Effects("change in robustness, median test input", test),
        ],
        f"training {train[MNIST].mean:+.2f}, {figure}",
    )


@optional
def _residual_by_length(results: Results) -> str:
    early, late = _early_and_late(results.curves("margin_kkt"), "path_residual", "head")
    return (
        f" Over the networks, it averages {early.mean():.2f} after a tenth of the steps, and "
        f"{late.mean():.2f} at the end."
    )


@optional
def _ratio_by_length(results: Results) -> str:
    margins = _early_and_late(results.curves("margin_mnist"), "layer_margin", "method")
    early, late = (margin["sgd_loss_based"] - margin["sgd_constant"] for margin in margins)
    return (
        f" On MNIST its lead in margin is {early:.1e} after a tenth of the epochs, and {late:.1e} "
        "at the end."
    )


def _early_and_late(curves: pd.DataFrame, metric: str, by: str) -> list[pd.Series]:
    """For each value of ``by``, the mean after a tenth of the steps, and after all of them."""
    end = curves["step"].max()
    lasts = (
        curves[curves["step"] <= step].groupby([by, "seed"]).last() for step in (end / 10, end)
    )
    return [last[metric].groupby(by).mean() for last in lasts]


def _runs(results: Results, method: str) -> dict[str, pd.DataFrame]:
    found = {}
    for name in SETTINGS:
        data, head = name.split("/")
        found[name] = results.runs("margin", data=data, head=head, method=method)
    return found


def _mnist(results: Results, method: str) -> pd.DataFrame:
    return results.runs("margin_mnist", MNIST_SEEDS, method=method)


def _long_runs(results: Results) -> dict[str, pd.DataFrame]:
    return {f"fashion_binary/{head}": results.runs("margin_kkt", head=head) for head in DEEP}
