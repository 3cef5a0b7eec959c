import pytest

from pairlab.tasks import build


@pytest.fixture
def trained(monkeypatch):
    """The settings of every task that is built."""
    seen, task = [], build.task
    monkeypatch.setattr(
        build, "task", lambda config, data: seen.append(config) or task(config, data)
    )
    return seen
