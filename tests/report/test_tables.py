"""LaTeX tables and the page of times, on made-up runs."""

import itertools
import re
import shutil
import subprocess

import pandas as pd
import pytest

from pairlab.report.experiment import Experiment
from pairlab.report.latex import latex
from pairlab.report.tables import Table, summary
from pairlab.report.times import times


def experiment(folder, runs, axes=(), **layout):
    runs = pd.DataFrame(
        {"data": "d", "status": "ok", "changed": "", "error": "", "note": ""} | runs
    )
    usual = {"title": "Toy", "paper": None, "note": None, "split": "data", "tables": []}
    return Experiment(folder, usual | layout, list(axes), runs)


def test_latex_escapes_names_and_symbols():
    cells = pd.DataFrame({"my_acc": ["-0.9 ± 0.1", "[a] & b"], "n": ["1e-05", "–"]})
    text = latex(Table("50% of α", cells), "Toy", "toy 50% of α")
    assert text.isascii() and r"my\_acc & n \\" in text and r"{}[a] \& b" in text
    assert r"\caption{Toy: 50\% of" in text and r"\label{tab:toy-50-of}" in text
    assert "{tabular}{lr}" in text and "$-$0.9" in text and r"1${\times}10^{-5}$" in text


def test_bold_marks_the_best_head_in_each_setting_and_only_where_there_is_a_best(tmp_path):
    runs = {"head": list("abab"), "train": [10, 10, 99, 99], "mrr": [0.1, 0.2, 0.4, 0.3]}
    runs |= {"excess_risk": [0.5, 0.6, 0.8, 0.7], "neg_rate": [0.9, 0, 0.9, 0], "d_acc": 0.55}
    metrics = ["mrr", "excess_risk", "neg_rate", "d_acc"]
    toy = experiment(tmp_path, runs, ["train"], metrics=metrics, note="A **subset**.")
    text = toy.latex
    assert sorted(re.findall(r"textbf{(.*?)}", text)) == ["0.200", "0.400", "0.500", "0.700"]
    assert "A subset." in text


def two_data_sets(folder, **layout):
    rows = itertools.product(["sick", "snli"], ["role_bregman", "my_head"], range(3))
    runs = pd.DataFrame(rows, columns=["data", "head", "seed"])
    runs["mrr"] = 0.3 + runs["seed"] / 100 + (runs["head"] == runs["head"][0]) / 10
    runs.loc[runs["data"] == "snli", "mrr"] = [0.1, 0.1, 0.1, 0.2, 0.2, 0.2]
    runs["log_loss"] = -1234.5678 - runs["seed"] * 10
    runs["budget_ended"] = (runs.index == 0).astype(int)
    metrics = ["mrr", "log_loss", "budget_ended"]
    note = "`budget_ended` is a share. Selected on `mrr`, θ ≥ 5%."
    return experiment(folder, runs.to_dict("list"), metrics=metrics, note=note, **layout)


def test_a_papers_table_has_display_names_and_a_group_of_columns_for_each_data_set(tmp_path):
    text = two_data_sets(tmp_path, names={"my_head": "Mine"}).latex
    assert text.count(r"\begin{table}") == 1 and "over 3 seeds" in text
    assert r"\multicolumn{2}{c}{SICK} & \multicolumn{2}{c}{SNLI}" in text
    assert r"\cmidrule(lr){2-3}\cmidrule(lr){4-5}" in text
    assert r"Head & MRR & Log loss & MRR & Log loss \\" in text
    ours, mine = (line.split(" & ") for line in text.splitlines() if r"\scriptsize" in line)
    sd = r"{\scriptsize\,$\pm$"
    assert ours[:3] == [
        "Role-aware Bregman",
        rf"\textbf{{0.410}}{sd}0.010}}$^\dagger$",
        rf"$-$1245{sd}10}}",
    ]
    assert (ours[3], mine[0], mine[3]) == ("0.100", "Mine", r"\textbf{0.200}")
    assert "Selected on MRR" in text and "is a share" not in text


def test_two_methods_with_one_display_name_keep_their_own(tmp_path):
    text = experiment(tmp_path, {"head": ["mlp", "best_mlp", "cca"], "mrr": 0.5}, metrics=["mrr"])
    assert re.findall(r"(?m)^(.*) & 0.500", text.latex) == ["mlp", r"best\_mlp", "CCA"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_table_compiles_with_booktabs_alone(tmp_path):
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "t.tex").write_text(preamble + two_data_sets(tmp_path).latex + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "t.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)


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


def test_small_numbers_keep_their_digits_and_steps_have_no_decimals():
    runs = pd.DataFrame(
        {"head": "a", "status": "ok", "margin": [0.001, 0.0014], "step": [0, 300], "mrr": [0, 0.1]}
    )
    (row,) = summary(runs, ["head"], ["margin", "step", "mrr"]).to_numpy().tolist()
    assert row == ["a", "1.20e-03 ± 2.83e-04", "150 ± 212", "0.050 ± 0.071", "2"]
