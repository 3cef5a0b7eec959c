"""Whatever happens to a sweep, no finished run is lost and its table ends up the same."""

import errno
import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import Mock

import pytest
from pandas.testing import assert_frame_equal
from support import ROOT, TINY, read_runs, settings, start, sweep
from tqdm import tqdm

from pairlab.cli.main import main
from pairlab.experiments import job, logs, records
from pairlab.experiments.training import Training
from pairlab.tasks import build

GRID = [*TINY, "head=bilinear,role_bregman", "seed=0,1", "trainer.max_steps=12"]
RUNS = 4


@pytest.fixture(scope="module")
def same_as_undisturbed(tmp_path_factory):
    reference = tmp_path_factory.mktemp("undisturbed")
    expected = sweep(reference, *GRID).drop(columns=["seconds", "commit", "log"])

    def check(folder):
        assert_frame_equal(read_runs(folder)[expected.columns], expected, check_exact=True)
        assert (folder / "run/table.md").read_text() == (reference / "run/table.md").read_text()

    return check


def finished(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("records/*.json")}


def fork(folder):
    """`pairlab run` in a copy of this process, which spares it the import of Lightning."""

    def run():
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
        main(["run", f"out_dir={folder}", *GRID])

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    return process


def await_a_record(folder, is_alive):
    while not finished(folder):
        assert is_alive()
        time.sleep(0.01)


def resumes(folder, check):
    before = finished(folder)
    assert 0 < len(before) < RUNS
    sweep(folder, *GRID)
    assert before.items() <= finished(folder).items()
    check(folder)


@pytest.mark.parametrize(
    "how", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM], ids=lambda how: how.name
)
def test_a_stopped_sweep_resumes(tmp_path, same_as_undisturbed, how, capfd, monkeypatch):
    work = job.job

    def with_a_slow_last_run(config):  # On a busy machine the sweep could end before the signal.
        if config.file.endswith(f"{RUNS - 1}.job"):
            for _ in range(3000):
                time.sleep(0.01)
        work(config)

    with monkeypatch.context() as patch:
        patch.setattr(job, "job", with_a_slow_last_run)
        process = fork(tmp_path)
    await_a_record(tmp_path, process.is_alive)
    os.kill(process.pid, how)
    process.join()
    error = capfd.readouterr().err
    if how != signal.SIGKILL:
        assert process.exitcode == 128 + how and "resumes" in error and "Traceback" not in error
    resumes(tmp_path, same_as_undisturbed)


def test_ctrl_c_inside_a_progress_bar_does_not_hang(tmp_path, monkeypatch):
    def interrupted(_):
        tqdm.get_lock().acquire()
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(job, "job", interrupted)
    monkeypatch.setattr(tqdm, "_lock", threading.RLock(), raising=False)  # The usual one is shared.
    process = fork(tmp_path)
    process.join(60)
    process.kill()
    assert process.exitcode == 130


@pytest.mark.skipif(sys.platform != "linux", reason="finds the worker through /proc")
def test_a_killed_worker_loses_no_finished_run(tmp_path, same_as_undisturbed):
    joblib = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]
    process = start("run", f"out_dir={tmp_path}", *GRID, *joblib)
    await_a_record(tmp_path, lambda: process.poll() is None)
    tasks = Path(f"/proc/{process.pid}/task").glob("*/children")
    children = [pid for task in tasks for pid in task.read_text().split()]
    worker = next(p for p in children if "LokyProcess" in Path(f"/proc/{p}/cmdline").read_text())
    os.kill(int(worker), signal.SIGKILL)
    error = process.communicate()[1]
    assert process.returncode == 1 and "resumes" in error and "Traceback" not in error
    resumes(tmp_path, same_as_undisturbed)


def test_a_full_disk_leaves_no_partial_file(tmp_path, same_as_undisturbed, monkeypatch):
    write = Path.write_text

    def fill_up(path, text, **options):
        if len(finished(tmp_path)) < 2:
            return write(path, text, **options)
        write(path, text[: len(text) // 2], **options)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="No space left"):
        patch.setattr(Path, "write_text", fill_up)
        sweep(tmp_path, *GRID)
    assert not list(tmp_path.rglob("*.part")) and not (tmp_path / "run").exists()
    resumes(tmp_path, same_as_undisturbed)


def test_a_damaged_record_or_checkpoint_is_never_read(tmp_path, same_as_undisturbed):
    sweep(tmp_path, *GRID, "seed=0")
    for record in finished(tmp_path):
        checkpoint = Training(records.load(record)["config"]).checkpoint
        checkpoint.write_bytes(b"PK\x03\x04 cut short")
        record.write_bytes(record.read_bytes()[:-1])
    sweep(tmp_path, *GRID)
    same_as_undisturbed(tmp_path)
    assert not list(tmp_path.rglob("*.ckpt"))


def test_runs_whose_rows_never_arrive_are_named(tmp_path, monkeypatch):
    work = job.job
    monkeypatch.setattr(job, "job", lambda config: config.file.endswith("0.job") and work(config))
    with pytest.raises(SystemExit, match=r"(?s)1 run of 2 left no row.*head=cosine .*seed=1"):
        sweep(tmp_path, *TINY, "head=cosine", "seed=0,1")
    assert not (tmp_path / "run").exists()


def test_two_processes_share_one_folder(tmp_path, same_as_undisturbed, capfd):
    for process in [fork(tmp_path), fork(tmp_path)]:
        process.join()
        assert process.exitcode == 0
    assert capfd.readouterr().out.count((tmp_path / "run/table.md").read_text()) == 2
    assert len(finished(tmp_path)) == RUNS
    same_as_undisturbed(tmp_path)


@pytest.mark.skipif(not find_spec("submitit"), reason="needs the `slurm` extra")
def test_submitit_gives_the_same_rows_and_keeps_a_failed_jobs_log(tmp_path, same_as_undisturbed):
    # Its local executor starts a fresh process for each job, so there are few.
    one = ["seed=1", "head=role_bregman", "hydra/launcher=slurm_local"]
    with pytest.raises(SystemExit, match=r"1 run\(s\) failed(?s:.*)Their logs are in"):
        sweep(tmp_path, *GRID, *one, "data._target_=pairlab.data.readers.taxonomy.read,no.reader")
    assert len(list(tmp_path.glob("records/sweeps/*/.submitit/*/*.err"))) == 2
    resumes(tmp_path, same_as_undisturbed)


def without_a_network(home, *command):
    """Run Python where only loopback exists, and with what keeps Ray from asking who it is."""
    isolate = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*isolate, "true"]).returncode:
        pytest.skip("cannot make a private network here")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    own = {"HOME": str(home), "RAY_USAGE_STATS_ENABLED": "0", "PYTHONPATH": str(ROOT / "src")}
    command = [*isolate, sys.executable, *command]
    done = subprocess.run(
        command, env=os.environ | own, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(not find_spec("ray"), reason="needs the `ray` extra")
def test_a_private_ray_gives_the_same_rows(tmp_path, same_as_undisturbed):
    one = ["seed=1", "head=role_bregman", "hydra/launcher=ray_local"]
    without_a_network(tmp_path, "-m", "pairlab", "run", f"out_dir={tmp_path}", *GRID, *one)
    resumes(tmp_path, same_as_undisturbed)


def test_a_private_ray_is_told_to_keep_to_itself(tmp_path):
    before = dict(os.environ)
    with job.private_ray(tmp_path):  # No Ray starts here.
        assert Path("~/ray_bootstrap_config.yaml").expanduser().is_relative_to(tmp_path)
        assert Path("~/ray_bootstrap_config.yaml").expanduser().read_text() == "{}\n"
        assert os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] == "0"
        assert os.environ["RAY_USAGE_STATS_ENABLED"] == "0"
    assert dict(os.environ) == before


TWO_NODES = """
import os, sys
import ray
from ray.cluster_utils import Cluster
from pairlab.cli.sweep import main

cluster = Cluster()
try:
    for _ in range(2):
        cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1", include_dashboard=False)
    os.environ["RAY_ADDRESS"] = cluster.address
    main([*sys.argv[1:], "+hydra.launcher.ray.init._node_ip_address=127.0.0.1"])
    print("nodes:", sum(node["Alive"] for node in ray.nodes()))
finally:
    ray.shutdown()
    cluster.shutdown()
"""


@pytest.mark.skipif(not find_spec("ray"), reason="needs the `ray` extra")
def test_a_ray_cluster_of_two_nodes_gives_the_same_table(tmp_path, same_as_undisturbed):
    grid = [f"out_dir={tmp_path}", *GRID, "hydra/launcher=ray_cluster"]
    assert "nodes: 2" in without_a_network(tmp_path, "-c", TWO_NODES, *grid)
    same_as_undisturbed(tmp_path)


def test_wandb_works_offline_with_one_run_a_job(tmp_path, monkeypatch):
    monkeypatch.delenv("WANDB_API_KEY", raising=False)
    sweep(tmp_path, *TINY, "head=bilinear", "seed=0")  # This one then comes from its record.
    grid = [f"out_dir={tmp_path}", *TINY, "head=bilinear", "seed=0,1", "logger=wandb"]
    without_a_network(tmp_path, "-m", "pairlab", "run", *grid)
    assert len({path.name for path in tmp_path.rglob("run-*.wandb")}) == 2


@pytest.mark.parametrize(
    ("offline", "variables", "expected"),
    [
        ("true", {}, ("offline", "false")),
        ("false", {"WANDB_MODE": "offline"}, ("offline", "false")),
        ("false", {"PAIRLAB_OFFLINE": "1", "WANDB_MODE": "online"}, ("offline", "false")),
        ("false", {}, (None, None)),
    ],
)
def test_wandb_offline_reports_no_errors(tmp_path, monkeypatch, offline, variables, expected):
    def stand_in(node, **_):
        seen.append((node.get("mode"), os.environ.get("WANDB_ERROR_REPORTING")))
        return Mock()

    seen, config = [], settings("logger=wandb", f"logger.offline={offline}")
    monkeypatch.setattr(os, "environ", dict(variables))
    monkeypatch.setattr(build, "instantiate", stand_in)
    with logs.logger_for(config, tmp_path / "record.json"):
        assert seen == [expected]


def test_a_record_of_format_1_opens_whole():
    path = Path(__file__).with_name("record-1.json")
    assert records.load(path) == json.loads(path.read_text())
