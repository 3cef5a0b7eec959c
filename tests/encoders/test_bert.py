"""Our own forward pass gives the library's vectors, or leaves the model to the library."""

import json
import shutil
import sys

import numpy as np
import pytest

from pairlab.common.errors import PairlabError
from pairlab.encoders import NameAndText, SentenceEncoder, bert, encoding_on, sentence, spec
from pairlab.scoring.known_items import Items

TEXTS = ["dog", "big cat dog big big cat dog", "", " Dög,  CAT\n", "猫dog [SEP] x", "cat big"]
POOLING, WRAPPER = "1_Pooling/config.json", "sentence_bert_config.json"
WHOLE, TOKENIZER = "config_sentence_transformers.json", "tokenizer_config.json"
FLAGS = {"pooling_mode": None, "pooling_mode_mean_tokens": True, "pooling_mode_cls_token": False}


@pytest.fixture(autouse=True)
def on_the_cpu():
    with encoding_on("cpu"):
        yield


def by_the_library(folder):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(folder))


def changed(model, folder, file, settings):
    """A copy of ``model`` with other settings. None removes one."""
    path = shutil.copytree(model, folder) / file
    merged = json.loads(path.read_text()) | settings
    path.write_text(json.dumps({k: v for k, v in merged.items() if v is not None}))
    return folder


@pytest.mark.parametrize(
    ("file", "settings", "is_ours"),
    [
        (POOLING, {}, True),
        (POOLING, FLAGS, True),
        (WRAPPER, {"max_seq_length": None}, True),
        (TOKENIZER, {"do_lower_case": False}, True),
        (WHOLE, {"prompts": {"size": "big "}, "default_prompt_name": "size"}, True),
        (POOLING, {"pooling_mode": "max"}, False),
        (POOLING, FLAGS | {"pooling_mode_cls_token": True}, False),
        (TOKENIZER, {"truncation_side": "left"}, False),
        (WHOLE, {"truncate_dim": 4}, False),
        ("config.json", {"hidden_act": "relu"}, False),
    ],
)
def test_float32_equals_the_library(text_models, tmp_path, monkeypatch, file, settings, is_ours):
    monkeypatch.setattr(bert, "TOKENS", 16)
    folder = changed(text_models[0], tmp_path / "model", file, settings)
    library = by_the_library(folder)
    for prompt in (None, "query: ") if is_ours else (None,):
        encoder = SentenceEncoder(folder, prompt, "float32")
        np.testing.assert_allclose(encoder(TEXTS), library.encode(TEXTS, prompt=prompt), atol=1e-5)
        assert encoder.revision.endswith("float32") == is_ours


def test_a_model_that_the_library_saved_runs_without_it(text_models, tmp_path, monkeypatch):
    library = by_the_library(text_models[0])
    library.max_seq_length = 4
    library.save(str(tmp_path / "saved"), create_model_card=False)
    expected = library.encode(TEXTS)
    for name in ("sentence_transformers", "transformers"):
        monkeypatch.setitem(sys.modules, name, None)
    found = SentenceEncoder(tmp_path / "saved", runtime="float32")(TEXTS)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_each_runtime_is_cached_apart(text_models):
    encoders = [SentenceEncoder(text_models[0], runtime=name) for name in sentence.RUNTIMES]
    assert len({encoder.revision for encoder in encoders}) == 3
    rough, exact, library = (encoder(TEXTS) for encoder in reversed(encoders))
    assert np.abs(exact - library).max() < 1e-5 < np.abs(rough - library).max() < 0.1


def test_float32_reads_what_the_library_has_cached(text_models, monkeypatch):
    cached = SentenceEncoder(text_models[0])(TEXTS)
    monkeypatch.delattr(bert, "Bert")
    assert (SentenceEncoder(text_models[0], runtime="float32")(TEXTS) == cached).all()


@pytest.mark.parametrize("has_it", [False, True])
def test_bfloat16_is_for_many_texts_under_minilm(has_it, monkeypatch):
    monkeypatch.setattr(bert, "has_bfloat16", lambda: has_it)
    minilm = SentenceEncoder(runtime="float32")
    assert minilm.for_bulk(sentence.MANY).runtime == ("bfloat16" if has_it else "float32")
    assert minilm.for_bulk(sentence.MANY - 1) is minilm
    for other in (SentenceEncoder(), SentenceEncoder("one/e5", runtime="float32")):
        assert other.for_bulk(sentence.MANY) is other


def test_a_model_fitted_in_bfloat16_encodes_new_texts_in_float32(text_models, monkeypatch):
    folder = str(text_models[0].resolve())
    for name, value in {"MINILM": folder, "MANY": 1}.items():
        monkeypatch.setattr(sentence, name, value)
    monkeypatch.setattr(bert, "has_bfloat16", lambda: True)
    fitted, library = Items.encoded(TEXTS, folder, TEXTS), by_the_library(folder)
    assert np.abs(fitted.known.matrix - library.encode(TEXTS)).max() > 1e-5
    loaded = Items(fitted.known, fitted.encoder, probes=fitted.probes)
    for items in (fitted, loaded):
        np.testing.assert_allclose(
            items.encode(["dog dog"]), library.encode(["dog dog"]), atol=1e-5
        )


def test_an_experiments_encoder_stays_the_librarys():
    both = spec.make_encoder(NameAndText("minilm", "one/e5"))
    assert both.names.runtime == both.texts.runtime == "library"
    assert spec.make_encoder(SentenceEncoder()).runtime == "library"


@pytest.mark.parametrize("file", ["tokenizer.json", "model.safetensors"])
def test_a_damaged_file_is_reported(text_models, tmp_path, file):
    path = shutil.copytree(text_models[0], tmp_path / "model") / file
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(PairlabError, match="Cannot load the encoder"):
        SentenceEncoder(tmp_path / "model", runtime="float32")(TEXTS)
