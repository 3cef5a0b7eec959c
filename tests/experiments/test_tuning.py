"""Tuning, selecting on several metrics, and training no step twice."""

import math
from collections import Counter

import pandas as pd
import pytest
from support import TINY, settings, sweep

from pairlab.experiments.run import run
from pairlab.experiments.tuning import Tuning, stressed
from pairlab.tasks import build
from pairlab.tasks.directed.task import DirectedTask
from pairlab.tasks.tuning import candidates

TUNE = ["+tune.optimizer.lr=[1e-9,0.01,1e30,0.003]", "head=bilinear"]
GRID = [*TINY[:2], "trainer.max_steps=25", "optimizer.lr=0.03", "+tune.task.ranking=[0,30]"]
SELECT = ["task.monitor=mrr", "+tuning.select.d_acc=[d_acc]"]


@pytest.fixture
def steps(monkeypatch):
    """How often each step of each learning rate and seed is trained."""
    seen, step = Counter(), DirectedTask.training_step

    def counted(task, batch):
        seen[task.make_optimizer.keywords["lr"], task.data.seed, task.global_step] += 1
        return step(task, batch)

    monkeypatch.setattr(DirectedTask, "training_step", counted)
    return seen


def test_no_step_is_trained_twice_and_the_test_split_is_for_winners(tmp_path, steps, monkeypatch):
    tests, test = [], DirectedTask.test
    monkeypatch.setattr(DirectedTask, "test", lambda task: tests.append(1) or test(task))
    budget = ["trainer.max_steps=12", "tuning.trial_share=0.5"]
    runs = sweep(tmp_path, *TINY, *TUNE, *budget, "seed=1,0")
    tried = pd.read_csv(tmp_path / "run/tuning.csv").set_index("optimizer.lr")
    assert tried["steps"].fillna(0).to_dict() == {1e-9: 6, 0.01: 12, 1e30: 0, 0.003: 12}
    assert math.isnan(tried["val"][1e30]) and runs["lr"].tolist() == [tried["val"].idxmax()] * 2
    assert runs["val_mean_acc"][1] == pytest.approx(tried["val"].max())
    assert set(steps.values()) == {1} and len(tests) == 2
    assert not list(tmp_path.rglob("*.ckpt"))


@pytest.mark.parametrize(("patience", "rate"), [("null", "decay"), (1, "decay"), (2, "plateau")])
def test_a_run_in_stages_equals_a_run_in_one_go(tmp_path, steps, patience, rate):
    usual = [
        *TINY,
        "head=bilinear",
        f"task.{rate}=true",
        "task.dropout=0.2",
        "trainer.max_steps=20",
    ]
    usual += [f"task.patience={patience}", "task.monitor=mrr"]
    tuned = ["+tune.optimizer.lr=[0.003,0.01,0.03]", "tuning.trial_share=0.2", *SELECT]
    staged = run(settings(*usual, *tuned, f"out_dir={tmp_path / 'staged'}"))
    assert set(steps.values()) == {1}
    rate = f"optimizer.lr={staged['tuned']['optimizer.lr']}"
    plain = run(settings(*usual, rate, f"out_dir={tmp_path / 'plain'}"))
    for part in ("history", "validation"):
        assert staged[part] == plain[part]
    assert staged["metrics"]["mrr"] == plain["metrics"]["mrr"]
    pd.testing.assert_frame_equal(pd.read_csv(staged["log"]), pd.read_csv(plain["log"]))


def test_a_setting_on_the_command_line_is_not_tuned(tmp_path, trained):
    assert sweep(tmp_path, *TINY, *TUNE, "optimizer.lr=0.5")["lr"].tolist() == [0.5]
    assert len(trained) == 1


def test_seeds_that_draw_their_own_data_share_one_choice(tmp_path, trained):
    cell = ["data.classes=3", "data.uncertain=0.0", "head=structured_exact", "seed=0,1"]
    small = ["trainer.max_steps=600", "datamodule.round_steps=20", "data.val=50", "data.test=50"]
    runs = sweep(tmp_path, "+experiment=synthetic_grid", *cell, *small)
    # The first candidate is perfect, which ends its training and the search.
    assert [config["data"]["seed"] for config in trained] == [0, 0, 1]
    curves = pd.read_csv(tmp_path / "synthetic_grid/validation.csv")
    assert (curves["value"] == 1).sum() == 2 and not runs["budget_ended"].any()


def test_each_fold_is_tuned_on_its_own_validation_items(monkeypatch):
    monkeypatch.setattr(build, "dataset", lambda _: type("ThreeFolds", (), {"folds": [0, 1, 2]}))
    assert [Tuning(settings(f"seed={seed}")).base["seed"] for seed in (0, 2, 4)] == [0, 2, 1]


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
