"""Encoders run where they are told to. Without a GPU, only the request for one can be seen."""

import numpy as np
import pytest
import torch
from PIL import Image

from pairlab.common.errors import PairlabError
from pairlab.encoders import ImageEncoder, SentenceEncoder, encoding_on

MANY = [f"dog {number}" for number in range(300)]


@pytest.fixture(params=["library", "float32", "image"])
def encode(request, text_models, image_model, tmp_path):
    if request.param != "image":
        return lambda: SentenceEncoder(text_models[0], runtime=request.param)(MANY[:2])
    Image.new("RGB", (8, 8), "red").save(tmp_path / "red.png")
    return lambda: ImageEncoder(str(image_model))([tmp_path / "red.png"])


@pytest.fixture
def moves(monkeypatch):
    """Pretend that there is a GPU, and note each request for it, which the CPU then serves."""
    asked = []
    for kind in (torch.nn.Module, torch.Tensor):

        def to(self, *arguments, original=kind.to, **options):
            if arguments and str(arguments[0]).startswith("cuda"):
                asked.append(str(arguments[0]))
                return self
            return original(self, *arguments, **options)

        monkeypatch.setattr(kind, "to", to)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    return asked


@pytest.mark.parametrize(
    ("device", "used"), [("cuda:1", {"cuda:1"}), ("gpu", {"cuda"}), ("cpu", set())]
)
def test_the_network_goes_to_the_device(encode, moves, device, used):
    with encoding_on(device):
        encode()
    assert set(moves) == used


def test_a_large_job_takes_a_gpu_unless_it_is_told_not_to(text_models, moves):
    encoder = SentenceEncoder(text_models[0], runtime="float32")
    encoder(["dog"])
    with encoding_on("cpu"):
        encoder(MANY)
    assert not moves
    encoder([f"big {text}" for text in MANY])
    assert set(moves) == {"cuda"}


def test_a_missing_gpu_is_an_error(encode, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with encoding_on("cuda"), pytest.raises(PairlabError, match="finds no GPU"):
        encode()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_gpu_gives_the_cpus_vectors(encode, tmp_path, monkeypatch):
    found = []
    for device in ("cpu", "cuda"):
        monkeypatch.setenv("PAIRLAB_CACHE", str(tmp_path / device))
        with encoding_on(device):
            found.append(encode())
    np.testing.assert_allclose(*found, atol=1e-4)
