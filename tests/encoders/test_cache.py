import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pairlab.encoders import HashingEncoder, cache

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


def test_two_jobs_with_some_items_in_common_agree_with_each_later_look_up(tmp_path):
    # An encoder rounds an item's vector differently in another batch. Here each job has its own.
    both_missed_them = threading.Barrier(2)

    def job(texts, rounding):
        def compute(missing):
            both_missed_them.wait(timeout=60)
            return HashingEncoder(16)(missing) + rounding

        return cache.cached_vectors(tmp_path, texts, compute)

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(job, [TEXTS[:4], TEXTS[2:6]], [0.001, 0.002])
    assert (first[2:] == second[:2]).all()
    assert (cache.cached_vectors(tmp_path, TEXTS[:4], None) == first).all()
    assert (cache.cached_vectors(tmp_path, TEXTS[2:6], None) == second).all()


def test_a_look_up_reads_only_the_vectors_it_needs(tmp_path, monkeypatch):
    cache.cached_vectors(tmp_path, TEXTS, Counting())
    read, original = [], np.lib.npyio.NpzFile.__getitem__
    monkeypatch.setattr(
        np.lib.npyio.NpzFile, "__getitem__", lambda z, name: read.append(name) or original(z, name)
    )
    cache.cached_vectors(tmp_path, TEXTS[:1], None)
    assert read.count("vectors") == 1


@given(st.lists(st.lists(st.text("abc", max_size=3), min_size=1), min_size=1, max_size=4))
def test_any_series_of_look_ups_computes_each_item_once(calls):
    compute = Counting()
    with tempfile.TemporaryDirectory() as folder:
        for texts in calls:
            found = cache.cached_vectors(Path(folder), texts, compute)
            assert (found == HashingEncoder(16)(texts)).all()
    assert sorted(compute.seen) == sorted(set().union(*calls))
