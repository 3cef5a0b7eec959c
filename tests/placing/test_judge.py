import json

import numpy as np
import pytest
import torch
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_curve

from pairlab.common.errors import PairlabError
from pairlab.placing.judge import Judge
from pairlab.placing.judge_training import Schedule, fit_judge
from pairlab.placing.shortlist import Shortlist, join
from pairlab.scoring.acceptance import NOTHING, SURE, Acceptance

QUICK = Schedule(members=3, hidden=8, least=120, most=120, rate=0.03, prior=0)


def drawn(seed, n=600, k=5):
    """A shortlist, labels drawn from known chances, and those chances."""
    rng = np.random.default_rng(seed)
    useful, noise = rng.normal(size=(2, n, k))
    noise[rng.random((n, k)) < 0.3] = np.nan
    candidates = np.tile(np.arange(k), (n, 1))
    candidates[::2, -1] = -1
    odds = np.exp(2 * useful - 1) * (candidates >= 0)
    chances = odds / (1 + odds.sum(1, keepdims=True))
    winner = (chances.cumsum(1) < rng.random((n, 1))).sum(1)
    labels = np.arange(k) == winner[:, None]
    signals = {"useful": 100 + 7 * useful, "noise": noise, "constant": np.ones((n, 1))}
    return Shortlist.of(candidates, signals), labels.astype(int), chances


def fitted(shortlist, labels, schedule=QUICK):
    return fit_judge(shortlist, labels, np.arange(len(labels)) % schedule.members, 0, schedule)


@pytest.fixture(scope="module")
def judge():
    return fitted(*drawn(0)[:2])[0]


def test_the_confidence_is_the_true_chance(judge):
    shortlist, _, chances = drawn(1)
    confidence = judge.confidence(shortlist)
    assert np.abs(confidence - chances).mean() < 0.04
    assert not confidence[shortlist.candidates < 0].any()


def test_order_empty_places_and_constant_signals_change_nothing(judge):
    shortlist = drawn(1, n=20)[0]
    values = shortlist.values[:, ::-1].copy()
    values[shortlist.candidates[:, ::-1] < 0] = 1e9
    values[..., 2] = 5
    other = Shortlist(shortlist.candidates[:, ::-1], shortlist.names, values)
    assert judge.confidence(other)[:, ::-1] == pytest.approx(judge.confidence(shortlist), abs=1e-5)


def test_json_and_tensors_restore_a_judge(judge):
    shortlist = drawn(1, n=20)[0]
    restored = Judge(**json.loads(json.dumps(judge.config)))
    restored.load_state_dict(judge.state_dict())
    assert (restored.confidence(shortlist) == judge.confidence(shortlist)).all()
    with pytest.raises(ValueError, match="noise"):
        restored.confidence(shortlist.without({"noise"}))


def test_a_held_out_confidence_never_saw_its_label_and_the_global_seed_is_untouched():
    shortlist, labels, _ = drawn(0, n=30)
    short, state = Schedule(least=10, most=10), torch.get_rng_state()
    changed = labels.copy()
    changed[0] = labels[0] != 1
    # Its own member's chances, since the calibration reads every label.
    first, second = (
        fitted(shortlist, y, short)[0].votes(shortlist)[:, 0] for y in (labels, changed)
    )
    assert (first[0] == second[0]).all() and (first != second).any()
    assert torch.equal(state, torch.get_rng_state())


def test_join_keeps_each_candidate_once_at_its_best_place():
    rng = np.random.default_rng(0)
    lists = [rng.integers(-1, 12, size=(40, k)) for k in (3, 7, 5)]
    for row, joined in enumerate(join(lists, most=8)):
        turns = [part[row, at] for at in range(7) for part in lists if at < part.shape[1]]
        wanted = [c for c in dict.fromkeys(turns) if c >= 0][:8]
        assert joined.tolist() == wanted + [-1] * (8 - len(wanted))


def test_cuts_agree_with_scikit_learn_and_the_exact_binomial_test():
    rng = np.random.default_rng(0)
    confidence = rng.random(400).round(2)
    right = rng.random(400) < confidence
    picks = Acceptance(confidence, right)
    precision, recall, thresholds = precision_recall_curve(right, confidence)
    assert picks.at_best_f1().f1 == pytest.approx(
        max(2 * precision * recall / (precision + recall))
    )
    tests = {t: right[confidence >= t] for t in thresholds}
    supported = [
        t for t, r in tests.items() if binomtest(r.sum(), len(r), 0.8, "greater").pvalue <= 1 - SURE
    ]
    assert picks.at_precision(0.8).threshold == min(supported)


def test_a_few_right_picks_support_no_high_precision():
    picks = Acceptance(np.array([0.9, 0.95, 0.99]), np.ones(3, bool))
    assert picks.at_precision(0.95) == NOTHING
    with pytest.raises(PairlabError, match="a share"):
        picks.at_precision(95)
