"""The runs that the role-aware heads' claims are judged on, and those shown beside them."""

from collections.abc import Sequence

import pandas as pd

from pairlab.metrics.intervals import Interval
from pairlab.report.stats import paired
from pairlab.report.verdicts import Results, optional

SEEDS = 3
# Each text data set, and its experiment.
TEXT = {
    "hyperlex_random": "hyperlex",
    "wordnet_unseen": "wordnet",
    "sick": "sick",
    "snli": "snli",
    "go_unseen": "go",
}
DIVERGENCES = ("bregman", "shared_bregman", "role_bregman")
SYMMETRIC = ("euclidean", "cosine", "mahalanobis", "poincare")


def ablation(
    results: Results, head: str, scale: str, data: str = "hyperlex_random"
) -> pd.DataFrame:
    """A head's runs at one input scale, selected on direction accuracy."""
    return results.runs("role_ablation", SEEDS, data=data, head=head, scale=scale, alpha=1)


def table(results: Results, data: str, head: str, scale: str | None) -> pd.DataFrame:
    """A head's runs in the data set's own table, or else in the ablation at one ``scale``."""
    if scale:
        return ablation(results, head, scale, data)
    return results.runs(TEXT[data], SEEDS, data=data, head=head)


def direction_accuracy(
    results: Results, head: str, scales: Sequence[str], data: Sequence[str] = ("hyperlex_random",)
) -> float:
    """A head's direction accuracy, with equal weight on each scale and data set."""
    means = [ablation(results, head, s, name)["d_acc"].mean() for s in scales for name in data]
    return sum(means) / len(means)


@optional
def control_note(
    results: Results, scales: Sequence[str], data: Sequence[str] = ("hyperlex_random",)
) -> str:
    """What a head that never sees the pair gets."""
    control = direction_accuracy(results, "generality", scales, data)
    role = direction_accuracy(results, "role_bregman", scales, data)
    return (
        f" The head `generality`, which looks at each item alone, gets {control:.2f} where the "
        f"role-aware head gets {role:.2f}."
    )


@optional
def untuned_note(results: Results, lr: float = 0.001) -> str:
    """The three heads at Adam's default rate. The verdicts rest on tuned rates alone."""
    plain, shared, role = (
        results.runs("role_learning_rate", SEEDS, head=head, lr=lr)["d_acc"].mean()
        for head in DIVERGENCES
    )
    return (
        f" Untuned, at unit length and a learning rate of {lr:g}, the plain head gets {plain:.2f}, "
        f"the shared one {shared:.2f} and the role-aware one {role:.2f}."
    )


def baseline_leads(results: Results, experiment: str, data: str) -> dict[str, Interval]:
    """The lead over role-aware of the symmetric head with the best MRR, in MRR and Hits@10."""
    role = results.runs(experiment, SEEDS, data=data, head="role_bregman")
    baselines = {head: results.runs(experiment, SEEDS, data=data, head=head) for head in SYMMETRIC}
    best = max(baselines, key=lambda head: baselines[head]["mrr"].mean())
    return {f"{data}, {best}, {m}": paired(baselines[best], role, m) for m in ("mrr", "hits_at_10")}
