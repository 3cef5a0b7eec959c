import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import TINY, settings
from torch import nn

from pairlab.data.pairs import PairData
from pairlab.encoders.items import CachedVectors, ItemEncoder
from pairlab.encoders.scaling import Scaler
from pairlab.heads import MLP, Poincare, RoleBregman, Siamese
from pairlab.metrics import filtered_ranks
from pairlab.scoring import ranks, topk
from pairlab.scoring.all_pairs import AllPairs
from pairlab.scoring.scorer import COSINE_ALONE, HEAD_ALONE, Mix, Scorer, Tower
from pairlab.scoring.search import best_targets
from pairlab.tasks import build
from pairlab.tasks.loop import train


def scorer_of(head, x, mix=HEAD_ALONE):
    tower = Tower(CachedVectors(x.numpy()), Scaler(x.shape[1]).fit(3 + torch.randn(20, x.shape[1])))
    return Scorer(tower, tower, head, mix).requires_grad_(False)


@pytest.mark.parametrize("kind", [RoleBregman, MLP])
def test_a_mix_is_the_weighted_sum(kind):
    x, ids, head = torch.randn(10, 6), np.arange(10), kind(6, 4)
    scorer = scorer_of(head, x, Mix(0.3, 0.6))
    scaled, cosine = scorer.source.scaler(x), torch.cosine_similarity(x[:5, None], x[5:], dim=-1)
    expected = 0.3 * head.matrix(scaled[:5], scaled[5:]) + 0.6 * (1 - cosine)
    torch.testing.assert_close(scorer.matrix(ids[:5], ids[5:]), expected)
    torch.testing.assert_close(scorer(ids[:5], ids[5:]), expected.diagonal())
    exact = scorer.exact().pairs(ids.reshape(2, 5).T)
    assert exact.dtype == torch.float64 and scorer(ids, ids).dtype == torch.float32
    torch.testing.assert_close(exact.float(), expected.diagonal())


def test_order_skips_only_the_link():
    scorer, ids = scorer_of(Poincare(6), torch.randn(9, 6)), np.arange(9)
    order = scorer.order(scorer.encode_source(ids[:2]), scorer.encode_target(ids[2:]))
    assert torch.equal(order.argsort(), scorer.matrix(ids[:2], ids[2:]).argsort())


@given(st.lists(st.lists(st.sampled_from([0.0, -0.0, 1.0]), min_size=9, max_size=9), min_size=2))
def test_equal_vectors_are_found_across_matrices(rows):
    matrix = np.array(rows * 2, np.float32)
    encoder, ids = CachedVectors(matrix[:1], matrix[1:]), np.arange(len(matrix))[::-1]
    listed = matrix[ids].tolist()
    assert encoder(ids).tolist() == listed
    assert encoder.first_equal(ids).tolist() == [listed.index(row) for row in listed]


@pytest.mark.parametrize("kind", [RoleBregman, MLP])
def test_ranks_in_blocks_equal_those_of_the_whole_matrix(kind, monkeypatch):
    monkeypatch.setattr(ranks, "BLOCK", 100)
    scorer, rng = scorer_of(kind(6, 4), torch.randn(40, 6)), np.random.default_rng(0)
    pairs, exclude = rng.integers(40, size=(9, 2)), (np.arange(27) // 3, rng.integers(40, size=27))
    mixes = [HEAD_ALONE, Mix(0.1, 0.9), COSINE_ALONE]
    for mix, found in zip(mixes, ranks.rank_mixes(scorer, pairs, exclude, mixes), strict=True):
        whole = scorer.mixed(mix).matrix(pairs[:, 0], np.arange(40))
        assert torch.equal(found, filtered_ranks(whole, torch.tensor(pairs[:, 1]), exclude))
        assert torch.equal(found, ranks.rank_pairs(scorer.mixed(mix), pairs, exclude))


def test_equal_inputs_tie_in_every_ranking(monkeypatch):
    monkeypatch.setattr(topk, "CANDIDATES", 2)
    x, ids = torch.randn(3, 37)[np.arange(63) % 3], np.arange(63)
    scorer = scorer_of(RoleBregman(37, 19), x)
    assert len(scorer.matrix(ids, ids).unique()) == 9
    assert len(scorer.pairs(np.c_[ids, ids[::-1]]).unique()) == 3
    nothing, mixes = (ids[:0], ids[:0]), [HEAD_ALONE, Mix(0.3, 0.7)]
    found = ranks.rank_mixes(scorer, np.c_[ids, ids], nothing, mixes)
    assert set(found.flatten().tolist()) <= {11, 32, 53}
    expected = scorer.matrix(ids[:5], ids).argsort(stable=True)[:, :25]
    assert best_targets(scorer, ids[:5], ids, 25).tolist() == expected.tolist()
    pos, neg = AllPairs(scorer_of(Siamese(37, 2), x), ids, ids % 2).by_kind()
    assert len(pos) + len(neg) == 63 * 31 and len(torch.cat([pos, neg]).unique()) <= 6


class Embedding(ItemEncoder):
    def __init__(self, features):
        super().__init__()
        self.size, self.dim = features.shape
        self.table = nn.Parameter(torch.tensor(features))

    def forward(self, ids):
        return self.table[ids.copy()]

    def first_equal(self, ids):
        _, first, group = np.unique(ids, return_index=True, return_inverse=True)
        return first[group]


def test_an_encoder_with_weights_is_trained_selected_and_tested(monkeypatch):
    monkeypatch.setattr(PairData, "item_encoder", lambda data: Embedding(data.features))
    config = settings(*TINY, "head=cosine", "optimizer.lr=0.1", "trainer.max_steps=15")
    data = build.dataset(config)
    task, best = train(config, data)
    assert not np.allclose(task.scorer.source.encoder.table.detach(), data.features)
    with torch.no_grad():
        assert task.validate()["mean_acc"] == best and 0 < task.test().metrics["mrr"] < 1


@pytest.mark.parametrize("scale", ["standard", "unit"])
def test_a_vanishing_feature_gives_no_subnormal_gradient(scale):
    x, layer = torch.randn(50, 3) * torch.tensor([1.0, 1.0, 1e-33]), nn.Linear(3, 1)
    scaler = Scaler(3, scale).fit(x)
    (1e-7 * layer(scaler(x)).square().sum()).backward()
    assert (layer.weight.grad != 0).tolist() == [[True, True, False]]
    torch.testing.assert_close(scaler(x), scaler.eval()(x), atol=1e-30, rtol=0)
