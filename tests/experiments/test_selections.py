"""Tuning and selecting on several metrics, and the factors that stress a choice."""

import pandas as pd
import pytest
from support import TINY, settings, sweep

from pairlab.experiments.tuning import stressed
from pairlab.tasks.tuning import candidates

GRID = [*TINY[:2], "trainer.max_steps=25", "optimizer.lr=0.03", "+tune.task.ranking=[0,30]"]
SELECT = ["task.monitor=mrr", "+tuning.select.d_acc=[d_acc]"]


def test_each_metric_is_that_of_a_run_selected_on_it(tmp_path):
    both = sweep(tmp_path, *GRID, *SELECT, "head=role_euclidean,mahalanobis", "name=both")
    tried = pd.read_csv(tmp_path / "both/tuning.csv").query("head == 'role_euclidean'")
    alone = sweep(tmp_path, *GRID, "head=role_euclidean", "task.monitor=mrr,d_acc")
    (_, row), (_, symmetric) = both.iterrows()
    (_, for_mrr), (_, for_d_acc) = alone.iterrows()

    assert for_mrr["d_acc"] != for_d_acc["d_acc"], "the two selections must differ here"
    assert (row["mrr"], row["d_acc_at_best_mrr"]) == (for_mrr["mrr"], for_mrr["d_acc"])
    assert (row["d_acc"], row["mrr_at_best_d_acc"]) == (for_d_acc["d_acc"], for_d_acc["mrr"])
    assert row["d_acc_parts"] == for_d_acc["d_acc_parts"]
    assert len(tried) == 2, "one training of a candidate serves both metrics"
    assert row["ranking"] == tried.set_index("task.ranking")["val"].idxmax()
    assert row["ranking_for_d_acc"] == tried.set_index("task.ranking")["val_d_acc"].idxmax()
    assert symmetric["d_acc"] == 0.5 and pd.isna(symmetric["ranking_for_d_acc"])


def test_only_heads_with_two_projections_try_an_equal_start():
    counts = {
        head: len(candidates(settings("+experiment=sick", f"head={head}")))
        for head in ("role_bregman", "mlp", "bilinear", "bregman")
    }
    assert counts == {"role_bregman": 12, "mlp": 12, "bilinear": 12, "bregman": 6}


def test_the_factors_multiply_the_rate_the_steps_and_the_patience():
    plain = settings("optimizer.lr=0.01", "trainer.max_steps=10", "task.patience=3")
    assert stressed(plain) == plain
    plain["tuning"] |= {"rate_factor": 3, "step_factor": 2}
    found = stressed(plain)
    assert found["optimizer"]["lr"] == pytest.approx(0.03)
    assert (found["trainer"]["max_steps"], found["task"]["patience"]) == (20, 6)
