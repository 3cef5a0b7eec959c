import itertools
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pairlab.metrics.intervals import Interval
from pairlab.report import effects
from pairlab.report.claims import check_claims, markdown
from pairlab.report.stats import paired
from pairlab.report.verdicts import too_wide

HEADS = ("bregman", "shared_bregman", "role_bregman", "generality", "bregman_wide")


def ablation(folder, unit, standard, seeds=5, **columns):
    """Made-up HyperLex runs, from (plain, role-aware) `d_acc` at each scale."""
    means = {"unit": unit, "standard": standard}
    rows = [
        {"data": "hyperlex_random", "head": head, "seed": seed, "alpha": 1.0, "scale": scale}
        | {"d_acc": means[scale][head == "role_bregman"] + seed / 1e4}
        | {"status": "ok", "changed": "", "note": "", **columns}
        for head, scale, seed in itertools.product(HEADS, means, range(seeds))
    ]
    (folder / "role_ablation").mkdir()
    pd.DataFrame(rows).to_csv(folder / "role_ablation/runs.csv", index=False)
    return {claim.id: claim.finding for paper in check_claims(folder) for claim in paper.claims}


@pytest.mark.parametrize(
    ("unit", "standard", "expected"),
    [
        ((0.4, 0.9), (0.4, 0.9), "reproduced"),
        ((0.4, 0.9), (0.9, 0.85), "partly reproduced"),
        ((0.6, 0.8), (0.9, 0.85), "partly reproduced"),
        ((0.9, 0.8), (0.9, 0.85), "not reproduced"),
    ],
)
def test_the_verdict_follows_the_runs(tmp_path, unit, standard, expected):
    claims = ablation(tmp_path, unit, standard)
    assert "`generality`" in claims["D1"].note
    assert claims.pop("D1").verdict == claims.pop("D4").verdict == expected
    assert {claim.verdict for claim in claims.values()} == {"not run"}


def test_a_row_is_a_sentence_and_its_intervals_are_in_the_csv_and_the_figure(tmp_path):
    ablation(tmp_path, (0.6, 0.8), (0.7, 0.8))
    papers = check_claims(tmp_path)
    effects.write({paper.name: paper.effects for paper in papers}, tmp_path)
    text = markdown(papers)
    (row,) = (line for line in text.splitlines() if line.startswith("| D1 "))
    assert "the plain one gets 0.65 and the role-aware one 0.80." in row and "[" not in row
    numbers = pd.read_csv(tmp_path / effects.CSV).set_index(["claim", "setting"])
    gain = numbers.loc[("D1", "unit"), ["mean", "low", "high", "paper"]]
    assert list(gain) == pytest.approx([0.2, 0.2, 0.2, 0.52])
    assert re.findall(r"!\[.*\]\((.*)\)", text) == ["effects/divergence.png"]
    assert [path.name for path in tmp_path.glob("effects/*.png")] == ["divergence.png"]


def test_untuned_runs_are_shown_but_decide_nothing(tmp_path):
    rows = [
        {"head": head, "seed": seed, "lr": 0.001, "d_acc": d_acc, "status": "ok", "changed": ""}
        for (head, d_acc), seed in itertools.product(
            zip(HEADS, (0.4, 0.5, 0.9), strict=False), range(5)
        )
    ]
    (tmp_path / "role_learning_rate").mkdir()
    pd.DataFrame(rows).to_csv(tmp_path / "role_learning_rate/runs.csv", index=False)
    claim = ablation(tmp_path, (0.9, 0.8), (0.9, 0.85))["D1"]
    assert claim.verdict == "not reproduced"
    assert "gets 0.40, the shared one 0.50 and the role-aware one 0.90" in claim.note


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"seeds": 2}, "2 of 3 seeds"),
        ({"status": "failed"}, "failed"),
        ({"changed": "trainer.max_steps=4"}, "trainer.max_steps=4"),
    ],
)
def test_a_small_or_failed_run_decides_nothing(tmp_path, fault, reason):
    claim = ablation(tmp_path, (0.4, 0.9), (0.4, 0.9), **fault)["D1"]
    assert claim.verdict == "not run" and reason in claim.ours


def test_wide_intervals_are_inconclusive_only_where_they_could_change_the_verdict():
    clear, wide, level = Interval(0.1, 0.05, 0.15), Interval(0, -0.1, 0.1), Interval(0, -0.01, 0.01)
    assert too_wide([wide], 0.05) and too_wide([clear, wide, level], 0.05)
    assert not too_wide([clear, wide], 0.05) and not too_wide([wide, level, level], 0.05)


def test_the_paired_interval_equals_scipys():
    a, b = np.random.default_rng(0).normal(size=(2, 8))
    frames = [pd.DataFrame({"seed": range(8), "m": values}) for values in (a, b)]
    found = paired(frames[0], frames[1][::-1], "m")
    assert found[1:] == pytest.approx(tuple(stats.ttest_rel(a, b).confidence_interval()))
