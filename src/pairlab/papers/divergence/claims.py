"""D1 to D9."""

import itertools

import pandas as pd

from pairlab.metrics.intervals import interval
from pairlab.report.stats import paired
from pairlab.report.verdicts import NOT_RUN, Finding, NotRun, Results, verdict

# Data set → its experiment, and the seeds that it must have.
TEXT = {
    "hyperlex_random": ("hyperlex", 10),
    "wordnet_unseen": ("wordnet", 5),
    "sick": ("sick", 10),
    "snli": ("snli", 5),
    "go_unseen": ("go", 5),
}
SCALES = ("unit", "standard")
SYMMETRIC = ("euclidean", "cosine", "mahalanobis", "poincare")
CITATION2_NODES = 2_927_963


def hyperlex_direction(results: Results, plain: float, role: float, tolerance: float) -> Finding:
    """Holds at a scale if role-aware reaches the paper's figure and so does its gain."""
    holds, direction, ours = [], [], []
    for scale in SCALES:
        without, with_roles = (_ablation(results, h, scale) for h in ("bregman", "role_bregman"))
        gain, top = paired(with_roles, without, "d_acc"), interval(with_roles["d_acc"])
        holds.append(top.mean >= role - tolerance and gain.mean >= role - plain - 2 * tolerance)
        direction.append(gain.low > 0)
        ours.append(f"{scale}: {interval(without['d_acc'])} → {top}")
    note = _rescaling(results, "bregman") + _untuned(results)
    return Finding(verdict(holds, direction), "; ".join(ours), note)


def roles_beat_plain(results: Results) -> Finding:
    """Holds for a data set and scale if the paired gain's interval is above zero."""
    gains = {
        (data, scale): paired(
            _ablation(results, "role_bregman", scale, data),
            _ablation(results, "bregman", scale, data),
            "d_acc",
        )
        for data, scale in itertools.product(TEXT, SCALES)
    }
    ours = "; ".join(
        f"{data}: {gains[data, 'unit']:+.3f}, {gains[data, 'standard']:+.3f}" for data in TEXT
    )
    fails = ", ".join(f"{data} ({scale})" for (data, scale), g in gains.items() if g.low <= 0)
    note = _rescaling(results, "bregman", *TEXT)
    if fails:
        note = f"Fails on {fails}. {note}"
    holds = (gain.low > 0 for gain in gains.values())
    return Finding(
        verdict(holds), f"Gain at unit length, then standardised. {ours}", note + _notes(results)
    )


def never_negative(results: Results, often: float) -> Finding:
    """Judged on unclamped float64 scores of true, reversed and corrupted test pairs."""
    divergences = pd.concat(
        _table(results, data, head)
        for data in TEXT
        for head in ("bregman", "shared_bregman", "role_bregman")
    )
    bilinear = [_table(results, data, "bilinear")["neg_rate"].mean() for data in TEXT]
    worst = divergences["neg_rate"].max()
    ours = (
        f"largest `neg_rate` in {len(divergences)} Bregman runs: {worst:g}; "
        f"bilinear: {min(bilinear):.2f} to {max(bilinear):.2f} by data set"
    )
    holds = (worst == 0 and rate >= often for rate in bilinear)
    return Finding(verdict(holds, [worst == 0]), ours, "Unclamped scores in float64.")


def shared_falls_back(results: Results, tolerance: float) -> Finding:
    """Holds at a scale if shared is near plain, and below role-aware by more than the tolerance."""
    holds, direction, ours = [], [], []
    for scale in SCALES:
        plain, shared, role, wide = (
            _ablation(results, head, scale)
            for head in ("bregman", "shared_bregman", "role_bregman", "bregman_wide")
        )
        near, below = paired(shared, plain, "d_acc"), paired(role, shared, "d_acc")
        holds.append(abs(near.mean) <= tolerance and below.mean > tolerance)
        direction.append(below.low > 0)
        ours.append(
            f"{scale}: shared − plain {near:+.3f}, role-aware − shared {below:+.3f}, "
            f"plain at equal parameters {wide['d_acc'].mean():.3f}"
        )
    note = "HyperLex `d_acc`. " + _rescaling(results, "shared_bregman") + _untuned(results)
    return Finding(verdict(holds, direction), "; ".join(ours), note)


def direction_weight(results: Results, low: float, high: float, small_cost: float) -> Finding:
    """Holds for a data set if direction rises from α = ``low`` to ``high`` and ranking holds up."""
    holds, direction, ours = [], [], []
    for data in ("hyperlex_random", "sick"):
        pair = [results.runs("direction_weight", 5, data=data, alpha=a) for a in (high, low)]
        gain, cost = (paired(pair[0], pair[1], metric) for metric in ("d_acc", "r_acc"))
        holds.append(gain.low > 0 and cost.mean >= -small_cost)
        direction.append(gain.low > 0)
        ours.append(f"{data}: `d_acc` {gain:+.3f}, `r_acc` {cost:+.3f}")
    return Finding(verdict(holds, direction), "; ".join(ours), f"From α = {low:g} to {high:g}.")


def citations(results: Results) -> Finding:
    """Judged on the real graph only. The small graphs are shown beside it."""
    try:
        small = (_lead(results, "citation_small", data)[1] for data in ("cora_ml", "citeseer"))
        note = "Stand-ins, which decide nothing: " + "; ".join(small) + "."
    except NotRun:
        note = ""
    try:
        if (results.runs("citation2", 10)["nodes"] != CITATION2_NODES).any():
            raise NotRun("The citation2 runs are not of the real graph.")
        holds, ours = _lead(results, "citation2", "citation2")
    except NotRun as reason:
        return Finding(NOT_RUN, "–", f"{reason} {note}".strip())
    return Finding(verdict(holds), ours, note)


def diagnostics(results: Results, share: float) -> Finding:
    """Holds for a data set if φ is convex, and both the gap and the trace favour the true way."""
    holds, direction, ours = [], [], []
    for data in TEXT:
        runs = _table(results, data, "role_bregman")
        least, trace = runs["least_eigenvalue"].min(), interval(runs["trace_acc"])
        # Convexity is built in, and the gap's sign is d_acc itself. Only the trace can fail.
        direction.append(least > 0 and runs["d_acc"].mean() >= share and trace.low > 0.5)
        holds.append(direction[-1] and trace.mean >= share)
        ours.append(f"{data}: {least:.2f}, {runs['d_acc'].mean():.2f}, {trace:.2f}")
    intro = "Least eigenvalue; share of negative gaps; share with the lower trace at the target. "
    note = (
        f"Our reading: both shares must reach {share}, since near a target the divergence grows "
        "with the curvature there."
    )
    return Finding(verdict(holds, direction), intro + "; ".join(ours), note)


def _ablation(
    results: Results, head: str, scale: str, data: str = "hyperlex_random"
) -> pd.DataFrame:
    return results.runs("role_ablation", 5, data=data, head=head, scale=scale, alpha=1)


def _table(results: Results, data: str, head: str) -> pd.DataFrame:
    return results.runs(*TEXT[data], data=data, head=head)


def _rescaling(results: Results, baseline: str, *names: str) -> str:
    """How much of the role-aware gain survives standardising, and what the control gets."""
    names = names or ("hyperlex_random",)

    def mean(head: str, scale: str) -> float:
        return sum(_ablation(results, head, scale, d)["d_acc"].mean() for d in names) / len(names)

    unit, standard = (mean("role_bregman", scale) - mean(baseline, scale) for scale in SCALES)
    gain = "mean gain" if len(names) > 1 else "gain"
    survives = f" ({max(standard, 0) / unit:.0%} survives)" if unit > 0 else ""
    return (
        f"The {gain} over `{baseline}` is {unit:+.3f} at unit length and "
        f"{standard:+.3f} standardised{survives}. The `generality` control, which never sees the "
        f"pair, gets {mean('generality', 'unit'):.3f} and {mean('generality', 'standard'):.3f}."
    )


def _untuned(results: Results, lr: float = 0.001) -> str:
    """The three heads at Adam's default rate. The verdicts rest on tuned rates alone."""
    try:
        plain, shared, role = (
            results.runs("role_learning_rate", 5, head=head, lr=lr)["d_acc"].mean()
            for head in ("bregman", "shared_bregman", "role_bregman")
        )
    except NotRun:
        return ""
    return (
        f" Untuned, at unit length and a learning rate of {lr:g}: plain {plain:.3f}, "
        f"shared {shared:.3f}, role-aware {role:.3f}."
    )


def _notes(results: Results) -> str:
    """What the data sets say of themselves, such as being a sample."""
    runs = pd.concat(_ablation(results, "bregman", "unit", data) for data in TEXT)
    return "".join(f" {note}" for note in runs["note"].unique() if note)


def _lead(results: Results, experiment: str, data: str) -> tuple[list[bool], str]:
    """Whether the symmetric head with the best MRR beats role-aware, in MRR and in Hits@10."""
    role = results.runs(experiment, 10, data=data, head="role_bregman")
    rivals = {head: results.runs(experiment, 10, data=data, head=head) for head in SYMMETRIC}
    best = max(rivals, key=lambda head: rivals[head]["mrr"].mean())
    holds = [paired(rivals[best], role, metric).low > 0 for metric in ("mrr", "hits_at_10")]
    theirs, ours = interval(rivals[best]["mrr"]), interval(role["mrr"])
    return holds, f"{data} MRR: `{best}` {theirs}, `role_bregman` {ours}"
