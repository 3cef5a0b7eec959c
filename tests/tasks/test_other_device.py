"""A step on PyTorch's meta device, which stands in for a GPU.

It holds no values and does no arithmetic with tensors on the CPU. So a step that passes reads no
result back, and mixes no devices in its sums and products.
"""

from contextlib import nullcontext

import numpy as np
import pytest
import torch
from support import TINY, settings

from pairlab.tasks import build

SIMILARITY = ["task=similarity", "data=synthetic"]


@pytest.mark.parametrize(
    "overrides",
    [
        [*TINY, "head=role_bregman"],
        [*TINY, "head=poincare", "datamodule.negatives=3"],
        [*TINY, "head=mlp", "datamodule.in_batch=true", "loss=softmax"],
        [*SIMILARITY, "head=structured"],
        [*SIMILARITY, "head=siamese", "loss=pair_logistic"],
    ],
)
def test_a_step_stays_on_the_tasks_device(overrides, monkeypatch):
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # Meta has none.
    config = settings(*overrides)
    task = build.task(config, build.dataset(config)).to("meta")
    batch = task.transfer_batch_to_device(task.data.batch(np.random.default_rng(0)), task.device, 0)
    task.training_step(batch).backward()
    assert {weight.grad.device.type for weight in task.parameters()} == {"meta"}
