"""Train the cross-modal heads of two tables, and lay out what their judge learns from."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from pairlab.data.modalities import TRAIN, TwoModalities
from pairlab.data.two_tables import TwoTables, encoded_kind, entities
from pairlab.encoders.items import CachedVectors
from pairlab.io import FieldKind
from pairlab.matching.candidates import FOLDS, Candidates, TrainedHead, folds_of
from pairlab.matching.judge import Lesson
from pairlab.matching.signals import FieldSignals
from pairlab.scoring.scorer import Scorer
from pairlab.tasks.build import Settings, head_config
from pairlab.tasks.loop import train

MOST_MATCHES = 20_000
LEAST_ENTITIES = 4  # Fewer cannot train a head; three times as many also leave some to validate it.
RANDOM_PAIRS = 4096

FoldHeads = Callable[[Settings, TwoTables, np.ndarray, np.ndarray], list[TrainedHead]]
"""A way to train heads out of fold, such as :func:`train_fold_heads`."""


def prepare_lesson(
    settings: Settings,
    data: TwoTables,
    fields: FieldSignals,
    parts: np.ndarray,
    fold_heads: FoldHeads | None,
) -> Lesson:
    """The shortlist and the judge's examples, from the known pairs that ``parts`` lets train."""
    folds = folds_of(data.sources.digests, settings["seed"])
    matches = data.known[parts == TRAIN].positives
    heads = fold_heads(settings, data, matches, folds) if fold_heads else []
    candidates = Candidates(fields, (data.x, data.y), data.shared_space, folds, heads)
    return Lesson(candidates, data.known, parts, settings["seed"])


def train_head(
    settings: Settings, data: TwoTables, matches: np.ndarray
) -> tuple[TrainedHead, Settings]:
    """A scorer of both whole tables, and the config that rebuilds its head.

    It is trained on ``matches``, and selected on a part of them.
    """
    matches = matches[np.random.default_rng(0).permutation(len(matches))[:MOST_MATCHES]]
    x_labels, y_labels = entities(matches, len(data.x), len(data.y))
    i, j = np.unique(matches[:, 0]), np.unique(matches[:, 1])
    matched = TwoModalities(
        x=data.x[i],
        y=data.y[j],
        x_labels=x_labels[i],
        y_labels=y_labels[j],
        shared_space=data.shared_space,
        hold_out="labels",
        val_share=0.15 if len(np.unique(x_labels[i])) >= 3 * LEAST_ENTITIES else 0.0,
        test_share=0.0,
    )
    if FieldKind.NUMBER in map(
        encoded_kind, (data.sources, data.targets)
    ):  # Each has its own unit.
        settings = settings | {"datamodule": settings["datamodule"] | {"standardize": True}}
    with torch.random.fork_rng(devices=[]):
        task: Any = train(settings, matched)[0]
    scorer = task.scorer.cpu().over(CachedVectors(data.x), CachedVectors(data.y))
    return standardised(scorer.requires_grad_(False), data), head_config(settings, task)


def standardised(scorer: Scorer, data: TwoTables) -> TrainedHead:
    """``scorer``, with the mean and the spread of its scores of random pairs."""
    scores = scorer.pairs(random_pairs(data))
    return TrainedHead(scorer, float(scores.mean()), float(scores.std()) or 1.0)


def train_fold_heads(
    settings: Settings, data: TwoTables, matches: np.ndarray, folds: np.ndarray
) -> list[TrainedHead]:
    """For each fold, a head trained on the matches of the other folds' sources."""
    groups = entities(matches, len(data.x), len(data.y))[0]
    heads = []
    for fold in range(FOLDS):
        own = matches[folds[matches[:, 0]] != fold]
        if len(np.unique(groups[own[:, 0]])) < LEAST_ENTITIES:
            own = matches
        heads.append(train_head(settings, data, own)[0])
    return heads


def random_pairs(data: TwoTables) -> np.ndarray:
    """Pairs of records, of which hardly any match."""
    return np.random.default_rng(0).integers([len(data.x), len(data.y)], size=(RANDOM_PAIRS, 2))
