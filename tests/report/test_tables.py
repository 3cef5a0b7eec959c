"""LaTeX tables and the page of times, on made-up runs."""

import re

import pandas as pd

from pairlab.report.experiment import Experiment
from pairlab.report.latex import latex
from pairlab.report.tables import Table
from pairlab.report.times import times


def experiment(folder, runs, axes=(), **layout):
    runs = pd.DataFrame(
        {"data": "d", "status": "ok", "changed": "", "error": "", "note": ""} | runs
    )
    usual = {"title": "Toy", "paper": None, "note": None, "split": "data", "tables": []}
    return Experiment(folder, usual | layout, list(axes), runs)


def test_latex_escapes_names_and_symbols():
    cells = pd.DataFrame({"d_acc": ["-0.9 ± 0.1", "[a] & b"], "n": ["1e-05", "–"]})
    text = latex(Table("50% of α", cells), "Toy", "toy 50% of α")
    assert text.isascii() and r"d\_acc & n \\" in text and r"{}[a] \& b" in text
    assert r"\caption{Toy: 50\% of" in text and r"\label{tab:toy-50-of}" in text
    assert "{tabular}{lr}" in text and "$-$0.9" in text and "1e-05" in text


def test_bold_marks_the_best_head_in_each_setting_and_only_where_there_is_a_best(tmp_path):
    runs = {"head": list("abab"), "train": [10, 10, 99, 99], "mrr": [0.1, 0.2, 0.4, 0.3]}
    runs |= {"excess_risk": [0.5, 0.6, 0.8, 0.7], "neg_rate": [0.9, 0, 0.9, 0], "d_acc": 0.55}
    metrics = ["mrr", "excess_risk", "neg_rate", "d_acc"]
    toy = experiment(tmp_path, runs, ["train"], metrics=metrics, note="A **subset**.")
    text = toy.latex(toy.tables[0])
    assert sorted(re.findall(r"textbf{(.*?)}", text)) == ["0.200", "0.400", "0.500", "0.700"]
    assert "A subset." in text


def test_a_papers_time_counts_each_candidate_once_and_names_the_device(tmp_path):
    tried = pd.DataFrame({"record": ["1e5", "1e5", "10e4"], "seconds": [60, 60, 120]})
    tried.to_csv(tmp_path / "tuning.csv", index=False)
    papers, _ = times(
        [
            experiment(tmp_path, {"seconds": [30, 90]}, paper="margin"),
            experiment(tmp_path / "b", {"seconds": [60]}, paper="margin"),
            experiment(tmp_path / "c", {"seconds": [6], "changed": "trainer=gpu"}, paper="margin"),
        ]
    )
    assert papers.cells.to_numpy().tolist() == [
        ["`make reproduce-margin`", "CPU", 3, "3.0", "3.0", "6.0"],
        ["`make reproduce-margin`", "GPU", 1, "0.1", "0.0", "0.1"],
    ]
