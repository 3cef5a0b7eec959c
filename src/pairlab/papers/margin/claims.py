"""Verdicts on the claims about homogeneous networks. A setting is a data set with a network."""

from collections.abc import Sequence

import pandas as pd

from pairlab.metrics.intervals import interval
from pairlab.papers.margin.tables import gain, predicted
from pairlab.report.stats import paired, ratio
from pairlab.report.verdicts import Effects, Finding, Results, how_many, verdict

SEEDS = 5
FEW_SEEDS = 3  # Of the long runs, in `margin_kkt` and `margin_mnist`.
SMOOTH = ("linear_net", "smooth_net")
DEEP = ("relu_net", "leaky_net", "smooth_net", "conv_net")
EXPONENTS = {"norm_exponent": "exponent of the norm", "loss_exponent": "exponent of the loss"}
PAPERS_RATIO = 1.2e-3 / 1.8e-4
SETTINGS = tuple(
    f"{data}/{head}" for data in ("separable", "fashion_binary") for head in ("linear_net", *DEEP)
)
MNIST = "mnist_subset/mnist_net"


def monotone(results: Results, at_kinks: float) -> Finding:
    """M3. A finite step can cross a kink, so only there may γ̃ drop, by the share ``at_kinks``."""
    logistic = results.runs("margin", SEEDS, method="flow_logistic")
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
    )


def kkt(results: Results, svm_ratio: float, residual: float) -> Finding:
    """M5. Linear runs reach the SVM's margin; for the rest, the flow's residual is small."""
    linear = results.runs("margin", SEEDS, method="loss_based", head="linear_net")["svm_ratio"]
    deep = _long_runs(results)
    along_path = {name: interval(runs["path_residual"]) for name, runs in deep.items()}
    bounds = {name: interval(runs["kkt_residual"]) for name, runs in deep.items()}
    small = [found.mean <= residual for found in along_path.values()]
    shrinks = [interval(gain(runs, "kkt_residual")).high < 0 for runs in deep.values()]
    return Finding(
        verdict([linear.min() >= svm_ratio, *small], shrinks),
        f"Linear networks reach at least {linear.min():.1%} of the SVM's margin, and the KKT "
        f"residual of deeper ones ends below {residual:g} in {how_many(small, 'settings')}.",
        f"The SVM's margin is reached at {svm_ratio:.0%}. At a kink the residual takes the "
        "subgradients that training followed. With autograd's one subgradient, which gives an "
        "upper bound, it ends below the target in "
        f"{how_many((bound.mean <= residual for bound in bounds.values()), 'settings')}.",
        [
            Effects("KKT residual at the last step", along_path, reference=residual),
            Effects("its upper bound from one subgradient", bounds, reference=residual),
        ],
    )


def schedule(
    results: Results, factor: float, settings: Sequence[str] = SETTINGS, mnist: bool = True
) -> Finding:
    """M6. After equally many steps, the schedule's margin is ``factor`` times the constant's."""
    fast, slow = (_runs(results, method, settings) for method in ("loss_based", "constant"))
    if mnist:  # The paper's figures divide the margin by the product of the layers' norms.
        for side, method in ((fast, "sgd_loss_based"), (slow, "sgd_constant")):
            runs = results.runs("margin_mnist", FEW_SEEDS, method=method)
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
    small = pd.Series([ratios[name].mean for name in settings])
    ours = (
        f"The schedule is ahead in {how_many(ahead.values(), 'settings')}, with {small.min():.1f} "
        f"to {small.max():.1f} times the constant step's margin on small networks"
    )
    if mnist:
        ours += f" and {ratios[MNIST].mean:.1f} times with the paper's on a subset of MNIST"
    return Finding(
        verdict(large.values(), ahead.values()),
        f"{ours}.",
        f"Much faster means {factor:g} times. On MNIST the constant step is the paper's, and "
        "elsewhere each run's largest stable one among 1, ½, ¼, … Seeds in which a run does not "
        f"separate the data ({left_out}) are left out.",
        [Effects("margin, as a multiple of the constant step's", ratios, {MNIST: PAPERS_RATIO}, 1)],
    )


def robustness(results: Results, settings: Sequence[str] = SETTINGS, mnist: bool = True) -> Finding:
    """M7. From the fit to the end, the distance to a wrong answer grows, in training and test."""
    trained = _runs(results, "loss_based", settings)
    if mnist:
        trained[MNIST] = results.runs("margin_mnist", FEW_SEEDS, method="sgd_loss_based")
    train, test = (
        {name: interval(gain(runs, metric)) for name, runs in trained.items()}
        for metric in ("train_robustness", "robustness")
    )
    weakest, median = ([change.low > 0 for change in part.values()] for part in (train, test))
    loses = sum(change.high < 0 for change in test.values())
    note = "Robustness is the L2 distance to a wrong answer, from the fit to the last step."
    if mnist:
        note += (
            f" With the paper's network on a subset of MNIST the two change by "
            f"{train[MNIST].mean:+.2f} and {test[MNIST].mean:+.2f}."
        )
    return Finding(
        verdict(weakest + median),
        f"The weakest training input grows more robust in {how_many(weakest, 'settings')}, while "
        f"the median test input gains in {sum(median) or 'none'} and loses in {loses or 'none'}.",
        note,
        [
            Effects("change in robustness, weakest training input", train),
            Effects("change in robustness, median test input", test),
        ],
    )


def _runs(
    results: Results, method: str, settings: Sequence[str] = SETTINGS
) -> dict[str, pd.DataFrame]:
    found = {}
    for name in settings:
        data, head = name.split("/")
        found[name] = results.runs("margin", SEEDS, data=data, head=head, method=method)
    return found


def _long_runs(results: Results) -> dict[str, pd.DataFrame]:
    return {
        f"fashion_binary/{head}": results.runs("margin_kkt", FEW_SEEDS, head=head) for head in DEEP
    }
