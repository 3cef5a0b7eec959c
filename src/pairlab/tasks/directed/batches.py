"""Batches of related pairs and their negatives."""

import math
from typing import Any

import numpy as np
import torch

from pairlab.common.errors import PairlabError
from pairlab.common.validation import at_least
from pairlab.data.pairs import PairData
from pairlab.data.relation import Relation
from pairlab.data.splits import SPLITS
from pairlab.tasks.batches import PairBatches, scaled_tower


class DirectedData(PairBatches):
    """Draws related pairs and corrupts their targets, never with a known true target.

    Each pair gets ``negatives`` random targets of its own. With ``in_batch``, it is instead set
    against all the batch's targets and ``negatives`` random ones that the batch shares. ``hard``
    adds two more for each pair: a sibling of its source, and a sibling of its target.

    A batch also holds ``graded`` rated pairs. If the data set has pretraining pairs, they fill
    that part for ``pretrain_steps``, and half of it afterwards. From then on, every part of a batch
    has ``late_share`` of its size. With ``unrelated``, each related pair is also set against a
    pair labelled 0, one of its own source if there is any.
    """

    accepts = PairData

    def __init__(
        self,
        dataset: PairData,
        seed: int = 0,
        scale: str = "standard",
        batch_size: int = 128,
        negatives: int = 1,
        in_batch: bool = False,
        hard: bool = False,
        graded: int = 0,
        pretrain_steps: int = 0,
        round_steps: int = 50,
        unrelated: bool = False,
        late_share: float = 1.0,
    ) -> None:
        super().__init__(dataset, seed, round_steps)
        for name in SPLITS:
            if not len(getattr(dataset, name).pairs):
                raise PairlabError(f"The {name} split has no related pair")
        if hard and not in_batch:
            raise PairlabError("datamodule.hard needs datamodule.in_batch")
        if graded and dataset.train.graded is None:
            raise PairlabError("datamodule.graded needs a data set with ratings")
        if not 0 < late_share <= 1:
            raise PairlabError(f"datamodule.late_share is {late_share}; it must lie in (0, 1]")
        self.dataset, self.in_batch, self.hard = dataset, in_batch, hard
        self.late_share = late_share
        self.graded, self.pretrain_steps = at_least(0, graded=graded), pretrain_steps
        if hard:
            self.parents = Relation.of(dataset.train.pairs, dataset.known.size)
            self.children = Relation.of(dataset.train.pairs[:, ::-1], dataset.known.size)
        self.unrelated = dataset.train.unrelated if unrelated else None
        if self.unrelated is not None:
            self.rejected = Relation.of(self.unrelated, dataset.known.size)
        self.batch_size = at_least(1, batch_size=batch_size)
        self.negatives = at_least(0 if in_batch else 1, negatives=negatives)
        tower = scaled_tower(dataset.item_encoder(), dataset.train.pool, scale)
        self.towers = tower, tower

    @property
    def head_args(self) -> dict[str, Any]:
        return {"dim": self.towers[0].encoder.dim}

    def related(self) -> np.ndarray:
        return self.dataset.train.pairs

    def batch(self, rng: np.random.Generator) -> dict[str, Any]:
        """The ids ``sources`` ``(b,)`` and ``targets``, the b true ones and then the negatives;
        ``masked`` ``(b, k)``, which marks the negatives to ignore; and ``one_way`` ``(b,)``.
        """
        train, known = self.dataset.train, self.dataset.known_in_training
        size, negatives = self._scaled(self.batch_size), self._scaled(self.negatives)
        sources, targets = train.pairs[rng.integers(len(train.pairs), size=size)].T
        if self.in_batch:
            columns = np.r_[targets, rng.choice(train.pool, negatives)]
            if self.hard:
                above = np.r_[targets, self.parents.draw(targets, rng)]
                columns = np.r_[columns, self.children.draw(above, rng)]
            distinct, position = np.unique(columns, return_inverse=True)
            masked = np.zeros((len(sources), len(distinct)), bool)
            masked[known.not_negatives(sources, distinct)] = True
            masked = masked.take(position, axis=1)
        else:
            drawn = rng.choice(train.pool, (size, negatives))
            masked = known.contains(sources[:, None], drawn) | (drawn == sources[:, None])
            columns = np.r_[targets, drawn.ravel()]
        return {
            "sources": sources,
            "targets": columns,
            "masked": torch.from_numpy(masked),
            "one_way": torch.from_numpy(~known.contains(targets, sources)),
            **(self._rated(rng) if self.graded else {}),
            **self._unrelated(sources, rng),
        }

    def _scaled(self, size: int) -> int:
        return size if self.step < self.pretrain_steps else math.ceil(self.late_share * size)

    def _unrelated(self, sources: np.ndarray, rng: np.random.Generator) -> dict[str, Any]:
        if self.unrelated is None or not len(self.unrelated):
            return {}
        pairs = self.unrelated[rng.integers(len(self.unrelated), size=len(sources))]
        own = np.c_[sources, self.rejected.draw(sources, rng)]
        return {"unrelated": np.where(own[:, :1] != own[:, 1:], own, pairs)}

    def _rated(self, rng: np.random.Generator) -> dict[str, Any]:
        parts: list[Any] = [self.dataset.pretraining] if self.dataset.pretraining else []
        if not parts or self.step >= self.pretrain_steps:
            parts.append(self.dataset.train)
        size = self._scaled(self.graded // len(parts))
        drawn = [(part, rng.integers(len(part.grades), size=size)) for part in parts]
        pairs = np.concatenate([part.graded[rows] for part, rows in drawn])
        return {
            "rated_sources": pairs[:, 0],
            "rated_targets": pairs[:, 1],
            "ratings": torch.from_numpy(np.concatenate([p.grades[rows] for p, rows in drawn])),
        }
