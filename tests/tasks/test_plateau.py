"""With `plateau`, the validation scores set the learning rate and the end of a run."""

import pytest
from support import TINY, settings

from pairlab.tasks import build
from pairlab.tasks.directed.task import DirectedTask
from pairlab.tasks.loop import train


def rates_under(scores, monkeypatch, *overrides):
    """The learning rate of each round, and the best score, if validation gives these scores."""
    scores, rates = iter(scores), []

    def validate(task):
        if task._trainer:
            rates.append(task.trainer.optimizers[0].param_groups[0]["lr"])
        return {"mrr": next(scores)}

    monkeypatch.setattr(DirectedTask, "validate", validate)
    usual = ["head=bilinear", "optimizer.lr=0.016", "trainer.max_steps=99", "task.monitor=mrr"]
    config = settings(*TINY, *usual, "datamodule.round_steps=1", "task.patience=4", *overrides)
    return rates, train(config, build.dataset(config))[1]


def test_the_rate_falls_at_each_stall_and_tiny_gains_do_not_prolong_the_run(monkeypatch):
    scores = [0.0, 0.3, 0.3, 0.2, 0.4, 0.4001, 0.4002, 0.4003, 0.4004, 0.9]
    rates, best = rates_under(scores, monkeypatch, "task.plateau=true")
    assert rates == pytest.approx([0.016] * 3 + [0.004] * 3 + [0.001] * 2) and best == 0.4004


@pytest.mark.parametrize(("plateau", "best"), [(True, 0.7), (False, 0.55)])
def test_a_good_start_may_get_worse_before_it_gets_better(monkeypatch, plateau, best):
    scores = [0.55, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.6, 0.6, 0.6, 0.6]
    assert rates_under(scores, monkeypatch, f"task.plateau={plateau}")[1] == best
