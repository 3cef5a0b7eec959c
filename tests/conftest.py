import gc
import os
import re
import socket

import mock_citation2
import pytest
import torch
from hypothesis import settings

from pairlab.data.readers import wordnet

pytest_plugins = ["fitted"]

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")
gc.set_threshold(50_000)  # At the default, a fifth of the time of a large parse is the collector's.

LARGE_SETS = ("wordnet|hyperlex_best", r"\[go(_|\])")


def pytest_collection_modifyitems(items):
    """The tests of a large data set run first and together, so that one worker reads it, once."""
    items.sort(key=lambda item: [not re.search(words, item.name) for words in LARGE_SETS])


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test downloads a data set or touches the user's cache."""
    os.environ["PAIRLAB_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["PAIRLAB_OFFLINE"] = "1"
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)


@pytest.fixture(scope="session", autouse=True)
def wordnet_is_parsed_once():
    """A parse takes up to half a minute, and six tests need the same one."""
    parse, parsed = wordnet.synsets, {}

    def synsets(*parts_of_speech):
        keys = [(wordnet.SOURCE.find(), part) for part in parts_of_speech]
        parsed.update({key: parse(key[1]) for key in keys if key not in parsed})
        return [synset for key in keys for synset in parsed[key]]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(wordnet, "synsets", synsets)
        yield


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def no_network(monkeypatch):
    def refuse(*arguments):
        raise AssertionError(f"a connection was attempted: {arguments}")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)


@pytest.fixture
def citation2_mock(tmp_path):
    """A value for PAIRLAB_DATA that holds a small graph in Citation2's layout."""
    return mock_citation2.write(tmp_path / "data", nodes=300, edges=2000, queries=40).parent
