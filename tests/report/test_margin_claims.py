"""Each verdict follows the numbers, on made-up runs."""

import itertools

import pandas as pd
import pytest
from omegaconf import OmegaConf

from pairlab.common.files import conf_dir
from pairlab.papers.margin.claims import MNIST, SETTINGS
from pairlab.report.verdicts import NOT_REPRODUCED, PARTLY, REPRODUCED, NotRun, Results
from pairlab.tasks import build

METHODS = ["flow", "flow_logistic", "constant", "loss_based"]
IDEAL = {
    **{"status": "ok", "changed": "", "degree": 2, "steps": 100, "fit_step": 10, "svm_ratio": 1.0},
    **{"falls": 0, "largest_fall": 0.0, "norm_exponent": 0.5, "loss_exponent": 1.0},
    **{"path_residual": 0.01, "kkt_residual": 0.01, "kkt_residual_at_fit": 0.5, "robustness": 2.0},
    **{"robustness_at_fit": 1.0, "train_robustness": 2.0, "train_robustness_at_fit": 1.0},
}


def judged(folder, claim, seeds=5, constant_margin=0.1, **changes):
    experiments = {
        "margin": (SETTINGS, METHODS),
        "margin_kkt": (SETTINGS[6:], ["flow"]),
        "margin_mnist": ([MNIST], ["sgd_constant", "sgd_loss_based"]),
    }
    for name, grid in experiments.items():
        rows = []
        for setting, method, seed in itertools.product(*grid, range(seeds)):
            data, head = setting.split("/")
            margin = constant_margin if "constant" in method else 1.0
            row = {"data": data, "head": head, "method": method, "seed": seed, **IDEAL}
            rows.append(row | {"margin": margin, "layer_margin": margin} | changes)
        (folder / name).mkdir(exist_ok=True)
        pd.DataFrame(rows).to_csv(folder / name / "runs.csv", index=False)
    judge = OmegaConf.load(conf_dir() / "claims" / "margin.yaml").claims[claim].judge
    return build.instantiate(judge, results=Results(folder)).verdict


@pytest.mark.parametrize(
    ("claim", "partly", "never"),
    [
        ("M3", {"falls": 1}, {"falls": 1, "largest_fall": 0.1}),
        ("M4", None, {"loss_exponent": 0.5}),
        ("M5", {"path_residual": 0.3}, {"path_residual": 0.6, "kkt_residual": 0.6}),
        ("M6", {"constant_margin": 0.9}, {"constant_margin": 1.1}),
        ("M7", {"robustness": 0.5}, {"robustness": 0.5, "train_robustness": 0.5}),
    ],
)
def test_verdicts(tmp_path, claim, partly, never):
    assert judged(tmp_path, claim) == REPRODUCED
    assert judged(tmp_path, claim, **never) == NOT_REPRODUCED
    assert not partly or judged(tmp_path, claim, **partly) == PARTLY
    with pytest.raises(NotRun):
        judged(tmp_path, claim, seeds=2)


def test_a_run_that_never_separates_is_no_win_for_the_schedule(tmp_path):
    assert judged(tmp_path, "M6", constant_margin=-0.1) == NOT_REPRODUCED


def test_mnist_counts_by_the_papers_own_margin(tmp_path):
    assert judged(tmp_path, "M6", layer_margin=1.0) == PARTLY
