"""What ``fit`` and ``compare`` need of a task."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from pairlab.data.dataset import Dataset
from pairlab.model.model import Model
from pairlab.scoring.known_items import Items
from pairlab.scoring.scorer import Mix, Scorer, untrained


class Measured(NamedTuple):
    """``each`` holds the main metric query by query, which lets two scorers be paired."""

    metrics: dict[str, float]
    each: np.ndarray


@dataclass(frozen=True, eq=False)
class Baseline:
    """What a model must beat. ``called`` names it in a sentence."""

    name: str
    kind: Literal["baseline", "control"]
    called: str
    val: float
    test: Measured


class Problem(ABC):
    """Items, their split, and the measures of one task."""

    task: ClassVar[str]
    two_tables: ClassVar[bool] = False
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

    def over_items(self, scorer: Scorer) -> Scorer:
        """A trained scorer, frozen, whose ids are now the rows of ``sources`` and ``targets``."""
        encoders = (side.everything().encoder for side in (self.sources, self.targets))
        return scorer.cpu().over(*encoders).eval().requires_grad_(False)

    def over(self, sources: Items, targets: Items) -> Self:
        """This problem, with other vectors for the same items."""
        problem = copy.copy(self)
        problem.sources, problem.targets = sources, targets
        problem.take_vectors()
        return problem

    @abstractmethod
    def take_vectors(self) -> None:
        """Give ``dataset`` the vectors of ``sources`` and ``targets``, and what those encode."""

    def untrained(self) -> Scorer:
        """The cosine distance of the items' vectors."""
        return untrained(self.sources.everything().encoder, self.targets.everything().encoder)

    @abstractmethod
    def measure(self, scorer: Scorer, split: str, mixes: Sequence[Mix]) -> list[Measured]:
        """The quality of each mix of an unmixed ``scorer``, on ``val`` or ``test``."""

    @abstractmethod
    def held_out(self, scorer: Scorer, split: str) -> tuple[np.ndarray, np.ndarray]:
        """The scores of a split's related and unrelated pairs."""

    def own_baselines(self) -> list[Baseline]:
        """The task's baselines that train no head, beside the cosine and chance."""
        return []

    def add_judge(self, model: Model, settings: dict[str, Any]) -> None:  # noqa: B027
        """Give ``model`` a judge, if the task has one. ``settings`` trained its head."""

    def against_random(self) -> "Problem":
        """This problem, with unrelated pairs that are drawn at random rather than given."""
        return self

    def adapt(self, settings: dict[str, Any]) -> str | None:
        """Fit ``settings`` to the data, in place. Returns why their head cannot serve, if so."""
        return None
