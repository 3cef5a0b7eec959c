"""``finetune``: put encoders that train in the place of a data set's frozen vectors."""

from pairlab.common.errors import PairlabError
from pairlab.data.dataset import Dataset
from pairlab.encoders.scaling import Scaler
from pairlab.encoders.trainable import Finetune, Trainable
from pairlab.scoring.scorer import Tower
from pairlab.tasks.batches import DataModule, PairBatches


def unfreeze(batches: DataModule, data: Dataset, how: Finetune) -> None:
    """Give ``batches`` towers that train. Their scalers stay those of the frozen vectors."""
    if not isinstance(batches, PairBatches) or not any(data.inputs):
        raise PairlabError(
            "finetune needs texts or images for an encoder to read, and this data set has only "
            "vectors. Set finetune=null, or choose other data"
        )
    towers = []
    for tower, read in zip(batches.towers, data.inputs, strict=False):
        if not read:  # Of two tables, this one came as vectors.
            towers.append(tower)
            continue
        if isinstance(tower.scaler, Scaler):
            tower.scaler.allow_for_drift()
        towers.append(Tower(Trainable(read, tower.encoder, how), tower.scaler))
    batches.towers = towers[0], towers[-1]
