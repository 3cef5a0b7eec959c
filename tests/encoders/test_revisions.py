"""A saved description gives the encoder of the fit, whatever has happened to it since."""

import json
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

from pairlab.common.errors import PairlabError
from pairlab.encoders import ImageEncoder, spec

OLD, NEW = "a" * 40, "b" * 40


def saved(encoder):
    return json.loads(json.dumps(spec.describe(encoder)))


def retrained(model, folder):
    path = shutil.copytree(model, folder) / "model.safetensors"
    weights = {name: 1.5 * w if w.ndim > 1 else w for name, w in load_file(path).items()}
    save_file({name: w.flip(0) if w.ndim > 1 else w for name, w in weights.items()}, path)
    return folder


@pytest.fixture
def photos(tmp_path):
    pixels = torch.randint(256, (20, 20, 3), dtype=torch.uint8).numpy()
    Image.fromarray(pixels).save(tmp_path / "photo.png")
    return [str(tmp_path / "photo.png")]


@pytest.mark.parametrize(
    ("name", "repository"),
    [
        ("one/text", "one/text"),
        ("text", "sentence-transformers/text"),
        ("one/image", "one/image"),
        ("timm/test_resnet", "timm/test_resnet.r160_in1k"),
    ],
)
def test_a_hub_model_stays_at_its_commit(
    name, repository, download, text_models, image_model, photos, tmp_path, monkeypatch
):
    images = "text" not in name
    model, items = (image_model, photos) if images else (text_models[0], ["dog", "big cat"])
    snapshot = download(repository, model, commit=OLD)
    encoder = spec.make_encoder(name, images=images)
    before, description = encoder(items), saved(encoder)

    download(repository, retrained(model, tmp_path / "new"), commit=NEW)
    monkeypatch.setenv("PAIRLAB_CACHE", str(tmp_path / "an empty cache"))
    assert np.array_equal(spec.restore(description)(items), before)
    assert not np.allclose(spec.make_encoder(name, images=images)(items), before, atol=1e-3)

    shutil.rmtree(snapshot)
    with pytest.raises(PairlabError, match=f"commit {OLD[:12]} .* --encoder {name}"):
        spec.restore(description)(items)
    assert spec.restore(spec.moved(description, name))(items).shape == before.shape


def test_a_folder_that_has_changed_is_refused_with_advice_that_works(text_models, tmp_path):
    folder = shutil.copytree(text_models[0], tmp_path / "model")
    description = saved(spec.make_encoder(folder, "big "))
    (folder / "scores.csv").write_text("A new file changes no vector")
    assert spec.restore(description).prompt == "big "
    # Short probes would not notice this.
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 5}')
    with pytest.raises(PairlabError, match=r"sentence_bert_config\.json has changed"):
        spec.restore(description)
    for place in (folder, text_models[0]):
        assert spec.restore(spec.moved(description, place)).prompt == "big "


def test_another_image_encoder_is_noticed(image_model, tmp_path):
    description = saved(ImageEncoder(str(image_model), colour=False))
    copy = spec.moved(description, shutil.copytree(image_model, tmp_path / "copy"))
    spec.check_probe(spec.restore(copy), copy)
    other = spec.moved(description, retrained(image_model, tmp_path / "other"))
    for encoder in (spec.restore(other), ImageEncoder(str(image_model)), ImageEncoder("hog")):
        with pytest.raises(PairlabError, match="gives other vectors"):
            spec.check_probe(encoder, other)


def test_a_description_from_before_probes_opens(photos):
    description = {"kind": "image", "model": "pixels", "colour": False}
    spec.check_probe(encoder := spec.restore(description), description)
    assert encoder(photos).shape == (1, 2000)
