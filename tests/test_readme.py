"""The README repeats the headline figures of results/. They must be the same."""

import re

import pandas as pd
import pytest
from omegaconf import OmegaConf
from support import ROOT

README = (ROOT / "README.md").read_text("utf-8")
TAXONOMIES = ["texeval_environment", "texeval_science", "texeval_food", "mesh"]
TABLES = ["abt_buy", "amazon_google", "dblp_acm"]
PEOPLE = ["febrl3", "fake_1000", "historical"]


def measured(experiments, where, metric, data):
    """The mean of a metric over the seeds, for each of ``data``."""
    runs = pd.concat(pd.read_csv(ROOT / "results" / name / "runs.csv") for name in experiments)
    return runs.query(where).groupby("data")[metric].mean()[data].tolist()


def placing(method):
    return measured(["texeval", "mesh"], f"method == '{method}'", "hits_at_1", TAXONOMIES)


def matching(metric):
    return measured(["matching"], "method == 'judge' and split == 'published'", metric, TABLES)


def linking(method):
    where = f"method == '{method}' and overlap == 'all'"
    return measured(["linking"], where, "f1", ["febrl4", *TABLES])


def duplicates(method, data):
    return measured(["dedupe"], f"method == '{method}' and rows == 'all'", "f1", data)


def report_of(experiment):
    return OmegaConf.load(ROOT / "conf/experiment" / f"{experiment}.yaml").report


def boxtaxo():
    return [row.hits_at_1 for row in report_of("texeval").published if row.system == "BoxTaxo"]


def best_published_matching():
    systems = report_of("matching").tables[0].published.values()
    return [max(system.get(data, 0) for system in systems) for data in TABLES]


# How a row of the README begins, and where its figures come from.
ROWS = {
    "`place` |": lambda: placing("judge"),
    "The judge with a tuned encoder": lambda: measured(
        ["texeval_best", "mesh_best"], "method == 'judge_best'", "hits_at_1", TAXONOMIES
    ),
    "`signals`, our best baseline": lambda: placing("signals"),
    "BoxTaxo": boxtaxo,
    "`match` with no known pairs": lambda: linking("judge"),
    "Each other's closest": lambda: linking("tfidf"),
    "`dedupe` |": lambda: duplicates("judge", [*PEOPLE, "cora_duplicates", "restaurants"]),
    "Splink": lambda: map(max, duplicates("splink", PEOPLE), duplicates("splink_90", PEOPLE)),
    "`match`, which weighs": lambda: matching("f1"),
    "`match`, judging each pair alone": lambda: matching("f1_without_competitors"),
    "The best published": best_published_matching,
}


def figures(line):
    return re.findall(r"\b\d\.\d{3}\b", line)


@pytest.mark.parametrize("start", ROWS)
def test_a_row_has_the_figures_of_the_runs(start):
    (line,) = (line for line in README.splitlines() if line.startswith(f"| {start}"))
    assert figures(line) == [f"{value:.3f}" for value in ROWS[start]()]


def cells(line):
    return [cell.strip() for cell in line.strip("|").split("|")]


@pytest.mark.parametrize("claim", ["S2", "D1", "C1", "M6"])
def test_a_papers_row_is_that_of_its_headline_table(claim):
    headlines = (ROOT / "results/headlines.md").read_text("utf-8").splitlines()
    (theirs,) = (line for line in headlines if line.startswith(f"| {claim} "))
    (ours,) = (line for line in README.splitlines() if f"), {claim}: " in line)
    assert cells(ours)[1:] == cells(theirs)[2:]


def test_no_figure_goes_unchecked():
    prose = re.sub(r"^```.*?^```", "", README, flags=re.DOTALL | re.MULTILINE)
    checked = tuple(f"| {start}" for start in ROWS)
    assert not figures(" ".join(x for x in prose.splitlines() if not x.startswith(checked)))
