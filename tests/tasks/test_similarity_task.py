from itertools import combinations

import numpy as np
import pytest
import torch
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from support import settings

from pairlab.common.errors import PairlabError
from pairlab.data import synthetic
from pairlab.data.labels import Items, LabelledData
from pairlab.papers.similarity import checks
from pairlab.tasks import build
from pairlab.tasks.loop import train

SMALL = ["task=similarity", "datamodule.batch_size=48", "optimizer.lr=0.01", "task.val_items=300"]
DATA = synthetic.clusters(0.3, 3, dim=3, spread=0.0, train=1000, val=150, test=200)


def fit(data, *overrides):
    task, _ = train(settings(*SMALL, *overrides), data)
    with torch.no_grad():
        return task.test().metrics


def test_only_the_structured_head_calls_identical_points_dissimilar():
    ours, baseline = (
        fit(DATA, f"head={head}", "trainer.max_steps=100") for head in ("structured", "siamese")
    )
    assert ours["plain_agreement"] > 0.99
    region = (np.abs(DATA.test.features).sum(1) == 0).mean()
    assert baseline["plain_agreement"] < 1 - 0.9 * region**2


def test_the_logistic_loss_calibrates_eta():
    common = ["head=structured_exact", "task.monitor=null", "head.a=0.1"]
    logistic = fit(DATA, *common, "loss=pair_logistic")["eta_error"]
    assert logistic < 0.1 < fit(DATA, *common, "trainer.max_steps=100")["eta_error"]


@pytest.mark.parametrize("head", ["euclidean", "mahalanobis"])
def test_a_head_without_a_threshold_gets_one_from_validation(head):
    metrics = fit(synthetic.clusters(0, 3, dim=3, test=200), f"head={head}", "trainer.max_steps=50")
    assert metrics["bayes_agreement"] > 0.97


def test_rare_similar_pairs_are_learned_in_small_batches():
    rng, labels = np.random.default_rng(0), np.arange(120) % 20
    centres = rng.normal(size=(20, 8))
    train, val, test = (
        Items(centres[labels] + rng.normal(0, 0.1, (120, 8)), labels) for _ in "abc"
    )
    data = LabelledData(train=train, val=val, test=test)
    small = ["datamodule.batch_size=8", "loss.balanced=true", "trainer.max_steps=150"]
    assert fit(data, "head=structured_exact", "head.shared=true", *small)["auc"] > 0.9


@pytest.mark.parametrize("head", ["structured", "structured_exact", "siamese"])
def test_the_loss_is_the_hinge_over_distinct_pairs(head):
    task = build.task(settings(*SMALL, f"head={head}", "datamodule.batch_size=6"), DATA).double()
    batch = task.data.batch(np.random.default_rng(0))
    x, y = task.scorer.source(batch["ids"]), batch["labels"]
    terms = [
        (1 + (1 if y[i] == y[j] else -1) * task.head(x[i], x[j]) / task.head.a).relu()
        for i, j in combinations(range(6), 2)
    ]
    both, weights = (task.training_step(batch), torch.stack(terms).mean()), [*task.parameters()]
    torch.testing.assert_close(*both)
    torch.testing.assert_close(*(torch.autograd.grad(loss, weights) for loss in both))


def test_nothing_trains_through_the_flat_part_of_the_sign():
    config = settings(*SMALL, "head=structured", "head.a=1e-4", "task.monitor=null")
    config["trainer"]["max_steps"], config["head"]["gain"] = 3, 0.1
    start = build.task(config, DATA).head.network.out.bias
    for share in (0.0, 0.5, 1.0):
        config["task"]["through_sign"] = share
        assert torch.equal(train(config, DATA)[0].head.network.out.bias, start) == (share == 1)


def test_metrics_equal_those_of_listed_pairs():
    data = synthetic.wave(test=200)
    task = build.task(settings(*SMALL, "head=siamese", "head.gain=1.8"), data)
    i, j = np.triu_indices(200, 1)
    with torch.no_grad():
        x, metrics = task.scorer.source(data.sample("test")[0]), task.test().metrics
        d = task.head(x[i], x[j]).numpy()
    same = data.test.labels[i] == data.test.labels[j]
    eta = (data.test.probabilities[i] * data.test.probabilities[j]).sum(1)
    clamped = np.clip(d / task.head.a, -1, 1)
    risk = eta * (1 + clamped) + (1 - eta) * (1 - clamped)
    expected = {
        "balanced_acc": balanced_accuracy_score(same, d < 0),
        "bayes_agreement": balanced_accuracy_score(eta > 0.5, d < 0),
        "accuracy": np.mean(same == (d < 0)),
        "bayes_accuracy": np.mean(same == (eta > 0.5)),
        "auc": roc_auc_score(same, -d),
        "excess_risk": np.mean(risk - 2 * np.minimum(eta, 1 - eta)),
        "eta_error": np.abs(np.exp(-np.logaddexp(0, d)) - eta).mean(),
    }
    assert 0.05 < np.mean(d < 0) < 0.95
    assert {name: metrics[name] for name in expected} == pytest.approx(expected, abs=1e-3)


def test_weights_with_nan_give_no_metric():
    task = build.task(settings(*SMALL, "head=structured"), DATA)
    task.head.network.out.bias.detach()[0] = torch.nan
    for measure in (task.validate, task.test):
        with pytest.raises(PairlabError, match="NaN"):
            measure()


def test_another_tasks_loss_is_refused():
    with pytest.raises(PairlabError, match="loss=pair_hinge"):
        build.task(settings(*SMALL, "head=siamese", "loss=ranking"), DATA)


@pytest.mark.parametrize(
    "check", [checks.true_metric, checks.bias_shift, checks.continuous_labels, checks.self_distance]
)
def test_checks_pass_and_can_fail(check, monkeypatch):
    assert check()["error_max"] < 1e-6
    solve = checks._minimiser
    monkeypatch.setattr(checks, "_minimiser", lambda *arguments: -solve(*arguments))
    assert check()["error_max"] > 0.1
