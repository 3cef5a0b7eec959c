"""Filtered ranks at WordNet's size."""

from collections.abc import Iterator

import numpy as np
import torch

from benchmarks.common import Row, at_most, memory, race
from pairlab.encoders.items import CachedVectors
from pairlab.heads import RoleBregman
from pairlab.metrics import filtered_ranks
from pairlab.scoring.ranks import encoded_blocks, rank_block_
from pairlab.scoring.scorer import Scorer, Tower

QUERIES, CANDIDATES = 2000, 82_000


@torch.no_grad()
def run() -> Iterator[Row]:
    torch.manual_seed(0)
    items = CachedVectors(torch.randn(CANDIDATES, 384).numpy())
    tower = Tower(items, torch.nn.Identity())
    scorer, everything = Scorer(tower, tower, RoleBregman(384)), np.arange(CANDIDATES)
    sources, candidates = scorer.all_sources(everything[:QUERIES]), scorer.all_targets(everything)
    # A target, and nine other true answers.
    known = np.random.default_rng(0).integers(CANDIDATES, size=(QUERIES, 10))
    pairs, exclude = (
        np.c_[everything[:QUERIES], known[:, 0]],
        (np.arange(known.size) // 10, known.ravel()),
    )

    def ours() -> torch.Tensor:
        blocks = encoded_blocks(scorer, sources, candidates, items.first_equal(everything))
        return torch.cat([rank_block_(scores, rows, pairs, exclude) for rows, scores in blocks])

    few, whole = (exclude[0][:200], exclude[1][:200]), scorer.combine_all(sources[:20], candidates)
    expected = filtered_ranks(whole, torch.tensor(known[:20, 0]), few)
    torch.testing.assert_close(ours()[:20], expected, atol=2, rtol=0)  # Near-ties may round apart.
    peak = memory("Peak memory of that process, torch included", 1)

    # The product gets a buffer too, so that it is not charged for fresh pages.
    product = torch.empty(QUERIES, CANDIDATES)
    times = race(ours, lambda: torch.mm(sources, candidates.T, out=product))
    yield at_most("Filtered ranks, 2,000 × 82,000", "the bare matrix product", *times, 2)
    yield peak
