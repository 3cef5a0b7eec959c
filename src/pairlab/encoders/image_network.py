"""A timm model that trains."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from timm.models import group_parameters
from timm.models._hub import save_for_hf
from torch import Tensor

from pairlab.encoders.image import ImageEncoder
from pairlab.encoders.network import Network
from pairlab.encoders.picture import open_picture

KEPT_BYTES = 1 << 30  # The most memory for images that are ready to use.


class ImageNetwork(Network):
    """Trains the top ``layers`` of ``encoder``'s model, as timm groups them, without dropout."""

    model: Any

    def __init__(self, encoder: ImageEncoder, paths: Sequence[str], layers: int | None) -> None:
        super().__init__(copy.deepcopy(encoder.network), [], dropout=False)
        matcher: dict[str, Any] = getattr(self.model, "group_matcher", dict)()
        groups = group_parameters(self.model, matcher, return_values=True)
        for number in sorted(groups)[-(layers or len(groups)) :]:
            for weight in groups[number]:
                weight.requires_grad_(True)
        self.prepare, self.colour, self.paths = encoder.prepare, encoder.colour, paths
        self.batch_size = encoder.batch_size
        self._ready: dict[int, Tensor] = {}

    def forward(self, rows: np.ndarray) -> Tensor:
        size = self.batch_size * (1 if self.device.type == "cpu" else 16)
        vectors = []
        for start in range(0, len(rows), size):
            images = torch.stack([self._image(row) for row in rows[start : start + size]])
            with self.fastest_precision():
                vectors.append(self.model(images.to(self.device)).float())
        return torch.cat(vectors)

    def save(self, folder: Path) -> ImageEncoder:
        save_for_hf(self.model, str(folder), safe_serialization=True)
        return ImageEncoder(str(folder), self.colour)

    def _image(self, row: int) -> Tensor:
        if row in self._ready:
            return self._ready[row]
        image = self.prepare(open_picture(Path(self.paths[row])))
        if len(self._ready) * image.nbytes < KEPT_BYTES:
            self._ready[row] = image
        return image
