import pytest
import torch

from pairlab.scoring import rough, topk
from pairlab.scoring.topk import top_k

WIDTH = 16


@pytest.mark.parametrize(("k", "block"), [(1, 64), (3, 512), (5, 333), (40, 32), (5000, 1024)])
@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("score", [torch.inner, lambda q, c: q @ c.T], ids=["inner", "any"])
def test_top_k_equals_a_full_sort(k, block, tied, score):
    queries, candidates = torch.randint(-3, 4, (520, 4)).float(), torch.randn(1100, 4)
    candidates = candidates.round() if tied else (candidates * 1024).round()
    scores, positions = top_k(score, queries, candidates.split(block), k)
    everything = queries @ candidates.T
    assert torch.equal(scores, everything.sort().values[:, :k])
    assert torch.equal(scores, everything.gather(1, positions))
    assert (positions.sort().values.diff() > 0).all()


def near_ties(queries, candidates):
    """Tight clusters, which are far finer than 8 bits."""
    return queries, candidates[torch.randint(500, (len(candidates),))] + 1e-4 * candidates


def one_outlier(queries, candidates):
    candidates[-5] *= 1e6
    return queries, candidates


def ever_better(queries, candidates):
    queries = queries[0] + 0.1 * queries
    return queries, candidates[(candidates @ queries[0]).argsort(descending=True)]


def zeros_and_constants(queries, candidates):
    queries[-1], queries[:, 0], candidates[:, 1], candidates[:, 2] = 0, 0, 1, 0
    return queries, candidates


SCALES = torch.logspace(-6, 6, WIDTH)
CASES = {
    "plain": lambda q, c: (q, c),
    "near ties": near_ties,
    "large norms": lambda q, c: (q * 1e15, c * 1e18),
    "small norms": lambda q, c: (q * 1e-15, c * 1e-18),
    "far from the origin": lambda q, c: (q, c + 1000),
    "columns of all sizes": lambda q, c: (q / SCALES, c * SCALES),
    "norms of all sizes": lambda q, c: (q, c * torch.randn(len(c), 1).exp()),
    "zeros and constants": zeros_and_constants,
    "one outlier": one_outlier,
    "ever better": ever_better,
    "all equal": lambda q, c: (q, c[:1].repeat(len(c), 1)),
}
TOO_CLOSE = {"ever better", "all equal"}  # The bound rules out too little, and float32 takes over.


@pytest.mark.parametrize("case", CASES)
def test_the_rough_search_misses_nothing(case, monkeypatch):
    monkeypatch.setattr(rough, "is_fast", lambda: True)
    monkeypatch.setattr(topk, "ROUGH_QUERIES", 1)
    monkeypatch.setattr(topk, "QUERIES", 16)
    outcomes, add = [], topk._Best.add_roughly
    monkeypatch.setattr(
        topk._Best, "add_roughly", lambda *given: outcomes.append(add(*given)) or outcomes[-1]
    )
    queries, candidates = CASES[case](torch.randn(24, WIDTH), torch.randn(8292, WIDTH))
    candidates[[-5, -200]] = candidates[[-200, -5]]  # The last, short block is not rounded.
    scores, positions = top_k(torch.inner, queries, candidates.split(1024), 3)
    assert outcomes and any(outcomes) == (case not in TOO_CLOSE)

    exact = queries.double() @ candidates.double().T
    best, at = exact.topk(3, largest=False)
    rounding = 4e-7 * (queries.abs() @ candidates.abs().T).gather(1, at).amax(1, keepdim=True)
    assert ((exact.gather(1, positions) - best).abs() <= rounding).all()
    assert ((scores - best).abs() <= rounding).all()
    assert (positions.sort().values.diff() > 0).all()


def test_rough_and_float32_parts_share_one_search(monkeypatch):
    monkeypatch.setattr(rough, "is_fast", lambda: True)
    monkeypatch.setattr(topk, "ROUGH_QUERIES", 4)
    monkeypatch.setattr(topk, "QUERIES", 8)
    queries, candidates = torch.randn(9, WIDTH), torch.randn(4096, WIDTH)
    positions = top_k(torch.inner, queries, candidates.split(1024), 3)[1]
    assert torch.equal(positions, (queries @ candidates.T).topk(3, largest=False).indices)


def errors_that_add_up(queries, candidates):
    """Every number lies nearly half a step from a whole one, on the side that hurts the most."""
    queries[:], candidates[:], candidates[0], candidates[1] = 99.499, -126.499, 127, -127
    queries[:, 0] = 127
    return queries, candidates


@pytest.mark.parametrize("make", [*CASES.values(), errors_that_add_up], ids=[*CASES, "worst"])
def test_the_bound_holds_for_every_pair(make):
    queries, candidates = make(torch.randn(8, WIDTH), torch.randn(512, WIDTH))
    exact, block = queries.double() @ candidates.double().T, rough.RoughBlock(candidates)
    out = torch.empty(512, 512, dtype=torch.int32)
    for query, products in zip(queries[[0, -1]], exact[[0, -1]], strict=True):
        # Each candidate's own product is the tightest limit that it must pass.
        limits = block.products(query.expand(512, -1), products, out)
        assert (out.diagonal() < limits).all()
