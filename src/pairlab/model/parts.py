"""All that a model is."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from torch import Tensor

from pairlab.scoring.calibration import Calibration, Threshold
from pairlab.scoring.known_items import Items
from pairlab.scoring.quality import Quality
from pairlab.scoring.scorer import Scorer


class Decider(Protocol):
    """A judge with all that it reads: what ``place`` or ``match`` needs beside the Scorer."""

    kind: ClassVar[str]

    def state(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """What is saved: fields that JSON can hold, and tensors."""

    @classmethod
    def from_state(cls, fields: dict[str, Any], tensors: dict[str, Tensor], model: "Parts") -> Self:
        """The reverse of :meth:`state`. ``model`` is whole but for its judge."""


@dataclass(eq=False, repr=False, kw_only=True)
class Parts:
    """A model of one kind of item has the same ``Items`` as its ``sources`` and ``targets``."""

    task: str
    scorer: Scorer
    """Its ids are the rows of ``sources`` and of ``targets``."""
    head: dict[str, Any]
    """The ``_target_`` and the arguments that rebuild the scorer's head."""
    sources: Items
    targets: Items
    pairs: np.ndarray
    """``(n, 2)`` related training pairs."""
    calibration: Calibration
    threshold: Threshold | None = None
    quality: Quality
    training: dict[str, Any] = field(default_factory=dict)
    """The settings that trained it, for the record."""
    judge: Decider | None = None

    @property
    def two_tables(self) -> bool:
        """Whether sources and targets are different kinds of item, so that no pair reverses."""
        return self.task in ("crossmodal", "matching")

    @property
    def sides(self) -> list[Items]:
        """The sources, and the targets if they are other items."""
        return [self.sources, self.targets] if self.two_tables else [self.sources]
