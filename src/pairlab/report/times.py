"""``times.md``: what each ``make reproduce-…`` costs, summed from the records of its runs."""

from collections.abc import Sequence

import pandas as pd

from pairlab.report.experiment import Experiment, read_csv
from pairlab.report.tables import Table
from pairlab.report.verdicts import ON_GPU, PAPERS

NOTE = (
    "Each figure sums the `seconds` of runs.csv or tuning.csv: the time that one process spent on "
    "training and testing, perhaps beside others on the same machine. Reading and encoding the "
    "data are left out, and so is each run's start-up. Workers side by side "
    "divide the total among them. A candidate that two experiments share counts in both, though "
    "it is trained once."
)


def times(experiments: Sequence[Experiment]) -> list[Table]:
    """The minutes of each paper and of the stress test, then of every experiment."""
    spent = pd.DataFrame(_spent(e) for e in experiments if "seconds" in e.runs)
    if spent.empty:
        return []
    papers = pd.concat(
        spent[spent["paper"] == paper].assign(command=f"`make reproduce-{paper}`")
        for paper in (*PAPERS, "robustness")
    )
    tables = [
        Table("Minutes for each paper", _summed(papers, "command")),
        Table("Minutes for each experiment", _summed(spent, "experiment"), [NOTE]),
    ]
    return [table for table in tables if len(table.cells)]


def markdown(experiments: Sequence[Experiment]) -> str:
    """The whole page."""
    return "\n\n".join(["# Time to reproduce", *map(Table.markdown, times(experiments))]) + "\n"


def _spent(experiment: Experiment) -> dict[str, object]:
    runs = experiment.runs
    tried = read_csv(experiment.folder / "tuning.csv").reindex(columns=["record", "seconds"])
    on_gpu = ON_GPU.intersection(" ".join(runs["changed"]).split())
    return {
        "paper": experiment.layout["paper"],
        "experiment": experiment.folder.name,
        "device": "GPU" if on_gpu else "CPU",
        "runs": len(runs),
        "training": runs["seconds"].sum() / 60,
        # Several cells may share a candidate's one training.
        "tuning": tried.drop_duplicates("record")["seconds"].sum() / 60,
    }


def _summed(spent: pd.DataFrame, by: str) -> pd.DataFrame:
    sums = spent.groupby([by, "device"], sort=False)[["runs", "training", "tuning"]].sum()
    sums["in all"] = sums["training"] + sums["tuning"]
    minutes = sums.drop(columns="runs").map("{:.1f}".format)
    return sums[["runs"]].join(minutes).reset_index()
