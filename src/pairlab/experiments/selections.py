"""One row from runs that were tuned and selected on different validation metrics."""

from collections.abc import Sequence

from pairlab.experiments.records import Record


def has_a_choice(record: Record, metric: str) -> bool:
    """Whether validation measures ``metric`` and it moves. A symmetric head's ``d_acc`` doesn't."""
    rows = [*record.get("history", []), *record["tried"]]
    return len({row[f"val_{metric}"] for row in rows if f"val_{metric}" in row}) > 1


def joined(main: Record, monitor: str, other: Record, metric: str, names: Sequence[str]) -> Record:
    """``main``, selected on ``monitor``, with the test metrics ``names`` of ``other``.

    No single model may reach both scores, so each run's score on the other's metric is kept, as
    in ``mrr_at_best_d_acc``.
    """

    def taken(values: Record) -> Record:
        wanted = {*names, *(f"{name}_without_leaks" for name in names), f"val_{metric}"}
        return {name: value for name, value in values.items() if name in wanted}

    metrics = main["metrics"] | taken(other["metrics"])
    for run, name, selected_on in ((main, metric, monitor), (other, monitor, metric)):
        if name in run["metrics"]:
            metrics[f"{name}_at_best_{selected_on}"] = run["metrics"][name]
    if other["metrics"].get("budget_ended"):
        metrics["budget_ended"] = 1
    return main | {
        "metrics": metrics,
        "parts": main["parts"] | taken(other["parts"]),
        "curves": main["curves"] | taken(other["curves"]),
        "seconds": round(main["seconds"] + other["seconds"], 2),
        "tuned": main["tuned"] | {f"{key}_for_{metric}": v for key, v in other["tuned"].items()},
        "tried": other["tried"],
    }
