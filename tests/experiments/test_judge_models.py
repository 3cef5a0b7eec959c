"""`method=judge` keeps the judge that it tested, under `save_models`."""

from dataclasses import replace

import mock_shops
import numpy as np
import pandas as pd
import pytest
from support import settings

import pairlab
from pairlab.data.taxonomy import with_new_terms
from pairlab.encoders import HashingEncoder
from pairlab.experiments import matching, placing
from pairlab.matching import read_tables

SAVED = ["method=judge", "save_models=true", "encoder=hashing", "encoder.dim=32"]


def reloaded(outcome, folder, **options):
    outcome.model.save(folder / "model")
    return pairlab.load(folder / "model", **options)


def test_a_saved_run_places_described_terms(tmp_path):
    names = ["things", "kettles", "lamps", *(f"item {number}" for number in range(40))]
    parents = [0, 0, 0, *[1, 2] * 20]
    descriptions = [f"one of the {names[parent]}" for parent in parents]
    edges = np.c_[np.arange(len(names)), parents][1:]
    data = with_new_terms(names, descriptions, edges[:-8], edges[-8:-4], edges[-4:], True)
    config = settings("+experiment=texeval", *SAVED)
    outcome = placing.run(config, data.encoded(HashingEncoder(32)), "judge", steps=3)
    new = pd.DataFrame({"name": ["ab", "cd"], "description": descriptions[3:5]})
    assert reloaded(outcome, tmp_path).place(new).target.tolist() == ["kettles", "lamps"]


def test_a_saved_run_matches_as_its_row_says(tmp_path):
    shop, supplier, truth = mock_shops.generate(100)
    wrong = truth.assign(target=np.roll(truth.target, 1), label=0)
    known = pd.concat([truth.assign(label=1), wrong])
    data = read_tables([shop, supplier], known, "name=title")
    data = replace(data.encoded(HashingEncoder(32)), test_share=0.4)
    config = settings("+experiment=matching", *SAVED, "trainer.max_steps=2")
    outcome = matching.run(config, data, "judge", rounds=3)
    model, test = (
        reloaded(outcome, tmp_path, tables=(shop, supplier)),
        data.known[data.split(0) == 2],
    )
    assert len(model.judge.data.known) == len(known) - len(test)
    asked = [(data.sources.ids[i], data.targets.ids[j]) for i, j in test.pairs]
    accepted = model.match(pairs=pd.DataFrame(asked, columns=["source", "target"])).accepted
    f1 = 2 * (accepted * test.labels).sum() / (accepted.sum() + test.labels.sum())
    assert 0 < outcome.metrics["f1"] == pytest.approx(f1)
