"""The verdicts, on made-up runs whose outcome is known."""

import re

import pytest
from made_up_runs import judged, save, save_repeats, words

WIDTHS = [0.01, 0.03, 0.1, 0.3, 1.0]


def fashion(folder, ours, theirs, tuned=0.5, spread=1e-5, error=0.0):
    def measure(head, seed, data):
        is_ours = head == "structured"
        parts = f"{error * is_ours} {-error * is_ours} " * 10
        score = ours + spread * (-1) ** seed if is_ours else theirs
        found = {"balanced_acc": score, "tuned_balanced_acc": tuned}
        return found | {f"{name}_parts": parts for name in found}

    save(folder, "fashion_pairs", measure, data=["fashion_medium"], head=["structured", "siamese"])
    return words(folder, "S1")


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [(0.94, 0.93, "reproduced"), (0.90, 0.89, "partly reproduced"), (0.94, 0.95, "not reproduced")],
)
def test_fashion_needs_the_level_and_the_lead(tmp_path, ours, theirs, expected):
    assert fashion(tmp_path, ours, theirs)[0] == expected


@pytest.mark.parametrize(
    ("change", "stress"), [({}, "holds"), ({"error": 0.001}, "unclear"), ({"tuned": 0.95}, "fades")]
)
def test_the_test_items_and_a_tuned_threshold_count_under_stress_alone(tmp_path, change, stress):
    assert fashion(tmp_path, 0.942, 0.94, **change) == ("reproduced", stress)


def test_an_inconclusive_claim_says_how_many_seeds_would_settle_it(tmp_path):
    assert fashion(tmp_path, 0.941, 0.94, spread=0.003)[0] == "inconclusive"
    assert re.search(r"About 4\d seeds would settle it", judged(tmp_path)["S1"].ours)


@pytest.mark.parametrize(
    ("fall", "verdict"), [(0, "reproduced"), (0.002, "partly reproduced"), (0.1, "not reproduced")]
)
def test_s3_counts_every_cell(tmp_path, fall, verdict):
    def measure(uncertain, **_):
        return {"bayes_agreement": 1 - fall * uncertain, "accuracy": 0.7}

    axes = {"head": ["structured"], "uncertain": range(5), "classes": [3, 5, 7, 10]}
    save(tmp_path, "synthetic_grid", measure, **axes)
    assert words(tmp_path, "S3")[0] == verdict


@pytest.mark.parametrize(
    ("falls_up_to", "longer", "expected", "where"),
    [
        (1.0, 1.0, ("reproduced", "holds"), "at widths up to 1."),
        (0.03, 0.01, ("partly reproduced", "holds"), "at widths up to 0.03."),
        (0.03, 0, ("partly reproduced", "fades"), "at widths up to 0.03."),
        (0, 0, ("not reproduced", "fades"), "at no width."),
    ],
)
def test_s4_gives_the_range_in_which_the_baseline_falls(
    tmp_path, falls_up_to, longer, expected, where
):
    def falling(limit):
        return lambda spread, uncertain, **_: {
            "bayes_agreement": 0.7 if spread <= limit and uncertain == 0.8 else 0.99
        }

    axes = {"head": ["siamese"], "spread": WIDTHS, "uncertain": [0.2, 0.8]}
    save(tmp_path, "synthetic_spread", falling(falls_up_to), **axes)
    save_repeats(tmp_path, "synthetic_spread", falling(longer), **axes)
    assert words(tmp_path, "S4") == expected
    assert judged(tmp_path)["S4"].finding.ours.endswith(where)


@pytest.mark.parametrize(
    ("power", "verdict"),
    [(-0.6, "reproduced"), (-0.2, "partly reproduced"), (0.1, "not reproduced")],
)
def test_the_slope_of_a_power_law_is_its_power(tmp_path, power, verdict):
    def measure(train, seed, **_):
        return {"excess_risk": (1 + seed) * train**power, "p": 2, "r": 1, "theta": 1}

    axes = {"head": ["structured"], "loss": ["pair_hinge"], "train": range(100, 700, 100)}
    save(tmp_path, "synthetic_rate", measure, **axes)
    finding = judged(tmp_path)["S5"].finding
    assert (finding.verdict, finding.figure) == (verdict, f"{power:.2f}")
