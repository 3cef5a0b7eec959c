"""A sentence-transformers model gives the library's vectors, whatever has been cached before."""

import logging
import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from huggingface_hub import errors
from huggingface_hub.utils import are_progress_bars_disabled

from pairlab.common.errors import PairlabError
from pairlab.encoders import SentenceEncoder, model_files

TEXTS = ["dog", "big cat dog big big cat dog"]
SETTINGS = ["modules.json", "sentence_bert_config.json", "1_Pooling/config.json"]


def check(encoder, folder, **options):
    from sentence_transformers import SentenceTransformer

    expected = SentenceTransformer(str(folder)).encode(TEXTS, **options)
    np.testing.assert_allclose(encoder(TEXTS), expected, atol=1e-5)


def test_a_folder_is_cached_by_all_its_files(text_models, tmp_path, monkeypatch):
    monkeypatch.setattr(model_files, "LARGE", 1000)  # The weights' hash is remembered.
    folder = shutil.copytree(text_models[0], tmp_path / "model")
    pooling = folder / "1_Pooling/config.json"
    for change in (
        lambda: None,
        lambda: shutil.copy2(text_models[1] / "model.safetensors", folder),
        lambda: pooling.write_text(pooling.read_text().replace("cls", "max")),
        lambda: (folder / "modules.json").rename(folder / "modules.old"),
    ):
        change()
        check(SentenceEncoder(str(folder)), folder)


def test_a_moved_folder_and_a_new_readme_keep_the_revision(text_models, tmp_path):
    folder = shutil.copytree(text_models[0], tmp_path / "model")
    (folder / "README.md").write_text("Notes")
    assert SentenceEncoder(folder).revision == SentenceEncoder(text_models[0]).revision


def test_two_models_with_one_last_name(text_models, download):
    for name, folder in zip(["one/tiny", "other/tiny"], text_models, strict=True):
        download(name, folder)
        check(SentenceEncoder(name), folder)


def test_a_prompt_is_used_and_cached_apart(text_models, tmp_path):
    folder = shutil.copytree(text_models[0], tmp_path / "model")
    default = '{"prompts": {"size": "big "}, "default_prompt_name": "size"}'
    (folder / "config_sentence_transformers.json").write_text(default)
    for prompt, used in [(None, "big "), ("query: ", "query: "), ("", "")]:
        check(SentenceEncoder(folder, prompt), folder, prompt=used)


def test_bare_names_follow_the_librarys_rule(text_models, download):
    download("sentence-transformers/tiny", text_models[0])
    check(SentenceEncoder("tiny"), text_models[0])
    plain = download("bert-base-uncased", text_models[1], without=SETTINGS)
    check(SentenceEncoder("bert-base-uncased"), plain)


@pytest.mark.parametrize("missing", [SETTINGS, *([file] for file in SETTINGS[1:])])
def test_a_partial_download_is_completed(text_models, download, monkeypatch, missing):
    snapshot = download("one/tiny", text_models[0], without=missing)
    monkeypatch.setattr(
        "huggingface_hub.hf_hub_download",
        lambda name, file, **_: shutil.copy(text_models[0] / file, snapshot / file),
    )
    check(SentenceEncoder("one/tiny"), text_models[0])


def test_a_partial_download_is_refused_offline_with_advice_that_works(text_models, download):
    snapshot = download("one/tiny", text_models[0], without=SETTINGS)
    with pytest.raises(PairlabError, match=r"has no modules\.json") as refusal:
        SentenceEncoder("one/tiny")(TEXTS)
    check(SentenceEncoder(str(refusal.value).rpartition("folder: ")[2]), snapshot)
    download("one/tiny", text_models[0])
    check(SentenceEncoder("one/tiny"), text_models[0])


def test_vectors_made_without_a_setting_are_not_used_with_it(text_models, download, caplog):
    download("one/tiny", text_models[0], without=["sentence_bert_config.json"])
    before = SentenceEncoder("one/tiny")(TEXTS)
    assert "has no sentence_bert_config.json" in caplog.text
    download("one/tiny", text_models[0])
    check(SentenceEncoder("one/tiny"), text_models[0])
    assert not np.allclose(before, SentenceEncoder("one/tiny")(TEXTS), atol=1e-3)


@pytest.mark.parametrize("mirror", [False, True])
def test_the_hub_is_asked_once_whether_a_model_is_plain(text_models, download, monkeypatch, mirror):
    def absent(name, file, **_):
        answer = OSError(file)
        answer.response = SimpleNamespace(status_code=404)
        if mirror:
            raise errors.LocalEntryNotFoundError(file) from answer
        raise answer

    snapshot = download("one/plain", text_models[0], without=SETTINGS)
    with monkeypatch.context() as online:
        online.setattr("huggingface_hub.hf_hub_download", absent)
        revision = SentenceEncoder("one/plain").revision
    assert SentenceEncoder("one/plain").revision == revision
    check(SentenceEncoder("one/plain"), snapshot)


def test_cached_vectors_need_no_slow_import(text_models, download, monkeypatch):
    download("one/tiny", text_models[0])
    first = SentenceEncoder("one/tiny")(TEXTS)
    for library in ("sentence_transformers", "transformers", "torch"):
        monkeypatch.setitem(sys.modules, library, None)
    assert (SentenceEncoder("one/tiny")(TEXTS) == first).all()


def test_loading_is_silent_and_leaves_the_settings_alone(text_models, capfd, caplog):
    from transformers.utils import logging as theirs

    def settings():
        bars = theirs.is_progress_bar_enabled(), are_progress_bars_disabled()
        return theirs.get_verbosity(), bars

    caplog.set_level(logging.INFO, "transformers")
    before = settings()
    capfd.readouterr()
    SentenceEncoder(text_models[0])(TEXTS)
    assert settings() == before and capfd.readouterr() == ("", "")


def test_a_folder_with_no_vocabulary_is_refused(text_models, tmp_path):
    no_tokenizer = shutil.ignore_patterns("tokenizer*", "vocab*")
    folder = shutil.copytree(text_models[0], tmp_path / "model", ignore=no_tokenizer)
    with pytest.raises(PairlabError, match="Cannot load the encoder"):
        SentenceEncoder(folder)(TEXTS)


@pytest.mark.parametrize("name", ["empty", "./gone", "one/unknown", "a/b/c", "two words"])
def test_what_is_no_model_is_named(tmp_path, monkeypatch, name):
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(PairlabError, match=rf"(?s)Cannot load the encoder '.*{name}'.*hashing"):
        SentenceEncoder(name)(TEXTS)
