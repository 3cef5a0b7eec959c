"""Judges beside a tuned encoder, which has memorised the pairs that they learn from."""

from dataclasses import replace

import mock_shops
import numpy as np
import pandas as pd
import pytest
from support import settings

import pairlab
from pairlab.data.taxonomy import with_new_terms
from pairlab.encoders import SentenceEncoder
from pairlab.experiments import placing
from pairlab.fitting import finetune
from pairlab.matching import read_tables
from pairlab.matching.candidates import folds_of
from pairlab.placing import fit_frozen_and_tuned
from pairlab.placing.candidates import Queries
from pairlab.tasks import scorers
from pairlab.tasks.build import instantiate


@pytest.fixture
def tunings(monkeypatch):
    """The training split and the resulting vectors of each encoder that is tuned."""
    found, train = [], scorers.train_scorer

    def watched(config, data):
        trained = train(config, data)
        found.append((data.train, trained.scorer.source.encoder.matrix()))
        return trained

    monkeypatch.setattr(scorers, "train_scorer", watched)
    return found


def best(experiment, base):
    chosen = "method=judge_best", f"encoder.model={base}", "pipeline.tuned.steps.most=2"
    return settings(f"+experiment={experiment}", *chosen, "pipeline.tuned.finetune.lr=0.01")


def test_a_term_is_judged_by_an_encoder_that_never_saw_its_parent(base, pairs, tunings):
    names = sorted({name for pair in pairs for name in pair})
    edges = np.array([[names.index(name) for name in pair] for pair in pairs])
    data = with_new_terms(names, ["a animal"] * len(names), edges[6:], edges[3:6], edges[:3], True)
    data = data.encoded(SentenceEncoder(str(base)))
    config = best("texeval", base)
    judges = fit_frozen_and_tuned(data, config | config["pipeline"]["tuned"])
    tuned, taxonomy, sources = judges["tuned"].shortlister, judges["tuned"].taxonomy, edges[:, 0]
    shortlist = tuned(sources, Queries(taxonomy.entries[sources], taxonomy.row[sources], None))
    for row, term in enumerate(sources):
        split, vectors = tunings[tuned.fold[term]]
        assert term not in split.pairs[:, 0] and not np.isin(edges[:3, 0], split.pool).any()
        assert not np.allclose(vectors, data.features, atol=1e-3)
        own = np.hsplit(vectors, 2)[0]
        own = own - own[taxonomy.terms].mean(0)
        own /= np.linalg.norm(own, axis=1, keepdims=True)
        cosine = own[term] @ own[taxonomy.terms[shortlist.candidates[row, 0]]]
        assert shortlist.signal("tuned.cosine.name")[row, 0] == pytest.approx(cosine, abs=1e-4)

    found = placing.tuned_if_better(judges).metrics
    assert found["is_tuned"] == (found["val_hits_tuned"] > found["val_hits_frozen"])
    assert found["hits_at_1"] == found["hits_tuned" if found["is_tuned"] else "hits_frozen"]


def test_a_record_is_judged_by_an_encoder_that_never_saw_its_match(base, tunings):
    shop, supplier, truth = mock_shops.generate(60)
    data = read_tables([shop, supplier], truth, "name=title")
    data, config = data.encoded(SentenceEncoder(str(base))), best("matching", base)
    data = replace(data, hold_out="records", truth=data.known.pairs)
    # A run builds it this way.
    outcome = instantiate(config["pipeline"], settings=config, data=data, rounds=3)
    assert outcome.metrics["table_f1"] > 0
    tested = data.known.pairs[data.split(0) == 2, 0]
    folds = folds_of(data.sources.digests, 0)
    assert len(tunings) == 4
    for fold, (split, _) in enumerate(tunings):
        assert not np.isin(np.r_[np.flatnonzero(folds == fold), tested], split.pool).any()


def test_after_finetune_the_signals_read_the_frozen_encoder(base, pairs, tmp_path, monkeypatch):
    tune = finetune.tune

    def preferred(*arguments):
        problem, trial = tune(*arguments)
        return finetune.Tuned(problem, replace(trial, val=2.0))

    monkeypatch.setattr(finetune, "tune", preferred)
    options = {"encoder": str(base), "steps": 3}
    frozen, tuned = (pairlab.fit(pairs[2:], finetune=on, **options) for on in (False, True))
    tuned.save(tmp_path / "model")
    tuned = pairlab.load(tmp_path / "model")
    assert not np.allclose(tuned.sources.known.matrix, frozen.sources.known.matrix, atol=1e-4)
    # So few terms get a judge without a head, and then tuning may change nothing that it says.
    new = [source for source, _ in pairs[:3]]
    pd.testing.assert_frame_equal(tuned.place(new, 3), frozen.place(new, 3), atol=1e-4)
    pd.testing.assert_frame_equal(tuned.audit(), frozen.audit(), atol=1e-4)
    a, b = (m.evaluate(pairs[:2]).table.query("method != 'rank'") for m in (tuned, frozen))
    pd.testing.assert_frame_equal(a, b)
    a, b = (str(m.explain(*pairs[0]).placement) for m in (tuned, frozen))
    assert a == b and "similarity" in a
