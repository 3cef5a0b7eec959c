"""Encoders that are fine-tuned out of fold, as further evidence for a judge.

A tuned encoder has memorised its training pairs. So the judge learns from the cosines of an encoder
that never saw the query's answer, just as a new query's encoder has not.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from pairlab.data.graph import matrix_of
from pairlab.data.pairs import PairData, Split
from pairlab.data.relation import Relation
from pairlab.data.taxonomy import TaxonomyData
from pairlab.data.two_tables import TwoTables, encoder_inputs, entities
from pairlab.encoders.inputs import Views, views
from pairlab.encoders.items import CachedVectors
from pairlab.encoders.spec import make_encoder
from pairlab.matching import candidates
from pairlab.matching.candidates import TrainedHead
from pairlab.matching.heads import standardised
from pairlab.placing.candidates import Queries, shortlist_parents
from pairlab.placing.picks import Picks
from pairlab.placing.shortlist import Shortlist
from pairlab.placing.signals import parent_signals
from pairlab.placing.training import FOLDS, SCHEDULE, Placing, Site
from pairlab.scoring.scorer import Scorer
from pairlab.signals.directed import DirectedSignals, Evidence
from pairlab.signals.entries import Entries
from pairlab.tasks.build import Settings, instantiate
from pairlab.tasks.loop import train

PRIOR = 25  # More signals need a firmer pull of the judge's weights towards zero.


@dataclass(frozen=True, eq=False)
class Tuner:
    """Tunes the encoder of ``inputs``, whose frozen vectors are ``features``, again and again.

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
        with torch.random.fork_rng(devices=[]):
            task: Any = train(settings, data)[0]
        vectors = task.scorer.source.encoder.matrix()
        scorer = task.scorer.cpu().over(CachedVectors(vectors), CachedVectors(vectors))
        return scorer.requires_grad_(False), vectors


class TunedPlacing(Placing):
    """Its heads train along with an encoder, whose cosines join the frozen ones as ``tuned``."""

    def __init__(self, data: TaxonomyData, settings: Settings) -> None:
        super().__init__(Site(data), None, settings["seed"], replace(SCHEDULE, prior=PRIOR))
        assert data.features is not None
        edges = np.concatenate([data.train.pairs, data.val.pairs])
        taught = np.random.default_rng(self.seed).permutation(np.unique(edges[:, 0]))
        self.fold = np.full(len(data.features), FOLDS)
        """For each term, the encoder that has not seen its parents. The last has seen all edges."""
        self.fold[taught] = np.arange(len(taught)) % FOLDS
        tune = Tuner(settings, data.features, data.inputs)
        parts = (edges[self.fold[edges[:, 0]] != fold] for fold in range(FOLDS))
        # A further ancestor is a wrong pick, so here it may be a negative.
        self.tuned = [tune(own, Relation.of(own, len(self.fold))) for own in (*parts, edges)]

    def shortlist(self, sources: np.ndarray, queries: Queries, by_name: bool = False) -> Shortlist:
        folds = self.fold[sources]
        groups = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
        parts = [self._of_one_fold(sources[rows], queries.rows(rows), by_name) for rows in groups]
        return Shortlist.stacked(parts)[np.argsort(np.concatenate(groups))]

    def _of_one_fold(self, sources: np.ndarray, queries: Queries, by_name: bool) -> Shortlist:
        site, (scorer, vectors) = self.site, self.tuned[self.fold[sources[0]]]
        tuned = replace(queries.entries, vectors=vectors[sources])
        if by_name:
            queries = queries._replace(entries=queries.entries.undescribed())
            tuned = tuned.undescribed()
        picks = Picks.of(scorer, tuned.vectors, site.terms)
        frozen = shortlist_parents(site.signals, queries._replace(picks=picks))
        known = Entries(vectors[site.terms], None, tuned.described)
        signals = DirectedSignals(known, site.edges, site.data.hierarchy)
        evidence = Evidence(signals, tuned, queries.own, queries.hidden(site.signals))
        found = {name: frozen.signal(name) for name in frozen.names}
        for name, values in parent_signals(evidence, frozen.candidates).items():
            if not name.startswith("shape."):  # That is the same under any encoder.
                found[f"tuned.{name}"] = values
        return Shortlist.of(frozen.candidates, found)


def tuned_fold_heads(
    settings: Settings, data: TwoTables, matches: np.ndarray, folds: np.ndarray
) -> list[TrainedHead]:
    """For each fold, a head and an encoder that trained on the other folds' sources."""
    size, encoder = len(data.x), make_encoder(instantiate(settings["encoder"]))
    inputs = views(encoder, encoder_inputs(data.sources) + encoder_inputs(data.targets))
    tune, heads = Tuner(settings, np.concatenate([data.x, data.y]), (inputs,)), []
    for fold in range(candidates.FOLDS):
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
