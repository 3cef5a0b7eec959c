"""The runs that the role-aware heads' claims are judged on, and those shown beside them."""

import pandas as pd

from pairlab.metrics.intervals import Interval
from pairlab.report.stats import select
from pairlab.report.verdicts import Results, optional

HYPERLEX = "hyperlex_random"
# Each text data set, with its experiment and its name.
TEXT = {
    HYPERLEX: ("hyperlex", "HyperLex"),
    "wordnet_unseen": ("wordnet", "WordNet"),
    "sick": ("sick", "SICK"),
    "snli": ("snli", "SNLI"),
    "go_unseen": ("go", "GO"),
}
DIVERGENCES = ("bregman", "shared_bregman", "role_bregman")
SYMMETRIC = ("euclidean", "cosine", "mahalanobis", "poincare")


def in_table(results: Results, head: str, data: str = HYPERLEX) -> pd.DataFrame:
    """A head's runs in the data set's own table, which are selected for ranking."""
    return results.runs(TEXT[data][0], data=data, head=head)


def for_direction(results: Results, head: str, data: str = HYPERLEX) -> pd.DataFrame:
    """The same; or in the stress test, the runs that are selected for direction."""
    return results.selected_on("d_acc", TEXT[data][0], data=data, head=head)


def baseline(results: Results, data: str = HYPERLEX) -> pd.DataFrame:
    """The plain head's runs; in the stress test, the control's if they are better in direction."""
    heads = ("bregman", "generality") if results.stressed else ("bregman",)
    found = (for_direction(results, head, data) for head in heads)
    return max(found, key=lambda runs: runs["d_acc"].mean())


def untrained(runs: pd.DataFrame) -> int:
    """The number of runs in which validation preferred the first weights."""
    return len(select(runs, best_step=0))


@optional
def scales_note(results: Results) -> str:
    """The three heads on HyperLex, where tuning may not choose the scale of the inputs."""
    parts = []
    for scale, words in (("unit", "of unit length"), ("standard", "standardised")):
        plain, shared, role = (
            results.runs("role_ablation", head=head, scale=scale)["d_acc"].mean()
            for head in DIVERGENCES
        )
        parts.append(f"{plain:.2f}, {shared:.2f} and {role:.2f} if they are {words}")
    return (
        " Tuning chooses the scale of the inputs. The plain, shared and role-aware heads get "
        f"{parts[0]}, and {parts[1]}."
    )


def baseline_leads(results: Results, experiment: str) -> tuple[str, dict[str, Interval]]:
    """The symmetric head with the best MRR, and its lead over role-aware in MRR and Hits@10."""
    role = results.runs(experiment, head="role_bregman")
    baselines = {head: results.runs(experiment, head=head) for head in SYMMETRIC}
    best = max(baselines, key=lambda head: baselines[head]["mrr"].mean())
    return best, {m: results.paired(baselines[best], role, m) for m in ("mrr", "hits_at_10")}
