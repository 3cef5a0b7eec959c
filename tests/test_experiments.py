"""Every experiment file composes, and runs when shrunk by its own `smoke` overrides."""

import os

import mock_hepth
import numpy as np
import pytest
from support import settings, sweep

from pairlab.common.files import conf_dir
from pairlab.experiments import validate
from pairlab.tasks import build

NAMES = sorted(path.stem for path in (conf_dir() / "experiment").glob("*.yaml"))
SHARES = "^(r_acc|d_acc|mrr|hits_at_1.?|p?auc|rank1|balanced_acc|test_acc|f1|precision|recall)$"
# The first row of some smoke runs, which guards each task's numbers against an accidental change.
# A few steps round alike on any machine.
FROZEN = {
    "quick_divergence": {"r_acc": 0.6947, "mrr": 0.0297},
    "quick_similarity": {"bayes_agreement": 0.9943, "accuracy": 0.8341},
    "quick_crossmodal": {"auc": 0.8535, "pauc": 0.4284},
    "quick_margin": {"margin": 0.1321, "test_acc": 1.0},
    "role_learning_rate": {"r_acc": 0.5181, "mrr": 0.0112},
    "citation_best": {"mrr": 0.0481},
    "faces": {"auc": 0.9967, "pauc": 0.9674},
    "solver_stability": {"auc": 0.7306, "pauc": 0.2191},
    "synthetic_rate": {"bayes_agreement": 0.4973, "accuracy": 0.5863},
    "margin": {"margin": 0.0367, "test_acc": 1.0},
}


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
    if name == "hepth":
        monkeypatch.setenv("PAIRLAB_DATA", str(mock_hepth.write(tmp_path / "data")))
    config = settings(f"+experiment={name}")
    try:
        runs = sweep(tmp_path, f"+experiment={name}", *config["smoke"])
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
