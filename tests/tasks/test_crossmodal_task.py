from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import TINY, settings
from torch.testing import assert_close

from pairlab.common.errors import PairlabError
from pairlab.data.modalities import TwoModalities
from pairlab.data.splits import TEST, TRAIN, VAL
from pairlab.metrics.roc import auc, pauc, verification_rate
from pairlab.tasks import build
from pairlab.tasks.crossmodal.batches import CrossModalData
from pairlab.tasks.crossmodal.evaluate import sampling_errors
from pairlab.tasks.loop import train
from pairlab.tasks.tuning import apply

pytestmark = pytest.mark.filterwarnings("ignore:An FPR of", "ignore:Found in one modality")
WHOLE = {"val_share": 0, "test_share": 0}


@cache
def config(*overrides):
    return settings(*overrides, "trainer.max_steps=50")


def classes(count=6, each=20, dims=(7, 4), **options):
    rng, labels = np.random.default_rng(0), np.arange(count).repeat(each)
    x, y = (
        rng.normal(size=(count, dim))[labels] + 0.2 * rng.normal(size=(len(labels), dim))
        for dim in dims
    )
    return TwoModalities(x=x, y=y, x_labels=labels, y_labels=labels, **options)


def inputs(towers, part):
    return towers[0](part.x), towers[1](part.y)


def training_auc(task):
    scores, matches = task.scores(task.data.train)
    return auc(scores[matches], scores[~matches])


@pytest.mark.parametrize("method", ["auc", "pauc", "hinge", "balanced_hinge", "cca", "pls"])
def test_every_method_learns_and_is_rebuilt(method):
    chosen = config(f"method={method}")
    task, _ = train(chosen, classes())
    assert task.test().metrics["auc"] > 0.9
    head = build.instantiate(chosen["head"], **task.data.head_args)
    head.load_state_dict(task.head.state_dict())
    assert torch.equal(
        head.matrix(*inputs(task.data.towers, task.data.test)), task.scores(task.data.test)[0]
    )


def test_any_head_trains_on_modalities_of_two_widths():
    chosen = config("task=crossmodal", "head=mlp", "optimizer=adam", "optimizer.lr=0.02")
    assert train(chosen, classes())[0].test().metrics["auc"] > 0.9


def test_the_auc_loss_trains_the_directed_task():
    chosen = settings(*TINY, "loss=auc", "head=bilinear", "datamodule.in_batch=true")
    data = build.dataset(chosen)
    before = build.task(chosen, data).validate()["mean_acc"]
    assert train(chosen, data)[1] > before


def test_no_learning_needs_a_shared_space():
    with pytest.raises(PairlabError, match="Cosine learns nothing"):
        train(config("method=untrained"), classes(dims=(4, 4)))
    data = classes(dims=(4, 4), shared_space=True)
    task, _ = train(config("method=untrained"), replace(data, y=2 * data.x + 1))
    assert task.test().metrics["auc"] > 0.9


def test_cca_by_label_equals_cca_of_every_matching_pair():
    task, _ = train(config("method=cluster_cca"), classes(paired=True))
    part = task.data.train
    (x, y), (i, j) = inputs(task.data.towers, part), task.scores(part)[1].nonzero().T
    spelled_out = build.instantiate(config("method=cluster_cca")["head"], **task.data.head_args)
    expected = spelled_out.fit(x[i], y[j]).matrix(x, y)
    assert_close(task.scores(part)[0], expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize("batch_size", [8, 1])
def test_three_positives_among_200_pairs_are_learned(batch_size):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(10, 8)), rng.normal(size=(20, 8))
    data = TwoModalities(x=x, y=y, x_labels=np.arange(10), y_labels=np.arange(7, 27), **WHOLE)
    chosen = apply(config("method=auc"), {"datamodule.batch_size": batch_size})
    task, _ = train(chosen, data)
    assert task.scores(task.data.train)[1].sum() == 3 and training_auc(task) > 0.97
    with pytest.raises(PairlabError, match="no positive pair"):
        replace(data, y_labels=np.arange(10, 30))


def test_a_batch_of_one_has_both_kinds_of_pair():
    module = CrossModalData(classes(), 0, batch_size=1)
    batches = [module.batch(np.random.default_rng(step)) for step in range(20)]
    assert all(len(batch["pos"]) and len(batch["neg"]) for batch in batches)


@pytest.mark.parametrize("components", [64, None])
@pytest.mark.parametrize("method", ["auc", "cca"])
def test_few_rows_with_a_constant_and_a_duplicated_feature(method, components):
    data = classes(count=4, each=5, dims=(50, 50), **WHOLE)
    for rows in (data.x, data.y):
        rows[:, 0], rows[:, 1] = 0.1, rows[:, 2]
    changes = {"datamodule.components": components, "datamodule.standardize": True}
    task, _ = train(apply(config(f"method={method}"), changes), data)
    assert training_auc(task) > 0.95
    assert method == "cca" or torch.linalg.eigvalsh(task.head.metric.double())[0] > 0


def test_the_diagonal_is_no_self_pair():
    batch = CrossModalData(classes(count=4, each=1, **WHOLE), 0).batch(np.random.default_rng(0))
    assert (len(batch["pos"]), len(batch["neg"])) == (4, 12)


def test_nan_in_features_or_weights_is_named():
    data = classes()
    task = build.task(config("method=auc"), data)
    task.head.metric.data[0, 0] = torch.nan
    with pytest.raises(PairlabError, match=r"'head\.metric' hold NaN"):
        task.test()
    data.y[3, 1] = np.nan
    with pytest.raises(PairlabError, match="features of y hold NaN or infinity in row 3"):
        replace(data)


def test_an_identity_with_one_modality_is_named():
    with pytest.warns(UserWarning, match="one modality only.*'c'"):
        TwoModalities(x=np.eye(3), y=np.eye(2), x_labels=[*"abc"], y_labels=[*"ab"])


@given(st.integers(0, 50), st.integers(8, 30), st.integers(1, 3))
def test_splits_share_no_identity_and_tuning_never_meets_a_test_item(seed, count, each):
    data = classes(count, each)
    x_parts, y_parts = data.split(seed)
    people = [set(data.x_labels[x_parts == part]) for part in (TRAIN, VAL, TEST)]
    assert np.array_equal(x_parts, y_parts)
    assert min(map(len, people)) >= 2 and sum(map(len, people)) == count
    assert np.array_equal(x_parts == VAL, data.split(0)[0] == VAL)


def test_paired_rows_move_together_and_seeds_redraw_them():
    data = classes(paired=True)
    x_parts, y_parts = data.split(0)
    assert np.array_equal(x_parts, y_parts) and not np.array_equal(x_parts, data.split(1)[0])
    assert np.bincount(data.x_labels[x_parts == TEST]).tolist() == [5] * 6


def test_preprocessing_sees_training_rows_only():
    data = classes(dims=(4, 4), shared_space=True)
    held_out = data.split(0)[0] != TRAIN
    spoiled = replace(data, x=data.x + 100 * held_out[:, None])
    first, second = (CrossModalData(d, 0, standardize=True, whiten=1) for d in (data, spoiled))
    assert_close(
        *(inputs(module.towers, module.train) for module in (first, second)), rtol=0, atol=0
    )


def test_too_few_labels_are_refused_before_training():
    with pytest.raises(PairlabError, match="training part has no negative pair"):
        CrossModalData(classes(count=3, each=1), 0)


@pytest.mark.parametrize("ratio", [1, 50])
def test_imbalance_sets_the_ratio_of_the_training_pairs(ratio):
    module = CrossModalData(classes(each=60), 0, imbalance=ratio)
    rows = np.arange(len(module.train.x))
    pairs = module.pairs(rows, rows)
    assert len(pairs["neg"]) / len(pairs["pos"]) == pytest.approx(ratio, rel=0.1)


def test_the_traced_objective_falls_and_survives_a_resume(tmp_path, monkeypatch):
    chosen = apply(config("method=solver_step_10"), {"checkpoint_seconds": 0})
    whole = train(chosen, classes())[0]

    def fail(task, *_):
        if task.global_step == 30:
            raise InterruptedError

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(type(whole), "on_before_backward", fail)
        train(chosen, classes(), checkpoint=tmp_path / "run.ckpt")
    assert (tmp_path / "run.ckpt").exists()
    resumed = train(chosen, classes(), checkpoint=tmp_path / "run.ckpt")[0].trace
    assert whole.trace["step"] == [0, 25, 50] == resumed["step"]
    assert whole.trace["objective"] == resumed["objective"]
    assert whole.trace["objective"][-1] < whole.trace["objective"][0] / 2


def test_the_sampling_errors_match_the_spread_over_fresh_test_sets():
    rng, values, variances = np.random.default_rng(0), [], []
    labels, units = np.arange(120) % 4, (np.arange(120),) * 2
    matches = labels[:, None] == labels
    for _ in range(60):
        x, y = np.eye(4)[labels] + 0.45 * rng.normal(size=(2, 120, 4))
        scores = -x @ y.T
        pos, neg = scores[matches], scores[~matches]
        values.append([auc(pos, neg), pauc(pos, neg), verification_rate(pos, neg)])
        parts = sampling_errors(scores, matches, units, 0.1)
        variances.append(
            [20 * np.var(parts[name], ddof=1) for name in ("auc", "pauc", "vr_at_1e-3")]
        )
    ratios = np.sqrt(np.mean(variances, 0)) / np.std(values, 0)
    assert ratios == pytest.approx(1, abs=0.35)
    hits = matches[np.arange(120), scores.argmin(1)]
    assert parts["rank1"] == pytest.approx((hits - hits.mean()).reshape(6, 20).sum(0) / 120)


def test_the_unit_of_sampling_is_the_person_or_the_item():
    people, items = CrossModalData(classes(30, 2), 0), CrossModalData(classes(paired=True), 0)
    np.testing.assert_equal(people.test_units(), people.test[2:])
    np.testing.assert_equal(items.test_units(), items.test[:2])
