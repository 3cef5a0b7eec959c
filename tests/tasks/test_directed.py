from dataclasses import replace

import numpy as np
import pytest
import torch
from support import TINY, settings

from pairlab.common.errors import PairlabError
from pairlab.data.pairs import Split, from_splits
from pairlab.tasks import build
from pairlab.tasks.callbacks import Checkpoints
from pairlab.tasks.directed.task import DirectedTask
from pairlab.tasks.loop import train


def on_a_line(train, val, test):
    """Items 0 to 4 stand at 0 to 4."""
    splits = [Split(np.array(pairs).reshape(-1, 2), np.arange(5)) for pairs in (train, val, test)]
    return from_splits(splits, 5, features=np.arange(5, dtype=np.float32)[:, None])


def measured(task):
    with torch.no_grad():
        return task.test().metrics


@pytest.fixture(scope="module")
def taxonomy():
    return build.dataset(settings(*TINY))


def test_answers_from_other_splits_are_filtered_from_the_ranking():
    config = settings("head=euclidean")
    assert measured(build.task(config, on_a_line([0, 1], [0, 2], [0, 3])))["mrr"] == 1
    assert measured(build.task(config, on_a_line([4, 1], [4, 2], [0, 3])))["mrr"] == 1 / 3


def test_no_related_pair_is_refused_before_training():
    with pytest.raises(PairlabError, match="train split has no related pair"):
        build.task(settings(), on_a_line([], [0, 2], [0, 3]))


def test_nan_among_the_features_is_named(taxonomy):
    features, item = taxonomy.features.copy(), taxonomy.test.pairs[0, 0]
    features[item, 3] = np.nan
    with pytest.raises(PairlabError, match=f"features of item '{taxonomy.texts[item]}' hold NaN"):
        measured(build.task(settings(*TINY), replace(taxonomy, features=features)))


def test_nan_among_the_weights_is_named(taxonomy):
    task = build.task(settings(*TINY), taxonomy)
    task.head.source.weight.data[0, 0] = torch.nan
    with pytest.raises(PairlabError, match=r"weights 'head\.source\.weight' hold NaN"):
        measured(task)


def test_the_step_is_the_papers_loss(taxonomy):
    task = build.task(settings(*TINY, "task.alpha=0.3", "task.direction_margin=2.0"), taxonomy)
    batch = task.data.batch(np.random.default_rng(0))
    batch["one_way"][::2] = False
    x, (y, corrupted) = (
        task.scorer.source(batch["sources"]),
        task.scorer.source(batch["targets"]).chunk(2),
    )
    d = task.head
    ranking = (1 + d(x, y) - d(x, corrupted)).relu()[~batch["masked"][:, 0]].mean()
    direction = (2 + d(x, y) - d(y, x)).relu()[batch["one_way"]].mean()
    torch.testing.assert_close(task.training_step(batch), ranking + 0.3 * direction)


def test_it_learns_and_keeps_its_best_weights(taxonomy):
    config = settings(*TINY, "trainer.max_steps=45", "optimizer.lr=0.01", "head=bilinear")
    untrained = build.task(config, taxonomy).validate()["mean_acc"]
    task, best = train(config, taxonomy)
    assert task.validate()["mean_acc"] == best > untrained + 0.15


def test_mixed_precision_scores_in_float32(taxonomy):
    task = build.task(settings(*TINY, "datamodule.in_batch=true"), taxonomy)
    seen = []
    task.loss = lambda pos, neg: seen.extend([pos.dtype, neg.dtype]) or pos.sum()
    with torch.autocast("cpu", torch.bfloat16):
        task.training_step(task.data.batch(np.random.default_rng(0)))
    assert seen == [torch.float32] * 2


def test_a_run_resumes_in_the_middle(taxonomy, tmp_path, monkeypatch):
    config = settings(*TINY, "trainer.max_steps=12", "checkpoint_seconds=0", "task.patience=null")
    whole, _ = train(config, taxonomy)
    save, step, steps = Checkpoints.on_train_epoch_start, DirectedTask.training_step, []

    def save_then_stop(self, trainer, task):
        save(self, trainer, task)
        if trainer.global_step == 6:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoints, "on_train_epoch_start", save_then_stop)
        train(config, taxonomy, checkpoint=tmp_path / "run.ckpt")
    monkeypatch.setattr(DirectedTask, "training_step", lambda t, b: steps.append(1) or step(t, b))
    resumed, _ = train(config, taxonomy, checkpoint=tmp_path / "run.ckpt")
    assert len(steps) == 6
    torch.testing.assert_close(resumed.head.state_dict(), whole.head.state_dict(), atol=0, rtol=0)
