"""``times.md``: what each ``make reproduce-…`` costs, summed from the records of its runs."""

import math
from collections.abc import Sequence

import pandas as pd

from pairlab.report.experiment import Experiment, read_csv
from pairlab.report.judging import PAPERS
from pairlab.report.tables import Table
from pairlab.report.verdicts import ON_GPU

NOTE = (
    "Each figure sums the `seconds` of runs.csv or tuning.csv: the time that one process spent on "
    "training and testing, perhaps beside others on the same machine. Reading and encoding the "
    "data are left out, and so is each run's start-up. Workers side by side "
    "divide the total among them. A candidate that two experiments share counts in both, though "
    "it is trained once."
)


def times(experiments: Sequence[Experiment]) -> list[Table]:
    """The minutes of each paper's experiments together, then of every experiment."""
    spent = pd.DataFrame(_spent(e) for e in experiments if "seconds" in e.runs)
    if spent.empty:
        return []
    notes = [NOTE]
    if untimed := ", ".join(spent.loc[spent["tuning"].isna(), "experiment"]):
        notes.append(f"Tuning was not timed, and is missing from the sums, in {untimed}.")
    papers = pd.concat(
        spent[spent["paper"] == paper].assign(command=f"`make reproduce-{paper}`")
        for paper in PAPERS
    )
    tables = [
        Table("Minutes for each paper", _summed(papers, "command")),
        Table("Minutes for each experiment", _summed(spent, "experiment"), notes),
    ]
    return [table for table in tables if len(table.cells)]


def markdown(tables: Sequence[Table]) -> str:
    """The whole page."""
    return "\n\n".join(["# Time to reproduce", *(table.markdown() for table in tables)]) + "\n"


def _spent(experiment: Experiment) -> dict[str, object]:
    runs = experiment.runs
    on_gpu = ON_GPU.intersection(" ".join(runs["changed"]).split())
    return {
        "paper": experiment.layout["paper"],
        "experiment": experiment.folder.name,
        "device": "GPU" if on_gpu else "CPU",
        "runs": len(runs),
        "training": runs["seconds"].sum() / 60,
        "tuning": _tuning_seconds(read_csv(experiment.folder / "tuning.csv")) / 60,
    }


def _tuning_seconds(tried: pd.DataFrame) -> float:
    """NaN for runs from before tuning was timed."""
    if "record" in tried:  # Several cells may share a candidate's one training.
        return tried.drop_duplicates("record")["seconds"].sum()
    return math.nan if len(tried) else 0.0


def _summed(spent: pd.DataFrame, by: str) -> pd.DataFrame:
    sums = spent.groupby([by, "device"], sort=False)[["runs", "training", "tuning"]].sum()
    sums["in all"] = sums["training"] + sums["tuning"]
    minutes = sums.drop(columns="runs").map("{:.1f}".format)
    return sums[["runs"]].join(minutes).reset_index()
