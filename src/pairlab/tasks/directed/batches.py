"""Batches of related pairs and their negatives."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from pairlab.common.errors import PairlabError
from pairlab.common.validation import at_least
from pairlab.data.pairs import SPLITS, PairData
from pairlab.data.relation import Relation
from pairlab.encoders.scaling import Scaler
from pairlab.tasks.batches import DataModule

SCALER_ROWS = 20_000  # Enough for a mean and a variance.


class DirectedData(DataModule):
    """Draws related pairs and corrupts their targets, never with a known true target.

    Each pair gets ``negatives`` random targets of its own. With ``in_batch``, it is instead set
    against all the batch's targets and ``negatives`` random ones that the batch shares. ``hard``
    adds two more for each pair: a sibling of its source, and a sibling of its target.

    A batch also holds ``graded`` rated pairs. If the data set has pretraining pairs, they fill
    that part for ``pretrain_steps``, and half of it afterwards.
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
    ) -> None:
        super().__init__(dataset, seed, round_steps)
        for name in SPLITS:
            if not len(getattr(dataset, name).pairs):
                raise PairlabError(f"The {name} split has no related pair")
        if dataset.features is None:
            raise PairlabError("The items have no vectors: choose an encoder")
        if hard and not in_batch:
            raise PairlabError("datamodule.hard needs datamodule.in_batch")
        if graded and dataset.train.graded is None:
            raise PairlabError("datamodule.graded needs a data set with ratings")
        self.dataset, self.in_batch, self.hard = dataset, in_batch, hard
        self.graded, self.pretrain_steps = at_least(0, graded=graded), pretrain_steps
        if hard:
            self.parents = Relation.of(dataset.train.pairs, dataset.known.size)
            self.children = Relation.of(dataset.train.pairs[:, ::-1], dataset.known.size)
        self.batch_size = at_least(1, batch_size=batch_size)
        self.negatives = at_least(0 if in_batch else 1, negatives=negatives)
        self.features = torch.from_numpy(dataset.features)
        pool = dataset.train.pool
        sample = self.vectors(pool[:: -(-len(pool) // SCALER_ROWS)])
        self.scaler = Scaler(self.features.shape[1], scale).fit(sample)

    @property
    def head_args(self) -> dict[str, Any]:
        return {"dim": self.features.shape[1]}

    def vectors(self, ids: np.ndarray) -> Tensor:
        """The unscaled features of items ``(n,)`` → ``(n, dim)``."""
        x = self.features.index_select(0, torch.from_numpy(ids.astype(np.int64)))
        if not x.sum().isfinite() and (bad := ids[~x.isfinite().all(1).numpy()]).size:
            name = f"'{self.dataset.texts[bad[0]]}'" if self.dataset.texts else bad[0]
            raise PairlabError(f"The features of item {name} hold NaN or infinity")
        return x

    def batch(self, rng: np.random.Generator) -> dict[str, Tensor]:
        """``sources`` ``(b, dim)``; ``targets``, the b true ones and then the negatives;
        ``masked`` ``(b, k)``, which marks the negatives to ignore; and ``one_way`` ``(b,)``.
        """
        train, known = self.dataset.train, self.dataset.known_in_training
        sources, targets = train.pairs[rng.integers(len(train.pairs), size=self.batch_size)].T
        if self.in_batch:
            columns = np.r_[targets, rng.choice(train.pool, self.negatives)]
            if self.hard:
                above = np.r_[targets, self.parents.draw(targets, rng)]
                columns = np.r_[columns, self.children.draw(above, rng)]
            distinct, position = np.unique(columns, return_inverse=True)
            masked = np.zeros((len(sources), len(distinct)), bool)
            masked[known.not_negatives(sources, distinct)] = True
            masked = masked.take(position, axis=1)
        else:
            drawn = rng.choice(train.pool, (len(sources), self.negatives))
            masked = known.contains(sources[:, None], drawn) | (drawn == sources[:, None])
            columns = np.r_[targets, drawn.ravel()]
        return {
            "sources": self.vectors(sources),
            "targets": self.vectors(columns),
            "masked": torch.from_numpy(masked),
            "one_way": torch.from_numpy(~known.contains(targets, sources)),
            **(self._rated(rng) if self.graded else {}),
        }

    def _rated(self, rng: np.random.Generator) -> dict[str, Tensor]:
        parts: list[Any] = [self.dataset.pretraining] if self.dataset.pretraining else []
        if not parts or self.step >= self.pretrain_steps:
            parts.append(self.dataset.train)
        drawn = [(p, rng.integers(len(p.grades), size=self.graded // len(parts))) for p in parts]
        pairs = np.concatenate([part.graded[rows] for part, rows in drawn])
        return {
            "rated_sources": self.vectors(pairs[:, 0]),
            "rated_targets": self.vectors(pairs[:, 1]),
            "ratings": torch.from_numpy(np.concatenate([p.grades[rows] for p, rows in drawn])),
        }
