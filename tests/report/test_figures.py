import pandas as pd
import pytest

from pairlab.papers.margin.figures import epochs
from pairlab.report import validation
from pairlab.report.figures import bars


def drawn(methods):
    heads = ["role_bregman", "role_bregman", "cosine"]
    runs = pd.DataFrame({"data": "toy", "head": heads, "method": methods, "mrr": [0.2, 0.6, 0.1]})
    (axes,) = bars(runs, pd.DataFrame(), ["mrr"], highlight="role_bregman").axes
    return dict(
        zip((tick.get_text() for tick in axes.get_yticklabels()), axes.patches, strict=True)
    )


def test_runs_of_one_method_share_a_bar():
    widths = {name: bar.get_width() for name, bar in drawn(["frozen", "frozen", "plain"]).items()}
    assert widths == pytest.approx({"role_bregman": 0.4, "cosine": 0.1})


def test_two_methods_with_one_head_get_a_bar_each():
    found = drawn(["frozen", "tuned", "plain"])
    widths = {name: bar.get_width() for name, bar in found.items()}
    assert widths == pytest.approx({"frozen": 0.2, "tuned": 0.6, "plain": 0.1})
    frozen, tuned, plain = (bar.get_facecolor() for bar in found.values())
    assert frozen == tuned != plain


def test_the_ratio_of_margins_compares_the_same_epoch():
    curves = pd.DataFrame(
        {
            "method": ["sgd_loss_based"] * 2 + ["sgd_constant"] * 3,
            "step": [10, 30, 5, 20, 30],
            "layer_margin": [2.0, 6.0, -1.0, 2.0, 1.5],
        }
    )
    others = dict.fromkeys(["log_loss", "test_acc", "train_robustness", "robustness"], 1.0)
    ratio = epochs(pd.DataFrame(), curves.assign(seed=0, **others)).axes[-1].lines[0]
    assert ratio.get_xydata().tolist() == [[20, 2], [30, 4]]


def test_the_validation_curves_of_repeats_are_named_by_their_heads():
    rounds = pd.DataFrame({"head": ["mlp", "mlp", "order"], "alpha": [0.0, 3.0, 3.0]})
    rounds["repeat"] = "sick head=" + rounds["head"] + " task.alpha=" + rounds["alpha"].map(str)
    rounds = rounds.assign(data="sick", seed=0, step=0, metric="d_acc", value=0.5)
    panels = validation.curves(rounds, ["repeat"]).axes
    assert {axes.get_title(): axes.get_legend_handles_labels()[1] for axes in panels} == {
        "sick, alpha=0": ["mlp"],
        "sick, alpha=3": ["mlp", "order"],
    }
