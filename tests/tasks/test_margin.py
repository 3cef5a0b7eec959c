import math

import numpy as np
import pytest
import torch
from support import need, settings, sweep

from pairlab.common.errors import PairlabError
from pairlab.data.classes import Binary
from pairlab.data.readers import binary, fashion
from pairlab.homogeneous import hard_margin
from pairlab.tasks import build
from pairlab.tasks.loop import train
from pairlab.tasks.margin.batches import BinaryData
from pairlab.tasks.margin.evaluate import Trajectory

SMALL = [
    "task=margin",
    "data=separable",
    "datamodule.train_size=20",
    "datamodule.round_steps=1",
    "task.attacked=10",
    "task.steps_per_batch=50",
    "trainer.max_steps=4",
]


def outcome(*overrides, checkpoint=None):
    config = settings(*SMALL, *overrides)
    task, _ = train(config, build.dataset(config), checkpoint=checkpoint)
    with torch.no_grad():
        return task.test()


@pytest.mark.parametrize("loss", ["exponential", "logistic"])
def test_the_flow_raises_the_smoothed_margin_of_a_smooth_network(loss):
    result = outcome("head=smooth_net", "optimizer=flow", f"loss={loss}")
    metrics, curve = result.metrics, result.curves["training"]
    assert metrics["steps"] == 200 and metrics["falls"] == 0
    assert metrics["margin"] > metrics["smoothed_margin"] > 0
    undefined = [step < metrics["fit_step"] for step in curve["step"]]
    assert any(undefined) and np.isnan(curve["smoothed_margin"]).tolist() == undefined


def test_a_linear_model_nears_the_svm_at_the_predicted_rates():
    metrics = outcome("head=linear_net", "optimizer=flow", "trainer.max_steps=16").metrics
    assert 0.99 < metrics["svm_ratio"] <= 1
    assert (metrics["norm_exponent"], metrics["loss_exponent"]) == pytest.approx((1, 0), abs=0.1)
    assert metrics["kkt_residual"] < metrics["kkt_residual_at_fit"] / 5


@pytest.mark.parametrize("optimizer", ["flow", "constant", "loss_based"])
def test_a_resumed_run_is_the_same_run(optimizer, tmp_path):
    same = ["head=relu_net", f"optimizer={optimizer}", "checkpoint_seconds=0"]
    config, path = settings(*SMALL, *same), tmp_path / "run.ckpt"
    config["trainer"]["max_epochs"] = 3  # The checkpoint is from the start of the third.
    train(config, build.dataset(config), checkpoint=path)
    assert torch.load(path)["trajectory"]["last"][0] == 100
    np.testing.assert_equal(vars(outcome(*same, checkpoint=path)), vars(outcome(*same)))


def test_data_that_is_never_separated_says_so(tmp_path, capsys):
    overrides = ["head=linear_net", "data.flipped=0.5", "datamodule.train_size=100"]
    run = sweep(tmp_path, *(o for o in SMALL if "train_size" not in o), *overrides).iloc[0]
    assert run["margin"] < 0 and run[["smoothed_margin", "svm_margin", "fit_step"]].isna().all()
    assert "never separated" in capsys.readouterr().out


def test_falls_are_counted_from_the_fit():
    trajectory = Trajectory(torch.zeros(1))
    for smoothed in (math.nan, math.nan, 1.0, 2.0, 1.8, 1.5, 1.9, 3.0):
        trajectory.add(torch.zeros(1), 0.0, smoothed)
    assert (trajectory.fit_step, trajectory.falls, trajectory.largest_fall) == (3, 2, 0.25)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("optimizer=adam", "needs optimizer"),
        ("loss=ranking", "needs loss"),
        ("loss.name=hinge", "choose exponential"),
        ("datamodule.train_size=9999", "train_size is 9999"),
    ],
)
def test_bad_settings_are_refused(override, message):
    with pytest.raises(PairlabError, match=message):
        outcome("head=linear_net", override)


def test_bad_data_is_refused():
    x = np.ones((3, 2))
    with pytest.raises(PairlabError, match="±1 or two classes"):
        BinaryData(Binary(train_x=x, train_y=[0, 1, 1], test_x=x, test_y=[0, 1, 2]), 0, 3, 3)
    with pytest.raises(PairlabError, match="NaN"):
        BinaryData(Binary(train_x=x * np.nan, train_y=[1] * 3, test_x=x, test_y=[1] * 3), 0, 3, 3)
    with pytest.raises(PairlabError, match="±1 or two classes"):
        binary.fashion_classes([1, 2, 3])


def test_generated_data_has_its_gap_and_the_seed_draws_from_it():
    data = binary.separable(gap=0.2)
    assert 0.2 <= hard_margin(torch.from_numpy(data.train_x), data.train_y) < 0.21
    first, again, other = (BinaryData(data, seed).train[0] for seed in (0, 0, 1))
    assert torch.equal(first, again) and not torch.equal(first, other)


def test_fashion_pairs_match_exactly_when_their_classes_do():
    need(fashion.SOURCE)
    images, pairs = binary.fashion_classes([7, 9]), binary.fashion_matches([7, 9])
    label = {x.tobytes(): y for x, y in zip(images.test_x, images.test_y, strict=True)}
    same = [label[a.tobytes()] == label[b.tobytes()] for a, b in pairs.test_x]
    assert same == (pairs.test_y > 0).tolist() and pairs.test_y.sum() == 0
    assert not any(np.array_equal(a, b) for a, b in pairs.test_x)


def test_without_kinks_the_two_kkt_residuals_agree():
    metrics = outcome("head=smooth_net", "optimizer=flow", "trainer.max_steps=8").metrics
    assert metrics["path_residual"] == pytest.approx(metrics["kkt_residual"], rel=0.2)
