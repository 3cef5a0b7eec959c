"""``data=file``: whatever ``fit`` reads, as the data set of an experiment."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.imports import locate
from pairlab.common.wording import called_from
from pairlab.data.classes import Binary
from pairlab.data.dataset import Dataset, Naming
from pairlab.data.labels import LabelledData
from pairlab.data.modalities import TwoModalities
from pairlab.fitting.options import Options
from pairlab.fitting.workflow import read_problem

TASKS = {LabelledData: "similarity", Binary: "similarity", TwoModalities: "crossmodal"}


@called_from("experiment")
def read(path: str | Sequence[str], datamodule: str, encoder: Any, **options: Any) -> Dataset:
    """The file, or the two, read and split as ``fit`` would, for the task of ``datamodule``.

    ``options`` are those of :func:`pairlab.fit` that say how to read a file, and its ``seed``.
    """
    if unknown := sorted(options.keys() - Options.__dataclass_fields__.keys()):
        raise PairlabError(
            f"data=file has no setting '{unknown[0]}'. If the experiment sets that for its own "
            f"data, remove it with '~data.{unknown[0]}'"
        )
    paths = [Path(path)] if isinstance(path, str) else [Path(name) for name in path]
    kind = locate(datamodule).accepts
    task = TASKS.get(kind, "directed")
    if options.get("vectors") is None:
        options["encoder"] = encoder
    problem = read_problem(paths, Options(task=task, **options))
    data, items = problem.dataset, problem.sources
    if kind is Binary and isinstance(data, LabelledData):
        data = _two_classes(data, paths[0])
    elif task == "directed":
        known = items.known
        naming = Naming(known.ids, known.columns, items.encoder, items.more)
        data = replace(data, naming=(naming,))
    return replace(data, note=f"Read from {' and '.join(path.name for path in paths)}.")


def _two_classes(data: LabelledData, path: Path) -> Binary:
    """The margin task has no validation part, so those rows join the test."""
    if (classes := len(np.unique(np.r_[data.train.labels, data.test.labels]))) != 2:
        raise PairlabError(f"The margin task needs two labels, and {path} has {classes}")
    return Binary(
        train_x=data.train.features,
        train_y=data.train.labels,
        test_x=np.r_[data.val.features, data.test.features],
        test_y=np.r_[data.val.labels, data.test.labels],
    )
