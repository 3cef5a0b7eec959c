"""Two tables: which row of the second goes with a row of the first?"""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log
from pairlab.data.modalities import TwoModalities
from pairlab.data.splits import TEST, TRAIN, UNUSED, VAL
from pairlab.fitting.labelled import ByLabel
from pairlab.fitting.options import Options
from pairlab.io import Labelled, read_all_labelled
from pairlab.metrics import auc

SHARED = 0.6  # The untrained AUC from which two tables are taken to share a space.


class CrossModal(ByLabel):
    """Rows match by label if both tables have one, else by id, else by position."""

    task, two_tables = "crossmodal", True
    no_match = "no label or id occurs in both tables"

    def __init__(self, tables: Sequence[Any], options: Options) -> None:
        read = read_all_labelled(tables, options.reading, options.vectors is not None)
        labels = _keys(*read)
        super().__init__(read, labels, options)
        if lonely := sorted(set(labels[0]) ^ set(labels[1])):
            what = count(len(lonely), "label or id occurs", "labels or ids occur")
            log.warning(f"{what} in one table only, and can match nothing: {listing(lonely, 4)}")
        self.take_vectors()

    def _dataset(self) -> TwoModalities:
        shared = False
        if self.comparable:
            shared = auc(*self.held_out(self.untrained(), "train")) > SHARED  # type: ignore[arg-type]
        (x, y), parts = self.sides, []
        for side, val, test in zip(
            self.sides, self.sample("val"), self.sample("test"), strict=True
        ):
            parts.append(np.where(side.split == TRAIN, TRAIN, UNUSED))
            parts[-1][val], parts[-1][test] = VAL, TEST
        with warnings.catch_warnings(action="ignore"):
            return TwoModalities(
                x=x.features(slice(None)),
                y=y.features(slice(None)),
                x_labels=x.label,
                y_labels=y.label,
                shared_space=shared,
                folds=((parts[0], parts[1]),),
                naming=tuple(side.naming(np.arange(len(side.item))) for side in self.sides),
                inputs=tuple(side.views(slice(None)) for side in self.sides),
            )

    @property
    def comparable(self) -> bool:
        return self.sources.dim == self.targets.dim


def _keys(first: Labelled, second: Labelled) -> list[list[str]]:
    if first.labels and second.labels:
        log.info("Rows match when their labels are equal")
        return [first.labels, second.labels]
    if first.ids and second.ids:
        log.info("Rows match when their ids are equal")
        return [first.ids, second.ids]
    size = len(first.items.names)
    if any((first.labels, first.ids, second.labels, second.ids)) or size != len(second.items.names):
        raise PairlabError(
            f"{first.name} and {second.name} need a 'label' column each, or an 'id' column each, "
            "to say which rows match. Choose another column with --label"
        )
    log.warning("Neither table has a 'label' or an 'id' column, so rows match by position")
    return [[str(row + 1) for row in range(size)]] * 2
