"""What a network must offer to be fine-tuned, and a timm model that does."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from pairlab.encoders.bert import has_bfloat16
from pairlab.encoders.image import ImageEncoder
from pairlab.encoders.picture import open_picture
from pairlab.encoders.sentence import SentenceEncoder

KEPT_BYTES = 1 << 30  # The most memory for prepared images, or for the outputs of frozen layers.


class Network(nn.Module, ABC):
    """Its own copy of a pretrained ``model``, over a fixed list of distinct inputs.

    Only the parts in ``trained`` learn. The others, and all batch statistics, stay as they are.
    """

    def __init__(self, model: nn.Module, trained: Sequence[nn.Module], dropout: bool) -> None:
        super().__init__()
        self.model: Any = model.float().eval().requires_grad_(False)
        for part in trained:
            part.requires_grad_(True)
        self._noisy = list(trained) if dropout else []

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return next(self.model.parameters()).device

    def train(self, mode: bool = True) -> Self:
        self.training = mode
        for part in self._noisy:
            part.train(mode)
        return self

    @abstractmethod
    def forward(self, rows: np.ndarray) -> Tensor:
        """``(n,)`` distinct positions in the list of inputs → ``(n, dim)`` in float32."""

    @abstractmethod
    def save(self, folder: Path) -> SentenceEncoder | ImageEncoder:
        """Write the present weights as safetensors, and return the encoder that reads them."""

    def fastest_precision(self) -> torch.autocast:
        """bfloat16 for a training step, on a processor that has it. A GPU follows the trainer."""
        is_wanted = torch.is_grad_enabled() and self.device.type == "cpu" and has_bfloat16()
        return torch.autocast("cpu", torch.bfloat16, is_wanted or torch.is_autocast_enabled("cpu"))


class ImageNetwork(Network):
    """Trains the top ``layers`` of ``encoder``'s model, as timm groups them, without dropout."""

    def __init__(self, encoder: ImageEncoder, paths: Sequence[str], layers: int | None) -> None:
        from timm.models import group_parameters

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
        from timm.models._hub import save_for_hf

        save_for_hf(self.model, str(folder), safe_serialization=True)
        return ImageEncoder(str(folder), self.colour)

    def _image(self, row: int) -> Tensor:
        if row in self._ready:
            return self._ready[row]
        image = self.prepare(open_picture(Path(self.paths[row])))
        if len(self._ready) * image.nbytes < KEPT_BYTES:
            self._ready[row] = image
        return image
