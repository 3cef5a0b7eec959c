"""What the framework adds to training."""

from collections.abc import Iterator

import numpy as np
import torch
from pytorch_metric_learning.losses import SupConLoss

from benchmarks.common import Row, at_most, race
from pairlab.heads import Cosine
from pairlab.losses import softmax_loss
from pairlab.tasks import build
from pairlab.tasks.loop import threads, train

STEPS, BATCH = 300, 256


def run() -> Iterator[Row]:
    yield whole_run()
    yield contrastive_step()


def whole_run() -> Row:
    # Both sides validate before the first step and after the last.
    overrides = [f"trainer.max_steps={STEPS}", f"datamodule.round_steps={STEPS}", "encoder=hashing"]
    settings = build.resolve(build.compose(overrides))
    data = build.dataset(settings)

    def bare() -> torch.nn.Module:
        task = build.task(settings, data)
        optimizer = task.configure_optimizers()
        with torch.no_grad():
            task.validate()
        for step in range(STEPS):
            loss = task.training_step(task.data.batch(np.random.default_rng([0, step])))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        with torch.no_grad():
            task.validate()
        return task.head

    def ours() -> torch.nn.Module:
        return train(settings, data)[0].head

    with threads(settings["threads"]):
        torch.testing.assert_close(ours().state_dict(), bare().state_dict())
        times = race(ours, bare, repeats=7)
    return at_most(f"A training run, {STEPS} steps", "the same in a bare PyTorch loop", *times, 1.1)


def contrastive_step() -> Row:
    torch.manual_seed(0)
    project, head, peer = torch.nn.Linear(384, 128), Cosine(128), SupConLoss(temperature=0.1)
    x, y, labels = torch.randn(BATCH, 384), torch.randn(BATCH, 384), torch.arange(BATCH)
    own, optimizer = torch.eye(BATCH, dtype=torch.bool), torch.optim.SGD(project.parameters(), 0)

    def ours() -> torch.Tensor:
        scores = head.matrix(project(x), project(y))
        return softmax_loss(scores.diagonal(), scores.masked_fill(own, torch.inf), 0.1)

    def theirs() -> torch.Tensor:
        return peer(project(x), labels, ref_emb=project(y), ref_labels=labels.clone())

    def steps(loss):
        for _ in range(100):
            optimizer.zero_grad()
            loss().backward()
            optimizer.step()

    torch.testing.assert_close(ours(), theirs())
    times = race(lambda: steps(ours), lambda: steps(theirs))
    beside = "pytorch-metric-learning's `SupConLoss`"
    return at_most("100 contrastive steps, batch 256", beside, *times, 1)
