"""`data=file`, `save_models` and the logs of cached runs."""

import os

import numpy as np
import pandas as pd
import pytest
from safetensors.torch import load_file
from support import TINY, settings, sweep

import pairlab
from pairlab.data.readers import taxonomy
from pairlab.experiments import run
from pairlab.homogeneous import Linear
from pairlab.metrics import d_acc
from pairlab.tasks import build


def points(path, seed=0):
    labels = np.arange(200) % 2
    x = np.random.default_rng(seed).normal(size=(200, 3)) + 4 * labels[:, None] - 2
    frame = pd.DataFrame(x, columns=[*"xyz"]).assign(label=labels)
    frame.rename("p{}".format).to_csv(path, index_label="id")
    return path


def test_a_saved_run_gives_its_rows_metric(tmp_path):
    assert "model" not in (cached := sweep(tmp_path, *TINY, "head=bilinear"))
    runs = sweep(tmp_path, *TINY, "head=bilinear", "save_models=true")
    model, data = pairlab.load(runs.model[0]), build.dataset(settings(*TINY))
    scores = model.score(np.array(data.texts)[data.test.pairs].tolist())
    assert d_acc(scores.score, scores.reverse_score) == pytest.approx(runs.d_acc[0])
    assert runs.mrr.equals(cached.mrr) and len(model.rank("a new term")) == 10


def test_pairs_from_a_file_which_may_change(tmp_path):
    path, found = tmp_path / "pairs.csv", []
    for size in (100, 200):
        pd.DataFrame(taxonomy.edges()[:size], columns=["child", "parent"]).to_csv(path, index=False)
        grid = ["+experiment=quick_divergence", "head=bilinear", "seed=0", "save_models=true"]
        runs = sweep(tmp_path, *grid, *TINY, "data=file", f"data.path={path}")
        found.append(len(pairlab.load(runs.model[0]).items))
    assert found == [101, 201] and runs.note[0] == "Read from pairs.csv."


@pytest.mark.parametrize("named", ["data=taxonomy,{}", "data=taxonomy,file data.path={}"])
def test_a_file_runs_beside_a_public_set(tmp_path, named):
    path = tmp_path / "pairs.csv"
    pd.DataFrame(taxonomy.edges()[:100], columns=["a", "b"]).to_csv(path, index=False)
    own = [*named.format(path).split(), "data.source=a", "data.target=b"]
    runs = sweep(tmp_path, *TINY, "head=cosine", *own)
    assert runs["note"].str.contains("pairs.csv").tolist() == [False, True]
    assert runs["changed"].str.contains("data.source").tolist() == [False, True]


@pytest.mark.parametrize("task", ["similarity", "crossmodal"])
def test_labelled_tables_from_files(tmp_path, task):
    a, b = points(tmp_path / "a.csv"), points(tmp_path / "b.csv", seed=1)
    chosen = {
        "similarity": ["task=similarity", "head=siamese", f"data.path={a}", "optimizer.lr=0.01"],
        "crossmodal": ["method=cca", "tune=null", f"data.path=[{a},{b}]"],
    }
    runs = sweep(tmp_path, "data=file", *chosen[task], "trainer.max_steps=20", "save_models=true")
    scores = pairlab.load(runs.model[0]).score([("p0", "p2"), ("p0", "p1")])
    assert runs.auc[0] > 0.95 and scores.probability[0] > 0.5 > scores.probability[1]


def test_the_margin_task_reads_a_file_and_keeps_its_weights(tmp_path):
    chosen = ["task=margin", "head=linear_net", "trainer.max_steps=1", "save_models=true"]
    runs = sweep(tmp_path, *chosen, "data=file", f"data.path={points(tmp_path / 'a.csv')}")
    (network := Linear([3])).load_state_dict(load_file(runs.model[0]))
    assert network.layers[1].weight.norm().item() == pytest.approx(runs.norm[0], rel=1e-5)
    assert runs.test_acc[0] > 0.95


def test_a_cached_run_is_logged_as_a_fresh_one_is(tmp_path):
    config = settings(*TINY, "head=bilinear", f"out_dir={tmp_path / 'fresh'}")
    run.run(config)
    cached = config | {"out_dir": str(tmp_path / "cached")}
    for changes in ({"logger": {}}, {}, {}):
        run.run(cached | changes)
    fresh, replayed = (pd.read_csv(path) for path in tmp_path.rglob("metrics.csv"))
    pd.testing.assert_frame_equal(fresh, replayed)
    assert fresh.loss.count() == 2 and "WANDB_SILENT" not in os.environ
