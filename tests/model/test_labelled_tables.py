import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import pairlab
from pairlab import PairlabError
from pairlab.fitting import similarity
from pairlab.fitting.crossmodal import CrossModal
from pairlab.fitting.options import Options
from pairlab.fitting.similarity import Similarity
from pairlab.metrics.influence import area_and_influence
from pairlab.tasks.similarity.batches import MatedData


def table(matrix, **columns):
    frame = pd.DataFrame(matrix).add_prefix("f").assign(**columns)
    frame.insert(0, "id", [f"i{row}" for row in range(len(frame))])
    return frame


def people(count, each):
    """Three features tell the person, and five louder ones are noise."""
    rng, labels = np.random.default_rng(0), np.arange(count * each) % count
    signal = rng.normal(size=(count, 3))[labels] + 0.1 * rng.normal(size=(len(labels), 3))
    return table(np.c_[signal, 5 * rng.normal(size=(len(labels), 5))], label=labels)


def views(rows=200):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(rows, 3))
    return [
        table(hidden @ rng.normal(size=(3, d)) + 0.1 * rng.normal(size=(rows, d))) for d in (6, 4)
    ]


@pytest.mark.parametrize(("head", "max_fpr"), [("siamese", None), ("mahalanobis", 0.1)])
def test_similarity_learns_and_survives_saving(tmp_path, head, max_fpr):
    frame = people(4, 60)
    fitted = pairlab.fit(frame, task="similarity", head=head, max_fpr=max_fpr, steps=60)
    fitted.save(tmp_path / "model")
    model = pairlab.load(tmp_path / "model")
    assert model.quality.better
    assert model.threshold == fitted.threshold
    assert not max_fpr or model.threshold.fpr <= max_fpr < model.threshold.tpr
    new = frame[:1].assign(id="new").iloc[:, ::-1]  # Columns are found by name.
    scores = model.score([("i0", "i4"), ("new", "i4"), ("i0", "i1")], vectors=new)
    assert scores.score[0] == pytest.approx(scores.score[1])
    assert scores.score.equals(scores.reverse_score)
    same, other = (model.score(frame.id[n:], frame.id[:-n]).probability.mean() for n in (4, 1))
    assert same > 0.5 > other


def test_small_labels_are_held_out_whole_and_matched_in_batches(monkeypatch):
    problem = Similarity([people(3000, 2)], Options())
    data = problem.dataset
    assert not np.isin(data.train.labels, np.r_[data.val.labels, data.test.labels]).any()
    assert (np.diff(problem.pairs) == 3000).all()
    batch = MatedData(data).batch(np.random.default_rng(0))
    assert len(set(batch["ids"])) == 128
    assert len(batch["labels"].unique()) < 110
    monkeypatch.setattr(similarity, "CLASSES", 5)
    with pytest.raises(PairlabError, match="siamese does not suit this data"):
        pairlab.fit(people(20, 2), task="similarity", head="siamese")


def test_texts_with_labels(caplog):
    words = [f"{kind} {n}" for n in range(15) for kind in ("apple", "engine")]
    frame = pd.DataFrame({"Text": [*words, words[0]], "kind": ["a", "e"] * 15 + ["a"]})
    options = {"label": "kind", "encoder": "hashing", "head": "mahalanobis", "steps": 2}
    model = pairlab.fit(frame, task="similarity", **options)
    assert model.rank("green apple", top=3).target.str.startswith("apple").all()
    assert "Dropped 1 repeated item" in caplog.text


def test_crossmodal_matches_by_id_in_any_order(tmp_path):
    x, y = views()
    pairlab.fit(x, y[::-1], task="crossmodal", steps=30, max_fpr=0.1).save(tmp_path / "model")
    model = pairlab.load(tmp_path / "model")
    assert model.quality.better
    assert model.quality.table.set_index("head").auc["chance"] == 0.5
    assert model.threshold.fpr <= 0.1 and model.threshold.tpr > 0.9
    ranked = model.rank(x.id, top=5)
    assert (ranked.source == ranked.target).sum() > 150  # The same id is no "self pair" here.
    new = {"vectors": x[:1].assign(id="p"), "target_vectors": y[:1].assign(id="q")}
    scores = model.score([("i0", "i0"), ("p", "q")], **new)
    assert scores.score[0] == pytest.approx(scores.score[1])
    assert scores.reverse_score.isna().all()
    assert model.explain("i0", "i0").gap is None


def test_two_views_of_an_item_stay_in_one_split():
    x, y = (frame.assign(label=np.arange(200) % 4) for frame in views())
    problem = CrossModal([x, y[::-1]], Options())
    assert problem.sides[0].split.tolist() == problem.sides[1].split[::-1].tolist()
    assert not problem.dataset.shared_space
    assert CrossModal([x.drop(columns="label")] * 2, Options()).dataset.shared_space


def test_the_interval_of_an_auc_matches_its_spread_over_samples():
    rng, areas, errors = np.random.default_rng(0), [], []
    for _ in range(200):
        labels = rng.integers(2, size=60)
        x = labels + 0.6 * rng.normal(size=60)
        scores, same = np.abs(x[:, None] - x), labels[:, None] == labels
        related = same & ~np.eye(60, dtype=bool)
        area, cells = area_and_influence(scores, related, ~same, 1.0)
        areas.append(area)
        errors.append(np.linalg.norm(cells.sum(0) + cells.sum(1)))
    both = related | ~same
    assert area == pytest.approx(roc_auc_score(same[both], -scores[both]))
    assert np.mean(errors) == pytest.approx(np.std(areas), rel=0.2)


@pytest.mark.parametrize(
    ("task", "tables", "message"),
    [
        ("similarity", [views()[0]], "no column 'label'"),
        ("similarity", [people(1, 20)], "all rows have one label"),
        ("similarity", [people(20, 1)], "no two rows share a label"),
        ("similarity", [people(2, 2)], "needs more rows"),
        ("similarity", views(), "takes one table"),
        ("directed", [*views(), views()[0]], "one table of directed pairs"),
        ("crossmodal", views()[:1], "takes two tables"),
        ("crossmodal", [views()[0][:99], views()[1][99:]], "no label or id occurs in both"),
        ("crossmodal", [views()[0], views()[1].drop(columns="id")], "which rows match"),
        ("crossmodal", [views()[0].assign(split="train"), views()[1]], "or neither"),
    ],
)
def test_unusable_tables_are_refused(task, tables, message):
    with pytest.raises(PairlabError, match=message):
        pairlab.fit(*tables, task=task)
