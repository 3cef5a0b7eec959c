"""Train a Scorer as one step of a larger job, such as ``fit`` or a fold of a judge."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch

from pairlab.data.dataset import Dataset
from pairlab.data.pairs import PairData, Split
from pairlab.data.relation import Relation
from pairlab.encoders import Views
from pairlab.encoders.items import CachedVectors
from pairlab.encoders.trainable import Trainable
from pairlab.scoring.scorer import Scorer

Settings = dict[str, Any]


class Trained(NamedTuple):
    """A Scorer and the ``settings`` that trained it. The config ``head`` rebuilds its head."""

    scorer: Scorer
    head: Settings
    settings: Settings


def train_scorer(settings: Settings, data: Dataset) -> Trained:
    """Train without moving the caller's random numbers."""
    # Imported here, so that opening and using a model needs neither Hydra nor Lightning.
    from pairlab.tasks.build import head_config
    from pairlab.tasks.loop import threads, train

    with torch.random.fork_rng(devices=[]), threads(settings["threads"]):
        task: Any = train(settings, data)[0]
        return Trained(task.scorer, head_config(settings, task), settings)


@dataclass(frozen=True, eq=False)
class EncoderTuner:
    """Fine-tunes the encoder of ``inputs``, whose frozen vectors are ``features``, once a fold.

    ``settings`` are those of a directed run, with ``steps``: ``passes`` over the pairs, in
    ``least`` to ``most`` steps.
    """

    settings: Settings
    features: np.ndarray
    inputs: tuple[Views, ...]

    def __call__(self, pairs: np.ndarray, related: Relation) -> tuple[Scorer, np.ndarray]:
        """A head trained on ``pairs``, and all items' vectors. No ``related`` pair is a negative.

        The last weights are kept, since a fold is too small to choose among them.
        """
        split = Split(pairs, np.unique(pairs))
        token = replace(split, pairs=pairs[:1])  # A data set needs all three parts.
        data = PairData(
            train=split,
            val=token,
            test=token,
            known=related,
            known_in_training=related,
            features=self.features,
            inputs=self.inputs,
        )
        settings, budget = self.settings, self.settings["steps"]
        wanted = math.ceil(budget["passes"] * len(pairs) / settings["datamodule"]["batch_size"])
        steps = min(max(wanted, budget["least"]), budget["most"])
        settings = settings | {
            "trainer": settings["trainer"] | {"max_steps": steps},
            "datamodule": settings["datamodule"] | {"round_steps": steps},
            "task": settings["task"] | {"monitor": None, "patience": None, "val_candidates": 2},
        }
        scorer = train_scorer(settings, data).scorer
        encoder = scorer.source.encoder
        assert isinstance(encoder, Trainable)
        vectors = encoder.matrix()
        scorer = scorer.cpu().over(CachedVectors(vectors), CachedVectors(vectors))
        return scorer.requires_grad_(False), vectors
