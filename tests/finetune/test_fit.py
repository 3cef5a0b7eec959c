import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from support import start, sweep

import pairlab
from pairlab import PairlabError
from pairlab.common.errors import Diverged
from pairlab.fitting import finetune
from pairlab.tasks.recipe import Recipe

NEW = [("big red cat", "cat"), ("slow old dog", "a bird")]


@pytest.fixture(scope="module", autouse=True)
def no_controls():
    """They would train two more heads in every fit."""
    init = Recipe.__init__

    def without(self, *options):
        init(self, *options)
        self.controls = []

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Recipe, "__init__", without)
        yield


def fit(*tables, keep, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finetune, "prefers", lambda tuned, frozen: keep)
        return pairlab.fit(*tables, finetune=True, steps=3, **options)


@pytest.fixture(scope="module")
def tuned(base, pairs, tmp_path_factory):
    """A model with a tuned encoder, whose base is then deleted."""
    own = shutil.copytree(base, tmp_path_factory.mktemp("own") / "base")
    model = fit(pairs, keep=True, encoder=own, head="bregman")
    shutil.rmtree(own)
    return model


def test_a_saved_model_scores_the_same_elsewhere_in_a_new_process(tuned, tmp_path):
    tuned.save(tmp_path / "here")
    moved = (tmp_path / "here").rename(tmp_path / "there")
    assert {path.suffix for path in moved.rglob("*.*")} == {".json", ".safetensors"}
    pd.DataFrame(NEW, columns=["source", "target"]).to_csv(tmp_path / "new.csv", index=False)
    output, errors = start("score", moved, tmp_path / "new.csv").communicate()
    assert output, errors
    scores = pd.read_csv(io.StringIO(output))["score"]
    assert scores.tolist() == pytest.approx(tuned.score(NEW)["score"].tolist(), rel=1e-5)


def test_it_exports_the_tuned_vectors_and_keeps_the_frozen_ones_for_the_judge(
    tuned, base, tmp_path
):
    tuned.save(tmp_path / "model")
    model = pairlab.load(tmp_path / "model", encoder=base)
    best = (model.query_vectors("big red cat") @ model.candidate_vectors().T).argmax()
    assert model.items[best] == model.rank("big red cat", top=1)["target"][0]
    items = model.sources
    np.testing.assert_allclose(items.encode(model.items), items.known.matrix, atol=1e-5)
    np.testing.assert_allclose(
        items.frozen.encode(model.items), items.frozen.known.matrix, atol=1e-5
    )
    assert np.abs(items.known.matrix - items.frozen.known.matrix).max() > 1e-3
    assert len(model.place("big red cat")) == 1
    assert "It keeps the tuned encoder" in " ".join(model.quality.findings)


def test_an_encoder_folder_is_checked_copied_and_replaced(tuned, base, pairs, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    tuned.save(first)
    pairlab.load(first).save(first, force=True)
    pairlab.load(first).save(second)
    (folder,) = first.glob("encoder-*")
    (folder / "modeling.py").write_text("raise SystemExit")
    with pytest.raises(PairlabError, match=r"holds modeling\.py"):
        pairlab.load(first)
    (folder / "modeling.py").unlink()
    (folder / "model.safetensors").write_bytes(b"")
    with pytest.raises(PairlabError, match="cut short or changed"):
        pairlab.load(first)
    tuned.save(first, force=True)
    assert pairlab.load(first).score(NEW).equals(pairlab.load(second).score(NEW))

    frozen = fit(pairs, keep=False, encoder=base, head="bregman")
    frozen.save(first, force=True)
    assert not list(first.glob("encoder-*"))
    assert json.loads((first / "model.json").read_text())["encoders"][0]["model"] == str(base)
    assert "It keeps the frozen encoder" in " ".join(frozen.quality.findings)
    assert "tuned encoder" in frozen.quality.table["kind"].tolist()


@pytest.mark.parametrize(("val", "kept"), [(0.52, "tuned"), (0.5001, "frozen"), (0.4, "frozen")])
def test_validation_decides(val, kept):
    frozen, tuned = (type("Trial", (), {"val": score}) for score in (0.5, val))
    assert f"keeps the {kept} encoder" in finetune.reason("mrr", frozen, tuned)


@pytest.mark.parametrize(("task", "head"), [("similarity", "mahalanobis"), ("crossmodal", "cca")])
def test_the_other_tasks_tune_too(base, pairs, task, head, tmp_path):
    table = pd.DataFrame(pairs[:40], columns=["text", "label"])
    tables = [table] if task == "similarity" else [table, table.assign(text="a " + table["text"])]
    fit(*tables, keep=True, task=task, head=head, encoder=base).save(tmp_path / "model")
    for side in pairlab.load(tmp_path / "model").sides:
        np.testing.assert_allclose(side.encode(side.known.ids), side.known.matrix, atol=1e-5)
        assert side.encoder["tuned"]


def test_compare_sets_tuned_beside_frozen(base, pairs):
    quality = pairlab.compare(pairs, heads="cosine", encoder=base, finetune=True, steps=3)
    assert sorted(quality.table.query("head == 'cosine'")["kind"]) == ["head", "tuned encoder"]


def test_an_experiment_keeps_its_tuned_model(base, tmp_path):
    small = ["trainer.max_steps=2", "head.width=4", "task.monitor=null", "save_models=true"]
    runs = sweep(tmp_path, "encoder=minilm_tuned", f"encoder.model={base}", *small)
    model = pairlab.load(runs["model"][0])
    assert runs["encoder"][0] == "minilm_tuned" and model.sources.encoder["tuned"]
    assert np.isfinite(model.score(NEW)["score"]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vectors": {"cat": [1.0]}}, "with `vectors` there is none. Leave out finetune=True"),
        (
            {"encoder": "hashing"},
            "hashing has no weights.*Leave out finetune=True.*encoder='minilm'",
        ),
        ({"encoder": lambda texts: np.ones((len(texts), 2))}, "<lambda> has no weights"),
        ({"device": "cuda:99"}, "`device` is 'cuda:99', but"),
        ({"device": "tpu"}, "Choose cpu, cuda"),
    ],
)
def test_bad_options_say_what_to_change(pairs, options, message):
    with pytest.raises(PairlabError, match=message):
        pairlab.fit(pairs, finetune=True, **options)


def test_numbers_have_no_encoder_to_tune():
    table = pd.DataFrame({"x": np.arange(40.0), "y": np.arange(40.0) % 7, "label": ["a", "b"] * 20})
    with pytest.raises(PairlabError, match="these items are numbers"):
        pairlab.fit(table, task="similarity", finetune=True)


def test_running_out_of_memory_says_what_to_change(base, pairs, monkeypatch):
    monkeypatch.setattr(finetune, "train_scorer", lambda *_: torch.empty(2**60, dtype=torch.uint8))
    with pytest.raises(PairlabError, match=r"ran out of memory.*smaller `encoder`"):
        pairlab.fit(pairs, encoder=base, head="cosine", finetune=True)


def test_a_tuning_that_diverges_leaves_the_frozen_model(base, pairs, monkeypatch):
    def diverge(*_):
        raise Diverged

    monkeypatch.setattr(finetune, "train_scorer", diverge)
    model = pairlab.fit(pairs, encoder=base, head="cosine", finetune=True, steps=1)
    assert "since fine-tuning diverged" in " ".join(model.quality.findings)
