"""What a network must offer to be fine-tuned."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from pairlab.encoders.bert import has_bfloat16
from pairlab.encoders.image import ImageEncoder
from pairlab.encoders.sentence import SentenceEncoder


class Network(nn.Module, ABC):
    """Its own copy of a pretrained ``model``, over a fixed list of distinct inputs.

    Only the parts in ``trained`` learn. The others, and all batch statistics, stay as they are.
    """

    def __init__(self, model: nn.Module, trained: Sequence[nn.Module], dropout: bool) -> None:
        super().__init__()
        self.model = model.float().eval().requires_grad_(False)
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
