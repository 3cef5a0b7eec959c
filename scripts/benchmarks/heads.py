"""All-pairs scores."""

from collections.abc import Iterator

import torch

from benchmarks.common import Row, at_most, race
from pairlab.heads import RoleBregman


@torch.no_grad()
def run() -> Iterator[Row]:
    torch.manual_seed(0)
    head, x, y = RoleBregman(384), torch.randn(2000, 384), torch.randn(20_000, 384)
    u, v, sources, targets = (
        head.source(x),
        head.target(y),
        head.encode_source(x),
        head.encode_target(y),
    )
    torch.testing.assert_close(
        head.matrix(x, y).diagonal(), head(x, y[:2000]), atol=1e-3, rtol=1e-3
    )
    whole, encoded, cdist = race(
        lambda: head.matrix(x, y),
        lambda: head.combine_all(sources, targets),
        lambda: torch.cdist(u, v),
        repeats=21,
    )
    beside = "`torch.cdist` at width 128"
    yield at_most("All scores of `RoleBregman(384)`, 2,000 × 20,000", beside, whole, cdist, 1.15)
    yield at_most("The same, once both sides are encoded", beside, encoded, cdist, 0.8)
