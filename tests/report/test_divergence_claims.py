"""The verdicts, on made-up runs whose outcome is known. D1 is in test_claims.py."""

import pytest
from made_up_runs import judged, save, save_repeats, words

from pairlab.papers.divergence.evidence import DIVERGENCES, SYMMETRIC, TEXT

HEADS = [*DIVERGENCES, "bilinear", "generality"]
IDEAL = {"neg_rate": 0.0, "trace_acc": 0.7, "least_eigenvalue": 0.2, "best_step": 50}


def text_sets(folder, measure):
    def run(head, seed, **row):
        found = {"d_acc": 0.6 + 0.3 * (head == "role_bregman") + seed / 1e3}
        return IDEAL | found | {"neg_rate": 0.5 * (head == "bilinear")} | measure(head=head, **row)

    for data, (experiment, _) in TEXT.items():
        save(folder, experiment, run, data=[data], head=HEADS)
        save_repeats(folder, experiment, run, data=[data], head=HEADS, monitor=["d_acc"])


def test_ideal_runs_reproduce_each_claim(tmp_path):
    text_sets(tmp_path, lambda **_: {})
    claims = judged(tmp_path)
    found = {(claims[key].finding.verdict, claims[key].stress) for key in ("D2", "D3", "D4", "D9")}
    assert found == {("reproduced", "holds")}


def test_faults_in_the_runs_reach_the_claims_that_they_bear_on(tmp_path):
    def faults(data, head, monitor=None):
        if monitor:
            return {"d_acc": 0.95} if head == "generality" else {"neg_rate": 0.01}
        return {"trace_acc": 0.3} | (
            {"d_acc": 0.95}
            if (data, head) in (("sick", "bregman"), (data, "shared_bregman"))
            else {}
        )

    text_sets(tmp_path, faults)
    claims = judged(tmp_path)
    assert {
        key: (claims[key].finding.verdict, claims[key].stress)
        for key in claims
        if key in ("D2", "D3", "D4", "D9")
    } == {
        "D2": ("partly reproduced", "fades"),
        "D3": ("reproduced", "fades"),
        "D4": ("not reproduced", "holds"),
        "D9": ("not reproduced", "holds"),
    }
    assert "on HyperLex, WordNet, SNLI and GO, and behind on SICK" in claims["D2"].ours


@pytest.mark.parametrize(
    ("gain", "cost", "verdict"),
    [(0.2, 0.01, "reproduced"), (0.2, 0.2, "partly reproduced"), (-0.1, 0, "not reproduced")],
)
def test_d5_needs_a_gain_at_a_small_cost(tmp_path, gain, cost, verdict):
    def measure(alpha, **_):
        return {"d_acc": 0.6 + gain * alpha / 3, "r_acc": 0.9 - cost * alpha / 3}

    save(tmp_path, "direction_weight", measure, data=["hyperlex_random", "sick"], alpha=[0, 3])
    assert words(tmp_path, "D5")[0] == verdict


@pytest.mark.parametrize(
    ("experiment", "nodes", "verdict"),
    [
        ("hepth", 27_770, "not run"),
        ("citation2", 99, "not run"),
        ("citation2", 2_927_963, "reproduced"),
    ],
)
def test_only_the_real_graph_decides_d6(tmp_path, experiment, nodes, verdict):
    def measure(head, seed):
        score = 0.6 if head == "poincare" else 0.4
        return {"mrr": score, "hits_at_10": score, "nodes": nodes}

    save(tmp_path, experiment, measure, head=[*SYMMETRIC, "role_bregman"])
    claim = judged(tmp_path)["D6"]
    assert claim.finding.verdict == verdict
    assert ("stand-in" in claim.ours) == (experiment == "hepth")
