import io
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
import torch
from support import TINY, read_runs, settings, sweep

from pairlab.cli.sweep import main
from pairlab.common.files import cache_dir
from pairlab.experiments import job, records, run
from pairlab.tasks import build, tuning


def test_a_grid_writes_its_rows_table_figure_and_logs(tmp_path, capsys):
    runs = sweep(tmp_path, *TINY, "head=cosine,bilinear", "seed=0,1")
    assert list(runs.columns[:3]) == ["data", "head", "seed"] and len(runs) == 4
    assert {"r_acc", "d_acc", "mrr", "val_mean_acc", "params", "seconds", "commit"} <= set(runs)
    assert runs.groupby("head")["mrr"].nunique().to_dict() == {"cosine": 1, "bilinear": 2}
    printed = capsys.readouterr()
    assert (tmp_path / "run/table.md").read_text() in printed.out and "GPU" not in printed.err
    assert (tmp_path / "run/metrics.png").exists()
    logs = [pd.read_csv(path) for path in runs["log"]]
    assert [log["test_mrr"].max() for log in logs] == pytest.approx(runs["mrr"].tolist())
    curves = pd.read_csv(tmp_path / "run/validation.csv")
    assert set(curves["head"]) == {"bilinear"} and curves["step"].tolist() == [0, 3, 6] * 2
    best = curves.groupby("seed")["value"].max().tolist()
    assert best == pytest.approx(runs["val_mean_acc"][2:].tolist(), rel=1e-4)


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


def test_a_diverged_run_fails_alone(tmp_path):
    with pytest.raises(SystemExit, match=r"1 run\(s\) failed: The run diverged"):
        sweep(tmp_path, *TINY, "head=bilinear", "optimizer.lr=1e30,0.01")
    runs = read_runs(tmp_path)
    assert runs["status"].tolist() == ["failed", "ok"] and runs["mrr"].isna().tolist() == [
        True,
        False,
    ]
    assert "Traceback" in Path(runs["log"][0]).read_text()
    assert "| failed" in (tmp_path / "run/table.md").read_text()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("head=role_bregmann", r"(?s)Could not find 'head/role_bregmann'.*role_bregman"),
        ("head=cosine,nope", "Could not find 'head/nope'"),
        ("optimizer.lrr=1", "Unknown setting 'optimizer.lrr'. Did you mean 'optimizer.lr'"),
        ("optimiser.lr=1,2", "Unknown setting 'optimiser.lr'. Did you mean 'optimizer.lr'"),
        ("+experiment=sick head=mlp,order task.alpah=3", "'task.alpah'. Did you mean 'task.alpha'"),
        ("+variant=slow", "variant is 'slow'; choose from 'chosen', 'slower'"),
        ("+sed=1", "Unknown setting 'sed'. Did you mean 'seed'"),
        ("+task.alpah=1", "Unknown setting 'task.alpah'. Did you mean 'task.alpha'"),
        ("+tune.task.alpah=[1,2]", "tune.task.alpah names no setting"),
        ("datamodule.batch_size=0", "batch_size is 0"),
        ("task.monitor=best", "task.monitor is 'best'"),
    ],
)
def test_a_bad_setting_gets_a_short_message(tmp_path, override, message):
    with pytest.raises(SystemExit, match=message) as error:
        sweep(tmp_path, *TINY, *override.split())
    assert "Traceback" not in str(error.value)


def test_an_experiment_without_its_package_line_is_refused(tmp_path):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment/mine.yaml").write_text("seed: 3\n")
    with pytest.raises(SystemExit, match="@package _global_"):
        sweep(tmp_path, "+experiment=mine", f"--config-dir={tmp_path}")


def test_a_method_without_a_trainer_does_not_claim_a_gpu(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(SystemExit, match="PyTorch finds none"):
        sweep(tmp_path, *TINY, "method=signals", "trainer=gpu")


def test_hydra_prints_a_config(capsys):
    main(["+experiment=hyperlex", "--cfg", "job"])
    assert "max_steps:" in capsys.readouterr().out


def test_an_unwritable_out_dir_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit, match=r"Cannot write to out_dir '.*file/below'"):
        sweep(tmp_path / "file/below", *TINY)


def test_records_carry_their_format(tmp_path):
    run.run(settings(*TINY, "head=cosine", f"out_dir={tmp_path}"))
    (path,) = tmp_path.glob("records/*.json")
    assert json.loads(path.read_text())["format"] == 1


def test_a_worker_needs_neither_the_drivers_environment_nor_its_folder(tmp_path, monkeypatch):
    run_job, seen = job.job, []

    def elsewhere(config):
        with monkeypatch.context() as worker:
            worker.chdir(tmp_path / "worker")
            for name in [name for name in os.environ if name.startswith("PAIRLAB_")]:
                worker.delenv(name)
            return run_job(config)

    task = build.task
    monkeypatch.setattr(build, "task", lambda *given: seen.append(cache_dir()) or task(*given))
    monkeypatch.setattr(job, "job", elsewhere)
    (tmp_path / "worker").mkdir()
    monkeypatch.chdir(tmp_path)
    assert sweep("out", *TINY, "head=cosine", "seed=0,1").seed.tolist() == [0, 1]
    assert seen == [cache_dir()] * 2


def test_a_table_is_printed_in_any_locale(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(printed := io.BytesIO(), "cp1252"))
    sweep(tmp_path, *TINY, "head=cosine", "report.title='α − β'")
    sys.stdout.flush()
    assert printed.getvalue().decode().startswith("# α − β")


def test_a_column_says_when_the_budget_ended_a_run(tmp_path):
    runs = sweep(
        tmp_path, *TINY, "head=bilinear", "trainer.max_steps=12", "optimizer.lr=1e-9,0.003"
    )
    assert runs.budget_ended.tolist() == [0, 1]


def test_a_name_stays_text_and_a_repeated_value_is_one_run(tmp_path):
    runs = sweep(tmp_path / "a, (b)", *TINY, "head=cosine", "seed=0,0,1", "name=2024.10")
    assert runs["seed"].tolist() == [0, 1] and (tmp_path / "a, (b)/2024.10/table.md").exists()


def test_a_sweep_drops_no_row_that_it_cannot_restore(tmp_path, monkeypatch):
    full = [*TINY, "head=cosine,euclidean"]
    expected = sweep(tmp_path, *full)
    assert len(sweep(tmp_path, *TINY, "head=cosine")) == 1
    assert sweep(tmp_path, *full).equals(expected)
    shutil.rmtree(tmp_path / "records")
    for other in ("head=cosine", "task.queries=7"):
        with pytest.raises(SystemExit, match=r"holds \d runs? that this sweep would drop"):
            sweep(tmp_path, *full, other)
    with (
        monkeypatch.context() as patch,
        pytest.raises(SystemExit, match=r"(?s)failed.*holds 2 runs"),
    ):
        patch.setattr(build, "task", None)
        sweep(tmp_path, *full)
    assert read_runs(tmp_path).equals(expected)
    assert len(sweep(tmp_path, *full, "seed=0,1")) == 4


def test_a_dry_run_counts_what_is_done_and_trains_nothing(tmp_path, capsys, trained):
    grid = [f"out_dir={tmp_path}", *TINY, "+tune.optimizer.lr=[0.01,0.1]", "seed=0,1"]
    main([*grid, "head=bilinear,signals", "dry_run=true"])
    printed = capsys.readouterr().out
    assert "4 runs, 0 done. 2 tuning candidates, 0 done" in printed and "a few steps" in printed
    assert not list(tmp_path.iterdir())

    main([*grid, "head=bilinear"])
    files, trained[:] = sorted(tmp_path.rglob("*")), []
    main([*grid, "head=bilinear", "seed=0,1,2", "dry_run=true"])
    printed = capsys.readouterr().out
    assert "3 runs, 2 done. 2 tuning candidates, 2 done" in printed
    assert re.search(rf"about \d+ s.\nThe estimate uses the times in {tmp_path}", printed)
    assert not trained and sorted(tmp_path.rglob("*")) == files
