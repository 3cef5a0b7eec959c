"""Every experiment file composes, and runs when shrunk by its own `smoke` overrides."""

import json
import os

import numpy as np
import pytest
from support import ROOT, settings, sweep

from pairlab.common.files import conf_dir
from pairlab.experiments import validate
from pairlab.tasks import build

NAMES = sorted(path.stem for path in (conf_dir() / "experiment").glob("*.yaml"))
SHARES = "^(r_acc|d_acc|mrr|hits_at_1.?|p?auc|rank1|balanced_acc|test_acc|f1|precision|recall)$"
# Each smoke run's first row, as the first release computed it. A few steps round alike anywhere.
FROZEN = json.loads((ROOT / "tests/released/smoke.json").read_text())
# What that release set otherwise, where an experiment has been made fairer since. Wikipedia and
# mfeat use `auc`: all their pairs tie at the start, so rounding picks the negatives of `pauc`.
THEN = json.loads((ROOT / "tests/released/settings.json").read_text())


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
    overrides = {text.partition("=")[0]: text for text in [*config["smoke"], *THEN.get(name, [])]}
    try:
        runs = sweep(tmp_path, f"+experiment={name}", *overrides.values())
    except SystemExit as error:
        if "is missing" in str(error) and not os.environ.get("PAIRLAB_REQUIRE_DATA"):
            pytest.skip(str(error).splitlines()[0])
        raise
    assert (runs["status"] == "ok").all()
    reported = runs.reindex(columns=config["report"]["metrics"]).astype(float)
    assert np.isfinite(reported).any(axis=1).all() and not np.isinf(reported).any(axis=None)
    shares = runs.filter(regex=SHARES)
    assert not ((shares < 0) | (shares > 1)).any(axis=None)
    expected = FROZEN.get(name, {})
    assert runs.loc[0, list(expected)].to_dict() == pytest.approx(expected, rel=0.02, abs=0.005)
    assert (tmp_path / name / "table.md").exists() and list((tmp_path / name).glob("*.png"))
