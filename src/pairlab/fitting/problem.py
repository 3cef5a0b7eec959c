"""What ``fit`` and ``compare`` need of a task."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from torch import nn

from pairlab.common.errors import PairlabError
from pairlab.data.dataset import Dataset
from pairlab.model.items import Items
from pairlab.scoring.scorer import Mix, Scorer


@dataclass(frozen=True, kw_only=True)
class Options:
    """The choices that ``fit`` and ``compare`` share. Each is a flag of the same name.

    ``vectors`` and ``encoder`` exclude each other. ``source``, ``target`` and ``label`` name
    columns, and ``header=False`` says that the first row is a pair.
    """

    task: str = "directed"
    encoder: Any = None
    vectors: Any = None
    source: str | None = None
    target: str | None = None
    label: str | None = None
    header: bool | None = None
    max_fpr: float | None = None
    steps: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.encoder is not None and self.vectors is not None:
            raise PairlabError("Give --encoder for texts or --vectors for ids, not both")
        if not isinstance(self.seed, int) or not 0 <= self.seed < 2**32:
            raise PairlabError(
                f"--seed is {self.seed!r}; it must be a whole number from 0 to 2³² − 1"
            )
        if self.steps is not None and (not isinstance(self.steps, int) or self.steps < 1):
            raise PairlabError(
                f"--steps is {self.steps!r}; it must be a whole number of at least 1"
            )
        if self.max_fpr is not None and not 0 < self.max_fpr < 1:
            raise PairlabError(f"--max-fpr is {self.max_fpr}; it must be a share, such as 0.01")


class Measured(NamedTuple):
    """``each`` holds the main metric query by query, which lets two scorers be paired."""

    metrics: dict[str, float]
    each: np.ndarray


class Problem(ABC):
    """Items, their split, and the measures of one task."""

    task: ClassVar[str]
    max_fpr: float | None
    metric: str
    """The name of the main metric."""
    dataset: Dataset
    sources: Items
    targets: Items
    pairs: np.ndarray
    """``(n, 2)`` related training pairs, for ``explain``."""
    size: int
    """The number of training examples."""
    title: str
    """What the test measures."""
    against: str
    """The unrelated pairs of :meth:`held_out`, in words."""
    balanced: bool
    """Whether related and unrelated pairs count the same in calibration."""

    @property
    def comparable(self) -> bool:
        """Whether a cosine between a source and a target means anything."""
        return True

    @abstractmethod
    def measure(self, scorer: Scorer, split: str, mixes: Sequence[Mix]) -> list[Measured]:
        """The quality of each mix of an unmixed ``scorer``, on ``val`` or ``test``."""

    @abstractmethod
    def held_out(self, scorer: Scorer, split: str) -> tuple[np.ndarray, np.ndarray]:
        """The scores of a split's related and unrelated pairs."""

    def adapt(self, settings: dict[str, Any]) -> str | None:
        """Fit ``settings`` to the data, in place. Returns why their head cannot serve, if so."""
        return None

    def scalers(self, task: Any) -> tuple[nn.Module, nn.Module]:
        """What a trained task does to raw source and target vectors."""
        return task.data.scaler, task.data.scaler


def held_out_sizes(total: int, least: int = 1) -> tuple[int, int]:
    """How many go to validation and to the test: 15% each, up to 1,000 and 2,000."""
    share = max(least, round(0.15 * total))
    return min(share, 1000), min(share, 2000)


def complete_splits(
    given: np.ndarray | None, groups: np.ndarray, seed: int, least: int = 1
) -> np.ndarray:
    """0, 1 or 2 for each row. A part that ``given`` lacks is drawn from training, by group."""
    splits = np.zeros(len(groups), int) if given is None else given.copy()
    order = np.random.default_rng(seed).permutation(np.unique(groups[splits == 0]))
    for part, size in enumerate(held_out_sizes(len(order), least), start=1):
        if not (splits == part).any():
            splits[np.isin(groups, order[:size]) & (splits == 0)] = part
            order = order[size:]
    return splits
