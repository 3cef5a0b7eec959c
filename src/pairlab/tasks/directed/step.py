"""Score the pairs of a training step, and spare the work that adds nothing to its gradient."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from pairlab.encoders.items import take
from pairlab.heads import Head
from pairlab.losses.precision import widened

Inputs = Callable[[np.ndarray], Tensor]
"""Ids of items → a head's inputs."""

FEW = 0.25  # Above this share of active pairs, scoring them again costs more than it saves.


def score(head: Head, inputs_of: Inputs, pairs: np.ndarray) -> Tensor:
    """The scores of ``pairs`` ``(n, 2)``. Each distinct item is encoded once."""
    return _score(head, *_distinct_inputs(inputs_of, pairs))


def score_with_matrix(
    head: Head, inputs_of: Inputs, pairs: np.ndarray, count: int, candidates: np.ndarray
) -> tuple[Tensor, Tensor]:
    """:func:`score`, and the matrix of the first ``count`` sources against ``candidates``."""
    inputs, rows = _distinct_inputs(inputs_of, np.r_[pairs[:, 0], pairs[:, 1], candidates])
    sources, targets = _encode(head, inputs, rows[: len(pairs)], rows[len(pairs) :])
    targets, columns = targets.split([len(pairs), len(candidates)])
    with torch.autocast(inputs.device.type, enabled=False):
        return head.combine(sources, targets), head.combine_all(sources[:count], columns)


def loss_through_active_pairs(
    head: Head, inputs_of: Inputs, pairs: np.ndarray, loss_of: Callable[[Tensor], Tensor]
) -> Tensor:
    """``loss_of`` the :func:`score` of ``pairs``, with a backward pass through active pairs only.

    A pair is active if the loss has a slope in its score. Under a hinge, often few are. Those few
    are then scored again on their own, so ``head`` must give the same scores both times.
    """
    inputs, rows = _distinct_inputs(inputs_of, pairs)
    scores = _score(head, inputs, rows)
    loss = loss_of(scores)
    if not loss.requires_grad:
        return loss
    (slopes,) = torch.autograd.grad(loss, scores, retain_graph=True)
    active = slopes.nonzero()[:, 0]
    if len(active) > FEW * len(pairs):
        return loss
    # This has the loss's gradient. With no active pair that is 0, not None, so momentum goes on.
    tangent = (slopes[active] * _score(head, inputs, rows[active.numpy()])).sum()
    return loss.detach() + (tangent - tangent.detach())


def _distinct_inputs(inputs_of: Inputs, ids: np.ndarray) -> tuple[Tensor, np.ndarray]:
    """The inputs of the distinct ``ids``, and each id's row among them."""
    distinct, rows = np.unique(ids, return_inverse=True)
    return inputs_of(distinct), rows.reshape(ids.shape)


def _score(head: Head, inputs: Tensor, pairs: np.ndarray) -> Tensor:
    sources, targets = _encode(head, inputs, pairs[:, 0], pairs[:, 1])
    with torch.autocast(inputs.device.type, enabled=False):
        return head.combine(sources, targets)


def _encode(head: Head, inputs: Tensor, x: np.ndarray, y: np.ndarray) -> tuple[Tensor, Tensor]:
    """Rows x of ``inputs`` encoded as sources and rows y as targets, in float32 or better."""
    if head.one_pass:
        items, rows = _distinct(inputs, np.r_[x, y])
        (sources, targets), (x, y) = head.encode(items), np.split(rows, [len(x)])
    else:
        (sources, x), (targets, y) = _distinct(inputs, x), _distinct(inputs, y)
        sources, targets = head.encode_source(sources), head.encode_target(targets)
    return take(widened(sources), x), take(widened(targets), y)


def _distinct(inputs: Tensor, rows: np.ndarray) -> tuple[Tensor, np.ndarray]:
    """``inputs[rows]`` without repeats, and the position of each row there."""
    distinct, position = np.unique(rows, return_inverse=True)
    return inputs if len(distinct) == len(inputs) else take(inputs, distinct), position
