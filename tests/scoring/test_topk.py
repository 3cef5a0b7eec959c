import pytest
import torch

from pairlab.scoring.topk import top_k


@pytest.mark.parametrize(("k", "block"), [(1, 64), (3, 512), (5, 333), (40, 32), (5000, 1024)])
@pytest.mark.parametrize("tied", [False, True])
def test_top_k_equals_a_full_sort(k, block, tied):
    queries, candidates = torch.randint(-3, 4, (520, 4)).float(), torch.randn(1100, 4)
    candidates = candidates.round() if tied else (candidates * 1024).round()
    scores, positions = top_k(lambda q, c: q @ c.T, queries, candidates.split(block), k)
    everything = queries @ candidates.T
    assert torch.equal(scores, everything.sort().values[:, :k])
    assert torch.equal(scores, everything.gather(1, positions))
    assert (positions.sort().values.diff() > 0).all()
