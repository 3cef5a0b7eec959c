"""Every experiment file composes, and runs when shrunk by its own `smoke` overrides."""

import os

import pytest
from support import settings, sweep

from pairlab.common.files import conf_dir
from pairlab.experiments import validate
from pairlab.training import build

NAMES = sorted(path.stem for path in (conf_dir() / "experiment").glob("*.yaml"))


@pytest.mark.parametrize("name", NAMES)
def test_composes(name):
    grid = build.compose([f"+experiment={name}"], with_hydra=True).hydra.sweeper.params
    named = {key: str(grid[key]) for key in ("data", "head", "method") if key in grid}
    first = (f"{key}={values.partition(',')[0]}" for key, values in named.items())
    config = settings(f"+experiment={name}", *first)
    validate.check(config)
    assert config["name"] == name and config["smoke"]


@pytest.mark.parametrize("name", NAMES)
def test_smoke_run(name, tmp_path, monkeypatch, request):
    if name == "citation2":
        monkeypatch.setenv("PAIRLAB_DATA", str(request.getfixturevalue("citation2_mock")))
    config = settings(f"+experiment={name}")
    try:
        runs = sweep(tmp_path, f"+experiment={name}", *config["smoke"])
    except SystemExit as error:
        if "is missing" in str(error) and not os.environ.get("PAIRLAB_REQUIRE_DATA"):
            pytest.skip(str(error).splitlines()[0])
        raise
    assert (runs["status"] == "ok").all()
    assert (tmp_path / name / "table.md").exists() and list((tmp_path / name).glob("*.png"))
