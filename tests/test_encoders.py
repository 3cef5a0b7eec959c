import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pairlab.common.errors import PairlabError
from pairlab.encoders import HashingEncoder, SentenceEncoder, cache

TEXTS = [f"text {i}" for i in range(10)]


class Counting:
    def __init__(self, pause=0.0, dies_after=None):
        self.seen, self.pause, self.dies_after = [], pause, dies_after

    def __call__(self, texts):
        if len(self.seen) == self.dies_after:
            raise KeyboardInterrupt
        time.sleep(self.pause)
        self.seen += texts
        return HashingEncoder(16)(texts)


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(cache, "SHARD", 4)


def test_an_interrupted_encoding_resumes(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        cache.cached_vectors(tmp_path, TEXTS, Counting(dies_after=8))
    texts, rest = [*reversed(TEXTS), TEXTS[0]], Counting()
    assert (cache.cached_vectors(tmp_path, texts, rest) == HashingEncoder(16)(texts)).all()
    assert len(rest.seen) == 2


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b[:-400] + bytes(50) + b[-350:]]
)
def test_a_half_written_entry_is_computed_again(tmp_path, damage):
    whole = cache.cached_vectors(tmp_path, TEXTS, Counting())
    shard = max(tmp_path.glob("*.npz"), key=lambda path: path.stat().st_size)
    shard.write_bytes(damage(shard.read_bytes()))
    again = Counting()
    assert (cache.cached_vectors(tmp_path, TEXTS, again) == whole).all() and len(again.seen) == 4


def test_two_jobs_compute_shared_features_once(tmp_path):
    compute = Counting(pause=0.05)
    with ThreadPoolExecutor(2) as pool:
        a, b = pool.map(lambda _: cache.cached_vectors(tmp_path, TEXTS, compute), range(2))
    assert sorted(compute.seen) == TEXTS and (a == b).all()


def test_a_model_folder_is_cached_by_its_content(tmp_path, no_network):
    from sentence_transformers import SentenceTransformer
    from transformers import BertConfig, BertModel, BertTokenizer

    def save():
        sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
        BertModel(BertConfig(vocab_size=8, num_hidden_layers=1, **sizes)).save_pretrained(tmp_path)

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "cat", "dog"]
    BertTokenizer({word: i for i, word in enumerate(words)}).save_pretrained(tmp_path)
    for _ in range(2):  # New weights in the same folder must not meet the old vectors.
        save()
        expected = SentenceTransformer(str(tmp_path)).encode(["dog", "cat dog"])
        np.testing.assert_allclose(
            SentenceEncoder(str(tmp_path))(["dog", "cat dog"]), expected, atol=1e-5
        )


def test_a_folder_with_no_model_is_named(tmp_path, no_network):
    with pytest.raises(PairlabError, match=rf"(?s)Cannot load the encoder '{tmp_path}'.*hashing"):
        SentenceEncoder(str(tmp_path))(["dog"])
