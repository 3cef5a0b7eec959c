import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import settings

from pairlab import PairlabError
from pairlab.data.modalities import TwoModalities
from pairlab.data.pairs import Vocabulary
from pairlab.data.taxonomy import with_new_terms
from pairlab.encoders import ImageEncoder, NameAndText, SentenceEncoder, network, spec, views
from pairlab.encoders.items import CachedVectors
from pairlab.encoders.scaling import Scaler
from pairlab.encoders.text_network import by_length
from pairlab.encoders.trainable import Finetune, Trainable
from pairlab.tasks import build, tuning
from pairlab.tasks.callbacks import Checkpoints
from pairlab.tasks.loop import train

TEXTS = ["cat", "big dog: a big old tame animal", "red fish", "cat", "bird: a small animal"]
EVERY = np.arange(len(TEXTS))


@pytest.fixture(autouse=True)
def float32(monkeypatch):
    monkeypatch.setattr(network, "has_bfloat16", lambda: False)


@pytest.fixture(scope="module")
def data(base, pairs):
    names = Vocabulary()
    edges, encoder = names.pairs(pairs), SentenceEncoder(str(base))
    part = np.where(np.arange(len(edges)) < 40, np.arange(len(edges)) % 5, 2)
    descriptions = [f"a {name} animal" for name in names]
    splits = edges[part > 1], edges[part == 0], edges[part == 1]
    return with_new_terms(list(names), descriptions, *splits).encoded(encoder)


def blank(dim):
    return CachedVectors(np.zeros((len(TEXTS), dim), np.float32))


def recipe(**changes):
    small = {"head.width": 8, "head.expand": 8, "datamodule.batch_size": 8, "task.monitor": None}
    small |= {"trainer.max_steps": 6, "datamodule.round_steps": 2, "finetune.layers": 2}
    changes = {key.replace("__", "."): value for key, value in changes.items()}
    usual = settings("method=best_role_bregman", "encoder=minilm_tuned")
    return tuning.apply(usual, small | {"datamodule.negatives": 2} | changes)


@pytest.mark.parametrize(("architecture", "caches"), [("bert", 1), ("mpnet", 1), ("t5", 0)])
def test_vectors_and_gradients_are_the_librarys(make_model, architecture, caches):
    encoder = SentenceEncoder(str(make_model(architecture)), prompt="a ")
    ours = Trainable(views(encoder, TEXTS), blank(16), Finetune(layers=1))
    library = copy.deepcopy(encoder.load()).eval()
    expected = library(library.preprocess(TEXTS, "a "))["sentence_embedding"]
    found, weights = ours(EVERY), torch.randn(len(TEXTS), 16)
    assert bool(ours.networks[0]._states) == caches
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=1e-4)
    ((found + expected) * weights).sum().backward()
    both = zip(ours.networks[0].model.parameters(), library.parameters(), strict=True)
    trained = [(own.grad, theirs.grad) for own, theirs in both if own.requires_grad]
    assert 0 < len(trained) < len(list(library.parameters())) / 3
    torch.testing.assert_close(*zip(*trained, strict=True), atol=1e-4, rtol=1e-3)


def test_a_bag_of_words_trains_its_embeddings(base):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    tokenizer = SentenceEncoder(str(base)).load().tokenizer
    model = SentenceTransformer(modules=[StaticEmbedding(tokenizer, embedding_dim=4)], device="cpu")
    ours = Trainable(views(spec.make_encoder(model), TEXTS), blank(4), Finetune())
    np.testing.assert_allclose(ours.matrix(), model.encode(TEXTS), atol=1e-6)
    ours(EVERY).sum().backward()
    assert [weight.grad is not None for weight in ours.parameters()] == [True]


def test_bfloat16_serves_only_the_training_step(base, monkeypatch):
    encoder = SentenceEncoder(str(base))
    monkeypatch.setattr(network, "has_bfloat16", lambda: True)
    ours = Trainable(views(encoder, TEXTS), blank(16), Finetune(layers=2))
    assert 1e-4 < np.abs(ours(EVERY).detach().numpy() - encoder(TEXTS)).max() < 0.1
    np.testing.assert_allclose(ours.matrix(), encoder(TEXTS), atol=1e-5)


@given(st.lists(st.integers(0, 60), min_size=1, max_size=50), st.integers(0, 99))
def test_groups_hold_each_text_once_and_cost_no_more_than_one_pass(lengths, cost):
    lengths = np.array(lengths)
    groups = by_length(lengths, cost, 10**6)
    assert sorted(np.concatenate(groups)) == list(range(len(lengths)))
    padded = sum(cost + len(group) * lengths[group].max() for group in groups)
    assert padded <= cost + len(lengths) * lengths.max()
    assert all(len(g) == 1 or len(g) * lengths[g].max() < 160 for g in by_length(lengths, 0, 100))


def test_a_step_encodes_each_distinct_text_once(data):
    task = build.task(recipe(), data)
    (shared,) = task.scorer.source.encoder.networks  # Names and texts have one model.
    calls = []
    shared.register_forward_pre_hook(lambda _, arguments: calls.append(arguments[0]))
    batch = task.data.batch(np.random.default_rng(0))
    task.training_step(batch)
    items = np.union1d(batch["sources"], batch["targets"])
    read = {view.inputs[item] for view in data.inputs[0] for item in items}
    assert [sorted(shared.texts[row] for row in rows) for rows in calls] == [sorted(read)]


def test_the_top_layers_move_at_their_own_rate_and_nothing_else_does(data):
    original = data.inputs[0][0].encoder.load()
    before = copy.deepcopy(original.state_dict())
    task = train(recipe(trainer__max_steps=1, task__decay=False, finetune__lr=0.03), data)[0]
    encoder = task.scorer.source.encoder
    after = encoder.networks[0].model.state_dict()
    moves = {name: float((after[name] - before[name]).abs().max()) for name in before}
    moved = {name.partition("layer.")[2][:1] for name, move in moves.items() if move}
    assert moved == {"1", "2"}
    assert max(moves.values()) == pytest.approx(0.03, rel=0.03)  # Adam's first step is its rate.
    torch.testing.assert_close(original.state_dict(), before, atol=0, rtol=0)

    tuned, (names, texts) = encoder.export(), (view.inputs for view in data.inputs[0])
    assert isinstance(tuned, NameAndText) and np.abs(encoder.matrix() - data.features).max() > 0.01
    np.testing.assert_allclose(tuned(texts, names), encoder.matrix(), atol=1e-5)
    frozen = data.inputs[0][1].encoder(texts)  # From the cache, which tuning has left alone.
    np.testing.assert_allclose(frozen, original.encode(list(texts)), atol=1e-5)


def test_the_head_trains_alone_until_the_encoder_joins(data, monkeypatch):
    monkeypatch.setattr(Scaler, "allow_for_drift", lambda _: None)
    frozen = train(recipe() | {"finetune": None}, data)[0]
    never, late = (train(recipe(finetune__after=after), data)[0] for after in (6, 5))
    torch.testing.assert_close(never.head.state_dict(), frozen.head.state_dict())
    np.testing.assert_allclose(never.scorer.source.encoder.matrix(), data.features, atol=1e-5)
    assert not np.array_equal(*(task.scorer.source.encoder.matrix() for task in (never, late)))


@pytest.mark.parametrize("after", [0, 3, 5])
def test_a_killed_run_resumes_to_the_same_result(data, tmp_path, monkeypatch, after):
    config = recipe(finetune__dropout=True, finetune__after=after, checkpoint_seconds=0)
    config["task"]["monitor"] = "mrr"
    whole, score = train(config, data)
    save = Checkpoints.on_train_epoch_start

    def die(self, trainer, task):
        save(self, trainer, task)
        if trainer.global_step == 4:
            raise InterruptedError

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(Checkpoints, "on_train_epoch_start", die)
        train(config, data, checkpoint=tmp_path / "run.ckpt")
    steps = []
    monkeypatch.setattr(type(whole), "on_train_batch_end", lambda *_: steps.append(1))
    resumed, again = train(config, data, checkpoint=tmp_path / "run.ckpt")
    assert (len(steps), again, resumed.history) == (2, score, whole.history)
    assert np.array_equal(*(task.scorer.source.encoder.matrix() for task in (resumed, whole)))


def test_a_timm_model_trains_and_is_exported(tmp_path):
    import timm
    from PIL import Image

    model = timm.create_model("test_resnet")
    model.pretrained_cfg["input_size"] = (3, 32, 32)
    timm.models._hub.save_for_hf(model, tmp_path / "model", safe_serialization=True)
    paths = [str(tmp_path / f"{number}.png") for number in range(24)]
    pixels = np.random.default_rng(0).integers(256, size=(24, 4, 4, 3), dtype=np.uint8)
    for path, image in zip(paths, pixels, strict=True):
        Image.fromarray(image).save(path)
    encoder, labels = ImageEncoder(str(tmp_path / "model")), np.arange(12)
    sides = paths[:12], paths[12:]
    data = TwoModalities(
        x=encoder(sides[0]),
        y=encoder(sides[1]),
        x_labels=labels,
        y_labels=labels,
        hold_out="labels",
        inputs=tuple(views(encoder, side) for side in sides),
    )
    config = settings("task=crossmodal", "head=role_euclidean", "optimizer=adam")
    config = tuning.apply(config, {"trainer.max_steps": 2, "task.monitor": None})
    config["finetune"] = recipe()["finetune"]
    ours = train(config, data)[0].scorer.source.encoder
    before, after = encoder.network.state_dict(), ours.networks[0].model.state_dict()
    moved = [name for name in before if not torch.equal(before[name], after[name])]
    assert {name.partition(".")[0] for name in moved} == {"layer3", "layer4"}
    assert not any("running" in name for name in moved)
    np.testing.assert_allclose(ours.export()(sides[0]), ours.matrix(), atol=1e-5)


def test_a_nearly_constant_feature_is_not_magnified():
    scaler = Scaler(3).fit(torch.randn(50, 3) * torch.tensor([1.0, 1.0, 1e-8]))
    scaler.allow_for_drift()
    assert scaler(torch.full((1, 3), 1e-3)).abs().max() < 1


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["encoder=hashing"], "hashing has no weights.*encoder=minilm"),
        (["encoder=hashing", "task=similarity", "data=synthetic"], "has only vectors"),
    ],
)
def test_a_run_with_nothing_to_tune_says_so(overrides, message):
    config = settings(*overrides) | {"finetune": recipe()["finetune"]}
    with pytest.raises(PairlabError, match=message):
        build.task(config, build.dataset(config))
