"""A report claims nothing that rounding or a degenerate file made."""

import csv
import inspect
import logging
import os
import signal
import sys

import numpy as np
import pandas as pd
import pytest
import torch

import pairlab
from pairlab.cli.main import main
from pairlab.fitting.options import Options
from pairlab.tasks.directed import DirectedTask


def test_equal_vectors_tie_and_win_nothing():
    pairs = [(f"a{i}", f"b{i}") for i in range(31)]
    vectors = {name: [0.3, 0.7, 0.1] for pair in pairs for name in pair}
    model = pairlab.fit(pairs, vectors=vectors, steps=5, max_fpr=0.5)
    table = model.quality.table.set_index("head")
    assert np.allclose(
        table.mrr[["role_bregman", "untrained", "target_only", "generality"]], 1 / 31
    )
    placing = model.quality.placing.table.set_index("method")
    assert placing.mrr["rank"] == placing.mrr["untrained"] == pytest.approx(1 / 29)
    assert table.auc.iloc[0] == 0.5
    assert not model.quality.better and "means nothing" in str(model.quality)
    ranked = model.rank("a0", top=5)
    assert ranked.score.nunique() == 1 and ranked.target.tolist() == model.items[1:6]
    assert model.explain("a0", "b7").rank == 31


def test_negatives_that_score_best_leave_probabilities_that_differ(caplog):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100, 16))
    vectors = range(300), np.r_[x, x + 0.5 * rng.normal(size=x.shape), x + 0.01]
    rows = [(i, i + step, int(step == 100)) for i in range(100) for step in (100, 200)]
    frame = pd.DataFrame(rows, columns=["source", "target", "label"])
    model = pairlab.fit(frame, vectors=vectors, head="cosine")
    true, random = model.score([(0, 100), (0, 101)]).probability
    assert true > 0.7 > 0.3 > random
    assert "labelled 0 no worse" in caplog.text and "with a random target" in " ".join(
        model.quality.findings
    )


def test_fit_leaves_no_setting_changed(rotated):
    def state():
        levels = [logging.getLogger(name).level for name in ("pytorch_lightning", "lightning")]
        handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
        flags = torch.get_num_threads(), torch.is_grad_enabled(), torch.get_default_dtype()
        random = torch.get_rng_state().tolist(), np.random.get_state()[1].tolist()
        return levels, handlers, flags, random, dict(os.environ), csv.field_size_limit()

    logging.getLogger("pytorch_lightning").setLevel(logging.INFO)
    before = state()
    pairlab.fit(rotated[0], vectors=rotated[1], head="bilinear", steps=1)
    assert state() == before


@pytest.mark.parametrize("from_python", [False, True])
def test_sigterm_is_a_failure(tmp_path, monkeypatch, capsys, taxonomy_pairs, from_python):
    step = DirectedTask.training_step

    def terminated(task, batch):
        signal.raise_signal(signal.SIGTERM)
        return step(task, batch)

    monkeypatch.setattr(DirectedTask, "training_step", terminated)
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)  # A stop replaces it.
    taxonomy_pairs.to_csv(path := tmp_path / "pairs.csv", index=False)
    with pytest.raises(SystemExit) as stop:
        if from_python:
            pairlab.fit(path, encoder="hashing")
        main(["fit", str(path), "--out", str(tmp_path / "model"), "--encoder", "hashing"])
    assert stop.value.code == 143 and list(tmp_path.iterdir()) == [path]
    assert from_python or "error: Terminated" in capsys.readouterr().err


def test_every_option_is_an_argument_with_the_same_default():
    defaults = vars(Options())
    for function, lacks in ((pairlab.fit, 0), (pairlab.compare, 4)):
        given = inspect.signature(function).parameters
        shared = {name: p.default for name, p in given.items() if name in defaults}
        assert shared.items() <= defaults.items() and len(shared) == len(defaults) - lacks
