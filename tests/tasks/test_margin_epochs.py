import copy
import math

import numpy as np
import pytest
import torch
from support import need, settings
from torch import nn
from torch.nn.functional import cross_entropy

from pairlab.data.classes import Multiclass
from pairlab.data.readers import mnist
from pairlab.homogeneous import PooledCNN, find_degree, l2_robustness
from pairlab.homogeneous.measure import flatten, layer_norms
from pairlab.tasks import build
from pairlab.tasks.loop import train
from pairlab.tasks.tuning import apply

LABELS = np.arange(12) % 3
RNG = np.random.default_rng(0)
IMAGES = RNG.random((3, 1, 4, 4))[LABELS] + RNG.random((12, 1, 4, 4)) / 4
DATA = Multiclass(train_x=IMAGES, train_y=LABELS, test_x=IMAGES, test_y=LABELS, train_size=12)


def config(loss_based, epochs, lr):
    small = {"head.filters": [4, 8], "head.width": 16, "datamodule.batch_size": 6}
    small |= {"task.loss_based": loss_based, "trainer.max_steps": epochs, "optimizer.lr": lr}
    return apply(settings("+experiment=margin_mnist"), small | {"checkpoint_seconds": 0})


def test_the_config_holds_the_papers_size_and_network():
    full = settings("+experiment=margin_mnist")
    assert (full["data"]["train_size"], full["trainer"]["max_steps"]) == (60_000, 10_000)
    net = build.instantiate(full["head"], shape=(1, 28, 28), classes=10)
    assert len(flatten(net.parameters())) == 26 * 32 + 9 * 32 * 64 + 49 * 64 * 1024 + 1024 * 10
    # He's variance of 2 / inputs gives each unit a squared norm of 2.
    assert np.square(layer_norms(net)) == pytest.approx([64, 128, 2048, 20], rel=0.1)
    assert find_degree(PooledCNN((1, 4, 4), 3, (4, 8), 16), torch.tensor(IMAGES)) == 4


@pytest.mark.parametrize(("loss_based", "lr"), [(False, 0.01), (True, 2.0)])
def test_epochs_follow_the_schedule_as_plainly_written(loss_based, lr):
    chosen = config(loss_based, 4, lr)
    start = build.task(chosen, DATA)
    net, (x, y), tried = start.head, start.data.train, 0
    for epoch in range(4):
        rng, before = np.random.default_rng([0, epoch]), cross_entropy(net(x), y).item()
        while True:
            trial, tried = copy.deepcopy(net), tried + 1
            sgd = torch.optim.SGD(trial.parameters(), lr / before if loss_based else lr)
            for rows in rng.permutation(12).reshape(2, 6):
                sgd.zero_grad()
                cross_entropy(trial(x[rows]), y[rows]).backward()
                sgd.step()
            if not loss_based or cross_entropy(trial(x), y) <= before:
                break
            lr /= 2 ** (1 / 10)
        net = trial
        if loss_based:
            lr *= 2 ** (1 / 5)
    task, _ = train(chosen, DATA)
    assert task.tried == tried and (tried > 4) == loss_based
    torch.testing.assert_close(task.head.state_dict(), net.state_dict(), atol=1e-4, rtol=0)


def test_the_loss_falls_below_the_smallest_float_and_a_resumed_run_is_the_same(tmp_path):
    chosen, path = config(True, 12, 0.1), tmp_path / "run.ckpt"
    whole, resumed = (train(chosen, DATA, checkpoint=path)[0] for _ in range(2))
    assert torch.load(path)["global_step"] == 10
    np.testing.assert_equal(vars(whole.test()), vars(resumed.test()))

    whole.head.layers[-1].weight.data *= 1e4
    before = whole.log_loss = whole._log_training_loss()
    sgd = torch.optim.SGD(whole.head.parameters(), 1e-9)
    whole._loss_based_epoch(sgd, np.random.default_rng(0))
    assert -math.inf < whole.log_loss < before < math.log(5e-324)


def test_the_attack_finds_a_linear_models_nearest_class():
    model, x = nn.Linear(5, 4).double(), torch.randn(30, 5, dtype=torch.float64)
    with torch.no_grad():
        logits = model(x)
        y = logits.argmax(1)
        lengths = (model.weight[y, None] - model.weight).norm(dim=2)
        exact = ((logits.amax(1, True) - logits) / lengths).nan_to_num(math.inf).amin(1)
    y[0], exact[0] = (y[0] + 1) % 4, 0
    torch.testing.assert_close(l2_robustness(model, x, y), exact, atol=1e-5, rtol=0)


def test_mnist_as_it_ships():
    need(mnist.SOURCE)
    data = mnist.read(1000)
    assert data.train_x.shape == (60_000, 1, 28, 28) and data.train_x.max() == 1
    assert data.test_y[:5].tolist() == [7, 2, 1, 0, 4] and "subset" in data.note
