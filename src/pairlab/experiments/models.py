"""``save_models``: a finished run as a model that ``pairlab.load`` opens."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor

from pairlab.common.files import atomic
from pairlab.data.dataset import Dataset, Naming
from pairlab.data.labels import LabelledData
from pairlab.data.modalities import TwoModalities
from pairlab.data.taxonomy import TaxonomyData, full_text
from pairlab.encoders import NameAndText, spec
from pairlab.encoders.items import ItemEncoder
from pairlab.encoders.trainable import Trainable
from pairlab.io import Vectors, key
from pairlab.model.model import Model
from pairlab.scoring.calibration import calibrate
from pairlab.scoring.known_items import PROBES, Items
from pairlab.scoring.quality import Quality
from pairlab.scoring.scorer import encode_in_chunks
from pairlab.tasks import build
from pairlab.tasks.base import PairTask, Task
from pairlab.tasks.scorers import Trained


def find(stem: Path) -> Path | None:
    """What :func:`save` left under this name, if anything."""
    return next((path for path in (stem, stem.with_suffix(".safetensors")) if path.exists()), None)


def save(task: Task, data: Dataset, settings: build.Settings, metrics: dict, stem: Path) -> None:
    """A task with a Scorer becomes the folder ``stem``. Any other leaves its weights in a file."""
    task.cpu()
    if isinstance(task, PairTask):
        trained = Trained(task.scorer, build.head_config(settings, task), settings)
        pairs = task.data.related()  # type: ignore[union-attr, operator]
        with torch.no_grad():
            model_of(trained, data, pairs, task.held_out(), metrics).save(stem, force=True)
        return
    weights = {name: w.contiguous().clone() for name, w in task.trained.state_dict().items()}
    with atomic(stem.with_suffix(".safetensors")) as scratch:
        save_file(weights, scratch)


@torch.no_grad()
def model_of(
    trained: Trained,
    data: Dataset,
    pairs: np.ndarray,
    held_out: tuple[Tensor, Tensor],
    metrics: dict,
) -> Model:
    """A finished run as a model. ``held_out`` scores related and unrelated validation pairs."""
    task = "directed"
    if isinstance(data, LabelledData | TwoModalities):
        task = "similarity" if isinstance(data, LabelledData) else "crossmodal"
    scorer, head, settings = trained
    sources = targets = _items(scorer.source.encoder, data, 0, settings)
    if task == "crossmodal":
        targets = _items(scorer.target.encoder, data, 1, settings)
    pos, neg = (scores.numpy() for scores in held_out)
    calibration = calibrate(pos, neg, "as many unrelated validation pairs", balanced=True)
    quality = Quality.of_run(head["_target_"].rpartition(".")[2], metrics, data.note)
    return Model.of(task, trained, (sources, targets), pairs, calibration, quality)


def _items(encoder: ItemEncoder, data: Dataset, side: int, settings: build.Settings) -> Items:
    ids = np.arange(encoder.size)
    matrix = encode_in_chunks(lambda rows: encoder(ids[rows]), len(ids)).numpy()
    naming = data.naming[side] if data.naming else _own_naming(data, len(ids), settings)
    known = Vectors(_distinct(naming.names), matrix, "the model", naming.features)
    more: dict[str, Any] = {"probes": [(key(text), None) for text in naming.names[:PROBES]]}
    more |= naming.more
    if not isinstance(encoder, Trainable):
        return Items(known, naming.encoder, **more)
    tuned = encoder.export()
    return Items(known, spec.describe(tuned), given_encoder=tuned, **more)


def _own_naming(data: Dataset, size: int, settings: build.Settings) -> Naming:
    """Texts name themselves, and other items go by their numbers from 0."""
    names = list(getattr(data, "texts", None) or map(str, range(size)))
    if "encoder_revision" not in data.facts:  # The vectors came with the data.
        return Naming(names)
    encoder = spec.make_encoder(build.instantiate(settings["encoder"]))
    if isinstance(data, TaxonomyData) and data.described:
        first = zip(names[:PROBES], data.descriptions, strict=False)
        probes = [(full_text(name, text), name) for name, text in first]
        both = spec.describe(NameAndText(encoder, encoder))
        return Naming(names, encoder=both, more={"probes": probes})
    return Naming(names, encoder=spec.describe(encoder))


def _distinct(names: list[str]) -> list[str]:
    """A second ``bank`` becomes ``bank (2)``."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[key(name)] += 1
        distinct.append(name if seen[key(name)] == 1 else f"{name} ({seen[key(name)]})")
    return distinct
