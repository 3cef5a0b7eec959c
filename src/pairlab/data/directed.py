"""Batches of related pairs and their negatives."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from pairlab.data.module import DataModule, at_least
from pairlab.data.pairs import SPLITS, PairData
from pairlab.errors import PairlabError
from pairlab.scaling import Scaler

SCALER_ROWS = 20_000  # Enough for a mean and a variance.


class DirectedData(DataModule):
    """Draws related pairs and corrupts their targets, never with a known true target.

    Each pair gets ``negatives`` random targets of its own. With ``in_batch``, it is instead set
    against all the batch's targets and ``negatives`` random ones that the batch shares.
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
        round_steps: int = 50,
    ) -> None:
        super().__init__(dataset, seed, round_steps)
        for name in SPLITS:
            if not len(getattr(dataset, name).pairs):
                raise PairlabError(f"The {name} split has no related pair")
        if dataset.features is None:
            raise PairlabError("The items have no vectors: choose an encoder")
        self.dataset, self.in_batch = dataset, in_batch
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
        x = self.features.index_select(0, torch.tensor(ids, dtype=torch.int64))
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
        }
