"""From ``SentenceTransformerTrainer`` to a pairlab model."""

import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from torch import nn

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log
from pairlab.common.wording import called_from
from pairlab.encoders.scaling import Scaler
from pairlab.encoders.text_network import save_model
from pairlab.encoders.tuned import TunedEncoder
from pairlab.fitting.directed import Directed
from pairlab.fitting.options import Options
from pairlab.fitting.trials import assess, baselines
from pairlab.fitting.workflow import final_model
from pairlab.io import key, read_taxonomy
from pairlab.losses.sentence import HeadLoss
from pairlab.model.model import Model
from pairlab.scoring.scorer import Scorer, Tower
from pairlab.tasks.recipe import Recipe, name_of
from pairlab.tasks.scorers import Trained

NOTE = "It was trained by sentence-transformers. Its baselines here read the tuned vectors too."


@called_from("python")
def from_trainer(
    loss: HeadLoss, trained_on: Any, held_out: Any, *, prompt: str | None = None, seed: int = 0
) -> Model:
    """The encoder and head that ``loss`` has trained, as a model that scores, ranks and exports.

    ``trained_on`` and ``held_out`` are related pairs, each a ``datasets.Dataset`` or a table that
    :func:`fit` reads. Half of the held-out sources choose the head's mix with the cosine, and the
    others test it; ``seed`` draws them. ``prompt`` is the one that the trainer had, if any.
    """
    if not isinstance(loss, HeadLoss):
        raise PairlabError(f"from_trainer takes the trainer's HeadLoss, not {type(loss).__name__}")
    table = _joined(_pairs(trained_on), _pairs(held_out), seed)
    encoder = TunedEncoder.of(partial(save_model, _normalised(loss.model), prompt))
    options = Options(encoder=encoder, seed=seed)
    problem = Directed([table], options)
    scaler = Scaler(problem.sources.dim)
    scaler.std /= problem.sources.dim**0.5  # As the loss scales unit vectors.
    tower = Tower(problem.sources.everything().encoder, scaler)
    scorer, kind = Scorer(tower, tower, copy.deepcopy(loss.head).float()), type(loss.head)
    config = {"_target_": name_of(kind), **loss.arguments}
    trial = assess(
        problem, kind.__name__, Trained(scorer, config, {"loss": loss.get_config_dict()})
    )
    return final_model(
        problem, replace(trial, tuned=True), baselines(problem, Recipe("directed", seed)), [NOTE]
    )


def _pairs(table: Any) -> list[tuple[str, str]]:
    if hasattr(table, "column_names"):  # A Dataset, whose columns count by their order.
        if {"label", "labels", "score", "scores"} & set(table.column_names):
            raise PairlabError("from_trainer takes related pairs: keep those rows, without labels")
        table = list(zip(*(table[name] for name in table.column_names[:2]), strict=True))
    read = read_taxonomy(table)
    edges = read.edges if read.labels is None else read.edges[read.labels == 1]
    return [(read.terms.keys[x], read.terms.keys[y]) for x, y in edges]


def _joined(trained: list[tuple[str, str]], held: list[tuple[str, str]], seed: int) -> pd.DataFrame:
    """One table with a ``split`` column. A pair that was trained on tests nothing."""
    seen = {(key(x), key(y)) for x, y in trained}
    new = [(x, y) for x, y in held if (key(x), key(y)) not in seen]
    sources = list(dict.fromkeys(x for x, _ in new))
    if len(sources) < 2:
        raise PairlabError("held_out needs pairs of at least two sources that trained_on lacks")
    if len(new) < len(held):
        log.warning(f"Left out {count(len(held) - len(new), 'held-out pair')} that was trained on")
    order = np.random.default_rng(seed).permutation(len(sources))
    split = {sources[at]: ("val", "test")[number % 2] for number, at in enumerate(order)}
    rows = [(x, y, "train") for x, y in trained] + [(x, y, split[x]) for x, y in new]
    return pd.DataFrame(rows, columns=["source", "target", "split"])


def _normalised(model: Any) -> nn.Module:
    """A copy of ``model`` in float32 whose vectors have length 1, as the loss made them."""
    from sentence_transformers.sentence_transformer.modules import Normalize

    if model.truncate_dim:
        raise PairlabError("from_trainer needs a model without truncate_dim")
    model = copy.deepcopy(model).float()
    if not isinstance(model[-1], Normalize):
        model.append(Normalize())
    return model
