"""One labelled table: do two items share a label?"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.data.labels import Items, LabelledData
from pairlab.fitting.labelled import ByLabel
from pairlab.fitting.options import Options
from pairlab.io import read_labelled

TOWERS = 32  # With more labels, a sub-network for each is too slow, and they share a trunk.
CLASSES = 1000  # The most labels for a head that has outputs for each.


class Similarity(ByLabel):
    """Whole labels are held out if they are small, as people are; else rows are."""

    task = "similarity"

    def __init__(self, tables: Sequence[Any], options: Options) -> None:
        table = read_labelled(tables[0], options.reading, options.vectors is not None)
        if table.labels is None:
            raise PairlabError(f"{table.name} has no column 'label'. Choose one with --label")
        super().__init__([table], [table.labels], options)
        self.take_vectors()
        self.classes = len(np.unique(self.sides[0].label[self.sides[0].rows("train")]))

    def _dataset(self) -> LabelledData:
        (side,) = self.sides
        rows = side.rows("train"), self.sample("val")[0], self.sample("test")[0]
        train, val, test = (Items(side.features(r), side.label[r]) for r in rows)
        naming, views = side.naming(np.concatenate(rows)), side.views(np.concatenate(rows))
        return LabelledData(train=train, val=val, test=test, naming=(naming,), inputs=(views,))

    def adapt(self, settings: dict[str, Any]) -> str | None:
        if "shared" not in settings["head"]:
            return None
        settings["head"]["shared"] = self.classes > TOWERS
        too_many = f"it has outputs for each label, and takes {CLASSES:,}, not {self.classes:,}"
        return too_many if self.classes > CLASSES else None
