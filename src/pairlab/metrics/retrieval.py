"""Metrics of queries that may each have several matches in a gallery.

``scores`` and the boolean ``matches`` are ``(queries, gallery)``. Transpose both for the other
direction. A query with no match is left out.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from pairlab.common.errors import PairlabError
from pairlab.common.shapes import booleans
from pairlab.metrics.ranks import count_ahead_, hits_at
from pairlab.metrics.scores import as_scores, as_tensor


def cmc(scores: Tensor, matches: Tensor, ranks: Sequence[int]) -> list[float]:
    """The cumulative match curve: for each k, the share of queries with a match in the first k.

    The best match ranks behind every non-match that beats it, and half of those that tie with it.
    """
    scores, matches = _answerable(scores, matches)
    best = scores.masked_fill(~matches, torch.inf).amin(1)
    found = 1 + count_ahead_(scores.masked_fill(matches, torch.inf), best)
    return [hits_at(found, k) for k in ranks]


def rank1(scores: Tensor, matches: Tensor) -> float:
    """The share of queries whose best match beats every non-match outright."""
    return cmc(scores, matches, [1])[0]


def mean_average_precision(scores: Tensor, matches: Tensor) -> float:
    """The mean over queries of the precision at each match, with tied items retrieved together."""
    scores, matches = _answerable(scores, matches)
    precisions = []
    for row, hits in zip(scores.cpu().numpy(), matches.cpu().numpy(), strict=True):
        own = np.sort(row[hits])
        retrieved = np.sort(row).searchsorted(own, "right")
        precisions.append((own.searchsorted(own, "right") / retrieved).mean())
    return float(np.mean(precisions))


def _answerable(scores: Tensor, matches: Tensor) -> tuple[Tensor, Tensor]:
    scores = as_scores(scores)
    matches = booleans(as_tensor(matches, "matches"), "matches").to(scores.device)
    if scores.ndim != 2 or scores.shape != matches.shape:
        raise PairlabError(
            f"The scores are {tuple(scores.shape)} and the matches {tuple(matches.shape)}; "
            "both must be (queries, gallery)"
        )
    if not (keep := matches.any(1)).any():
        raise PairlabError("No query has a match in the gallery")
    return scores[keep], matches[keep]
