"""Filtered ranks at WordNet's size."""

from collections.abc import Iterator

import torch

from benchmarks.common import Row, at_most, memory, race
from pairlab.heads import RoleBregman
from pairlab.metrics import filtered_ranks
from pairlab.scoring.ranks import encode_in_chunks, rank_among

QUERIES, CANDIDATES = 2000, 82_000


@torch.no_grad()
def run() -> Iterator[Row]:
    torch.manual_seed(0)
    head = RoleBregman(384)
    sources = head.encode_source(torch.randn(QUERIES, 384))
    candidates = encode_in_chunks(
        lambda _: head.encode_target(torch.randn(2000, 384)), CANDIDATES, 2000
    )
    known = torch.randint(CANDIDATES, (QUERIES, 10))  # A target, and nine other true answers.
    exclude = torch.arange(QUERIES).repeat_interleave(10), known.flatten()

    def ours() -> torch.Tensor:
        return rank_among(head, sources, candidates, known[:, 0], exclude)

    few = exclude[0][:200], exclude[1][:200]
    expected = filtered_ranks(head.combine_all(sources[:20], candidates), known[:20, 0], few)
    torch.testing.assert_close(ours()[:20], expected, atol=2, rtol=0)  # Near-ties may round apart.
    peak = memory("Peak memory of that process, torch included", 1)

    # The product gets a buffer too, so that it is not charged for fresh pages.
    product = torch.empty(QUERIES, CANDIDATES)
    times = race(ours, lambda: torch.mm(sources, candidates.T, out=product))
    yield at_most("Filtered ranks, 2,000 × 82,000", "the bare matrix product", *times, 2)
    yield peak
