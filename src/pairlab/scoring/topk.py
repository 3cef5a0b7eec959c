"""The best k of any number of candidates, in bounded memory."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor

CANDIDATES = 8192  # The size of block that callers should pass.
QUERIES = 512
GROUP = 32


@torch.no_grad()
def top_k(
    score: Callable[[Tensor, Tensor], Tensor], queries: Tensor, blocks: Iterable[Tensor], k: int
) -> tuple[Tensor, Tensor]:
    """Each query's k lowest scores, in order, and their candidates' positions: two ``(n, k)``.

    ``blocks`` yields the candidates ``(m, w)`` a part at a time, and is read once, so a part may
    be encoded on demand. ``score`` maps some queries and a block to all their scores.

    >>> top_k(torch.cdist, torch.tensor([[2.2]]), torch.arange(5.0)[:, None].split(2), 2)[1]
    tensor([[2, 3]])
    """
    parts = queries.split(QUERIES)
    best = [(q.new_empty(len(q), 0), q.new_empty(len(q), 0, dtype=torch.int64)) for q in parts]
    start = 0
    for block in blocks:
        for index, part in enumerate(parts):
            scores, positions = _shortlist(score(part, block), k)
            scores = torch.cat([best[index][0], scores], 1)
            positions = torch.cat([best[index][1], positions + start], 1)
            scores, picked = scores.topk(min(k, scores.shape[1]), largest=False)
            best[index] = scores, positions.gather(1, picked)
        start += len(block)
    return torch.cat([scores for scores, _ in best]), torch.cat([at for _, at in best])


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
