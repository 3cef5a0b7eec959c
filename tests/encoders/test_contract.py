"""What every encoder must do."""

import json

import numpy as np
import pytest
import torch
from PIL import Image

from pairlab.common.errors import PairlabError
from pairlab.encoders import HashingEncoder, ImageEncoder, NameAndText, SentenceEncoder, spec
from pairlab.encoders.tuned import TunedEncoder

TEXTS = ["cat", "big dog: dog cat", "dog", "", "big cät 猫 " * 300]


def in_memory(texts, _):
    from sentence_transformers import SentenceTransformer

    return spec.make_encoder(SentenceTransformer(str(texts)))


CASES = {
    "hashing": lambda texts, images: HashingEncoder(16),
    "sentence": lambda texts, images: SentenceEncoder(texts),
    "prompted": lambda texts, images: SentenceEncoder(texts, "query: "),
    "name_and_text": lambda texts, images: NameAndText("hashing", SentenceEncoder(texts)),
    "tuned": lambda texts, images: TunedEncoder(SentenceEncoder(texts, runtime="float32")),
    "in_memory": in_memory,
    "function": lambda *_: spec.make_encoder(lambda items: np.c_[[len(x) for x in items]]),
    "pixels": lambda texts, images: ImageEncoder("pixels"),
    "hog": lambda texts, images: ImageEncoder("hog"),
    "grey": lambda texts, images: ImageEncoder("hog", colour=False),
    "timm": lambda texts, images: ImageEncoder(str(images), batch_size=2),
}


@pytest.fixture(params=CASES)
def make(request, text_models, image_model):
    return lambda: CASES[request.param](text_models[0], image_model)


@pytest.fixture
def items(make, tmp_path):
    if not isinstance(make(), ImageEncoder):
        return TEXTS
    paths, rng = [str(tmp_path / f"{i}.png") for i in range(5)], np.random.default_rng(0)
    for size, path in enumerate(paths, 1):
        Image.fromarray(rng.integers(256, size=(9 * size, 20, 3), dtype=np.uint8)).save(path)
    return paths


def test_every_encoder_has_a_case(text_models, image_model):
    assert {type(make(text_models[0], image_model)) for make in CASES.values()} == set(spec.OURS)


def test_each_item_gets_its_own_row_whatever_it_comes_with(make, items, tmp_path, monkeypatch):
    encoder = make()
    whole = encoder(items)
    assert whole.dtype == np.float32 and np.isfinite(whole).all()
    assert whole.ndim == 2 and len(np.unique(whole[:2], axis=0)) == 2
    assert encoder([]).shape == (0, whole.shape[1])
    order = [2, 0, 2, 4]
    for folder in ("cache", "an empty cache"):
        monkeypatch.setenv("PAIRLAB_CACHE", str(tmp_path / folder))
        picked = encoder(np.array(items, object)[order])
        np.testing.assert_allclose(picked, whole[order], atol=1e-5)


def test_it_prints_nothing_and_draws_no_random_number(make, items, capfd):
    encoder, state = make(), torch.get_rng_state()
    encoder(items)
    assert capfd.readouterr().out == "" and torch.equal(torch.get_rng_state(), state)


def test_it_is_restored_from_json_or_asked_for(make, items):
    encoder = make()
    saved = json.loads(json.dumps(spec.describe(encoder)))
    assert spec.make_encoder(encoder) is encoder and spec.label(encoder)
    if saved["kind"] == "outside":
        assert make().revision == encoder.revision
        with pytest.raises(PairlabError, match=r"load\(path, encoder="):
            spec.restore(saved)
    else:
        # A saved model runs a BERT by our own code, which rounds differently.
        np.testing.assert_allclose(spec.restore(saved)(items), encoder(items), atol=1e-5)


def test_different_encoders_have_different_revisions(text_models, image_model):
    revisions = {make(text_models[0], image_model).revision for make in CASES.values()}
    assert len(revisions) == len(CASES)
