"""Centring, scaling and PCA of a modality's vectors, which is part of every cross-modal model."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from pairlab.common.errors import PairlabError
from pairlab.encoders.scaling import ROUNDING, divisors, varies


class Reducer(nn.Module):
    """``(n, dim)`` → ``(n, width)``: centre, scale, project on ``components`` axes, pad with zeros.

    With ``unit``, rows end at unit length. :func:`fit_reducers` makes one, and
    ``Reducer(**reducer.args)`` with the state dict rebuilds it.
    """

    mean: Tensor
    std: Tensor
    axes: Tensor | None

    def __init__(self, dim: int, components: int | None, width: int, unit: bool) -> None:
        super().__init__()
        self.dim, self.components, self.width, self.unit = dim, components, width, unit
        self.register_buffer("mean", torch.zeros(dim))
        self.register_buffer("std", torch.ones(dim))
        self.register_buffer("axes", torch.zeros(dim, components) if components else None)

    @property
    def args(self) -> dict[str, Any]:
        """The constructor's arguments."""
        return {name: getattr(self, name) for name in ("dim", "components", "width", "unit")}

    def forward(self, x: Tensor) -> Tensor:
        x = (x - self.mean) / self.std
        x = x if self.axes is None else x @ self.axes
        return pad(normalize(x, dim=-1) if self.unit else x, (0, self.width - x.shape[-1]))


def fit_reducers(
    modalities: Sequence[Tensor],
    components: int | None,
    standardize: bool = False,
    whiten: float = 0.0,
    unit: bool = False,
) -> list[Reducer]:
    """A reducer for each set of training rows ``(n, dim)`` in one space, all with the same axes.

    Each set keeps its own mean and scale, and ``standardize`` gives each feature its own scale.
    PCA keeps at most ``components`` axes that have variance; ``None`` skips it. Each axis is
    divided by its standard deviation to the power ``whiten``. The mean squared length is 1.
    """
    means = [rows.double().mean(0) for rows in modalities]
    centred = [rows - mean for rows, mean in zip(modalities, means, strict=True)]
    stds = [_scale(rows, mean, standardize) for rows, mean in zip(modalities, means, strict=True)]
    axes = None
    if components:
        pooled = torch.cat([rows / std for rows, std in zip(centred, stds, strict=True)])
        variances, axes = _principal_axes(pooled, components)
        # Far from the origin, rounding alone gives an axis some variance.
        rounding = (ROUNDING * torch.stack(means) / torch.stack(stds)).square().amax(0)
        is_real = variances > rounding @ axes.square()
        is_real[0] = True
        variances, axes = variances[is_real], axes[:, is_real]
        gains = variances ** (-whiten / 2)
        axes = (axes * gains / (variances * gains**2).sum().sqrt()).float().contiguous()
    reducers = []
    for mean, std in zip(means, stds, strict=True):
        kept = None if axes is None else axes.shape[1]
        reducer = Reducer(len(mean), kept, kept or len(mean), unit)
        reducer.mean, reducer.std = mean.float(), std.float()
        reducer.axes = None if axes is None else axes.clone()
        reducers.append(reducer)
    return reducers


def _scale(rows: Tensor, mean: Tensor, standardize: bool) -> Tensor:
    std = (rows - mean).square().mean(0).sqrt()
    if not varies(rows, std).any():
        raise PairlabError("All training vectors of one modality are the same")
    scale = divisors(rows, mean, std) if standardize else torch.ones_like(std)
    return scale * (std / scale).norm()


def _principal_axes(rows: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Variances and unit axes, largest first, from the smaller of the two Gram matrices."""
    wide = rows.shape[1] > len(rows)
    values, vectors = torch.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    count = min(count, int((values > 1e-10 * values[-1]).sum()))
    values, vectors = values.flip(0)[:count], vectors.flip(1)[:, :count]
    return values / len(rows), normalize(rows.T @ vectors, dim=0) if wide else vectors
