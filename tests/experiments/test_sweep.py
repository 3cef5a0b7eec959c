import io
import json
import os
import sys

import pandas as pd
import pytest
from hydra._internal.core_plugins import basic_launcher
from support import TINY, read_runs, settings, sweep

from pairlab.common.files import cache_dir
from pairlab.experiments import records, run
from pairlab.tasks import build, tuning
from pairlab.tasks.directed.task import DirectedTask

TUNE = ["+tune.optimizer.lr=[1e-9,0.01,1e30]", "head=bilinear"]


@pytest.fixture
def trained(monkeypatch):
    """The settings of every fit that takes place."""
    seen, task = [], build.task
    monkeypatch.setattr(
        build, "task", lambda config, data: seen.append(config) or task(config, data)
    )
    return seen


def test_a_grid_writes_its_rows_table_figure_and_logs(tmp_path, capsys):
    runs = sweep(tmp_path, *TINY, "head=cosine,bilinear", "seed=0,1")
    assert list(runs.columns[:3]) == ["data", "head", "seed"] and len(runs) == 4
    assert {"r_acc", "d_acc", "mrr", "val_mean_acc", "params", "seconds", "commit"} <= set(runs)
    assert runs.groupby("head")["mrr"].nunique().to_dict() == {"cosine": 1, "bilinear": 2}
    printed = capsys.readouterr()
    assert (tmp_path / "run/table.md").read_text() in printed.out and "GPU" not in printed.err
    assert (tmp_path / "run/metrics.png").exists()
    assert len(list(tmp_path.glob("records/logs/*/version_0/metrics.csv"))) == 4


def test_a_finished_run_is_skipped_and_a_stale_one_is_not(tmp_path, trained, monkeypatch):
    config = settings(*TINY, "head=cosine", f"out_dir={tmp_path}")
    for same in ({}, {"name": "other", "logger": {}}):
        run.run(config | same)
    assert len(trained) == 1
    run.run(tuning.apply(config, {"task.queries": 7}))
    monkeypatch.setattr(records, "code_hash", lambda: "edited")
    run.run(config)
    monkeypatch.setitem(vars(build.dataset(config)), "fingerprint", "new data")
    run.run(config)
    assert len(trained) == 4


def test_the_fingerprint_covers_the_features():
    data = [build.dataset(settings(*TINY, f"encoder.dim={dim}")) for dim in (8, 9)]
    assert data[0].fingerprint != data[1].fingerprint


def test_tuning_runs_once_and_never_sees_the_test_split(tmp_path, trained, monkeypatch):
    tests, test = [], DirectedTask.test
    monkeypatch.setattr(DirectedTask, "test", lambda task: tests.append(1) or test(task))
    runs = sweep(tmp_path, *TINY, *TUNE, "seed=0,1", "trainer.max_steps=15")
    assert runs["lr"].tolist() == [0.01, 0.01] and len(tests) == 2
    assert sum(config["optimizer"]["lr"] == 1e-9 for config in trained) == 1


def test_a_setting_on_the_command_line_is_not_tuned(tmp_path, trained):
    assert sweep(tmp_path, *TINY, *TUNE, "optimizer.lr=0.5")["lr"].tolist() == [0.5]
    assert len(trained) == 1


def test_a_diverged_run_fails_alone(tmp_path):
    with pytest.raises(SystemExit, match=r"1 run\(s\) failed: The run diverged"):
        sweep(tmp_path, *TINY, "head=bilinear", "optimizer.lr=1e30,0.01")
    runs = read_runs(tmp_path)
    assert runs["status"].tolist() == ["failed", "ok"] and runs["mrr"].isna().tolist() == [
        True,
        False,
    ]
    assert "| failed" in (tmp_path / "run/table.md").read_text()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("head=role_bregmann", r"(?s)Could not find 'head/role_bregmann'.*role_bregman"),
        ("head=cosine,nope", "Could not find 'head/nope'"),
        ("optimizer.lrr=1", "Could not override 'optimizer.lrr'"),
        ("+sed=1", "Unknown setting 'sed'. Did you mean 'seed'"),
        ("+task.alpah=1", "Unknown setting 'task.alpah'. Did you mean 'task.alpha'"),
        ("+tune.task.alpah=[1,2]", "tune.task.alpah names no setting"),
        ("datamodule.batch_size=0", "batch_size is 0"),
        ("task.monitor=best", "task.monitor is 'best'"),
    ],
)
def test_a_bad_setting_gets_a_short_message(tmp_path, override, message):
    with pytest.raises(SystemExit, match=message) as error:
        sweep(tmp_path, *TINY, override)
    assert "Traceback" not in str(error.value)


def test_an_experiment_without_its_package_line_is_refused(tmp_path):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment/mine.yaml").write_text("seed: 3\n")
    with pytest.raises(SystemExit, match="@package _global_"):
        sweep(tmp_path, "+experiment=mine", f"--config-dir={tmp_path}")


def test_an_unwritable_out_dir_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit, match=r"Cannot write to out_dir '.*file/below'"):
        sweep(tmp_path / "file/below", *TINY)


def test_wandb_works_offline_with_one_run_a_job(tmp_path, monkeypatch):
    for name in ("HOME", "WANDB_CACHE_DIR", "WANDB_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("WANDB_API_KEY", raising=False)
    sweep(tmp_path, *TINY, "head=bilinear", "seed=0")  # This one then comes from the cache.
    sweep(tmp_path, *TINY, "head=bilinear", "seed=0,1", "logger=wandb")
    assert len({path.name for path in tmp_path.rglob("run-*.wandb")}) == 2


def test_records_carry_their_format(tmp_path):
    run.run(settings(*TINY, "head=cosine", f"out_dir={tmp_path}"))
    (path,) = tmp_path.glob("records/*.json")
    assert json.loads(path.read_text())["format"] == 1


def test_a_worker_needs_neither_the_drivers_environment_nor_its_folder(tmp_path, monkeypatch):
    run_job, seen = basic_launcher.run_job, []

    def elsewhere(**arguments):
        with monkeypatch.context() as worker:
            worker.chdir(tmp_path / "worker")
            for name in [name for name in os.environ if name.startswith("PAIRLAB_")]:
                worker.delenv(name)
            return run_job(**arguments)

    task = build.task
    monkeypatch.setattr(build, "task", lambda *given: seen.append(cache_dir()) or task(*given))
    monkeypatch.setattr(basic_launcher, "run_job", elsewhere)
    (tmp_path / "worker").mkdir()
    monkeypatch.chdir(tmp_path)
    assert sweep("out", *TINY, "head=cosine", "seed=0,1").seed.tolist() == [0, 1]
    assert seen == [cache_dir()] * 2


def test_a_table_is_printed_in_any_locale(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(printed := io.BytesIO(), "cp1252"))
    sweep(tmp_path, *TINY, "head=cosine", "report.title='α − β'")
    sys.stdout.flush()
    assert printed.getvalue().decode().startswith("# α − β")


def test_poor_candidates_are_dropped_early_and_all_scores_are_kept(tmp_path):
    candidates = ["head=bilinear", "+tune.optimizer.lr=[1e-9,0.01,1e30,0.003]", "seed=0,1"]
    runs = sweep(tmp_path, *TINY, *candidates, "trainer.max_steps=12", "tuning.trial_share=0.5")
    tried = pd.read_csv(tmp_path / "run/tuning.csv").groupby("steps")
    trials, finals = (part.set_index("optimizer.lr").val for _, part in tried)
    assert len(trials) == 4 and trials.isna()[1e30]
    assert set(finals.index) == set(trials.nlargest(2).index)
    assert runs.lr.tolist() == [finals.idxmax()] * 2
    assert runs.val_mean_acc[0] == pytest.approx(finals.max())


def test_seeds_that_draw_their_own_data_share_one_choice(tmp_path, trained):
    cell = ["data.classes=3", "data.uncertain=0.0", "head=structured_exact", "seed=0,1"]
    small = ["trainer.max_steps=60", "data.val=50", "data.test=50", "tuning.trial_share=null"]
    sweep(tmp_path, "+experiment=synthetic_grid", *cell, *small)
    assert [config["data"]["seed"] for config in trained] == [0, 0, 1]  # The first is perfect.


def test_a_column_says_when_the_budget_ended_a_run(tmp_path):
    runs = sweep(
        tmp_path, *TINY, "head=bilinear", "trainer.max_steps=12", "optimizer.lr=1e-9,0.003"
    )
    assert runs.budget_ended.tolist() == [0, 1]
