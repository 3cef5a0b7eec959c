from itertools import product

import pandas as pd
import pytest

from pairlab.papers.similarity import claims
from pairlab.papers.similarity.figures import slope
from pairlab.report.verdicts import (
    INCONCLUSIVE,
    NOT_REPRODUCED,
    PARTLY,
    REPRODUCED,
    NotRun,
    Results,
)


def save(folder, name, rows):
    (folder / name).mkdir()
    runs = pd.DataFrame(rows).assign(status="ok", changed="")
    runs.to_csv(folder / name / "runs.csv", index=False)
    return Results(folder)


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [(0.94, 0.93, REPRODUCED), (0.90, 0.89, PARTLY), (0.94, 0.95, NOT_REPRODUCED)],
)
def test_fashion_needs_the_level_and_the_lead(tmp_path, ours, theirs, expected):
    rows = [
        {"data": "d", "head": head, "seed": seed, "balanced_acc": value, "balanced_acc_se": 0.01}
        for seed in range(10)
        for head, value in [("structured", ours + seed / 1e4), ("siamese", theirs)]
    ]
    results = save(tmp_path, "fashion_pairs", rows)
    assert claims.fashion(results, "d", level=0.9386, tolerance=0.01).verdict == expected


@pytest.mark.parametrize(("error", "expected"), [(0.0, REPRODUCED), (0.001, INCONCLUSIVE)])
def test_a_lead_within_the_test_sets_own_error_decides_nothing(tmp_path, error, expected):
    rows = [
        {"data": "d", "head": head, "seed": seed, "balanced_acc": value, "balanced_acc_se": 0.01}
        | {"balanced_acc_parts": f"{part} {-part} " * 10}
        for seed in range(10)
        for head, value, part in [("structured", 0.942 + seed / 1e4, error), ("siamese", 0.94, 0)]
    ]
    results = save(tmp_path, "fashion_pairs", rows)
    assert claims.fashion(results, "d", 0.9386, 0.01, lead=0.0019).verdict == expected


@pytest.mark.parametrize(
    ("fall", "ours", "baseline"),
    [(0, REPRODUCED, NOT_REPRODUCED), (0.004, PARTLY, PARTLY), (0.15, NOT_REPRODUCED, REPRODUCED)],
)
def test_grid_verdicts_follow_the_fall(tmp_path, fall, ours, baseline):
    rows = [
        {"head": head, "seed": seed, "uncertain": i, "classes": 3 + j, "spread": 1}
        | {"bayes_agreement": 1 - fall * (i + j), "accuracy": 0.7}
        for head, seed, i, j in product(["structured", "siamese"], range(5), (0, 1), (0, 1))
    ]
    save(tmp_path, "synthetic_spread", rows)
    results = save(tmp_path, "synthetic_grid", rows)
    assert claims.near_perfect(results, 0.999, 0.005, cells=4).verdict == ours
    assert claims.baseline_falls(results, 0.75, 0.05, cells=4).verdict == baseline
    with pytest.raises(NotRun, match="4 of 20 cells"):
        claims.near_perfect(results, 0.999, 0.005, cells=20)


@pytest.mark.parametrize(
    ("power", "expected"), [(-0.6, REPRODUCED), (-0.2, PARTLY), (0.1, NOT_REPRODUCED)]
)
def test_the_slope_of_a_power_law_is_its_power(tmp_path, power, expected):
    rows = [
        {"head": "structured", "loss": "pair_hinge", "seed": seed, "train": n}
        | {"excess_risk": (1 + seed) * n**power, "p": 2, "r": 1, "theta": 1}
        for seed, n in product(range(5), (100, 300, 1000))
    ]
    assert slope(pd.DataFrame(rows)).mean == pytest.approx(power)
    assert claims.rate(save(tmp_path, "synthetic_rate", rows), 0.05, sizes=3).verdict == expected
