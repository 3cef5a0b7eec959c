"""Ordered pairs: is the true target ranked first, and the true direction preferred?"""

import copy
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import torch

from pairlab import metrics, placing, reviewing
from pairlab.common.messages import count, log
from pairlab.data.taxonomy import TaxonomyData
from pairlab.fitting.directed_data import items_of, split_taxonomy, trained_on
from pairlab.fitting.options import Options
from pairlab.fitting.problem import Baseline, Measured, Problem
from pairlab.io import read_taxonomy
from pairlab.metrics.roc import FewNegatives, pauc
from pairlab.model.model import Model
from pairlab.placing.evaluation import accepted_shares
from pairlab.scoring.scorer import Mix, Scorer
from pairlab.tasks.directed.baseline import SignalsBaseline
from pairlab.tasks.directed.evaluate import Evaluation, fixed_sample, ranking_metrics

QUERIES = {"val": 2000, "test": 4000}  # The most pairs that are ranked.
RANDOM_TARGETS = "as many pairs with a random target"
SIGNALS = "the untrained signals"
LABELLED = 10  # The fewest unrelated pairs in a split that are worth calibrating on.


class Directed(Problem):
    """Each held-out pair's target is ranked among all items, less the source's other targets."""

    task, metric = "directed", "mrr"
    dataset: TaxonomyData

    def __init__(self, tables: Sequence[Any], options: Options) -> None:
        by_id = options.vectors is not None
        taxonomy = read_taxonomy(
            tables[0], options.items, options.separator, options.reading, by_id=by_id
        )
        self.reviewed = reviewing.read_answers(options.reviewed, options.charset)
        taxonomy, self.answers = reviewing.with_answers(taxonomy, self.reviewed)
        data, unseen = split_taxonomy(taxonomy, options)
        data = trained_on(data, self.answers)
        self.sources = self.targets = items_of(taxonomy, options)
        self.keys, self.max_fpr = taxonomy.terms.keys, options.max_fpr
        self.dataset = data
        self.take_vectors()
        self.pairs, self.size = data.train.pairs, len(data.train.pairs)
        tested = count(min(len(data.test.pairs), QUERIES["test"]), "held-out pair")
        if unseen:
            tested += " of unseen sources"
        self.title = f"Test on {tested}, each ranked among {count(data.known.size, 'item')}"
        labelled = (split.unrelated for split in (data.val, data.test))
        self.balanced = any(pairs is None or len(pairs) < LABELLED for pairs in labelled)
        self.against = RANDOM_TARGETS if self.balanced else "pairs labelled 0"

    def take_vectors(self) -> None:
        items = self.sources
        self.dataset = replace(self.dataset, features=items.known.matrix, inputs=(items.views,))

    def measure(self, scorer: Scorer, split: str, mixes: Sequence[Mix]) -> list[Measured]:
        results = []
        for mix, ranks in zip(mixes, self._evaluation(scorer, split).ranks(mixes), strict=True):
            found = ranking_metrics(ranks)
            if split == "test":
                found |= self._direction_and_auc(scorer.mixed(mix))
            results.append(Measured(found, ranks.reciprocal().numpy()))
        return results

    def held_out(self, scorer: Scorer, split: str) -> tuple[np.ndarray, np.ndarray]:
        if self.balanced:
            pos, neg = self._evaluation(scorer, split).against_random()
        else:
            whole = Evaluation(scorer, self.dataset, getattr(self.dataset, split))
            pos, neg = whole.against_labelled()
        return pos.numpy(), neg.numpy()

    def own_baselines(self) -> list[Baseline]:
        baseline, data = self.signals, self.dataset
        val = fixed_sample(data.val.pairs, QUERIES["val"])
        test = fixed_sample(data.test.pairs, QUERIES["test"])
        ranks = baseline.ranks(test)
        found = ranking_metrics(ranks) | baseline.direction(test)
        if not self.balanced and data.test.unrelated is not None:
            found["auc"] = metrics.auc(*map(baseline.pairs, (data.test.pairs, data.test.unrelated)))
        measured = Measured(found, ranks.reciprocal().numpy())
        return [
            Baseline("signals", "baseline", SIGNALS, metrics.mrr(baseline.ranks(val)), measured)
        ]

    def add_judge(self, model: Model, settings: dict[str, Any]) -> None:
        log.info("Training the judge")
        trained = placing.fit(self.dataset, model.scorer, settings, self.answers)
        model.judge = placer = trained.placer(model.scorer, model.sources, self.keys)
        scorer = trained.taxonomy.for_test(model.scorer)
        evaluation = placing.evaluate(trained.test, trained.placed, scorer, self.signals.weighted)
        title = (
            f"Choosing the parent of {count(len(trained.placed), 'held-out term')} among "
            f"{count(len(trained.taxonomy.terms), 'term')}, "
            "where a further ancestor counts as wrong:"
        )
        notes = [accepted_shares(placer.acceptance), *reviewing.summary(self.reviewed)]
        quality = evaluation.quality(model.quality.head, title, notes)
        model.quality = replace(model.quality, placing=quality)

    @cached_property
    def signals(self) -> SignalsBaseline:
        """The strongest baseline without neural training."""
        return SignalsBaseline(self.dataset)

    def adapt(self, settings: dict[str, Any]) -> str | None:
        unrelated = self.dataset.train.unrelated
        if unrelated is not None and len(unrelated):
            settings["datamodule"]["unrelated"] = True
        return None

    def against_random(self) -> "Directed":
        """This problem, with random targets as its unrelated pairs even where some are labelled."""
        problem = copy.copy(self)
        problem.balanced, problem.against = True, RANDOM_TARGETS
        return problem

    def _direction_and_auc(self, scorer: Scorer) -> dict[str, float]:
        found = self._evaluation(scorer, "test").direction()
        if self.max_fpr or not self.balanced:
            pos, neg = map(torch.from_numpy, self.held_out(scorer, "test"))
            found["auc"] = metrics.auc(pos, neg)
        if self.max_fpr:
            with warnings.catch_warnings(action="ignore", category=FewNegatives):
                found["pauc"] = pauc(pos, neg, (0.0, self.max_fpr))
        return found

    def _evaluation(self, scorer: Scorer, split: str) -> Evaluation:
        return Evaluation(scorer, self.dataset, getattr(self.dataset, split), QUERIES[split])
