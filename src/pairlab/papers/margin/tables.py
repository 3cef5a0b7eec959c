"""The tables of the margin experiments."""

import pandas as pd

from pairlab.homogeneous.measure import unfitted_message
from pairlab.metrics.intervals import interval
from pairlab.report.tables import Table, label, summary

SETTING = ["data", "head", "method"]
PAPERS_RATIO = 1.2e-3 / 1.8e-4  # The schedule's margin on MNIST, over the constant step's.


def predicted(degree: float) -> dict[str, float]:
    """The exponents a and b in ‖θ‖ ~ (log t)^a and 𝓛 ~ 1/(t (log t)^b)."""
    return {"norm_exponent": 1 / degree, "loss_exponent": 2 - 2 / degree}


def gain(runs: pd.DataFrame, metric: str) -> pd.Series:
    """Each run's change in ``metric`` from the fit to the last step."""
    return runs[metric] - runs[f"{metric}_at_fit"]


def unfitted(runs: pd.DataFrame) -> Table:
    """The runs that never had a smoothed margin, and why."""
    by, runs = [c for c in SETTING if c in runs], runs[runs["fit_step"].isna()]
    runs = runs.assign(why=[unfitted_message([margin]) for margin in runs["best_margin"]])
    seeds = runs.groupby([*by, "why"], sort=False)["seed"].agg(lambda s: ", ".join(map(str, s)))
    return Table("Runs with no smoothed margin", seeds.reset_index()[[*by, "seed", "why"]])


def falls(runs: pd.DataFrame) -> Table | None:
    """How often, and how far, the smoothed margin fell."""
    if "falls" not in runs:
        return None
    rows = [
        [
            *setting,
            f"{group['steps'].max():.0f}",
            f"{group['fit_step'].mean():.0f}",
            f"{group['falls'].mean():.1f}",
            f"{group['largest_fall'].max():.1e}",
        ]
        for setting, group in runs.dropna(subset="falls").groupby(SETTING, sort=False)
    ]
    note = (
        "`fit_step` is the first step with a smoothed margin, and `falls` counts the steps that "
        "lowered it (means over seeds). `largest_fall` is its deepest relative drop from an "
        "earlier peak, in any seed."
    )
    columns = [*SETTING, "steps", "fit_step", "falls", "largest_fall"]
    return Table.of("Falls of the smoothed margin", columns, rows, note)


def rates(runs: pd.DataFrame) -> Table | None:
    """The fitted exponents under gradient flow, beside the predicted ones."""
    flow = runs[runs["method"] == "flow"]
    if flow.empty or "norm_exponent" not in flow:
        return None
    cells = summary(flow, ["data", "head", "degree"], ["log_time", *predicted(1)])
    for name, formula in zip(predicted(1), ("1/L", "2 − 2/L"), strict=True):
        values = [f"{predicted(float(degree))[name]:.3f}" for degree in cells["degree"]]
        cells.insert(list(cells).index(name) + 1, formula, values)
    note = (
        "Slopes of log ‖θ‖ and of −log(loss × t) against log log t, over the last two thirds of "
        "log t."
    )
    return Table("Rates under gradient flow", cells, [note])


def after_fit(runs: pd.DataFrame) -> Table | None:
    """What training on after the fit changes."""
    if "margin_acc_spearman" not in runs:
        return None
    metrics = ["margin", "kkt_residual", "train_robustness", "robustness", "test_acc"]
    fitted = runs[(runs["method"] == "loss_based") & runs["fit_step"].notna()]
    rows = [
        [
            *map(label, setting),
            *(f"{interval(gain(group, m)):+.3f}" for m in metrics),
            f"{interval(group['margin_acc_spearman']):+.2f}",
        ]
        for setting, group in fitted.groupby(SETTING[:2], sort=False)
        if len(group) > 1
    ]
    note = (
        "`robustness` is the median L2 distance from a test input to a wrong answer, and "
        "`train_robustness` the smallest from any training input. `spearman` is no difference: it "
        "correlates margin and test accuracy over a run's checkpoints from the fit on."
    )
    title = "Last step − fit under the loss-based schedule, with paired 95% intervals"
    return Table.of(title, [*SETTING[:2], *metrics, "spearman"], rows, note)
