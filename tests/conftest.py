import os
import socket

import mock_citation2
import pytest
import torch
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test downloads a data set or touches the user's cache."""
    os.environ["PAIRLAB_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["PAIRLAB_OFFLINE"] = "1"
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)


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
