"""Encoders that are fine-tuned out of fold, as further evidence for a judge.

A tuned encoder has memorised its training pairs. So the judge learns from the cosines of an encoder
that never saw the query's answer, just as a new query's encoder has not.
"""

from dataclasses import replace

import numpy as np

from pairlab.data.relation import Relation
from pairlab.data.taxonomy import TaxonomyData
from pairlab.placing.candidates import Queries, shortlist_parents
from pairlab.placing.folds import FOLDS, Shortlister, TrainingTaxonomy
from pairlab.placing.judge_training import Schedule
from pairlab.placing.picks import Picks
from pairlab.placing.shortlist import Shortlist
from pairlab.placing.signals import parent_signals
from pairlab.placing.training import TrainedJudge
from pairlab.signals.directed import DirectedSignals, Evidence
from pairlab.signals.entries import Entries
from pairlab.tasks.scorers import EncoderTuner, Settings

PRIOR = 25  # More signals need a firmer pull of the judge's weights towards zero.


def fit_frozen_and_tuned(data: TaxonomyData, settings: Settings) -> dict[str, TrainedJudge]:
    """A judge without a head, and one whose heads an :class:`EncoderTuner` trains."""
    taxonomy, schedule = TrainingTaxonomy(data), Schedule(prior=PRIOR)
    shortlisters = {"frozen": Shortlister(taxonomy), "tuned": TunedShortlister(taxonomy, settings)}
    return {
        name: TrainedJudge(each, settings["seed"], schedule) for name, each in shortlisters.items()
    }


class TunedShortlister(Shortlister):
    """Its heads train along with an encoder, whose cosines join the frozen ones as ``tuned``."""

    def __init__(self, taxonomy: TrainingTaxonomy, settings: Settings) -> None:
        super().__init__(taxonomy)
        data = taxonomy.data
        assert data.features is not None
        edges = np.concatenate([data.train.pairs, data.val.pairs])
        sources = np.random.default_rng(settings["seed"]).permutation(np.unique(edges[:, 0]))
        self.fold = np.full(len(data.features), FOLDS)
        """For each term, the encoder that has not seen its parents. The last has seen all edges."""
        self.fold[sources] = np.arange(len(sources)) % FOLDS
        tune = EncoderTuner(settings, data.features, data.inputs)
        parts = (edges[self.fold[edges[:, 0]] != fold] for fold in range(FOLDS))
        # A further ancestor is a wrong pick, so here it may be a negative.
        self.tuned = [tune(own, Relation.of(own, len(self.fold))) for own in (*parts, edges)]

    def __call__(self, sources: np.ndarray, queries: Queries, by_name: bool = False) -> Shortlist:
        folds = self.fold[sources]
        groups = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
        parts = [self._of_one_fold(sources[rows], queries.rows(rows), by_name) for rows in groups]
        return Shortlist.stacked(parts)[np.argsort(np.concatenate(groups))]

    def _of_one_fold(self, sources: np.ndarray, queries: Queries, by_name: bool) -> Shortlist:
        taxonomy, (scorer, vectors) = self.taxonomy, self.tuned[self.fold[sources[0]]]
        tuned = replace(queries.entries, vectors=vectors[sources])
        if by_name:
            queries = queries._replace(entries=queries.entries.undescribed())
            tuned = tuned.undescribed()
        picks = Picks.of(scorer, tuned.vectors, taxonomy.terms)
        frozen = shortlist_parents(taxonomy.signals, queries._replace(picks=picks))
        known = Entries(vectors[taxonomy.terms], None, tuned.described)
        signals = DirectedSignals(known, taxonomy.edges, taxonomy.data.hierarchy)
        evidence = Evidence(signals, tuned, queries.own, queries.hidden(taxonomy.signals))
        found = {name: frozen.signal(name) for name in frozen.names}
        for name, values in parent_signals(evidence, frozen.candidates).items():
            if not name.startswith("shape."):  # That is the same under any encoder.
                found[f"tuned.{name}"] = values
        return Shortlist.of(frozen.candidates, found)
