"""Tiny models with random weights, so that no test needs a download."""

import json
import shutil

import pytest
import torch

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "cat", "dog", "big", "query", ":"]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch, no_network):
    monkeypatch.setenv("PAIRLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


@pytest.fixture(scope="session")
def text_models(tmp_path_factory):
    """Two model folders with different weights: a transformer, CLS pooling, and unit length."""
    from transformers import BertConfig, BertModel, BertTokenizerFast

    modules = [("", "Transformer"), ("1_Pooling", "Pooling"), ("2_Normalize", "Normalize")]
    settings = {
        "modules.json": [
            {"name": str(i), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for i, (path, kind) in enumerate(modules)
        ],
        "config_sentence_transformers.json": {},
        "sentence_bert_config.json": {"max_seq_length": 6},
        "1_Pooling/config.json": {"word_embedding_dimension": 8, "pooling_mode": "cls"},
    }
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = BertConfig(vocab_size=len(WORDS), num_hidden_layers=1, initializer_range=0.5, **sizes)
    folders = [tmp_path_factory.mktemp("model") for _ in range(2)]
    for seed, folder in enumerate(folders):
        torch.manual_seed(seed)
        BertModel(config).save_pretrained(folder)
        (folder / "vocab.txt").write_text("\n".join(WORDS))
        BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
        (folder / "1_Pooling").mkdir()
        for name, content in settings.items():
            (folder / name).write_text(json.dumps(content))
    return folders


@pytest.fixture(scope="session")
def image_model(tmp_path_factory):
    import timm

    folder = tmp_path_factory.mktemp("network")
    torch.manual_seed(0)
    timm.models._hub.save_for_hf(timm.create_model("test_resnet"), folder, safe_serialization=True)
    return folder


@pytest.fixture
def download(tmp_path):
    """Put a folder in the hub's cache, less some files, as if it had been downloaded."""

    def place(name, folder, without=(), commit="a" * 40):
        root = tmp_path / "hub" / f"models--{name.replace('/', '--')}"
        snapshot = shutil.copytree(folder, root / "snapshots" / commit, dirs_exist_ok=True)
        (root / "refs").mkdir(exist_ok=True)
        (root / "refs/main").write_text(commit)
        for file in without:
            (snapshot / file).unlink()
        return snapshot

    return place
