"""Each verdict follows the numbers, on made-up runs."""

import pytest
from made_up_runs import save, save_repeats, words

from pairlab.papers.margin.claims import DEEP

METHODS = ["flow", "flow_logistic", "constant", "loss_based"]
IDEAL = {
    **{"degree": 2, "steps": 100, "fit_step": 10, "svm_ratio": 1.0},
    **{"falls": 0, "largest_fall": 0.0, "norm_exponent": 0.5, "loss_exponent": 1.0},
    **{"path_residual": 0.01, "kkt_residual": 0.01, "kkt_residual_at_fit": 0.5, "robustness": 2.0},
    **{"robustness_at_fit": 1.0, "train_robustness": 2.0, "train_robustness_at_fit": 1.0},
}


def judged(folder, claim, constant_margin=0.1, tuned_margin=0.1, **changes):
    def measure(method, **_):
        margin = constant_margin if "constant" in method else 1.0
        margin = tuned_margin if method == "sgd_tuned" else margin
        return IDEAL | {"margin": margin, "layer_margin": margin} | changes

    sets = ["separable", "fashion_binary"]
    save(folder, "margin", measure, data=sets, head=["linear_net", *DEEP], method=METHODS)
    save(folder, "margin_kkt", measure, head=DEEP, method=["flow"])
    save(folder, "margin_mnist", measure, seeds=3, method=["sgd_constant", "sgd_loss_based"])
    save_repeats(folder, "margin_mnist", measure, seeds=3, method=["sgd_tuned"])
    return words(folder, claim)


@pytest.mark.parametrize(
    ("claim", "changes", "verdict", "stress"),
    [
        ("M3", {}, "reproduced", ""),
        ("M3", {"falls": 1}, "partly reproduced", ""),
        ("M3", {"falls": 1, "largest_fall": 0.1}, "not reproduced", ""),
        ("M4", {}, "reproduced", ""),
        ("M4", {"loss_exponent": 0.5}, "not reproduced", ""),
        ("M5", {}, "reproduced", ""),
        ("M5", {"path_residual": 0.3}, "partly reproduced", ""),
        ("M5", {"path_residual": 0.6, "kkt_residual": 0.6}, "not reproduced", ""),
        ("M6", {}, "reproduced", "holds"),
        ("M6", {"tuned_margin": 0.9}, "reproduced", "fades"),
        ("M6", {"constant_margin": 0.9}, "partly reproduced", "holds"),
        ("M6", {"layer_margin": 1.0}, "partly reproduced", "holds"),  # The paper's own measure.
        ("M6", {"constant_margin": 1.1}, "not reproduced", "fades"),
        ("M7", {}, "reproduced", "holds"),
        ("M7", {"robustness": 0.5}, "partly reproduced", "fades"),
        ("M7", {"robustness": 0.5, "train_robustness": 0.5}, "not reproduced", "fades"),
    ],
)
def test_verdicts(tmp_path, claim, changes, verdict, stress):
    assert judged(tmp_path, claim, **changes) == (verdict, stress)


def test_a_run_that_never_separates_is_no_win_for_the_schedule(tmp_path):
    assert judged(tmp_path, "M6", constant_margin=-0.1)[0] == "not reproduced"
