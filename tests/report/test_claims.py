"""What all verdicts share: the two columns, missing runs, intervals and the pages."""

import re

import numpy as np
import pandas as pd
import pytest
from made_up_runs import judged, save, save_repeats, words
from scipy import stats

from pairlab.metrics.intervals import Interval, interval
from pairlab.report import effects, headlines
from pairlab.report.claims import check_claims, markdown
from pairlab.report.stats import paired
from pairlab.report.verdicts import seeds_to_settle

HEADS = ("bregman", "shared_bregman", "role_bregman", "generality")


def hyperlex(folder, for_ranking, for_direction=None, seeds=10, **columns):
    """Made-up runs, from the `d_acc` of the plain head, the role-aware one and the control."""

    def measure(plain, role, control=0.5):
        means = {"role_bregman": role, "generality": control}
        return lambda head, seed, **_: (
            {"d_acc": means.get(head, plain) + seed / 1e4, "best_step": 50 * (seed > 2)}
            | {"neg_rate": 0.0, "trace_acc": 0.5, "least_eigenvalue": 0.2}
            | columns
        )

    axes = {"data": ["hyperlex_random"], "head": HEADS}
    save(folder, "hyperlex", measure(*for_ranking), seeds, **axes)
    if for_direction:
        save_repeats(folder, "hyperlex", measure(*for_direction), monitor=["d_acc"], **axes)


@pytest.mark.parametrize(
    ("for_ranking", "for_direction", "expected"),
    [
        ((0.4, 0.9), (0.4, 0.9, 0.4), ("reproduced", "holds")),
        ((0.4, 0.9), (0.9, 0.85, 0.4), ("reproduced", "fades")),
        ((0.4, 0.9), (0.4, 0.9, 0.95), ("reproduced", "fades")),  # The control alone closes it.
        ((0.4, 0.9), (0.8, 0.9, 0.4), ("reproduced", "fades")),  # A far smaller gain remains.
        ((0.6, 0.8), (0.6, 0.8, 0.4), ("partly reproduced", "holds")),
        ((0.9, 0.8), (0.9, 0.8, 0.4), ("not reproduced", "fades")),
        ((0.4, 0.9), None, ("reproduced", "unclear")),
    ],
)
def test_each_column_follows_its_own_runs(tmp_path, for_ranking, for_direction, expected):
    hyperlex(tmp_path, for_ranking, for_direction)
    assert words(tmp_path, "D1") == expected


def test_a_row_has_both_facts_and_its_intervals_are_in_the_csv(tmp_path):
    hyperlex(tmp_path, (0.4, 0.9), (0.82, 0.85, 0.87))
    papers = check_claims(tmp_path)
    effects.write({paper.name: paper.effects for paper in papers}, tmp_path)
    headlines.write(papers, tmp_path)
    text = markdown(papers)
    (row,) = (line for line in text.splitlines() if line.startswith("| D1 "))
    assert "| Verdict | Stress test |" in text and row.endswith("| reproduced | fades |")
    assert re.findall(r"gets (0\.\d+)|one (0\.\d+)", row) == [
        *(("0.40", ""), ("", "0.90"), ("0.82", ""), ("", "0.85"), ("0.87", ""))
    ]
    assert "In 3 of 10 seeds the plain head ranks best untrained" in row
    numbers = pd.read_csv(tmp_path / effects.CSV).query("claim == 'D1' and setting == 'plain'")
    assert list(numbers["mean"]) == pytest.approx([0.4, 0.82], abs=1e-3)
    assert re.findall(r"!\[.*\]\((.*)\)", text) == ["effects/divergence.png"]
    for name in ("headlines.md", "headlines.tex"):
        page = (tmp_path / name).read_text()
        assert re.search(r"0.38 plain.*0.40 plain.*reproduced.*0.82 plain.*fades", page)
    assert page.count(r"\begin{table}") == 4


def test_a_theorem_has_no_stress_test(tmp_path):
    save(tmp_path, "checks", lambda **_: {"error_max": 0.0, "cases": 5}, check=["zero_set"])
    assert words(tmp_path, "D7") == ("reproduced", "")


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"seeds": 9}, "9 of 10 seeds"),
        ({"status": "failed"}, "failed"),
        ({"changed": "trainer.max_steps=4"}, "trainer.max_steps=4"),
    ],
)
def test_a_small_or_failed_run_decides_nothing(tmp_path, fault, reason):
    hyperlex(tmp_path, (0.4, 0.9), **fault)
    claim = judged(tmp_path)["D1"]
    assert (claim.finding.verdict, claim.stress) == ("not run", "") and reason in claim.ours


def test_wide_intervals_are_inconclusive_only_where_they_could_change_the_verdict():
    clear, wide, level = Interval(0.1, 0.05, 0.15), Interval(0, -0.1, 0.1), Interval(0, -0.01, 0.01)
    assert seeds_to_settle([wide], 0.05) and seeds_to_settle([clear, wide, level], 0.05)
    assert not seeds_to_settle([clear, wide], 0.05)
    assert not seeds_to_settle([wide, level, level], 0.05)


@pytest.mark.parametrize("mean", [-0.1, 0.1, 0.3, 0.45])
def test_that_many_seeds_are_the_first_to_exclude_the_effect_or_zero(mean):
    def with_seeds(count):
        values = stats.zscore(np.arange(count), ddof=1) + mean
        return interval(values)

    needed = seeds_to_settle([with_seeds(10)], 0.5)
    before, after = with_seeds(needed - 1), with_seeds(needed)
    assert before.low <= 0 and before.high >= 0.5 and (after.low > 0 or after.high < 0.5)


def test_the_paired_interval_equals_scipys():
    a, b = np.random.default_rng(0).normal(size=(2, 8))
    frames = [pd.DataFrame({"seed": range(8), "m": values}) for values in (a, b)]
    found = paired(frames[0], frames[1][::-1], "m")
    assert found[1:] == pytest.approx(tuple(stats.ttest_rel(a, b).confidence_interval()))
