"""The best k of any number of candidates, in bounded memory.

Once a query has k candidates, its k-th score is a limit that few later ones get below. So a block
of scores is only scanned for those few, and the scan may be of rough scores (see ``rough.py``).
"""

import math
from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor

from pairlab.scoring import rough

CANDIDATES = 8192  # The size of block that callers should pass.
QUERIES = 512
GROUP = 32  # Scores under one minimum, when there is no limit yet.
STRETCH = 256  # Scores under one minimum, in a scan.
FEW = 64  # A scan pays if it keeps at most one score in this many.
ROUGH_QUERIES = 128  # Fewer do not repay the rounding of a block.
RESCORED = 1024  # Pairs at once, which keeps their vectors in the processor's cache.

Score = Callable[[Tensor, Tensor], Tensor]
Cells = tuple[Tensor, Tensor]
"""Rows, in order, and their columns."""


@torch.no_grad()
def top_k(score: Score, queries: Tensor, blocks: Iterable[Tensor], k: int) -> tuple[Tensor, Tensor]:
    """Each query's k lowest scores, in order, and their candidates' positions: two ``(n, k)``.

    ``blocks`` yields the candidates ``(m, w)`` a part at a time, and is read once, so a part may
    be encoded on demand. ``score`` maps some queries and a block to all their scores. For inner
    products pass ``torch.inner`` itself, which is searched faster.

    >>> top_k(torch.cdist, torch.tensor([[2.2]]), torch.arange(5.0)[:, None].split(2), 2)[1]
    tensor([[2, 3]])
    """
    parts = [_Best(part, k) for part in queries.split(QUERIES)]
    # A new block of scores for each product would leave gigabytes of holes in the heap.
    buffer = queries.new_empty(0)
    seen = 0
    for block in blocks:
        rounded = None
        for best in parts:
            if score is not torch.inner:
                best.add(score(best.queries, block), seen)
                continue
            out = buffer.resize_(len(best.queries), len(block))
            if seen >= best.rough_from and len(block) % STRETCH == 0:
                rounded = rounded or rough.RoughBlock(block)
                if best.add_roughly(block, rounded, seen, out.view(torch.int32)):
                    continue
            best.add(torch.mm(best.queries, block.T, out=out), seen)
        seen += len(block)
    return torch.cat([best.scores for best in parts]), torch.cat([best.positions for best in parts])


def _repay_rounding(queries: Tensor) -> bool:
    """Whether the inner products of these queries are shortlisted in 8 bits on this machine."""
    fits = len(queries) >= ROUGH_QUERIES and queries.shape[1] in rough.WIDTHS
    return fits and queries.is_cpu and queries.dtype == torch.float32 and rough.is_fast()


class _Best:
    """Some queries, with the ``scores`` and ``positions`` of their best candidates so far."""

    def __init__(self, queries: Tensor, k: int) -> None:
        self.queries, self.k = queries, k
        self.scores = queries.new_empty(len(queries), 0)
        self.positions = queries.new_empty(len(queries), 0, dtype=torch.int64)
        # About k in `seen` scores pass the limit, and a few times as many pass the rough one.
        self.rough_from = 4 * FEW * k if _repay_rounding(queries) else math.inf

    def add(self, scores: Tensor, seen: int) -> None:
        """Take in all scores of the block that follows ``seen`` candidates."""
        # On a GPU, a result of unknown size would cost a wait.
        is_plain = scores.is_cpu and scores.dtype == torch.float32
        can_scan = is_plain and seen >= FEW * self.k and scores.shape[1] % STRETCH == 0
        if can_scan and (cells := _below(scores, self.scores[:, -1])):
            self._merge_cells(cells, scores[cells], seen)
        else:
            lowest, columns = _shortlist(scores, self.k)
            self._merge(lowest, columns + seen)

    def add_roughly(self, block: Tensor, rounded: rough.RoughBlock, seen: int, out: Tensor) -> bool:
        """Score only the pairs that the bound cannot rule out. False if those are too many."""
        cells = _below(out, rounded.products(self.queries, self.scores[:, -1], out))
        if cells is None:
            self.rough_from = 2 * seen  # Near-ties, which a tighter limit may leave behind.
            return False
        scores = [
            self.queries.index_select(0, rows).mul_(block.index_select(0, columns)).sum(1)
            for rows, columns in zip(*(side.split(RESCORED) for side in cells), strict=True)
        ]
        self._merge_cells(cells, torch.cat(scores), seen)
        return True

    def _merge_cells(self, cells: Cells, scores: Tensor, seen: int) -> None:
        rows, columns = cells
        if not len(rows):
            return
        slots = torch.arange(len(rows)) - torch.searchsorted(rows, rows)
        padded = scores.new_full((len(self.queries), int(slots.max()) + 1), torch.inf)
        positions = torch.zeros_like(padded, dtype=torch.int64)
        padded[rows, slots], positions[rows, slots] = scores, columns + seen
        self._merge(padded, positions)

    def _merge(self, scores: Tensor, positions: Tensor) -> None:
        scores = torch.cat([self.scores, scores], 1)
        self.scores, picked = scores.topk(min(self.k, scores.shape[1]), largest=False)
        self.positions = torch.cat([self.positions, positions], 1).gather(1, picked)


def _below(scores: Tensor, limits: Tensor) -> Cells | None:
    """The cells of ``scores`` below their row's limit, or None unless they are few."""
    n, m = scores.shape
    stretches = scores.reshape(-1, STRETCH)
    minima = stretches.amin(1).numpy()  # From here on the arrays are small, and NumPy is faster.
    bounds = limits.numpy().repeat(m // STRETCH)
    hit = np.flatnonzero(minima < bounds)
    is_below = stretches.numpy()[hit] < bounds[hit, None]
    if np.count_nonzero(is_below) > n * m // FEW:
        return None
    found, offsets = np.divmod(np.flatnonzero(is_below), STRETCH)
    rows, columns = np.divmod(hit[found] * STRETCH + offsets, m)
    if len(rows) and np.bincount(rows).max() > 8 * m // FEW:  # Every row is padded to the longest.
        return None
    return torch.from_numpy(rows), torch.from_numpy(columns)


def _shortlist(scores: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """Columns that include each row's k lowest: they lie in the k groups with the lowest minima.

    A minimum is vectorised and a selection is not, so this is several times faster than ``topk``.
    """
    n, m = scores.shape
    groups = m // GROUP
    if m % GROUP or groups < 2 * k:
        return scores.topk(min(k, m), largest=False, sorted=False)
    minima = scores.reshape(n, GROUP, groups).amin(1)
    chosen = minima.topk(k, largest=False, sorted=False).indices
    positions = chosen[:, None] + torch.arange(0, m, groups, device=scores.device)[:, None]
    return scores.gather(1, positions.flatten(1)), positions.flatten(1)
