"""The cross-modal heads of two tables, one for each fold of the judge."""

from collections.abc import Callable

import numpy as np

from pairlab.data.graph import matrix_of
from pairlab.data.modalities import TwoModalities
from pairlab.data.relation import Relation
from pairlab.data.two_tables import TwoTables, encoded_kind, encoder_inputs, entities
from pairlab.encoders import views
from pairlab.encoders.items import CachedVectors
from pairlab.io import FieldKind
from pairlab.matching.candidates import FOLDS, TrainedHead
from pairlab.scoring.scorer import Scorer
from pairlab.tasks.scorers import EncoderTuner, Settings, Trained, train_scorer

MOST_MATCHES = 20_000
LEAST_ENTITIES = 4  # Fewer cannot train a head; three times as many also leave some to validate it.
RANDOM_PAIRS = 4096

FoldHeads = Callable[[Settings, TwoTables, np.ndarray, np.ndarray], list[TrainedHead]]
"""A way to train heads out of fold, such as :func:`train_fold_heads`."""


def train_head(settings: Settings, data: TwoTables, matches: np.ndarray) -> Trained:
    """A scorer of both whole tables, trained on ``matches`` and selected on a part of them."""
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
    trained = train_scorer(settings, matched)
    scorer = trained.scorer.cpu().over(CachedVectors(data.x), CachedVectors(data.y))
    return trained._replace(scorer=scorer.requires_grad_(False))


def standardised(scorer: Scorer, data: TwoTables) -> TrainedHead:
    """``scorer``, with the mean and the spread of its scores of random pairs."""
    scores = scorer.pairs(
        np.random.default_rng(0).integers([len(data.x), len(data.y)], size=(RANDOM_PAIRS, 2))
    )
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
        heads.append(standardised(train_head(settings, data, own).scorer, data))
    return heads


def tuned_fold_heads(
    settings: Settings, data: TwoTables, matches: np.ndarray, folds: np.ndarray
) -> list[TrainedHead]:
    """For each fold, a head and an encoder that trained on the other folds' sources."""
    size, encoder = len(data.x), data.encoders[0]
    inputs = views(encoder, encoder_inputs(data.sources) + encoder_inputs(data.targets))
    tune, heads = EncoderTuner(settings, np.concatenate([data.x, data.y]), (inputs,)), []
    for fold in range(FOLDS):
        own = matches[folds[matches[:, 0]] != fold]
        pairs = own + np.array([0, size])
        groups = np.concatenate(entities(own, size, len(data.y)))
        scorer, vectors = tune(np.r_[pairs, pairs[:, ::-1]], _within(groups))
        x, y = vectors[:size], vectors[size:]
        head = standardised(scorer.over(CachedVectors(x), CachedVectors(y)), data)
        heads.append(head._replace(vectors=(x, y)))
    return heads


def _within(groups: np.ndarray) -> Relation:
    """Every pair of items in one group."""
    members = matrix_of(np.c_[np.arange(len(groups)), groups], (len(groups),) * 2)
    return Relation.of(np.stack((members @ members.T).nonzero(), 1), len(groups))
