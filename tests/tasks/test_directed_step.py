"""The directed task's step, against the loss written out with every pair scored on its own."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from support import TINY, settings
from torch.testing import assert_close

from pairlab.heads import Mahalanobis, RoleBregman
from pairlab.losses import ranking_loss
from pairlab.tasks import build

HEADS = ["role_bregman", "shared_bregman", "bregman", "mlp", "order", "poincare", "generality"]


@pytest.fixture(scope="module")
def data():
    """The taxonomy, with some pairs labelled as unrelated."""
    taxonomy = build.dataset(settings(*TINY))
    unrelated = np.random.default_rng(0).choice(taxonomy.train.pool, (50, 2))
    return replace(taxonomy, train=replace(taxonomy.train, unrelated=unrelated))


def task_for(data, head, **batches):
    config = settings(*TINY, f"head={head}")
    config["datamodule"] |= {"batch_size": 24, **batches}
    config["task"] |= {"alpha": 0.3, "direction_margin": 2.0}
    return build.task(config, data).double()


def plain_loss(task, batch):
    def d(sources, targets):
        x, y = np.broadcast_arrays(sources, targets)
        return task.head(*(task.scorer.source(ids.ravel()) for ids in (x, y))).view(x.shape)

    x, columns = batch["sources"], batch["targets"]
    y = columns[: len(x)]
    negatives = columns[None] if task.data.in_batch else columns[len(x) :].reshape(len(x), -1)
    loss = task.loss(d(x, y), d(x[:, None], negatives).masked_fill(batch["masked"], torch.inf))
    if not task.head.symmetric:
        one_way = batch["one_way"]
        loss = loss + 0.3 * ranking_loss(d(x, y)[one_way], d(y, x)[one_way], 2.0)
    if "unrelated" in batch:
        loss = loss + task.loss(d(x, y), d(*batch["unrelated"].T))
    return loss


def assert_is_plain(task, batch):
    both, weights = (task.training_step(batch), plain_loss(task, batch)), [*task.parameters()]
    assert_close(*both)
    assert_close(*(torch.autograd.grad(loss, weights) for loss in both))


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize(
    "batches", [{}, {"negatives": 3, "unrelated": True}, {"in_batch": True, "unrelated": True}]
)
def test_the_step_has_the_plain_loss_and_gradients(data, head, batches):
    task = task_for(data, head, **batches)
    batch = task.data.batch(np.random.default_rng(0))
    batch["one_way"][::2] = False
    assert_is_plain(task, batch)


def test_the_backward_pass_shrinks_with_the_active_hinges_down_to_none(data):
    task, rows = task_for(data, "role_bregman"), []
    batch = task.data.batch(np.random.default_rng(0))
    adam = torch.optim.Adam(task.parameters(), 0.003)
    task.head.source.register_forward_hook(
        lambda _, x, u: rows.append(len(u)) if u.requires_grad else None
    )
    counts = []
    for _ in range(60):
        assert_is_plain(task, batch)
        adam.zero_grad()
        task.training_step(batch).backward()
        adam.step()
        counts.append(rows[-1])
        if not counts[-1]:
            break
    assert counts[0] > 2 * counts[-2] and counts[-1] == 0
    assert all(not weight.grad.any() for weight in task.parameters())


def test_each_distinct_item_is_encoded_once(data):
    task, rows = task_for(data, "order"), []
    task.head.project.register_forward_hook(lambda _, x, u: rows.append(len(u)))
    batch = task.data.batch(np.random.default_rng(0))
    task.training_step(batch)
    assert rows == [len(np.union1d(batch["sources"], batch["targets"]))]


def test_a_subclass_trains_with_its_own_roles(data):
    class Shifted(Mahalanobis):
        def encode_target(self, y):
            return super().encode_target(y + 1)

    task = task_for(data, "mahalanobis")
    task.scorer.head = Shifted(32).double()
    assert_is_plain(task, task.data.batch(np.random.default_rng(0)))


def test_a_subclass_with_batch_statistics_sees_each_batch_once(data):
    class Normed(RoleBregman):
        def __init__(self, dim):
            super().__init__(dim)
            self.source = torch.nn.Sequential(self.source, torch.nn.BatchNorm1d(128))

    task = task_for(data, "role_bregman")
    task.scorer.head = Normed(32).double()
    task.training_step(task.data.batch(np.random.default_rng(0)))
    assert task.head.source[1].num_batches_tracked == 1
